import java.util.*;
import samovar.*;

/** Writers store atomic values that hold young objects into old ones, while readers check that the halves agree. */
public class Racing {
    @ValueClass record Pair(int[] left, int[] right) {}
    @ValueClass record Tagged(int tag, int[] payload) {}
    @ValueClass record Trailing(int[] payload, int tag) {}
    @ValueClass record Halves(short low, short high) {}
    @ValueClass record Wide(long low, int high) {}
    @ValueClass record Single(int[] payload) {}

    static final class Cell {
        @NullRestricted Pair pair;
        @NullRestricted Tagged tagged;
        @NullRestricted Trailing trailing;

        Cell(int[] start) {
            pair = new Pair(start, start);
            tagged = new Tagged(start[0], start);
            trailing = new Trailing(start, start[0]);
            super();
        }
    }

    static final int SIZE = 1 << 12;
    static final Cell[] cells = new Cell[SIZE];
    static final Halves[] halves = new Halves[SIZE];
    static final Wide[][] wides = new Wide[SIZE / 4][4];
    static final Single[] singles = new Single[SIZE];

    static void write(int at, int n) {
        Cell cell = cells[at];
        cell.pair = new Pair(new int[] {n}, new int[] {n});
        cell.tagged = new Tagged(n, new int[] {n});
        cell.trailing = new Trailing(new int[] {n}, n);
        halves[at] = n % 64 == 0 ? null : new Halves((short) n, (short) n);
        if (n % 1024 == 1) wides[at / 4] = wides[at / 4].clone();
        wides[at / 4][at % 4] = new Wide(n, ~n);
        singles[at] = n % 64 == 1 ? null : new Single(new int[] {at});
    }

    static void read(int at) {
        Cell cell = cells[at];
        Pair pair = cell.pair;
        Tagged tagged = cell.tagged;
        Trailing trailing = cell.trailing;
        Halves half = halves[at];
        Wide wide = wides[at / 4][at % 4];
        Single single = singles[at];
        if (pair.left()[0] != pair.right()[0] || tagged.tag() != tagged.payload()[0] || trailing.tag() != trailing.payload()[0]
            || wide != null && wide.low() != ~wide.high()
            || half != null && half.low() != half.high() || single != null && single.payload()[0] != at) {
            System.out.println("torn");
            Runtime.getRuntime().halt(1);
        }
    }

    public static void main(String[] args) throws Exception {
        Arrays.setAll(cells, i -> new Cell(new int[] {i}));
        System.gc();
        var threads = new ArrayList<Thread>();
        for (int seed = 0; seed < 3; seed++) {
            var random = new SplittableRandom(seed);
            threads.add(Thread.ofPlatform().uncaughtExceptionHandler((_, _) -> Runtime.getRuntime().halt(1)).start(() -> {
                for (int n = 0; n < Integer.getInteger("steps", 400_000); n++) {
                    int range = n % 2 == 0 ? 2 : SIZE;
                    write(random.nextInt(range), n);
                    read(random.nextInt(range));
                }
            }));
        }
        for (Thread thread : threads) thread.join();
        System.out.println("whole");
    }
}
