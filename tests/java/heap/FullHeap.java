// flags: -Xmx48m
import java.lang.foreign.Arena;
import java.lang.ref.SoftReference;
import java.util.ArrayList;
import java.util.List;

/** Running out of memory can be caught and survived, and soft references go first. */
public class FullHeap {
    record Link(Link next, long[] cargo) {}

    static Object kept;

    static void attempt(String name, Runnable action) {
        try {
            action.run();
            System.out.println(name + ": fits");
        } catch (OutOfMemoryError e) {
            kept = null;
            System.out.println(name + ": " + e.getMessage());
        }
    }

    static void fill(int cargoLength) {
        while (true) kept = new Link((Link) kept, new long[cargoLength]);
    }

    public static void main(String[] args) {
        attempt("small objects", () -> fill(10));
        attempt("medium objects", () -> fill(9_000));
        attempt("large objects", () -> fill(300_000));
        attempt("one huge array", () -> kept = new long[1 << 28]);
        attempt("the longest array", () -> kept = new byte[Integer.MAX_VALUE]);
        attempt("most of the heap", () -> kept = new byte[32 << 20]);
        kept = null;
        try (Arena arena = Arena.ofConfined()) {
            arena.allocate(1L << 60);
        } catch (OutOfMemoryError e) {
            System.out.println("no native memory");
        }
        attempt("a soft cache", () -> {
            List<SoftReference<byte[]>> cache = new ArrayList<>();
            for (int i = 0; i < 2000; i++) cache.add(new SoftReference<>(new byte[100_000]));
            System.out.println("the oldest entry is " + cache.getFirst().get());
        });
    }
}
