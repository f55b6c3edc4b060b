import java.util.concurrent.FutureTask;
import samovar.*;

/** Values cross calls that are not inlined: with nulls, exceptions, collections, yields and invalidations on the way. */
public class Calls {
    @ValueClass record Pair(long low, float high, byte tag) {}
    @ValueClass record Named(String name, double weight) {}

    static class Hook { void run(int depth) {} }
    static class Busy extends Hook { void run(int depth) { if (depth == 0) System.gc(); else Thread.yield(); } }

    static Hook hook = new Hook();
    static Object kept;

    static Pair fold(int depth, Pair pair, Named named, long extra) {
        if (pair == null) return null;
        if (depth == 0) {
            if (extra == 1) hook = load();
            if (extra == 2) throw new IllegalStateException(named.name());
            if (extra == 3) kept = named;
            return extra == 4 ? null : pair;
        }
        Pair next = new Pair(pair.low() * 3 + named.name().length(), pair.high() / 2, (byte) (pair.tag() - 50));
        Pair result = fold(depth - 1, extra == 5 && depth == 3 ? null : next, new Named(named.name(), named.weight() + 1), extra);
        hook.run(depth - 1);
        return result == null ? pair : new Pair(result.low() + (long) named.weight(), result.high() + pair.high(), result.tag());
    }

    static Hook load() {
        try {
            return (Hook) Class.forName("Calls$Busy").getDeclaredConstructor().newInstance();
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static long round(int n, long extra) {
        try {
            Pair result = fold(9, new Pair(n, n, (byte) n), new Named(n % 2 == 0 ? "even" : "odd", n), extra);
            return result.low() + (long) (result.high() * 64) + result.tag();
        } catch (IllegalStateException e) {
            return e.getMessage().length();
        } finally {
            hook = new Hook();
        }
    }

    public static void main(String[] args) throws Exception {
        var task = new FutureTask<>(() -> {
            for (int extra = 1; extra <= 6; extra++) {
                long sum = 0;
                for (int n = 0; n < 3_000; n++) sum += round(n, extra > 1 && n % 500 == 499 ? extra : 0);
                System.out.println(sum + " " + round(7, extra) + " " + kept);
            }
            return null;
        });
        Thread.startVirtualThread(task);
        task.get();
    }
}
