// only: -Xbatch -XX:CompileThreshold=100 -XX:CompileOnly=Cursors.

import static java.lang.foreign.ValueLayout.*;

import java.lang.foreign.*;
import java.nio.*;
import java.util.Arrays;

/** Loops that count in a field or a long, and that reach memory through buffers and segments. */
public class Cursors {
    static class Reader { int at; long total; }

    static long scan(Reader reader, Reader other, byte[] data, int end) {
        while (reader.at < end) reader.total += data[reader.at++] + other.at;
        return reader.total;
    }

    static long twoWriters(Reader reader, Reader other, byte[] data, int end) {
        for (; reader.at < end; reader.at++) other.at += data[reader.at] & 1;
        return other.at;
    }

    static long branching(Reader reader, Reader other, byte[] data, int end) {
        while (reader.at < end) {
            if (data[reader.at] % 3 == 0) reader.at += 2; else for (int i = 0; i < (data[reader.at] & 3) && reader.at < end - 1; i++) reader.at++;
            reader.total += reader.at++;
        }
        return other.total;
    }

    static long buffers(Reader reader, Reader other, byte[] data, int end) {
        var buffer = ByteBuffer.wrap(data, reader.at, Math.min(end, data.length) - reader.at);
        long sum = 0;
        while (buffer.hasRemaining()) sum += data[20] + buffer.putInt(buffer.position() * 77).position() + data[20];
        return sum;
    }

    static long narrowed(Reader reader, Reader other, byte[] data, int end) {
        long sum = 0, start = reader.at + (reader.total << 32);
        for (long i = start; i <= start + end; i += 2) sum = sum * 3 + data[(int) i];
        return sum;
    }

    static long signed(Reader reader, Reader other, byte[] data, int end) {
        long sum = 0;
        for (int i = reader.at; i < 40; i++) sum += end - i >= 8 ? data[i] : 1000;
        return sum;
    }

    static long followers(Reader reader, Reader other, byte[] data, int end) {
        int from = end, to = reader.at;
        for (int left = 20; left > 0; left--, to += 3) data[to] += data[--from];
        for (long i = 0, far = reader.total << 31; i < 12; i += 2, far += 4) data[(int) far + 1] ^= 1;
        return from + to;
    }

    static long segments(Reader reader, Reader other, byte[] data, int end) {
        MemorySegment memory = MEMORY.copyFrom(MemorySegment.ofArray(data)).asSlice(reader.total);
        for (long i = reader.at; i < end; i += 4) memory.set(INT, i, memory.get(INT, i) + 1);
        for (int i = reader.at; i < end / 2; i++) other.total += memory.getAtIndex(SHORT, i);
        return other.total;
    }

    static long farEnds(Reader reader, Reader other, byte[] data, int end) {
        long sum = 0, top = Long.MAX_VALUE - 60 + (end & 63) - 3;
        for (long i = top - 50; i < top && sum < 99; i += 7) sum++;
        for (long i = -top + 50; i >= -top && sum < 199; i -= 7) sum++;
        return sum;
    }

    static long sum(int... values) {
        long sum = 0;
        for (int value : values) sum = sum * 31 + value;
        return sum;
    }

    static long untilClosed(MemorySegment memory, long rounds) {
        long sum = 0;
        for (long round = 0; round < rounds; round++) for (long i = 0; i < 1 << 16; i++) sum += memory.getAtIndex(JAVA_INT, i);
        return sum;
    }

    static final OfInt INT = JAVA_INT.withOrder(ByteOrder.LITTLE_ENDIAN);
    static final OfShort SHORT = JAVA_SHORT.withOrder(ByteOrder.BIG_ENDIAN);
    static final MemorySegment MEMORY = Arena.global().allocate(64, 8);

    interface Loop { long run(Reader reader, Reader other, byte[] data, int end); }

    static String attempt(Loop loop, int at, int total, int end, boolean isShared) {
        Reader reader = new Reader(), other = isShared ? reader : new Reader();
        reader.at = at;
        reader.total = total;
        byte[] data = new byte[64];
        for (int i = 0; i < data.length; i++) data[i] = (byte) (i * i + at);
        String outcome;
        try {
            outcome = "" + loop.run(reader, other, data, end);
        } catch (RuntimeException e) {
            outcome = e.getClass().getName();
        }
        return outcome + " " + sum(reader.at, other.at, Arrays.hashCode(data), (int) reader.total) + " " + Arrays.hashCode(MEMORY.toArray(JAVA_BYTE));
    }

    public static void main(String[] args) throws InterruptedException {
        int[][] cases = {{4, 0, 40}, {8, 0, 8}, {0, 0, 64}, {0, 4, 56}, {0, 0, 63}, {0, 2, 40}, {1, 0, 40}, {0, 0, 68}, {-4, 0, 9}, {0, 0, Integer.MIN_VALUE + 20}, {0, 1 << 20, 9}};
        Loop[] loops = {Cursors::scan, Cursors::twoWriters, Cursors::branching, Cursors::buffers, Cursors::narrowed, Cursors::signed, Cursors::followers, Cursors::segments, Cursors::farEnds};
        for (Loop loop : loops) {
            for (int i = 0; i < 400; i++) attempt(loop, 0, 0, 48, false);
            for (int[] each : cases) System.out.println(attempt(loop, each[0], each[1], each[2], false) + " " + attempt(loop, each[0], each[1], each[2], true));
        }
        Arena arena = Arena.ofShared();
        MemorySegment memory = arena.allocate(1 << 26);
        untilClosed(memory, 3);
        var closer = Thread.ofPlatform().start(() -> {
            java.util.concurrent.locks.LockSupport.parkNanos(300_000_000);
            arena.close();
        });
        try {
            untilClosed(memory, Long.MAX_VALUE);
        } catch (IllegalStateException e) {
            System.out.println("closed");
        }
        closer.join();
    }
}
