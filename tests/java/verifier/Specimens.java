import java.io.*;
import java.util.*;
import java.util.function.*;

/** Small classes that between them use most of the instruction set and most attributes. */
class Specimens {
    static final List<Class<?>> WITHOUT_NEW_FEATURES = List.of(Numbers.class, Objects.class, Flow.class, Heir.class);
    static final List<Class<?>> MODERN = List.of(Point.class, Shape.class, Lambdas.class, Colour.class);

    static class Numbers {
        static final long BIG = 1L << 40;
        static final String TEXT = "t\u00e9xt\u20ac";
        long total;

        double mix(int i, long l, float f, double d, long[] longs, byte[] bytes) {
            longs[i]++;
            total = longs[0] = l << i;
            bytes[i] = (byte) (total++ % 100_000);
            i += 1000;
            return l > 3 || f < d ? (char) i * 2.5 : -f / (short) (l ^ BIG);
        }
    }

    static class Objects {
        Object held;

        Objects(boolean flag) {
            this(new StringBuilder(flag ? "a" : "b"), new int[2][3]);
        }

        Objects(CharSequence text, int[][] grid) {
            Number[] numbers = new Integer[grid[0].length];
            Number number = text instanceof String ? (Number) held : numbers[0];
            numbers[text.length()] = number;
            held = new char[number.intValue()].clone();
        }
    }

    static class Flow {
        static <T extends Reader> int run(int key, T reader, List<String> list) throws IOException {
            for (long i = 0; i < key; i++) {
                switch (key) { case 1: case 2: key--; break; case 3: continue; default: }
                switch (key) { case -100: return 1; case 100: throw new EOFException(); default: }
            }
            try {
                synchronized (list) {
                    return reader.read();
                }
            } catch (IllegalStateException e) {
                return list.size();
            } finally {
                reader = null;
            }
        }
    }

    static class Heir extends FilterInputStream implements Cloneable {
        Heir(Heir other) throws Exception {
            super(other.in);
            in = (InputStream) other.clone();
            super.close();
        }
    }

    record Point(int x, List<String> tags) {}

    sealed interface Shape {
        int SIDES = 4;
        @Deprecated default int sides() { return twice(SIDES); }
        private static int twice(int n) { return 2 * n; }
        non-sealed interface Open extends Shape {}
    }

    static class Lambdas {
        Supplier<Object> make(long n) {
            class Local {}
            return n > 0 ? () -> "n" + n + Local.class : ArrayList::new;
        }
    }

    enum Colour { RED, GREEN }
}
