import java.util.*;
import java.util.function.IntUnaryOperator;

/** What the VM throws, where it is caught, and the stack traces that result. */
public class Thrown {
    static final Object LOCK = new Object();
    static int depth;

    static void attempt(Runnable action) {
        try {
            action.run();
        } catch (RuntimeException | Error e) {
            System.out.println(e + " at " + e.getStackTrace()[0]);
        }
    }

    static synchronized int throwLocked(int n) {
        synchronized (LOCK) {
            if (n % 100 == 99) throw new IllegalStateException("locked " + n);
            return n;
        }
    }

    static int nested(int n) {
        try {
            try {
                return throwLocked(n);
            } finally {
                depth++;
            }
        } catch (IllegalArgumentException wrongKind) {
            return -1;
        }
    }

    static void recurse() {
        depth++;
        recurse();
    }

    public static void main(String[] args) {
        int[] ints = new int[2];
        Object[] strings = new String[1];
        attempt(() -> ints[2]++);
        attempt(() -> ints[-1] = 0);
        attempt(() -> strings[0] = 1);
        attempt(() -> ((Integer) (Object) "text").intValue());
        attempt(() -> System.out.println(new int[ints[0] - 1]));
        attempt(() -> System.out.println(new int[1][ints[0] - 3]));
        attempt(() -> System.out.println(1 / ints[0]));
        attempt(() -> strings[0].hashCode());

        var traces = new TreeMap<String, Integer>();
        IntUnaryOperator operation = Thrown::nested;
        for (int i = 0; i < 20_000; i++) {
            try {
                operation.applyAsInt(i);
            } catch (IllegalStateException e) {
                traces.merge(Arrays.toString(e.getStackTrace()) + Thread.holdsLock(LOCK) + Thread.holdsLock(Thrown.class), 1, Integer::sum);
            }
        }
        System.out.println(traces + " " + depth);

        for (int i = 0; i < 3; i++) {
            try {
                depth = 0;
                recurse();
            } catch (StackOverflowError e) {
                System.out.println((depth > 3_000) + " " + e.getStackTrace().length + " " + e.getStackTrace()[1]);
            }
        }

        Runnable walk = () -> StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
            .forEach(frame -> System.out.println(frame + " " + frame.getDescriptor() + " " + frame.getByteCodeIndex()));
        attempt(walk);
    }
}
