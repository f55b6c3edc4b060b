import samovar.ir.*;

/** Checks and loads that leave their loops, and loops that use vectors. */
class Loops {
    static class Scale { int factor; }

    @Test
    @IR(counts = {"guard range|guard shared", "> 0"}, phase = "clean-up")
    @IR(failOn = "guard range|guard shared")
    static void predicated(int[] a, int[] b, @Index int count) {
        for (int i = 0; i < count; i++) a[i] += b[i + 1];
    }

    @Test
    @IR(counts = {"add <\\d+ x i32>", "> 0"}, phase = "optimized llvm", applyIfCPUFeature = "sse2 | neon")
    static void vectorized(int[] a, int[] b) {
        for (int i = 0; i < a.length; i++) a[i] += b[i];
    }

    @Test
    @IR(failOn = "guard range|guard shared")
    static long downwards(long[] a, @Index int top) {
        long sum = 0;
        for (int i = top; i >= 0; i -= 2) sum = 31 * sum + a[i];
        return sum;
    }

    @Test
    @IR(counts = {"poll", "1", "load_field factor", "1"})
    static int stillPolls(int[] a, Scale scale) {
        int sum = 0;
        for (int value : a) sum += value * scale.factor;
        return sum;
    }

    @Test
    @IR(counts = {"load_field factor", "<= 1", "guard predicate", "> 0", "select", "1"})
    static long countsInAField(int[] a, Scale cursor) {
        long sum = 0;
        for (cursor.factor = 0; cursor.factor < a.length; cursor.factor++) sum += a[cursor.factor];
        return sum;
    }

    @Test
    @IR(failOn = "guard range|guard shared")
    static long countsInALong(int[] a) {
        long sum = 0;
        for (long i = 0; i < a.length; i++) sum += a[(int) i];
        return sum;
    }

    static int total(int... values) {
        int sum = 0;
        for (int value : values) sum += value;
        return sum;
    }

    @Test
    @IR(failOn = "new_array|poll")
    static int variableArguments(int x, int y) { return total(x, y, x ^ y); }

    @Test
    @IR(failOn = "poll")
    static long fewTrips(long v) {
        for (int i = 0; i < 100; i++) v = v * v + i;
        return v;
    }
}
