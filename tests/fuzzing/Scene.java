import java.lang.foreign.*;
import java.lang.invoke.*;
import java.nio.*;
import java.util.*;
import samovar.*;

/**
 * What random methods work on, and how each is exercised.
 *
 * A method is called in two phases. The late one brings extreme arguments, new receiver classes, aliases and rare
 * branches, so that code compiled on the calm one's profile has to deoptimize, and is then compiled again.
 */
class Scene {
    static final int SIZE = 40, CALM_ROUNDS = 50, ROUNDS = 155;

    static final class Box {
        int count; long total; byte small, tiny; short half; Box next; int[] cells; Span span;
        Box(int count, long total) { this.count = count; this.total = total; }
        synchronized int bump(int by) { if (by == 77) throw new IllegalStateException(); return count += by; }
    }
    record Pair(int left, long right) {}

    @ValueClass record Small(short low, byte high) {}
    @ValueClass @LooselyConsistent record Span(int from, long width, Small tag) {
        Span shifted(int by) { return new Span(from + by, width, tag); }
    }
    @ValueClass @LooselyConsistent record Held(Box box, int weight) {}

    interface Shape { int area(int x); default int twice(int x) { return 2 * area(x); } }
    static class Square implements Shape { public int area(int x) { return x * x; } }
    static class Cube extends Square { public int area(int x) { return super.area(x) * x + shared++; } }
    static final class Line implements Shape { public int area(int x) { return 100 / x; } }
    static final class Dot implements Shape { public int area(int x) { return ints[x & 31]++; } }
    @ValueClass record Ring(int width) implements Shape { public int area(int x) { kept.count++; return x - width; } }

    static final VarHandle LITTLE_INT = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
    static final VarHandle BIG_LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);
    static final VarHandle INTS = MethodHandles.arrayElementVarHandle(int[].class);
    static final ByteBuffer OUTSIDE = ByteBuffer.allocateDirect(SIZE);
    static final ValueLayout.OfInt ALIGNED = ValueLayout.JAVA_INT, UNALIGNED = ValueLayout.JAVA_INT_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);
    static final MutableCallSite KNOB = new MutableCallSite(MethodHandles.constant(int.class, 0));
    static final MethodHandle READ_KNOB = KNOB.dynamicInvoker();
    static final MethodHandle[] SETTINGS = {KNOB.getTarget(), MethodHandles.constant(int.class, 5)};

    static byte[] bytes, otherBytes; static char[] chars; static short[] shorts; static int[] ints, otherInts;
    static long[] longs; static float[] floats; static double[] doubles; static int[][] grid;
    static Object[] things; static Shape[] shapes; static Small[] smalls; static Span[] spans; static Held[] helds;
    static ByteBuffer buffer; static MemorySegment ofInts, ofBytes; static String text;
    static Box kept; static int shared, round; static volatile long flag; static boolean late; static Object garbage;

    static int knob() {
        try { return (int) READ_KNOB.invokeExact(); } catch (Throwable e) { throw new AssertionError(e); }
    }

    /** Now and then it freezes its callers' frames, moves their objects, or invalidates their code. */
    static int disturb() {
        if (round % 8 == 1) Thread.yield();
        if (round % 8 == 2) garbage = new byte[100_000];
        if (round == ROUNDS - 8) KNOB.setTarget(SETTINGS[1]);
        return shared;
    }

    static void reset() {
        bytes = new byte[SIZE]; chars = new char[SIZE]; shorts = new short[SIZE]; ints = new int[SIZE];
        longs = new long[SIZE]; floats = new float[SIZE]; doubles = new double[SIZE];
        for (int i = 0; i < SIZE; i++)
            doubles[i] = floats[i] = longs[i] = ints[i] = shorts[i] = bytes[i] = (byte) (chars[i] = (char) (i * 37 + round));
        otherBytes = late && round % 3 == 0 ? bytes : bytes.clone();
        otherInts = !late ? ints.clone() : round % 3 == 0 ? ints : round % 17 == 0 ? null : Arrays.copyOf(ints, round % 50);
        grid = new int[][] {ints, otherInts, new int[SIZE], ints};
        things = late && round % 5 == 0 ? new String[] {"only", "text", null, ""}
                                        : new Object[] {"text", round, late ? new Small((short) 1, (byte) 2) : "more", new Box(round, 1)};
        shapes = late ? new Shape[] {new Ring(round), new Cube(), new Line(), round % 7 == 0 ? null : new Dot()}
                      : new Shape[] {new Square(), new Square(), new Square(), new Dot()};
        OUTSIDE.clear().put(0, bytes);
        buffer = late && round % 4 == 1 ? OUTSIDE : ByteBuffer.wrap(bytes);
        ofInts = MemorySegment.ofArray(ints).asSlice(late && round % 9 == 0 ? 2 : 4);
        ofBytes = MemorySegment.ofBuffer(buffer);
        text = late && round % 3 == 1 ? "\u03a4he quick brown \ud83e\udd8a jumps over a dog" : "The quick brown fox jumps over the lazy dog";
        kept = new Box(1, 2); shared = round; flag = 0;
        smalls = new Small[4]; spans = new Span[4]; helds = new Held[4];
        for (int i = late && round % 4 == 0 ? 1 : 0; i < 4; i++) {
            smalls[i] = new Small((short) (round * 999), (byte) -i);
            spans[i] = kept.span = new Span(i, -round, smalls[i]);
            helds[i] = new Held(kept, i);
        }
    }

    static long digest(Small small) { return small == null ? 3 : small.low * 257 + small.high; }
    static long digest(Span span) { return span == null ? 7 : span.from * 31L + span.width * 3 + digest(span.tag); }
    static long digest(Held held) { return held == null ? 9 : digest(held.box) + held.weight; }
    static long digest(int[] cells) { return cells == null || cells.length < 2 ? 11 : cells[0] * 33L + cells[1] * 5L + cells[cells.length - 1]; }
    static long digest(Box box) {
        return box == null ? 5 : box.count * 31L + box.total + box.small + box.tiny * 3 + box.half * 7;
    }
    static long digest(RuntimeException e) {
        String message = String.valueOf(e.getMessage());
        return (e.getClass().getName() + (message.contains("egment") || message.contains("offset") ? "" : message)).hashCode();  // Those hold addresses.
    }

    static long state() {
        long sum = digest(kept) + digest(kept.next) + digest(kept.cells) + digest(kept.span) + shared * 7L + flag;
        for (int i = 0; i < 4; i++) sum = sum * 31 + digest(smalls[i]) + digest(spans[i]) * 3 + digest(helds[i]) + (things[i] == kept ? 1 : 0);
        for (int i = 0; i < SIZE; i++)
            sum = sum * 31 + bytes[i] + otherBytes[i] * 11 + chars[i] * 3 + shorts[i] * 5 + ints[i] * 7L + longs[i] + grid[2][i] * 13L
                + Float.floatToIntBits(floats[i]) + Double.doubleToLongBits(doubles[i]);
        return sum + Arrays.hashCode(otherInts) + buffer.position() * 5L + OUTSIDE.clear().hashCode();
    }

    interface Subject { long run(int a, int b, long c, double d); }

    static final int[] EXTREMES = {0, -1, 1, SIZE - 1, SIZE, 77, Integer.MAX_VALUE, Integer.MIN_VALUE, Integer.MAX_VALUE - 3, 1 << 30};

    static void exercise(String name, Subject subject) {
        var random = new SplittableRandom(name.hashCode());
        long sum = 0;
        int returns = 0;
        if (KNOB.getTarget() != SETTINGS[0]) KNOB.setTarget(SETTINGS[0]);
        for (round = 0; round < ROUNDS; round++) {
            late = round >= CALM_ROUNDS;
            reset();
            int a = late && random.nextInt(5) == 0 ? EXTREMES[random.nextInt(EXTREMES.length)] : 1 + random.nextInt(12);
            int b = late && random.nextInt(5) == 0 ? EXTREMES[random.nextInt(EXTREMES.length)] : 1 + random.nextInt(19);
            try {
                sum = sum * 31 + subject.run(a, b, random.nextLong() >> random.nextInt(64), random.nextDouble() * 100 - 20);
                returns++;
            } catch (RuntimeException e) {
                sum = sum * 31 + digest(e);
            }
            sum = sum * 31 + state();
            if (Thread.holdsLock(kept)) throw new AssertionError("a monitor was left locked");
        }
        System.out.println(name + " " + returns + " " + sum);
    }
}
