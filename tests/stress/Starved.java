import java.lang.foreign.Arena;
import java.util.*;
import java.util.concurrent.CountDownLatch;

/** Waits for its addresses to be limited, takes all that remain, and then goes on working. */
public class Starved {
    static long work(int round) {
        var words = new TreeMap<String, Integer>();
        for (int i = 0; i < 50_000; i++) words.merge(("w" + round + i).intern(), i, Integer::sum);
        System.gc();
        return words.entrySet().stream().filter(entry -> entry.getKey().endsWith("7")).count();
    }

    public static void main(String[] args) throws Exception {
        work(0);
        System.out.println("ready");
        System.in.read();
        var gate = new CountDownLatch(1);
        var threads = new ArrayList<Thread>();
        try {
            while (true) threads.add(Thread.ofPlatform().start(() -> {
                try { gate.await(); } catch (InterruptedException e) { throw new AssertionError(e); }
            }));
        } catch (OutOfMemoryError e) {
            System.out.println("no more threads");
        }
        try (var arena = Arena.ofConfined()) {
            for (int size = 1 << 20; size >= 16; size /= 16) {
                try {
                    while (true) arena.allocate(size);
                } catch (OutOfMemoryError e) {
                    System.out.println("no more memory");
                }
            }
            System.out.println(work(1));
        }
        gate.countDown();
        for (Thread thread : threads) thread.join();
        Thread.ofPlatform().start(() -> System.out.println(work(2))).join();
    }
}
