// samovar: -Xbatch
// mode: -Xmn2m
// mode: -Xmn2m -XX:+IgnoreUnrecognizedVMOptions -XX:-UsePostCallNops

/** Compiled frames under the things that must find, change or drop them: collections, exceptions and deoptimization. */
public class Frames {
    static final int WARM = 5000;
    static volatile Object sink;

    static class Shape { int sides() { return 3; } }
    static class Square extends Shape { @Override int sides() { return 4; } }
    static class Loader { static Shape square() { return new Square(); } }
    static Shape shape = new Shape();

    /** The deepest call loads a subclass, which invalidates every frame above it, and then collects. */
    static String invalidated(int depth, long wide, double real, boolean loads) {
        int[] mine = {depth};
        if (depth == 0) {
            if (loads) {
                shape = Loader.square();
                System.gc();
            }
            return "";
        }
        String inner = invalidated(depth - 1, wide * 3, real / 2, loads);
        sink = mine;
        return loads ? inner + " " + mine[0] + ":" + shape.sides() + ":" + wide + ":" + real : shape.sides() == 3 ? inner : "?";
    }

    static long many(int a, long b, float c, double d, String e, int f, long g, float h, double i, String j, int k, String l) {
        sink = new byte[a & 1023];
        if (a % 7 != 0) return many(a + 1, g, h, i, j, k, b, c, d, l, f, e) + e.length();
        return (long) (b + c + d + f + g + h + i + k) + j.length() * 10 + l.length() * 100;
    }

    static synchronized int thrower(int depth, int kind) {
        if (depth > 0) return thrower(depth - 1, kind) + 1;
        if (kind == 1) throw new IllegalStateException("one");
        return 10 / (kind - 2);
    }

    static String catcher(int kind) {
        String before = kind == 0 ? "zero" : "other";
        try {
            return thrower(3, kind) < 0 ? before : "positive";
        } catch (IllegalStateException e) {
            return e.getMessage();
        } catch (ArithmeticException e) {
            return before + " " + e.getStackTrace().length + " " + Thread.holdsLock(Frames.class);
        }
    }

    record Pair(long first, Object second) {}

    /** The pairs need not exist until the rare branch is taken. */
    static Object rebuilt(int value, float real) {
        Pair inner = new Pair(value * 5_000_000_000L, "inner"), outer = new Pair(value, inner);
        float[] reals = {real, -real};
        synchronized (inner) {
            if (value == WARM) return outer + " " + reals[1] + " " + Thread.holdsLock(inner);
        }
        return null;
    }

    static int overflow(int depth) { return overflow(depth + 1) + 1; }

    public static void main(String[] args) {
        for (int i = 0; i < WARM; i++) invalidated(4, i, i, i < 0);
        System.out.println(invalidated(4, 1L << 40, 0.3, true));

        long sum = 0;
        for (int i = 0; i < WARM; i++) sum += many(i, i * 3L, 0.5f, i / 4.0, "e", 6, 1L << 35, 8f, 9d, "jj", 11, "lll");
        System.out.println(sum);

        int length = 0;
        for (int i = 0; i < WARM; i++) length += catcher(0).length();
        for (int i = 0; i < WARM; i++) length += catcher(i & 1).length();
        System.out.println(length + " " + catcher(2));

        Object last = null;
        for (int i = 0; i <= WARM; i++) last = rebuilt(i, i / 8f);
        System.out.println(last);

        for (int i = 0; i < 3; i++) {
            try {
                overflow(0);
            } catch (StackOverflowError e) {
                System.out.println("overflowed");
            }
        }
    }
}
