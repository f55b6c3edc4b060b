import java.lang.ref.WeakReference;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.concurrent.locks.*;

/** Threads, what they share, and what each keeps. */
public class Threads {
    static final ThreadLocal<int[]> LOCAL = ThreadLocal.withInitial(() -> new int[] {3});
    static final ScopedValue<Integer> SCOPED = ScopedValue.newInstance();

    static void together(int count, Runnable work) throws InterruptedException {
        var threads = new Thread[count];
        for (int i = 0; i < count; i++) (threads[i] = new Thread(work)).start();
        for (Thread thread : threads) thread.join();
    }

    public static void main(String[] args) {
        Bench.run("contended monitor", () -> {
            var counter = new long[1];
            together(4, () -> { for (int i = 0; i < 200_000; i++) synchronized (counter) { counter[0]++; } });
            return counter[0];
        });
        Bench.run("contended lock", () -> {
            var counter = new long[1];
            var lock = new ReentrantLock();
            together(4, () -> {
                for (int i = 0; i < 200_000; i++) {
                    lock.lock();
                    counter[0]++;
                    lock.unlock();
                }
            });
            return counter[0];
        });
        Bench.run("many threads", () -> {
            var started = new AtomicLong();
            together(100, started::incrementAndGet);
            return started.get();
        });
        Bench.run("wait and notify", () -> {
            var turns = new int[1];
            var sides = new AtomicInteger();
            together(2, () -> {
                synchronized (turns) {
                    for (int side = sides.getAndIncrement(), i = 0; i < 300; i++, turns[0]++, turns.notifyAll()) {
                        try {
                            while (turns[0] % 2 != side) turns.wait();
                        } catch (InterruptedException e) {
                            return;
                        }
                    }
                }
            });
            return turns[0];
        });
        Bench.run("futures", () -> {
            var future = CompletableFuture.completedFuture(0);
            for (int i = 0; i < 5000; i++) future = future.thenApplyAsync(x -> x + 1);
            return future.join();
        });
        Bench.run("shared map", () -> {
            var counts = new ConcurrentHashMap<Integer, LongAdder>();
            for (int i = 0; i < 50_000; i++) counts.computeIfAbsent(i * 31 % 3000, key -> new LongAdder()).increment();
            return counts.get(31).sum();
        });
        Bench.run("thread locals", () -> {
            long sum = 0;
            for (int i = 0; i < 200_000; i++) sum += LOCAL.get()[0] + (Thread.currentThread().isInterrupted() ? 1 : 0);
            return sum;
        });
        Bench.run("scoped values", () -> {
            var sum = new long[1];
            for (int i = 0; i < 20_000; i++) ScopedValue.where(SCOPED, i).run(() -> sum[0] += SCOPED.get() + SCOPED.get());
            return sum[0];
        });
        Bench.run("old collections", () -> {
            var text = new StringBuffer();
            var numbers = new Vector<Integer>();
            for (int i = 0; i < 30_000; i++) {
                numbers.add(i & 63);
                synchronized (numbers) { text.append(Thread.holdsLock(numbers) ? 'y' : 'n').append(numbers.get(i / 2)); }
            }
            return text.length();
        });
        Bench.run("identities", () -> {
            var seen = new IdentityHashMap<Object, WeakReference<Object>>();
            for (int i = 0; i < 10_000; i++) {
                var key = new Object();
                seen.put(key, new WeakReference<>(key));
            }
            return seen.values().stream().filter(reference -> reference.get() != null).count();
        });
        Bench.run("clocks", () -> {
            long sum = 0;
            for (int i = 0; i < 10_000; i++) sum += Long.signum(System.currentTimeMillis()) + Long.signum(java.time.Instant.now().getEpochSecond());
            return sum;
        });
    }
}
