import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.AtomicInteger;

/** The order of initialization, its failures, and races for it. */
public class Initialization {
    static int note(String name) { System.out.println("initializing " + name); return 1; }

    interface Plain { int PLAIN = note("Plain"); }
    interface Deep { int DEEP = note("Deep"); default void deep() { } }
    interface Between extends Deep { int BETWEEN = note("Between"); }
    interface Near extends Plain { int NEAR = note("Near"); default void near() { } }
    static class Base { static int base = note("Base"); }
    static class Derived extends Base implements Between, Near {
        static final String CONSTANT = "constant";
        static int derived = note("Derived");
    }

    static class Ping { static int value = Pong.value + 1; }
    static class Pong { static int value = Ping.value + 10; }

    static class Failing { static int value = Integer.parseInt("not a number"); }
    static class FailingChild extends Failing { }
    static class Erring { static { if (true) throw new AssertionError(); } }

    static final AtomicInteger runs = new AtomicInteger();
    static class Slow {
        static int value;
        static {
            runs.incrementAndGet();
            for (int step = 0; step < 100; step++) Thread.yield();
            value = 42;
        }
    }

    static class Constants {
        static final boolean Z = true;
        static final byte B = -2;
        static final char C = '\uffee';
        static final short S = -300;
        static final int I = 1 << 30;
        static final long J = -1L << 40;
        static final float F = 1.5f;
        static final double D = -2.25;
        static final String T = "text";
    }

    public static void main(String[] args) throws Exception {
        System.out.println(new Derived[1].length + Derived.CONSTANT + Derived.class.getName());
        System.out.println(Derived.base);
        new Derived();
        System.out.println(Between.BETWEEN + " " + Ping.value + " " + Pong.value);
        for (int attempt = 0; attempt < 2; attempt++) {
            Forge.show("child", () -> new FailingChild());
            Forge.show("exception", () -> Failing.value);
            Forge.show("error", () -> new Erring());
        }
        try (var pool = Executors.newFixedThreadPool(4)) {
            for (var seen : pool.invokeAll(Collections.<Callable<Integer>>nCopies(4, () -> Slow.value))) System.out.println(seen.get());
        }
        System.out.println("ran " + runs);
        for (String name : "Z B C S I J F D T".split(" ")) {
            Object value = Constants.class.getDeclaredField(name).get(null);
            System.out.println(name + " " + (value instanceof Character letter ? (int) letter : value));
        }
    }
}
