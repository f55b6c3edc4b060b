import java.util.*;
import java.util.concurrent.atomic.*;
import java.util.concurrent.locks.LockSupport;

/** Object.wait, sleep and park: their states, timeouts, interrupts and wake-ups. */
public class Waiting {
    interface Blocking {
        void run() throws InterruptedException;
    }

    static final Object lock = new Object();

    static void await(Thread thread, Thread.State state) {
        while (thread.getState() != state) Thread.yield();
    }

    static Thread start(String name, Blocking body) {
        return Thread.ofPlatform().start(() -> {
            try {
                body.run();
                System.out.println(name + " returned, interrupted: " + Thread.interrupted());
            } catch (InterruptedException e) {
                System.out.println(name + " threw " + e + ", interrupted: " + Thread.interrupted());
            }
        });
    }

    static void interruptIn(String name, Thread.State state, Blocking body) throws InterruptedException {
        Thread thread = start(name, body);
        await(thread, state);
        thread.interrupt();
        thread.join();
        start(name + " again", () -> {
            Thread.currentThread().interrupt();
            body.run();
        }).join();
    }

    static void parkUntilInterrupted(Runnable park) {
        while (!Thread.currentThread().isInterrupted()) park.run();
    }

    static void interrupts() throws InterruptedException {
        interruptIn("wait", Thread.State.WAITING, () -> { synchronized (lock) { lock.wait(); } });
        interruptIn("long wait", Thread.State.TIMED_WAITING, () -> { synchronized (lock) { lock.wait(Long.MAX_VALUE); } });
        interruptIn("sleep", Thread.State.TIMED_WAITING, () -> Thread.sleep(Long.MAX_VALUE));
        interruptIn("park", Thread.State.WAITING, () -> parkUntilInterrupted(LockSupport::park));
        interruptIn("parkNanos", Thread.State.TIMED_WAITING,
                () -> parkUntilInterrupted(() -> LockSupport.parkNanos(Long.MAX_VALUE)));
        interruptIn("parkUntil", Thread.State.TIMED_WAITING,
                () -> parkUntilInterrupted(() -> LockSupport.parkUntil(Long.MAX_VALUE)));
    }

    static void lasts(String name, Blocking body) throws InterruptedException {
        long start = System.nanoTime();
        body.run();
        System.out.println(name + " lasted: " + (System.nanoTime() - start >= 20_000_000));
    }

    static void timeouts() throws InterruptedException {
        lasts("wait", () -> { synchronized (lock) { synchronized (lock) { lock.wait(20); } lock.notify(); } });
        lasts("sleep", () -> Thread.sleep(20));
        LockSupport.parkUntil(1);
        LockSupport.unpark(Thread.currentThread());
        Thread.sleep(1);
        LockSupport.park();
        System.out.println("sleep kept the permit");
    }

    static void notifiedThreadIsBlocked() throws InterruptedException {
        Thread waiter = start("notified", () -> { synchronized (lock) { lock.wait(); } });
        await(waiter, Thread.State.WAITING);
        synchronized (lock) {
            lock.notify();
            await(waiter, Thread.State.BLOCKED);
            System.gc();
        }
        waiter.join();
    }

    static final class Slot {
        private int value;

        synchronized void put(int item) throws InterruptedException {
            while (value != 0) wait(item % 2);
            value = item;
            notifyAll();
        }

        synchronized int take() throws InterruptedException {
            while (value == 0) wait();
            int item = value;
            value = 0;
            notifyAll();
            return item;
        }
    }

    static void handOff() throws InterruptedException {
        var slot = new Slot();
        var total = new AtomicLong();
        var threads = new ArrayList<Thread>();
        for (int pair = 0; pair < 3; pair++) {
            threads.add(start("worker", () -> { for (int i = 1; i <= 2000; i++) slot.put(i); }));
            threads.add(start("worker", () -> { for (int i = 1; i <= 2000; i++) total.addAndGet(slot.take()); }));
        }
        for (Thread thread : threads) thread.join();
        System.out.println(total);
    }

    public static void main(String[] args) throws InterruptedException {
        interrupts();
        timeouts();
        notifiedThreadIsBlocked();
        handOff();
    }
}
