import java.util.zip.Adler32;

/** Calls through JNI: the JDK's checksum of a single byte is a native method that does almost nothing. */
public class Checksums {
    public static void main(String[] args) {
        Bench.run(() -> {
            var sum = new Adler32();
            for (int i = 0; i < 2_000_000; i++) sum.update(i);
            return sum.getValue();
        });
    }
}
