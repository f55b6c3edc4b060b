import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.AtomicLong;

/** Producers and consumers: lines of virtual threads that pass numbers on through small queues. */
public class Pipeline {
    static final int LINES = 20, STAGES = 10, ITEMS = 5_000;

    interface Step { void run(int item) throws InterruptedException; }

    static Callable<Void> stage(Step step) {
        return () -> {
            for (int item = 0; item < ITEMS; item++) step.run(item);
            return null;
        };
    }

    public static void main(String[] args) {
        Bench.run(() -> {
            var total = new AtomicLong();
            try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
                for (int line = 0; line < LINES; line++) {
                    var queues = new ArrayList<BlockingQueue<Long>>();
                    for (int i = 0; i < STAGES; i++) queues.add(new ArrayBlockingQueue<>(4));
                    threads.submit(stage(item -> queues.getFirst().put((long) item)));
                    for (int i = 1; i < STAGES; i++) {
                        BlockingQueue<Long> from = queues.get(i - 1), to = queues.get(i);
                        threads.submit(stage(item -> to.put(from.take() * 31 + item)));
                    }
                    threads.submit(stage(item -> total.addAndGet(queues.getLast().take())));
                }
            }
            return total.get();
        });
    }
}
