import java.io.ByteArrayOutputStream;
import java.util.*;

/** Compression: an LZ77 matcher with hash chains, and its decoder. */
public class Squeeze {
    static byte[] compress(byte[] data) {
        var out = new ByteArrayOutputStream();
        int[] head = new int[1 << 15], previous = new int[data.length];
        Arrays.fill(head, -1);
        for (int at = 0; at < data.length; ) {
            int length = 0, distance = 0;
            if (at + 3 <= data.length) {
                int hash = (data[at] << 10 ^ data[at + 1] << 5 ^ data[at + 2]) & 0x7FFF;
                for (int from = head[hash], tries = 16; from >= 0 && at - from < 1 << 16 && tries-- > 0; from = previous[from]) {
                    int same = 0;
                    while (same < 255 && at + same < data.length && data[from + same] == data[at + same]) same++;
                    if (same > length) { length = same; distance = at - from; }
                }
                previous[at] = head[hash];
                head[hash] = at;
            }
            if (length < 3) { out.write(0); out.write(data[at++]); continue; }
            out.write(length); out.write(distance); out.write(distance >> 8);
            at += length;
        }
        return out.toByteArray();
    }

    static byte[] expand(byte[] packed, int size) {
        byte[] data = new byte[size];
        for (int in = 0, at = 0; in < packed.length; ) {
            int length = packed[in++] & 255;
            if (length == 0) { data[at++] = packed[in++]; continue; }
            int distance = packed[in++] & 255 | (packed[in++] & 255) << 8;
            while (length-- > 0) data[at] = data[at++ - distance];
        }
        return data;
    }

    public static void main(String[] args) {
        var random = new Random(4);
        var text = new StringBuilder();
        while (text.length() < 2_000_000) text.append(Integer.toString((int) (50_000 * Math.pow(random.nextDouble(), 4)), 36)).append(' ');
        byte[] data = text.toString().getBytes();
        Bench.run(() -> {
            byte[] packed = compress(data);
            return packed.length * 31L + Arrays.hashCode(expand(packed, data.length));
        });
    }
}
