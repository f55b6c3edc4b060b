import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;

/** Threads from their start to the end of the VM. */
public class Lifecycle {
    static int depth(int remaining) {
        return remaining == 0 ? 0 : 1 + depth(remaining - 1);
    }

    static void describe(Thread thread) {
        System.out.println(thread.getName() + " " + thread.getState() + " alive=" + thread.isAlive()
                + " daemon=" + thread.isDaemon() + " priority=" + thread.getPriority() + " " + thread.getThreadGroup());
    }

    static void states() throws InterruptedException {
        var group = new ThreadGroup("group");
        var stop = new AtomicBoolean();
        var thread = new Thread(group, () -> { while (!stop.get()) Thread.onSpinWait(); }, "spinner");
        describe(thread);
        thread.start();
        System.out.println(group.activeCount());
        thread.setPriority(7);
        describe(thread);
        System.gc();
        stop.set(true);
        thread.join();
        describe(thread);
        System.out.println(group.activeCount());
        try {
            thread.start();
        } catch (IllegalThreadStateException e) {
            System.out.println(e);
        }
    }

    static void run(Thread.Builder builder, Runnable task) throws InterruptedException {
        builder.uncaughtExceptionHandler((thread, e) -> System.out.println("uncaught " + e)).start(task).join();
    }

    static void manyThreads() throws InterruptedException {
        var ids = ConcurrentHashMap.<Long>newKeySet();
        for (int round = 0; round < 10; round++) {
            var threads = new ArrayList<Thread>();
            for (int i = 0; i < 30; i++) threads.add(Thread.ofPlatform().start(() -> ids.add(Thread.currentThread().threadId())));
            System.gc();
            for (Thread thread : threads) thread.join();
        }
        System.out.println(ids.size());
    }

    public static void main(String[] args) throws InterruptedException {
        Thread main = Thread.currentThread();
        describe(main);
        System.out.println(main.threadId() + " " + main.getThreadGroup().getParent());
        states();
        run(Thread.ofPlatform(), () -> { throw new IllegalStateException("from a thread"); });
        run(Thread.ofPlatform().stackSize(1), () -> depth(Integer.MAX_VALUE));
        run(Thread.ofPlatform().stackSize(256 << 20), () -> System.out.println(depth(500_000)));
        manyThreads();

        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
        Thread.ofPlatform().daemon().start(() -> { while (true) Thread.onSpinWait(); });
        new Thread(() -> {
            try {
                main.join();
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
            describe(main);
        }).start();
    }
}
