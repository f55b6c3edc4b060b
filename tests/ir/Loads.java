import samovar.ir.*;

/** Values assembled from neighbouring loads. */
class Loads {
    @Test
    @IR(counts = {"load_packed long", "1", "guard", "2"}, failOn = "load_element")
    @IR(failOn = "swap_bytes", applyIfPlatform = "little-endian")
    @IR(counts = {"swap_bytes long", "1"}, applyIfPlatform = "big-endian")
    static long eightLittle(byte[] a, @Index int i) {
        return (a[i] & 0xffL) | (a[i + 1] & 0xffL) << 8 | (a[i + 2] & 0xffL) << 16 | (a[i + 3] & 0xffL) << 24
            | (a[i + 4] & 0xffL) << 32 | (a[i + 5] & 0xffL) << 40 | (a[i + 6] & 0xffL) << 48 | (long) a[i + 7] << 56;
    }

    static int intAt(byte[] a, int i) {
        return (a[i] << 24) + ((a[i + 1] & 0xff) << 16) + (a[i + 2] << 8 & 0xff00) + (a[i + 3] & 0xff);
    }

    @Test
    @IR(counts = {"load_packed long", "1"}, failOn = "load_element")
    @IR(counts = {"swap_bytes long", "1"}, applyIfPlatform = "little-endian")
    @IR(failOn = "swap_bytes", applyIfPlatform = "big-endian")
    static long eightBigThroughHelpers(byte[] a, @Index int i) {
        return (long) intAt(a, i) << 32 | intAt(a, i + 4) & 0xffffffffL;
    }

    @Test
    @IR(counts = {"load_packed int", "1", "load_packed char", "1"}, failOn = {"load_element", "phi"})
    static long sixInALoop(byte[] a, @Index int i) {
        long v = 0;
        for (int k = 0; k < 6; k++) v = v << 8 | a[i++] & 0xff;
        return v;
    }

    @Test
    @IR(counts = {"load_packed char", "1", "load_element", "1"})
    static int threeSigned(byte[] a, @Index int i) {
        return a[i + 2] << 16 | (a[i + 1] & 0xff) << 8 | a[i] & 0xff;
    }

    @Test
    @IR(counts = {"load_packed int", "1", "load_packed long", "1"}, failOn = "load_element")
    static long widerElements(char[] c, int[] n, @Index int i) {
        return (c[i] << 16 | c[i + 1]) * ((long) n[i + 1] << 32 | n[i] & 0xffffffffL);
    }

    static class Pair { short low, high; }

    @Test
    @IR(counts = {"load_packed int", "1"}, failOn = "load_field")
    static int fields(Pair p) {
        return p.high << 16 | p.low & 0xffff;
    }

    @Test
    @IR(counts = {"load_packed char", "1"}, failOn = "load_element")
    static int aPieceUsedTwice(byte[] a, @Index int i) {
        return (a[i] & 0xff | (a[i + 1] & 0xff) << 8) * a[i + 1];
    }

    @Test
    @IR(failOn = "load_packed")
    static int aSignCoversItsNeighbour(byte[] a, @Index int i) {
        return a[i] | a[i + 1] << 8;
    }

    @Test
    @IR(failOn = "load_packed")
    static int aStoreBetween(byte[] a, @Index int i) {
        int low = a[i] & 0xff;
        a[i + (low & 1)] = 5;
        return low | (a[i + 1] & 0xff) << 8;
    }
}
