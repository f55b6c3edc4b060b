import java.io.*;
import java.lang.invoke.*;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.util.*;
import java.util.concurrent.atomic.*;
import samovar.*;

/** Each check throws if it fails. They run often enough to be compiled, and the count of them is printed. */
public class Semantics {
    @ValueClass record Small(short a, byte b) implements Serializable {}
    @ValueClass record Named(String name) implements Serializable {}
    @ValueClass record Real(double value) {}
    @ValueClass @LooselyConsistent record Wide(long a, Object b, float c) implements Serializable {}
    @ValueClass record Nested(@NullRestricted Small small, Wide wide, Named named) implements Serializable {}
    @ValueClass record Link(int item, Object next) {}

    @ValueClass abstract static class Base extends Number {
        final int low;
        Base(int low) { this.low = low; }
        public long longValue() { return intValue(); }
        public float floatValue() { return intValue(); }
        public double doubleValue() { return intValue(); }
    }

    @ValueClass static final class Derived extends Base {
        final byte high;
        Derived(int low, int high) { super(low); this.high = (byte) high; }
        public int intValue() { return low + high; }
    }

    static final class Holder implements Cloneable {
        @NullRestricted Small small;
        Small maybe;
        @NullRestricted Wide wide;
        @NullRestricted Nested nested;
        volatile Named named;

        Holder(int i) {
            small = small(i);
            wide = new Wide(i, "w", 1);
            nested = new Nested(small(i), null, new Named("n"));
            super();
        }

        Holder copy() throws CloneNotSupportedException { return (Holder) clone(); }
    }

    interface Action { void run() throws Throwable; }

    static final VarHandle ELEMENT = MethodHandles.arrayElementVarHandle(Object[].class);
    static final VarHandle MAYBE = handle("maybe", Small.class), WIDE = handle("wide", Wide.class);
    static long checks;

    static VarHandle handle(String name, Class<?> type) {
        try {
            return MethodHandles.lookup().findVarHandle(Holder.class, name, type);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static Small small(int i) { return new Small((short) i, (byte) -i); }

    static void check(boolean holds) {
        if (!holds) throw new AssertionError();
        checks++;
    }

    static void fails(String error, Action action) {
        try {
            action.run();
        } catch (Throwable e) {
            check(e.getClass().getName().equals("java.lang." + error));
            return;
        }
        check(false);
    }

    static boolean same(Object a, Object b) {
        return a == b && System.identityHashCode(a) == System.identityHashCode(b);
    }

    static void equality(int i) {
        check(small(i) == small(i) && small(i) != small(i + 1) && same(small(i), small(i)) && !same(small(i), "text"));
        check(new Real(Double.NaN) == new Real(Double.NaN) && new Real(0.0) != new Real(-0.0));
        check(new Named("a") == new Named("a") && new Named("a") != new Named(new String("a")));
        check(same(new Link(i, new Wide(1, small(i), 2)), new Link(i, new Wide(1, small(i), 2))));
        check(!same(new Nested(small(i), null, null), new Nested(small(i), new Wide(0, null, 0), null)));
        check(same(new Derived(i, 2), new Derived(i, 2)) && new Derived(i, 2) != new Derived(i + 1, 2));
        check(new Derived(i, 2).equals(new Derived(i, 2)) && new Derived(i, 2).hashCode() == new Derived(i, 2).hashCode());
    }

    static void identity(int i) {
        Object value = i % 2 == 0 ? small(i) : new Derived(i, i);
        fails("IdentityException", () -> { synchronized (value) { checks--; } });
        fails("IdentityException", () -> new WeakReference<>(value));
        fails("IllegalMonitorStateException", value::notify);
    }

    static void fields(int i) throws Exception {
        var holder = new Holder(i);
        check(holder.maybe == null && holder.small == small(i) && holder.nested.wide() == null);
        holder.maybe = i % 50 == 0 ? null : small(i + 1);
        check(holder.copy().maybe == (i % 50 == 0 ? null : small(i + 1)) && holder.copy().wide.b() == "w");
        fails("NullPointerException", () -> holder.small = null);
        fails("NullPointerException", () -> holder.nested = null);
        fails("NullPointerException", () -> WIDE.set(holder, (Wide) null));
        check(holder.small == small(i) && holder.wide == new Wide(i, "w", 1));
        MAYBE.setVolatile(holder, small(7));
        check(!MAYBE.compareAndSet(holder, small(8), small(9)) && MAYBE.compareAndSet(holder, small(7), small(9)));
        check((Small) MAYBE.getAndSet(holder, (Small) null) == small(9) && holder.maybe == null);
        check(WIDE.compareAndSet(holder, new Wide(i, "w", 1), new Wide(2, holder, 3)) && holder.wide.b() == holder);
        var field = Holder.class.getDeclaredField("small");
        field.set(holder, small(3));
        check(field.get(holder) == small(3) && holder.small == small(3));
        var atomic = new AtomicReference<>(new Named("a"));
        check(atomic.compareAndSet(new Named("a"), new Named("b")) && atomic.get().name() == "b");
    }

    static Object swap(Object[] array, int index, Object value) {
        Object old = array[index];
        array[index] = value;
        return old;
    }

    static void arrays(int i) {
        Object[][] kinds = {new Small[4], new Wide[4], new Named[4], new Nested[4], new Record[4], new Real[4]};
        Object[] values = {small(i), new Wide(i, "x" + i, 2), new Named("n" + i), new Nested(small(i), null, null), small(i), new Real(i)};
        Object[] array = kinds[i % 6];
        Object value = values[i % 6];
        check(swap(array, 1, value) == null && swap(array, 1, value) == value && array[0] == null);
        if (i % 301 == 0) System.gc();
        fails("ArrayStoreException", () -> swap(array, 0, "text"));
        fails("ArrayIndexOutOfBoundsException", () -> swap(array, 4, value));
        System.arraycopy(array, 0, array, 1, 3);
        check(array[1] == null && array[2] == value && array.clone()[2] == value && Array.get(array, 2) == value);
        Object[] boxed = Arrays.copyOf(array, 6, Object[].class);
        System.arraycopy(boxed, 2, array, 0, 2);
        check(boxed[2] == value && array[0] == value && Arrays.asList(array).indexOf(null) == 1);
        check(ELEMENT.compareAndSet(array, 3, null, value) && ELEMENT.getAcquire(array, 3) == value);
        Array.set(array, 3, null);
        check(swap(array, 3, null) == null);
    }

    static Real accumulated(int count) {
        Real sum = new Real(0);
        for (int i = 0; i < count; i++) sum = i % 3 == 0 ? sum : new Real(sum.value() + (i == 40 ? 1000 : 1));
        return sum;
    }

    static Object chain(int length) {
        Object link = null;
        for (int i = 0; i < length; i++) link = new Link(i, link);
        return link;
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 3_000; i++) {
            equality(i);
            identity(i);
            fields(i);
            arrays(i);
            check(accumulated(i < 2_500 ? 30 : 60) == new Real(i < 2_500 ? 20 : 1039));
        }
        check(same(chain(300_000), chain(300_000)) && !same(chain(300_000), new Link(299_999, chain(299_998))));

        var bytes = new ByteArrayOutputStream();
        try (var out = new ObjectOutputStream(bytes)) {
            out.writeObject(new Object[] {new Small[] {small(1), null}, new Nested(small(2), new Wide(3, small(4), 5), null)});
        }
        var read = (Object[]) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
        check(((Small[]) read[0])[0] == small(1) && read[1] == new Nested(small(2), new Wide(3, small(4), 5), null));
        System.out.println(checks);
    }
}
