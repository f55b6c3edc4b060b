import java.util.*;

/** A least-recently-used cache in front of a small computation. */
public class Recent {
    record Page(long id, String title, int[] words) {}

    public static void main(String[] args) {
        Bench.run(() -> {
            var cache = new LinkedHashMap<Long, Page>(16, 0.75f, true) {
                protected boolean removeEldestEntry(Map.Entry<Long, Page> eldest) { return size() > 5_000; }
            };
            var random = new SplittableRandom(6);
            long sum = 0;
            for (int i = 0; i < 1_000_000; i++) {
                long id = random.nextInt(1 + random.nextInt(20_000));
                Page page = cache.computeIfAbsent(id, key -> new Page(key, "page-" + key, new int[(int) (key % 12)]));
                sum += page.title().length() + page.words().length;
            }
            return sum + cache.firstEntry().getKey();
        });
    }
}
