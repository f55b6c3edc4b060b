import samovar.ir.*;

/** Which reference stores keep the collector's barriers: the log of the old value, and the card mark. */
class Barriers {
    static final String LOG = "call .*log_reference", CARD = "store i8 1,";

    static final class Pair {
        Object first, second;

        @Override
        public String toString() { return first + " " + second; }
    }

    @Test
    @IR(counts = {LOG, "1", CARD, "1"}, failOn = "fence", phase = "llvm")
    static void field(Pair pair, String value) {
        pair.first = value;
    }

    @Test
    @IR(counts = {LOG, "1"}, failOn = CARD, phase = "llvm")
    static void nullValue(Pair pair) {
        pair.first = null;
    }

    @Test
    @IR(counts = {LOG, "2", CARD, "1"}, phase = "llvm")
    static void sameCard(Pair pair, String one, String another) {
        pair.first = one;
        pair.second = another;
    }

    @Test
    @IR(failOn = {LOG, CARD}, phase = "llvm")
    static Pair freshObject(String one, String another) {
        Pair pair = new Pair();
        pair.first = one;
        pair.second = another;
        return pair;
    }

    @Test
    @IR(failOn = {LOG, CARD}, phase = "llvm")
    static Object[] freshArray(String one, String another) {
        return new Object[] {one, another};
    }

    @Test
    @IR(failOn = {LOG, CARD}, phase = "llvm")
    static Object load(Pair pair) {
        return pair.first;
    }
}
