// only: -Xint
// only: -Xbatch
// only: -Xbatch -XX:-UsePostCallNops
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.AtomicLong;

/** Loading a subclass invalidates code under thousands of frozen frames, which collections move before and after. */
public class InvalidatedWhileParked {
    static class Shape { int sides() { return 3; } }
    static class Square extends Shape { int sides() { return 4; } }

    static volatile Shape shape = new Shape();

    static long measure(Semaphore gate, int depth, long[] above) {
        long[] mine = {above[0] + depth};
        int before = shape.sides();
        long below = 0;
        if (depth == 0) gate.acquireUninterruptibly();
        else below = measure(gate, depth - 1, mine);
        return below + mine[0] * before + shape.sides() * 1000L;
    }

    static long round(int count, Runnable whileParked) throws Exception {
        var gate = new Semaphore(0);
        var total = new AtomicLong();
        var threads = new ArrayList<Thread>();
        for (int i = 0; i < count; i++) {
            int id = i;
            threads.add(Thread.startVirtualThread(() -> total.addAndGet(measure(gate, id % 40, new long[] {id}))));
        }
        for (Thread thread : threads) while (thread.getState() != Thread.State.WAITING) Thread.sleep(1);
        whileParked.run();
        gate.release(count);
        for (Thread thread : threads) thread.join();
        return total.get();
    }

    public static void main(String[] args) throws Exception {
        System.out.println(round(1_500, () -> {}));
        System.out.println(round(4_000, () -> {
            System.gc();
            try {
                shape = (Shape) Class.forName("InvalidatedWhileParked$Square").getDeclaredConstructor().newInstance();
            } catch (ReflectiveOperationException e) {
                throw new IllegalStateException(e);
            }
            System.gc();
        }));
    }
}
