import java.lang.invoke.*;
import java.util.function.IntUnaryOperator;
import samovar.ir.*;

/** Calls that vanish, and constants that fold. */
class Inlining {
    interface Shape { int area(int size); }
    static class Square implements Shape { public int area(int size) { return size * size; } }
    static class Line implements Shape { public int area(int size) { return 0; } }
    static class OnlyOne { int twice(int n) { return 2 * n; } }
    record Settings(int factor, Settings next) {}

    static final Shape[] SHAPES = {new Square(), new Line()};
    static final Settings SETTINGS = new Settings(3, new Settings(12345, null));
    static final MethodHandle REVERSE;
    static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, java.nio.ByteOrder.BIG_ENDIAN);

    static {
        try {
            REVERSE = MethodHandles.lookup().findStatic(Integer.class, "reverse", MethodType.methodType(int.class, int.class));
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static class Tally {
        int count;
        synchronized Tally add(int amount) { count += amount; return this; }
    }

    @Test
    @IR(counts = {"lock", "1", "unlock", "1"})
    static boolean keepsTheMonitor(Tally tally, int x) { return Thread.holdsLock(tally.add(x).add(3).add(x)); }

    @Test
    @IR(failOn = "call")
    static int twoReceivers(@Index(strays = false) int which, int size) {
        return SHAPES[which & 1].area(size);
    }

    @Test
    @IR(failOn = {"call", "load_class", "instance_of"})
    static int noSubclass(OnlyOne only, int n) {
        return only.twice(n);
    }

    @Test
    @IR(failOn = {"call", "new_object"})
    static int lambdas(int a, int b) {
        IntUnaryOperator add = n -> n + b;
        return add.andThen(n -> n * a).applyAsInt(5);
    }

    @Test
    @IR(failOn = "call")
    static int methodHandle(int n) throws Throwable {
        return (int) REVERSE.invokeExact(n);
    }

    @Test
    @IR(counts = {"load_raw int", "1"}, failOn = "call")
    static int varHandle(byte[] a, @Index int i) {
        return (int) INTS.get(a, i);
    }

    @Test
    @IR(counts = {"return 37035", "1"}, failOn = "load_field")
    static int recordsInAStaticFinal() {
        return SETTINGS.factor() * SETTINGS.next().factor();
    }
}
