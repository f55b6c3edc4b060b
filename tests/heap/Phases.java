import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Builds a live set, replaces parts of it at random, drops it, and prints its resident megabytes along the way. */
public class Phases {
    static final int ENTRIES = 100_000;
    static byte[][] entries = new byte[ENTRIES][];

    static long resident() throws IOException {
        String line = Files.readAllLines(Path.of("/proc/self/status")).stream()
                .filter(each -> each.startsWith("RssAnon")).findFirst().orElseThrow();
        return Long.parseLong(line.replaceAll("\\D", "")) / 1024;
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        long atStart = resident();
        for (int i = 0; i < ENTRIES; i++) entries[i] = new byte[1000];
        var random = new java.util.Random(1);
        for (int i = 0; i < 6 * ENTRIES; i++) entries[random.nextInt(ENTRIES)] = new byte[1000];
        long whileLive = resident();
        entries = null;
        System.gc();
        for (int waits = 0; waits < 200 && resident() > whileLive / 2; waits++) Thread.sleep(50);
        System.err.println(atStart + " " + whileLive + " " + resident());
    }
}
