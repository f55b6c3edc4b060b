import java.util.*;
import java.util.concurrent.*;

/** Mutual exclusion, nesting and ownership, with collections and identity hashes in the way. */
public class Monitors {
    static final class Cell {
        long count;
    }

    static void inParallel(int count, Runnable task) throws InterruptedException {
        var threads = new ArrayList<Thread>();
        for (int i = 0; i < count; i++) threads.add(Thread.ofPlatform().start(task));
        for (Thread thread : threads) thread.join();
    }

    static void exclusion() throws InterruptedException {
        var cells = new Cell[] {new Cell(), new Cell(), new Cell()};
        inParallel(6, () -> {
            for (int i = 0; i < 30_000; i++) {
                Cell cell = cells[i % cells.length];
                synchronized (cell) {
                    long seen = cell.count;
                    if (i % 500 == 0) Thread.yield();
                    if (i == 15_000) System.gc();
                    cell.count = seen + 1;
                }
            }
        });
        for (Cell cell : cells) System.out.println(cell.count);
    }

    static int nest(Object first, Object second, int depth) {
        synchronized (first) {
            int below = depth == 0 ? 0 : nest(second, first, depth - 1);
            return below + (Thread.holdsLock(first) ? 1 : 0);
        }
    }

    static void nesting() {
        Object first = new Object(), second = new Object();
        System.out.println(nest(first, second, 1000) + " " + nest(first, first, 1000));
        System.out.println(Thread.holdsLock(first) + " " + Thread.holdsLock(second));
    }

    static void hashOfLockedObject() throws Exception {
        var lock = new Object();
        var hash = new FutureTask<>(() -> Thread.holdsLock(lock) ? 0 : lock.hashCode());
        synchronized (lock) {
            new Thread(hash).start();
            System.out.println(hash.get() == lock.hashCode());
        }
        System.gc();
        System.out.println(hash.get() == System.identityHashCode(lock));
    }

    static void hashesAreSpread() {
        var seen = new HashSet<Integer>();
        for (int i = 0; i < 10_000; i++) seen.add(new Object().hashCode());
        System.out.println(seen.size() > 9_950 && Collections.min(seen) > 0);
    }

    static void attempt(Callable<?> action) {
        try {
            System.out.println(action.call());
        } catch (Exception e) {
            System.out.println(e);
        }
    }

    static void misuse() {
        var lock = new Object();
        attempt(() -> { lock.wait(); return "waited"; });
        attempt(() -> { lock.notify(); return "notified"; });
        attempt(() -> { lock.notifyAll(); return "notified"; });
        attempt(() -> Thread.holdsLock(null));
        attempt(() -> { synchronized (lock) { throw new IllegalStateException("inside"); } });
        System.out.println(Thread.holdsLock(lock));
    }

    public static void main(String[] args) throws Exception {
        exclusion();
        nesting();
        hashOfLockedObject();
        hashesAreSpread();
        misuse();
    }
}
