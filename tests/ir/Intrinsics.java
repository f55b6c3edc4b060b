import java.util.*;
import samovar.ir.*;

/** Library methods that become instructions, and type tests that become comparisons. */
class Intrinsics {
    static final Object[] THINGS = {"text", 1, List.of(), new int[0], new StringBuilder()};

    @Test
    @IR(failOn = "call")
    @IR(counts = {"popcnt", "1"}, phase = "machine code", applyIfCPUFeature = "popcnt")
    static long bits(long v, int n) {
        return Long.bitCount(v) + Integer.numberOfLeadingZeros(n) + Long.reverseBytes(v) + Math.multiplyHigh(v, n);
    }

    @Test
    @IR(failOn = {"call", "branch"})
    static double arithmetic(double x, double y) {
        return Math.max(Math.sqrt(Math.abs(x)), Math.floor(y));
    }

    @Test
    @IR(counts = {"copy_elements", "1"}, failOn = "call")
    static void copy(int[] from, @Index int start, int[] to, @Index int length) {
        System.arraycopy(from, start, to, 3, length);
    }

    @Test
    @IR(failOn = {"call", "phi"})
    static boolean finalClass(@Index(strays = false) int i) {
        return THINGS[i % 5].getClass() == String.class;
    }

    @Test
    @IR(failOn = "call")
    static int interfaceTest(@Index(strays = false) int i) {
        return THINGS[i % 5] instanceof CharSequence ? 1 : 0;
    }

    @Test
    @IR(failOn = "call")
    static long whatLlvmLeavesUndefined(int a, long b, float f, double d) {
        return (a << b) + (b >> a) + a / (a >> 31 | 1) + b % (b >> 63 | 1) + (int) (f * 1e9f) + (long) (d * 1e15) + (int) (d / 0 - d / 0);
    }
}
