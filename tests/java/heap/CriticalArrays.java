// samovar: -XX:+VerifyHeap
import java.util.Arrays;
import java.util.Random;
import java.util.zip.CRC32;
import java.util.zip.DataFormatException;
import java.util.zip.Deflater;
import java.util.zip.Inflater;

/** zlib works on young arrays in place, in JNI critical sections, while another thread keeps the collector busy. */
public class CriticalArrays {
    static volatile boolean done;
    static Object garbage;

    static byte[] roundTrip(byte[] original) throws DataFormatException {
        byte[] packed = new byte[original.length * 2], restored = new byte[original.length];
        try (var deflater = new Deflater(9); var inflater = new Inflater()) {
            deflater.setInput(original);
            deflater.finish();
            inflater.setInput(packed, 0, deflater.deflate(packed));
            inflater.inflate(restored);
        }
        return restored;
    }

    public static void main(String[] args) throws Exception {
        Thread churn = new Thread(() -> {
            for (int i = 1; !done; i++) {
                garbage = new byte[30_000];
                if (i % 4000 == 0) System.gc();
            }
        });
        churn.start();
        var random = new Random(7);
        var checksum = new CRC32();
        for (int round = 0; round < 30; round++) {
            byte[] original = new byte[round % 10 == 0 ? 140_000 : 40_000];
            for (int i = 0; i < original.length; i++) original[i] = (byte) random.nextInt(6);
            byte[] restored = roundTrip(original);
            if (!Arrays.equals(original, restored)) throw new AssertionError("round " + round + " differs");
            checksum.update(restored);
        }
        done = true;
        churn.join();
        System.out.println(checksum.getValue());
    }
}
