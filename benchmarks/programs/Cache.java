import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;

/** A cache of a few hundred megabytes, whose entries are read and replaced at random. -Dentries sets its size. */
public class Cache {
    record Entry(String name, byte[] body, long stamp) {}

    static Entry entry(int key) { return new Entry("entry " + key, new byte[64 + key % 192], key); }

    public static void main(String[] args) {
        int entries = Integer.getInteger("entries", 1_000_000);
        Map<Integer, Entry> cache = new HashMap<>();
        for (int key = 0; key < entries; key++) cache.put(key, entry(key));
        Bench.run(() -> {
            var random = new SplittableRandom(1);
            long sum = 0;
            for (int i = 0; i < 1_000_000; i++) {
                int key = random.nextInt(entries);
                if (i % 4 == 0) cache.put(key, entry(key));
                else sum += cache.get(key).body().clone().length;
            }
            return sum;
        });
    }
}
