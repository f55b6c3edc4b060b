import samovar.ir.*;

/** Range checks that arithmetic decides. */
class Peepholes {
    static final int[] TABLE = new java.util.Random(1).ints(256).toArray();

    @Test
    @IR(failOn = "compare u")
    static int masked(int[] table, int hash) {
        return table.length > 0 ? table[(table.length - 1) & hash] : 0;
    }

    @Test
    @IR(failOn = "compare u")
    static int remainder(int[] table, int hash) {
        return table[(hash & Integer.MAX_VALUE) % table.length];
    }

    @Test
    @IR(failOn = "guard")
    static int topByte(int word) {
        return TABLE[word >>> 24];
    }

    @Test
    @IR(counts = {"return v\\d+", "1"}, failOn = {"add", "subtract"})
    static long cancels(long start, long length) {
        return start + length - start;
    }
}
