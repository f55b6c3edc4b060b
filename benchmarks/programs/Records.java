import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Files;

/** File I/O in small pieces: records written through java.io, and read back in another order through a channel. */
public class Records {
    static final int COUNT = 20_000, SIZE = 128;

    public static void main(String[] args) throws IOException {
        var path = Files.createTempFile("records", null);
        try (var file = new RandomAccessFile(path.toFile(), "rw")) {
            Bench.run(() -> {
                var record = ByteBuffer.allocate(SIZE);
                file.seek(0);
                for (int i = 0; i < COUNT; i++) file.write(record.putLong(0, 31L * i).array());
                long sum = 0;
                for (int i = 0; i < COUNT; i++) {
                    file.getChannel().read(record.clear(), 7919L * i % COUNT * SIZE);
                    sum = 3 * sum + record.getLong(0);
                }
                return sum;
            });
        } finally {
            Files.delete(path);
        }
    }
}
