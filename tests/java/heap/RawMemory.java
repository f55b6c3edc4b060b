import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;

/** The library's uses of Unsafe: buffers, atomics and memory segments. */
public class RawMemory {
    static void buffers() {
        ByteBuffer direct = ByteBuffer.allocateDirect(64).order(ByteOrder.BIG_ENDIAN);
        direct.put((byte) -2).putChar('\uffee').putShort((short) -3).putInt(-4).putFloat(1.5f).putDouble(-0.25).flip();
        System.out.println(direct.get() + " " + (int) direct.getChar() + " " + direct.getShort() + " " + direct.getInt()
                + " " + direct.getFloat() + " " + direct.getDouble());
        direct.clear().asIntBuffer().put(new int[] {1, 2, 3, 4, 5, 6, 7, 0x01020304});
        long[] longs = new long[4];
        direct.order(ByteOrder.LITTLE_ENDIAN).asLongBuffer().get(longs);
        short[] shorts = new short[16];
        direct.order(ByteOrder.BIG_ENDIAN).asShortBuffer().get(shorts);
        System.out.println(Arrays.toString(longs) + Arrays.toString(shorts));
    }

    static void atomics() {
        var small = new AtomicInteger(-1);
        var wide = new AtomicLong(Long.MIN_VALUE);
        var slots = new AtomicReferenceArray<String>(3);
        System.out.println(small.compareAndSet(-1, -7) + " " + small.compareAndExchange(0, 1) + " " + small);
        System.out.println(wide.compareAndSet(0, 1) + " " + wide.addAndGet(5));
        System.out.println(slots.compareAndSet(2, null, "c") + " " + slots.getAndSet(2, "d") + " " + slots);
    }

    static void closedWhileRead() throws InterruptedException {
        Arena arena = Arena.ofShared();
        MemorySegment segment = arena.allocate(1 << 20).fill((byte) 9);
        Thread reader = new Thread(() -> {
            try {
                while (segment.get(ValueLayout.JAVA_BYTE, 4096) == 9) Thread.onSpinWait();
                System.out.println("read freed memory");
            } catch (IllegalStateException e) {
                System.out.println("closed");
            }
        });
        reader.start();
        Thread.sleep(20);
        arena.close();
        reader.join();
    }

    public static void main(String[] args) throws InterruptedException {
        buffers();
        atomics();
        closedWhileRead();
    }
}
