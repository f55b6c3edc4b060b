import java.util.concurrent.FutureTask;
import samovar.*;

/** Something happens at each point of a chain of constructors, and the finished value has every field all the same. */
public class Larvals {
    enum Event { TRAP, EXCEPTION, COLLECTION, LOOP, YIELD }

    static final int POINTS = 8;
    static int chosenPoint = -1;
    static Event chosenEvent;
    static long spun;

    static int at(int point, int value) {
        if (point == chosenPoint) {
            switch (chosenEvent) {
                case EXCEPTION -> throw new IllegalStateException();
                case COLLECTION -> System.gc();
                case YIELD -> Thread.yield();
                default -> {}
            }
        }
        return value;
    }

    static int trips(int point) { return point == chosenPoint && chosenEvent == Event.LOOP ? 40_000 : 0; }

    @ValueClass abstract static class Top {
        final long first;
        final String label;
        Top(int n) {
            first = at(0, n) * 3L;
            super();
            for (int i = trips(1); i > 0; i--) spun++;
            label = at(1, n) % 2 == 0 ? "even" : "odd";
        }
    }

    @ValueClass abstract static class Middle extends Top {
        final byte second;
        Middle(int n) { this(at(2, n), 1); at(3, n); }
        Middle(int n, int more) {
            second = (byte) at(4, n + more);
            for (int i = trips(4); i > 0; i--) spun++;
            super(n);
        }
    }

    @ValueClass static final class Bottom extends Middle {
        final int[] third;
        final double fourth;
        Bottom(int n) {
            third = new int[] {at(5, n)};
            super(at(6, n));
            for (int i = trips(7); i > 0; i--) spun++;
            fourth = at(7, n) / 2.0;
        }
    }

    static long build(int n) {
        try {
            var value = new Bottom(n);
            return value.first + value.label.length() * 7 + value.second * 11 + value.third[0] * 13L + (long) (value.fourth * 34);
        } catch (IllegalStateException e) {
            return -1;
        }
    }

    public static void main(String[] args) throws Exception {
        var task = new FutureTask<>(() -> {
            for (Event event : Event.values()) {
                long sum = 0;
                for (int point = 0; point < POINTS; point++) {
                    chosenPoint = -1;
                    for (int n = 0; n < 1_100; n++) sum += build(n);
                    chosenPoint = point;
                    chosenEvent = event;
                    sum = sum * 31 + build(point);
                }
                System.out.println(event + " " + sum);
            }
            return spun;
        });
        Thread.startVirtualThread(task);
        System.out.println(task.get());
    }
}
