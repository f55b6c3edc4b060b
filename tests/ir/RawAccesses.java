// flags: --add-exports=java.base/jdk.internal.misc=ALL-UNNAMED
import jdk.internal.misc.Unsafe;
import samovar.ir.*;

/** Merging through Unsafe, in arrays and in native memory. */
class RawAccesses {
    static final Unsafe UNSAFE = Unsafe.getUnsafe();
    static final long BASE = Unsafe.ARRAY_BYTE_BASE_OFFSET;
    static final long MEMORY = UNSAFE.allocateMemory(64);

    @Test
    @IR(counts = {"store_raw int", "1", "store_raw", "1"})
    @IR(counts = {"swap_bytes int", "1"}, applyIfPlatform = "little-endian")
    @IR(failOn = "swap_bytes", applyIfPlatform = "big-endian")
    static void inAnArray(byte[] a, @Index(strays = false) int i, int v) {
        UNSAFE.putByte(a, BASE + i, (byte) (v >> 24));
        UNSAFE.putByte(a, BASE + i + 1, (byte) (v >> 16));
        UNSAFE.putByte(a, BASE + i + 2, (byte) (v >> 8));
        UNSAFE.putByte(a, BASE + i + 3, (byte) v);
    }

    @Test
    @IR(counts = {"store_raw long", "1", "store_raw", "1", "load_raw int", "1", "load_raw", "1"})
    static int inNativeMemory(@Index(strays = false) long i, long v) {
        for (int k = 0; k < 4; k++) UNSAFE.putShort(MEMORY + i + 2 * k, (short) (v >> 16 * k));
        return UNSAFE.getChar(MEMORY + i + 2) << 16 | UNSAFE.getChar(MEMORY + i + 4);
    }

    @Test
    @IR(counts = {"store_raw", "2"})
    static void orderedStoresStayApart(byte[] a, int v) {
        UNSAFE.putByteRelease(a, BASE, (byte) v);
        UNSAFE.putByteRelease(a, BASE + 1, (byte) (v >> 8));
    }
}
