import java.util.*;
import java.util.concurrent.*;

/** Virtual threads unmount while they hold a monitor, wait for one, or are in Object.wait. */
public class VirtualMonitors {
    interface Blocking {
        void run() throws Exception;
    }

    static final int MORE_THAN_CARRIERS = 600;
    static final Object lock = new Object();
    static int count;

    static Thread start(Thread.Builder builder, Blocking body) {
        return builder.start(() -> {
            try {
                body.run();
            } catch (Exception e) {
                System.out.println(e + " holding=" + Thread.holdsLock(lock) + " interrupted=" + Thread.interrupted());
            }
        });
    }

    static List<Thread> startMany(Blocking body) {
        var threads = new ArrayList<Thread>();
        for (int i = 0; i < MORE_THAN_CARRIERS; i++) threads.add(start(Thread.ofVirtual(), body));
        return threads;
    }

    static void await(List<Thread> threads, Thread.State state) {
        for (Thread thread : threads) while (thread.getState() != state) Thread.yield();
    }

    static void finish(String name, List<Thread> threads) throws InterruptedException {
        for (Thread thread : threads) thread.join();
        System.out.println(name + " " + count);
        count = 0;
    }

    static void holding() throws InterruptedException {
        var arrived = new CountDownLatch(MORE_THAN_CARRIERS);
        finish("holding", startMany(() -> {
            var own = new Object();
            synchronized (own) {
                arrived.countDown();
                arrived.await();
                synchronized (lock) { if (Thread.holdsLock(own)) count++; }
            }
        }));
    }

    static void entering() throws InterruptedException {
        List<Thread> threads;
        synchronized (lock) {
            threads = startMany(() -> { synchronized (lock) { count++; } });
            await(threads, Thread.State.BLOCKED);
            System.gc();
        }
        finish("entering", threads);
    }

    static void waiting() throws InterruptedException {
        var threads = startMany(() -> { synchronized (lock) { synchronized (lock) { lock.wait(); } count++; } });
        await(threads, Thread.State.WAITING);
        System.gc();
        threads.getFirst().interrupt();
        threads.getFirst().join();
        synchronized (lock) { lock.notifyAll(); }
        finish("waiting", threads);
        finish("timed", startMany(() -> { synchronized (lock) { lock.wait(1); count++; } }));
    }

    static synchronized void increment() {
        int seen = count;
        if (seen % 7 == 0) Thread.yield();
        count = seen + 1;
    }

    static void mixed() throws InterruptedException {
        Blocking work = () -> { for (int i = 0; i < 50; i++) increment(); };
        var threads = startMany(work);
        for (int i = 0; i < 4; i++) threads.add(start(Thread.ofPlatform(), work));
        finish("mixed", threads);
    }

    public static void main(String[] args) throws InterruptedException {
        holding();
        entering();
        waiting();
        mixed();
    }
}
