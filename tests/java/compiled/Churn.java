// only: -Xbatch
// samovar: -XX:ReservedCodeCacheSize=16k -XX:CompileThreshold=50 -XX:CompileOnly=Churn.weigh,Churn.descend,Churn$Plugin
// mode: -Xbatch -XX:ConcGCThreads=0 -XX:-UsePostCallNops -XX:+VerifyHeap
import java.lang.invoke.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.function.IntUnaryOperator;

/** Makes several times as much code as the cache holds, while frozen frames still need some of the oldest. */
public class Churn {
    static final MutableCallSite SITE = new MutableCallSite(MethodHandles.constant(int.class, 0));
    static final MethodHandle SETTING = SITE.dynamicInvoker();

    public static class Plugin implements IntUnaryOperator {
        public int applyAsInt(int x) { return ("plugin" + Integer.toString(x)).hashCode(); }
    }

    static int weigh(int x) throws Throwable {
        return Integer.toHexString(x + (int) SETTING.invokeExact()).hashCode();
    }

    static long descend(int depth, CountDownLatch gate) throws Throwable {
        if (depth == 0) gate.await();
        return depth == 0 ? 1 : descend(depth - 1, gate) * 31 + weigh(depth) + (int) SETTING.invokeExact();
    }

    static IntUnaryOperator deploy(byte[] file) throws Exception {
        var loader = new ClassLoader(null) {
            Class<?> plugin = defineClass(null, file, 0, file.length);
        };
        return (IntUnaryOperator) loader.plugin.getConstructor().newInstance();
    }

    public static void main(String[] args) throws Throwable {
        byte[] file = Churn.class.getResourceAsStream("Churn$Plugin.class").readAllBytes();
        CountDownLatch open = new CountDownLatch(0), gate = new CountDownLatch(1);
        var parked = new ArrayList<Future<Long>>();
        var threads = Executors.newVirtualThreadPerTaskExecutor();
        long sum = 0;
        for (int round = 0; round < 40; round++) {
            SITE.setTarget(MethodHandles.constant(int.class, round));
            var plugin = deploy(file);
            for (int i = 0; i < 120; i++) sum = sum * 31 + descend(2, open) + plugin.applyAsInt(i);
            if (round == 1 || round == 7) {
                parked.add(threads.submit(() -> {
                    try { return descend(5, gate); } catch (Throwable e) { throw new Exception(e); }
                }));
            }
        }
        gate.countDown();
        for (var each : parked) sum = sum * 31 + each.get();
        System.out.println(sum);
    }
}
