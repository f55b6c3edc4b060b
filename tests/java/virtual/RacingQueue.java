import java.time.Duration;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.AtomicLong;

/** Timed offers and polls race on a queue of one slot. A lost wake-up would leave a thread for the watchdog to find. */
public class RacingQueue {
    interface Body { void run(int item) throws InterruptedException; }

    static Thread repeat(int count, Body body) {
        return Thread.startVirtualThread(() -> {
            try {
                for (int item = 1; item <= count; item++) body.run(item);
            } catch (InterruptedException e) {
                throw new IllegalStateException(e);
            }
        });
    }

    public static void main(String[] args) throws Exception {
        var queue = new ArrayBlockingQueue<Integer>(1);
        var received = new AtomicLong();
        var threads = new ArrayList<Thread>();
        for (int pair = 0; pair < 8; pair++) {
            threads.add(repeat(1_500, item -> {
                while (!queue.offer(item, item % 50, TimeUnit.MICROSECONDS)) Thread.yield();
            }));
            threads.add(repeat(1_500, item -> {
                Integer taken;
                while ((taken = queue.poll(item % 70, TimeUnit.MICROSECONDS)) == null) Thread.yield();
                received.addAndGet(taken);
            }));
        }
        for (Thread thread : threads)
            if (!thread.join(Duration.ofSeconds(60))) throw new AssertionError("stuck at " + Arrays.toString(thread.getStackTrace()));
        System.out.println(received.get() + " " + queue.size());
    }
}
