// mode: -Xbatch
import java.util.concurrent.atomic.AtomicInteger;

/** An object is finalized once if Object's constructor ran on it, and otherwise never. */
@SuppressWarnings("removal")
public class FinalizerRegistration {
    static final int ROUNDS = 20_000;
    static final AtomicInteger built = new AtomicInteger(), unbuilt = new AtomicInteger();

    static class Base {
        Base(int checked) {}
    }

    static class Guarded extends Base {
        boolean isBuilt;

        Guarded(int number) {
            super(check(number));
            isBuilt = true;
        }

        @Override
        protected void finalize() { (isBuilt ? built : unbuilt).incrementAndGet(); }
    }

    static int check(int number) {
        if (number % 4 == 3) throw new IllegalArgumentException();
        return number;
    }

    static Object make(int number) {
        try {
            return new Guarded(number);
        } catch (IllegalArgumentException refused) {
            return null;
        }
    }

    public static void main(String[] args) throws Exception {
        var constructor = Base.class.getDeclaredConstructor(int.class);
        for (int round = 0; round < ROUNDS; round++) constructor.newInstance(round);
        for (int round = 0; round < ROUNDS; round++) make(round);
        Guarded.class.getDeclaredConstructor(int.class).newInstance(0);
        for (int attempt = 0; attempt < 2 || (built.get() <= ROUNDS * 3 / 4 && attempt < 400); attempt++) {
            System.gc();
            Thread.sleep(25);
            System.runFinalization();
        }
        System.out.println(built + " finalized, and " + unbuilt + " that were never built");
    }
}
