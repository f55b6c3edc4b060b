import samovar.ir.*;

/** Neighbouring stores, in both byte orders. Each order is its own method, so that any host can check any target. */
class Stores {
    @Test
    @IR(counts = {"store_element", "8", "guard", "9"}, phase = "loops")
    @IR(counts = {"store_packed long", "1", "guard", "2"}, failOn = "store_element", applyIf = {"MergeStores", "true"})
    @IR(failOn = "swap_bytes", applyIfPlatform = "little-endian")
    @IR(counts = {"swap_bytes long", "1"}, applyIfPlatform = "big-endian")
    @IR(counts = {"mov qword ptr", "1"}, failOn = "mov byte ptr", phase = "machine code", applyIfPlatform = "x86_64")
    static void eightLittle(byte[] a, @Index int i, long v) {
        a[i] = (byte) v;             a[i + 1] = (byte) (v >> 8);
        a[i + 2] = (byte) (v >> 16); a[i + 3] = (byte) (v >> 24);
        a[i + 4] = (byte) (v >> 32); a[i + 5] = (byte) (v >> 40);
        a[i + 6] = (byte) (v >> 48); a[i + 7] = (byte) (v >> 56);
    }

    @Test
    @IR(counts = {"store_packed long", "1"}, failOn = "store_element")
    @IR(counts = {"swap_bytes long", "1"}, applyIfPlatform = "little-endian")
    @IR(failOn = "swap_bytes", applyIfPlatform = "big-endian")
    static void eightBig(byte[] a, @Index int i, long v) {
        a[i] = (byte) (v >>> 56);     a[i + 1] = (byte) (v >>> 48);
        a[i + 2] = (byte) (v >>> 40); a[i + 3] = (byte) (v >>> 32);
        a[i + 4] = (byte) (v >>> 24); a[i + 5] = (byte) (v >>> 16);
        a[i + 6] = (byte) (v >>> 8);  a[i + 7] = (byte) v;
    }

    @Test
    @IR(counts = {"store_packed int", "1", "store_packed char", "1"}, failOn = "store_element")
    @IR(failOn = "swap_bytes", applyIfPlatform = "little-endian")
    static void sixLittle(byte[] a, @Index int i, long v) {
        a[i] = (byte) v;             a[i + 1] = (byte) (v >> 8);
        a[i + 2] = (byte) (v >> 16); a[i + 3] = (byte) (v >> 24);
        a[i + 4] = (byte) (v >> 32); a[i + 5] = (byte) (v >> 40);
    }

    @Test
    @IR(counts = {"store_packed int", "1", "store_packed char", "1"}, failOn = "store_element")
    @IR(failOn = "swap_bytes", applyIfPlatform = "big-endian")
    static void sixBig(byte[] a, @Index int i, long v) {
        a[i] = (byte) (v >> 40);     a[i + 1] = (byte) (v >> 32);
        a[i + 2] = (byte) (v >> 24); a[i + 3] = (byte) (v >> 16);
        a[i + 4] = (byte) (v >> 8);  a[i + 5] = (byte) v;
    }

    @Test
    @IR(counts = {"store_packed char", "1", "store_element", "1"})
    static void threeFromAShiftDescending(byte[] a, @Index int i, long v) {
        a[i] = (byte) (v >> 52); a[i - 1] = (byte) (v >> 44); a[i - 2] = (byte) (v >> 36);
    }

    @Test
    @IR(counts = {"store_packed int .*, 1684234849", "1"}, applyIfPlatform = "little-endian")
    @IR(counts = {"store_packed int .*, 1633837924", "1"}, applyIfPlatform = "big-endian")
    @IR(counts = {"store_packed char", "1", "store_element", "1", "guard", "2"})
    static void sevenConstants(byte[] a) {
        a[0] = 'a'; a[1] = 'b'; a[2] = 'c'; a[3] = 'd'; a[4] = -1; a[5] = 0; a[6] = -128;
    }

    @Test
    @IR(counts = {"store_packed long", "3"}, failOn = "store_element")
    static void widerElements(char[] c, short[] s, int[] n, @Index int i, long v) {
        c[i] = (char) v; c[i + 1] = (char) (v >> 16); c[i + 2] = (char) (v >> 32); c[i + 3] = (char) (v >> 48);
        s[i] = (short) (v >> 48); s[i + 1] = (short) (v >> 32); s[i + 2] = (short) (v >> 16); s[i + 3] = (short) v;
        n[i] = (int) (v >> 32); n[i + 1] = (int) v;
    }

    static class Buffer {
        final byte[] bytes = new byte[64];
        int position = 1;

        void put(int b) { bytes[position++] = (byte) (b & 0xff); }
        void putShort(short s) { put(s >> 8); put(s); }
        void putInt(int n) { putShort((short) (n >>> 16)); putShort((short) n); }
        void putLong(long v) { putInt((int) (v >> 32)); putInt((int) (v & 0xffffffffL)); }
    }

    @Test
    @IR(counts = {"store_packed long", "1"}, failOn = {"store_element", "call"})
    static void throughHelpers(Buffer buffer, @Index int i, long v) {
        buffer.position = i;
        buffer.putLong(v);
    }

    @Test
    @IR(counts = {"store_packed long", "1", "store_packed int", "1"}, failOn = {"store_element", "phi"})
    static int shortLoops(byte[] a, @Index int p, long v, int n) {
        for (int k = 0; k < 8; k++) a[p++] = (byte) (v >> 8 * k);
        for (int k = 3; k >= 0; k--, n >>= 8) a[p + k] = (byte) n;
        return p + n;
    }

    static class Colour { byte red, green, blue, alpha; }

    @Test
    @IR(counts = {"store_packed int", "1"}, failOn = "store_field")
    static void fields(Colour c, int v) {
        c.red = (byte) (v >> 24); c.green = (byte) (v >> 16); c.blue = (byte) (v >> 8); c.alpha = (byte) v;
    }

    @Test
    @IR(counts = {"store_element", "2"})
    static void aSignIsNotAPiece(byte[] a, @Index int i, int v) {
        a[i] = (byte) (v >> 24); a[i + 1] = (byte) ((long) v >> 32);
    }

    static Object[] sameArrayTwice(java.util.Random random) {
        byte[] a = new byte[8];
        return new Object[] {a, a, random.nextInt()};
    }

    @Test(arguments = "sameArrayTwice")
    @IR(failOn = "store_packed")
    static int aliases(byte[] a, byte[] b, int v) {
        int before = a[3] + b[3];
        a[0] = (byte) v;
        int seen = b[0];
        a[1] = (byte) (v >> 8);
        b[1] = 7;
        a[2] = (byte) (v >> 16);
        return before + seen;
    }
}
