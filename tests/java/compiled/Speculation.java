// flags: -XX:+IgnoreUnrecognizedVMOptions -XX:-OmitStackTraceInFastThrow
// only: -Xbatch -XX:CompileThreshold=200 -XX:CompileOnly=Speculation.
// only: -Xcomp -XX:CompileOnly=Speculation.

import java.lang.invoke.*;
import java.util.function.IntUnaryOperator;

/** Each method is compiled on a guess that then turns out to be wrong. */
public class Speculation {
    static final int WARM = 600;
    static int effects;

    static class Animal { int legs() { return 4; } }
    static class Bird extends Animal { @Override int legs() { return 2; } }
    static class Later { static Animal bird() { return new Bird(); } }
    static class Lazy { static int value = ++effects * 1000; }
    static class Cell { int value; Cell next; }

    static int neverTaken(int x) { effects++; return x < 0 ? -x * 3 : x + effects; }

    static int effectBetweenChecks(Cell a, Cell b) { a.value++; int first = a.next.value; a.value++; return first + b.value; }

    static int hierarchy(Animal animal, boolean load) {
        int before = animal.legs();
        if (load) animal = Later.bird();
        return before * 10 + animal.legs();
    }

    static int receiver(IntUnaryOperator operator, int x) { return operator.applyAsInt(x) + 1; }

    static int uninitialized(boolean touch) { return touch ? Lazy.value : effects; }

    static int choose(int x) {
        switch (x) {
            case 0, 7: return 10;
            case 1: return 11;
            case 2, 1000: return 12;
            default: return -1;
        }
    }

    static int store(Object[] array, Object value) { array[0] = value; return array.length; }

    static int cast(Object value) { return value instanceof Comparable<?> ? ((CharSequence) value).length() : -1; }

    static int divide(int a, int b) { return a / b + a % b; }

    static int compare(double a, double b) { return (a < b ? 1 : 0) | (a >= b ? 2 : 0) | (!(a > b) ? 4 : 0) | (a != b ? 8 : 0); }

    static synchronized int locked(int x) { if (x < 0) throw new IllegalStateException("negative"); return x; }

    static int caught(int x) {
        try {
            return locked(x);
        } catch (IllegalArgumentException wrong) {
            return -1;
        } catch (IllegalStateException right) {
            return Thread.holdsLock(Speculation.class) ? -2 : -3;
        } finally {
            effects++;
        }
    }

    static final MutableCallSite SITE = new MutableCallSite(MethodHandles.constant(int.class, 1));
    static final MethodHandle INVOKER = SITE.dynamicInvoker();

    static int retargeted(int target) throws Throwable {
        int before = (int) INVOKER.invokeExact();
        if (target != 0) SITE.setTarget(MethodHandles.constant(int.class, target));
        return before * 100 + (int) INVOKER.invokeExact();
    }

    /** Its initializer runs code that is compiled meanwhile, and that another thread must wait to run. */
    static class Slow {
        static final int LAST;
        static int count;
        static final Thread OTHER = new Thread(Speculation::readSlow);
        static {
            for (int i = 0; i < WARM; i++) count += peekSlow() + 1;
            OTHER.start();
            for (int i = 0; i < 20; i++) Thread.yield();
            LAST = 42;
        }
    }

    static int peekSlow() { return Slow.LAST; }
    static void readSlow() { System.out.println("another thread sees " + peekSlow()); }

    static class Sheep implements Cloneable {
        byte age = 3; long wool = 1L << 40; String name = "Dolly";
        Sheep copy() throws CloneNotSupportedException { return (Sheep) super.clone(); }
        int weigh() { return age + name.length() + (int) (wool >> 38); }
    }
    static class Ram extends Sheep { int[] horns = {4, 5}; @Override int weigh() { return super.weigh() + horns[1]; } }

    interface Case { int run(boolean unusual) throws Throwable; }

    /** Run the usual case until it is compiled, then the other until that is too, and then both. */
    static void check(String name, Case test) {
        long sum = 0;
        String thrown = "";
        for (int i = 0; i < 3 * WARM; i++) {
            try {
                sum = sum * 31 + test.run(i >= WARM && (i < 2 * WARM || i % 2 == 0));
            } catch (Throwable error) {
                thrown = error.getClass().getName() + " in " + error.getStackTrace()[0].getMethodName();
                sum++;
            }
        }
        System.out.println(name + " " + sum + " " + thrown);
    }

    public static void main(String[] args) throws InterruptedException {
        Cell cell = new Cell();
        cell.next = cell;
        Animal animal = new Animal();
        IntUnaryOperator[] operators = {x -> x, x -> -x, x -> x * x, x -> 7, x -> x >> 1, Math::abs};
        check("branch", unusual -> neverTaken(unusual ? -5 : 5));
        check("effects", unusual -> effectBetweenChecks(cell, unusual ? null : cell));
        check("hierarchy", unusual -> hierarchy(animal, unusual));
        check("receiver", unusual -> receiver(operators[unusual ? ++effects % operators.length : 0], 9));
        check("initialization", Speculation::uninitialized);
        check("switch", unusual -> choose(unusual ? ++effects % 9 : 1));
        check("store", unusual -> store(unusual ? new Integer[1] : new Object[2], "text"));
        check("cast", unusual -> cast(unusual ? new Object[] {null, 1, cell}[++effects % 3] : "text"));
        check("divide", unusual -> divide(Integer.MIN_VALUE, unusual ? ++effects % 3 - 1 : 3));
        check("compare", unusual -> compare(unusual ? Double.NaN : 1, 2));
        check("clone", unusual -> (unusual ? new Ram() : new Sheep()).copy().weigh());
        check("handler", unusual -> caught(unusual ? -1 : 1));
        check("call site", unusual -> retargeted(unusual && ++effects % 200 == 0 ? effects : 0));
        Slow.OTHER.join();
        System.out.println(Slow.count + " " + peekSlow());
        System.out.println(effects + " " + cell.value);
    }
}
