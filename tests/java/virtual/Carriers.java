// flags: --add-exports=java.base/jdk.internal.vm=ALL-UNNAMED
// javac: --add-exports=java.base/jdk.internal.vm=ALL-UNNAMED
// hotspot: -Xint
// only: -Xint
// only: -Xbatch -XX:CompileOnly=Carriers
import jdk.internal.vm.Continuation;
import jdk.internal.vm.ContinuationScope;

/**
 * Frozen frames resume on another thread, at another stack address, and see that thread from then on.
 * HotSpot's compiled code may keep the old thread across a bare yield, so its interpreter is the reference.
 */
public class Carriers {
    static final ContinuationScope SCOPE = new ContinuationScope("test");
    static final int DEPTH = 30;
    static Thread expected;
    static int strangers;

    static double descend(int depth, long wide, double real, int yields) {
        long[] mine = {wide};
        double below = depth == 0 ? 0 : descend(depth - 1, wide * 3 + 1, real / 2, yields);
        for (int i = 0; i < yields; i++) {
            if (Thread.currentThread() != expected) strangers++;
            Continuation.yield(SCOPE);
            if (Thread.currentThread() != expected) strangers++;
            mine = new long[] {mine[0] + wide};
        }
        return below + real + mine[0] % 1000;
    }

    static void runDeeper(Continuation continuation, int depth) {
        if (depth > 0) runDeeper(continuation, depth - 1);
        else continuation.run();
    }

    public static void main(String[] args) throws Exception {
        double[] result = {0};
        expected = Thread.currentThread();
        for (int round = 0; round < 200; round++) {
            var warming = new Continuation(SCOPE, () -> result[0] = descend(DEPTH, 1, 1, 2));
            while (!warming.isDone()) warming.run();
        }
        System.out.println(result[0]);

        var moving = new Continuation(SCOPE, () -> result[0] = descend(DEPTH, 7, 3, 2));
        int carriers = 0;
        while (!moving.isDone()) {
            int depth = carriers++ % 7;
            expected = new Thread(() -> runDeeper(moving, depth));
            expected.start();
            expected.join();
            if (carriers % 20 == 0) System.gc();
        }
        System.out.println(result[0] + " on " + carriers + " carriers, with " + strangers + " strangers");
    }
}
