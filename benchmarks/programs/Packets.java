import java.io.*;
import java.nio.ByteBuffer;

/** Binary formats: buffers, data streams and variable-length integers. */
public class Packets {
    static long throughBuffer(ByteBuffer buffer) {
        buffer.clear();
        for (int i = 0; buffer.remaining() > 32; i++) {
            buffer.putShort((short) i).putInt(i * 7).putDouble(i / 4.0);
            long rest = i * 1021L;
            for (; rest > 127; rest >>= 7) buffer.put((byte) (rest | 128));
            buffer.put((byte) rest);
        }
        long sum = 0;
        for (buffer.flip(); buffer.hasRemaining(); ) {
            sum += buffer.getShort() + buffer.getInt() + (long) buffer.getDouble();
            for (int shift = 0, piece = -1; piece < 0; shift += 7) sum += ((piece = buffer.get()) & 127L) << shift;
        }
        return sum;
    }

    static long throughStreams() throws IOException {
        var bytes = new ByteArrayOutputStream();
        try (var out = new DataOutputStream(new BufferedOutputStream(bytes))) {
            for (int i = 0; i < 50_000; i++) { out.writeLong(i * 99_991L); out.writeUTF(i % 2 == 0 ? "request" : "r\u00e9ponse"); }
        }
        var in = new DataInputStream(new ByteArrayInputStream(bytes.toByteArray()));
        long sum = 0;
        while (in.available() > 0) sum += in.readLong() + in.readUTF().length();
        return sum;
    }

    public static void main(String[] args) {
        ByteBuffer heap = ByteBuffer.allocate(1 << 22), direct = ByteBuffer.allocateDirect(1 << 22);
        Bench.run(() -> throughBuffer(heap) + throughBuffer(direct) + throughStreams());
    }
}
