import java.lang.invoke.*;
import java.util.*;
import java.util.concurrent.atomic.*;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.*;
import samovar.*;

/**
 * Two threads race over many fresh states, and an outcome that the memory model forbids is counted.
 * Arguments: a seed, and the number of batches. It prints each test's name and count.
 */
public class Litmus {
    @ValueClass record Narrow(short low, short high) {}
    @ValueClass record Wide(long low, int high) {}
    @ValueClass record Holding(int[] left, int[] right) {}
    @ValueClass @LooselyConsistent record Loose(long low, long high) {}
    record Frozen(int number, int[] cells) {}

    static final class State {
        int x, y, first, second;
        long big;
        volatile int vx, vy;
        volatile Loose guarded;
        Frozen frozen;
        Object boxed;
        Narrow narrow;
        @NullRestricted Holding holding;
        final byte[] bytes = new byte[8];
        final Wide[] wides = new Wide[2];
        final Narrow[] narrows = new Narrow[2];
        final ReentrantLock lock = new ReentrantLock();

        State() {
            holding = EMPTY;
            super();
        }
    }

    static final Holding EMPTY = new Holding(new int[1], new int[1]);
    static final int BATCH = 2000, STRIDE = 8;
    static final VarHandle X = handle("x", int.class), Y = handle("y", int.class), BIG = handle("big", long.class);
    static final VarHandle BYTES = MethodHandles.arrayElementVarHandle(byte[].class);
    static final VarHandle NARROWS = MethodHandles.arrayElementVarHandle(Narrow[].class);
    static long seed;
    static int batches;

    static VarHandle handle(String name, Class<?> type) {
        try { return MethodHandles.lookup().findVarHandle(State.class, name, type); } catch (Exception e) { throw new Error(e); }
    }

    /** Each thread keeps within a few states of the other, and dawdles at random. */
    static void act(Consumer<State> actor, State[] states, AtomicInteger own, AtomicInteger other, SplittableRandom random) {
        for (int at = 0; at < states.length; at++) {
            if (at % STRIDE == 0) {
                own.set(at);
                for (int spins = 0; other.get() < at && spins < 2000; spins++) Thread.onSpinWait();
                for (int spins = random.nextInt(4); spins > 0; spins--) Thread.onSpinWait();
            }
            actor.accept(states[at]);
        }
        own.set(states.length);
    }

    static void race(String name, Consumer<State> one, Consumer<State> two, Predicate<State> isCounted) throws InterruptedException {
        var random = new SplittableRandom(seed);
        long count = 0;
        for (int batch = 0; batch < batches; batch++) {
            State[] states = new State[BATCH];
            Arrays.setAll(states, _ -> new State());
            AtomicInteger here = new AtomicInteger(-1), there = new AtomicInteger(-1);
            var dice = random.split();
            Thread rival = (batch % 2 == 0 ? Thread.ofPlatform() : Thread.ofVirtual()).start(() -> act(two, states, there, here, dice));
            while (there.get() < 0) Thread.yield();
            act(one, states, here, there, random);
            rival.join();
            for (State state : states) count += isCounted.test(state) ? 1 : 0;
        }
        System.out.println(name + " " + count);
    }

    /** A loop that waits for a flag must see it, even once it has been compiled. */
    static void progress(String name, ToIntFunction<State> spin, Consumer<State> set) throws InterruptedException {
        int stuck = 0;
        for (int attempt = 0; attempt < 3 && stuck == 0; attempt++) {
            var state = new State();
            Thread spinner = Thread.ofPlatform().daemon().start(() -> spin.applyAsInt(state));
            Thread.sleep(attempt == 0 ? 100 : 10);
            set.accept(state);
            spinner.join(30_000);
            stuck += spinner.isAlive() ? 1 : 0;
        }
        System.out.println(name + " " + stuck);
    }

    static void storeBuffering() throws InterruptedException {
        Predicate<State> neitherSaw = s -> s.first == 0 && s.second == 0;
        race("allowed:store-buffering", s -> { X.setOpaque(s, 1); s.first = (int) Y.getOpaque(s); },
            s -> { Y.setOpaque(s, 1); s.second = (int) X.getOpaque(s); }, neitherSaw);
        race("store-buffering:volatile", s -> { s.vx = 1; s.first = s.vy; }, s -> { s.vy = 1; s.second = s.vx; }, neitherSaw);
        race("store-buffering:handle", s -> { X.setVolatile(s, 1); s.first = (int) Y.getVolatile(s); },
            s -> { Y.setVolatile(s, 1); s.second = (int) X.getVolatile(s); }, neitherSaw);
        race("store-buffering:fence", s -> { s.x = 1; VarHandle.fullFence(); s.first = s.y; },
            s -> { s.y = 1; VarHandle.fullFence(); s.second = s.x; }, neitherSaw);
        race("store-buffering:exchange", s -> { X.getAndSet(s, 1); s.first = (int) Y.getVolatile(s); },
            s -> { Y.compareAndSet(s, 0, 1); s.second = (int) X.getVolatile(s); }, neitherSaw);
        race("store-buffering:monitor", s -> { synchronized (s) { s.x = 1; } synchronized (s) { s.first = s.y; } },
            s -> { synchronized (s) { s.y = 1; } synchronized (s) { s.second = s.x; } }, neitherSaw);
    }

    /** The reader has read the data before, so that a compiler is tempted to use that value again. */
    static void messagePassing() throws InterruptedException {
        Predicate<State> stale = s -> s.first == 1 && s.second == 0;
        race("message:volatile", s -> { s.x = 1; s.vy = 1; }, s -> { s.big = s.x; s.first = s.vy; s.second = s.x; }, stale);
        race("message:acquire", s -> { s.x = 1; Y.setRelease(s, 1); },
            s -> { s.big = s.x; s.first = (int) Y.getAcquire(s); s.second = s.x; }, stale);
        race("message:fences", s -> { s.x = 1; VarHandle.releaseFence(); Y.setOpaque(s, 1); },
            s -> { s.big = s.x; s.first = (int) Y.getOpaque(s); VarHandle.acquireFence(); s.second = s.x; }, stale);
        race("message:monitor", s -> { s.x = 1; synchronized (s) { s.y = 1; } },
            s -> { s.big = s.x; synchronized (s) { s.first = s.y; } s.second = s.x; }, stale);
        race("message:merged-stores", s -> { s.bytes[0] = 1; s.vy = 1; s.bytes[1] = 1; },
            s -> { s.big = s.bytes[1]; s.first = s.vy; s.second = s.bytes[0]; }, stale);
        race("coherence:opaque", s -> X.setOpaque(s, 1),
            s -> { s.big = (int) X.getOpaque(s); s.first = (int) X.getOpaque(s); s.second = (int) X.getOpaque(s); }, stale);
    }

    static void atomicity() throws InterruptedException {
        Consumer<State> adding = s -> X.getAndAdd(s, 1), synchronizing = s -> { synchronized (s) { s.x++; } };
        Consumer<State> locking = s -> { s.lock.lock(); s.x++; s.lock.unlock(); };
        race("allowed:lost-update", s -> s.vx++, s -> s.vx++, s -> s.vx != 2);
        race("atomic:add", adding, adding, s -> s.x != 2);
        race("atomic:monitor", synchronizing, synchronizing, s -> s.x != 2);
        race("atomic:lock", locking, locking, s -> s.x != 2);
        race("atomic:long", s -> BIG.setOpaque(s, -1L), s -> s.first = Long.bitCount((long) BIG.getOpaque(s)), s -> s.first % 64 != 0);
        race("atomic:neighbours", s -> { s.bytes[0] = 1; s.bytes[1] = 1; s.bytes[3] = 1; BYTES.getAndAdd(s.bytes, 4, (byte) 1); },
            s -> { s.bytes[2] = 1; s.bytes[5] = 1; }, s -> s.bytes[2] + s.bytes[3] + s.bytes[4] + s.bytes[5] != 4);
        race("atomic:hash", s -> { synchronized (s) { s.first = s.hashCode(); } }, s -> s.second = s.hashCode(),
            s -> s.first != s.second || s.first != s.hashCode());
    }

    static void publication() throws InterruptedException {
        Predicate<State> broken = s -> s.first != 0;
        race("final:fields", s -> s.frozen = new Frozen(7, new int[] {7}),
            s -> s.first = s.frozen instanceof Frozen seen ? seen.number - 7 | seen.cells[0] - 7 : 0, broken);
        race("final:boxed-value", s -> s.boxed = new Loose(7, 7),
            s -> s.first = s.boxed instanceof Loose seen && seen.low + seen.high != 14 ? 1 : 0, broken);
        race("flat:field", s -> { s.narrow = new Narrow((short) 1, (short) 1); s.narrow = s.x == 0 ? new Narrow((short) 2, (short) 2) : null; },
            s -> s.first = s.narrow instanceof Narrow seen && (seen.low != seen.high || seen.low == 0) ? 1 : 0, broken);
        race("flat:wide-element", s -> s.wides[1] = new Wide(-1, -1),
            s -> s.first = s.wides[1] instanceof Wide seen && (seen.low & seen.high) != -1 ? 1 : 0, broken);
        race("flat:references", s -> s.holding = new Holding(new int[] {7}, new int[] {7}),
            s -> { Holding seen = s.holding; s.first = seen.left[0] - seen.right[0]; }, broken);
        race("flat:volatile", s -> s.guarded = new Loose(7, 7), s -> s.first = s.guarded instanceof Loose seen && seen.low != seen.high ? 1 : 0, broken);
        race("flat:compare-and-set", s -> s.first = NARROWS.compareAndSet(s.narrows, 0, null, new Narrow((short) 1, (short) 1)) ? 1 : 0,
            s -> s.second = NARROWS.compareAndSet(s.narrows, 0, null, new Narrow((short) 2, (short) 2)) ? 2 : 0,
            s -> s.first + s.second != s.narrows[0].low || s.first + s.second == 3);
    }

    public static void main(String[] args) throws InterruptedException {
        seed = Long.parseLong(args[0]);
        batches = Integer.parseInt(args[1]);
        storeBuffering();
        messagePassing();
        atomicity();
        publication();
        progress("progress:volatile", s -> { int n = 0; while (s.vx == 0) n++; return n; }, s -> s.vx = 1);
        progress("progress:opaque", s -> { int n = 0; while ((int) X.getOpaque(s) == 0) n++; return n; }, s -> X.setOpaque(s, 1));
        progress("progress:acquire", s -> { int n = 0; while ((int) X.getAcquire(s) == 0) n++; return n; }, s -> X.setRelease(s, 1));
        progress("progress:monitor", s -> { for (int n = 0; ; n++) synchronized (s) { if (s.x != 0) return n; } },
            s -> { synchronized (s) { s.x = 1; } });
    }
}
