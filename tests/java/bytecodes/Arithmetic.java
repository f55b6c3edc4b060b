// flags: -XX:-OmitStackTraceInFastThrow
import java.util.function.LongSupplier;

/** Every arithmetic, conversion and comparison bytecode on its edge cases, often enough to be compiled. */
public class Arithmetic {
    static final int[] INTS = {0, 1, -1, 2, 7, -7, 31, 32, 33, 255, 32767, 32768, -32769, Integer.MAX_VALUE, Integer.MIN_VALUE};
    static final long[] LONGS = {0, 1, -1, 7, -7, 63, 64, 1L << 31, 1L << 32, (1L << 53) + 1, Long.MAX_VALUE, Long.MIN_VALUE};
    static final double[] DOUBLES = {
        0, -0.0, 1, -1.5, 2.5, 1e10, -1e10, 1e19, -1e19, 1e300, Double.MIN_VALUE, Double.NaN, 1 / 0.0, -1 / 0.0,
    };

    static long sum;

    static void mix(long value) {
        sum = sum * 1_000_003 + value;
    }

    static void mix(double value) {
        mix(Double.doubleToLongBits(value));
    }

    static void mix(boolean... values) {
        for (boolean value : values) mix(value ? 1 : 2);
    }

    static void ints(int a, int b) {
        mix(a + b); mix(a - b); mix(a * b); mix(a & b); mix(a | b); mix(a ^ b); mix(-a);
        mix(a << b); mix(a >> b); mix(a >>> b); mix(a + b >>> 1); mix(a * b >> 3);
        mix(a / -1); mix(a % -1); mix(a / 7); mix(a % 7); mix(a & -32768); mix(a + 100_000); mix(a << 33); mix(5 - a);
        mix((byte) a); mix((char) a); mix((short) a); mix((float) (a + b)); mix((double) (a * b));
        mix(a < b, a <= b, a == b, a != b, a > b, a >= b, a + b < 0, a * b == 0, a > -7, a <= 32767);
        try {
            mix(a / b); mix(a % b); mix((a + b) / b);
        } catch (ArithmeticException e) {
            mix(e.getMessage().length());
        }
        a += 40_000;
        b -= 200;
        mix(a++ + ++a - b--);
    }

    static void longs(long a, long b) {
        mix(a + b); mix(a - b); mix(a * b); mix(a & b); mix(a | b); mix(a ^ b); mix(-a);
        mix(a << b); mix(a >> b); mix(a >>> b); mix(a / -1); mix(a % -1); mix(a / 10); mix(a & -2); mix(a >>> 65);
        mix((int) a); mix((float) a); mix((double) a);
        mix(a < b, a == b, a > b, a >= 0, a != -1);
        try {
            mix(a / b); mix(a % b);
        } catch (ArithmeticException e) {
            mix(e.getMessage().length());
        }
    }

    static void doubles(double a, double b) {
        mix(a + b); mix(a - b); mix(a * b); mix(a / b); mix(a % b); mix(-a);
        mix((int) a); mix((long) a); mix((float) a);
        mix(a < b, a <= b, a == b, a != b, a > b, a >= b, !(a < b), !(a > b));
    }

    static void floats(float a, float b) {
        mix(a + b); mix(a - b); mix(a * b); mix(a / b); mix(a % b); mix(-a);
        mix((int) a); mix((long) a);
        mix(a < b, a <= b, a == b, a != b, a > b, a >= b, !(a < b), !(a > b));
    }

    static void repeat(String name, Runnable round) {
        LongSupplier once = () -> {
            sum = 0;
            round.run();
            return sum;
        };
        long first = once.getAsLong();
        for (int i = 0; i < 40; i++) if (once.getAsLong() != first) System.out.println(name + " changed in round " + i);
        System.out.println(name + " " + first);
    }

    public static void main(String[] args) {
        repeat("int", () -> { for (int a : INTS) for (int b : INTS) ints(a, b); });
        repeat("long", () -> { for (long a : LONGS) for (long b : LONGS) longs(a, b); });
        repeat("double", () -> { for (double a : DOUBLES) for (double b : DOUBLES) doubles(a, b); });
        repeat("remainder", () -> {
            var random = new java.util.SplittableRandom(1);
            for (int i = 0; i < 2_000; i++) {
                double unit = Math.scalb(random.nextDouble(-1, 1), random.nextInt(-1070, 960));
                double near = unit * (random.nextLong() >> random.nextInt(8, 64));
                mix(near % unit); mix(Math.nextDown(near) % unit); mix(Math.nextUp(near) % unit); mix((float) i % (float) unit);
            }
        });
        repeat("float", () -> { for (double a : DOUBLES) for (double b : DOUBLES) floats((float) a, (float) b); });
    }
}
