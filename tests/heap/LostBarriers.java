import jdk.internal.misc.Unsafe;

/** Stores references as integers, which no barrier sees. With "kept", it makes the same stores as references. */
public class LostBarriers {
    static final Unsafe UNSAFE = Unsafe.getUnsafe();
    static final long FIRST = Unsafe.ARRAY_OBJECT_BASE_OFFSET;
    static boolean withBarriers;
    static Object[] holder = {new Object()};
    static Object garbage;

    static void copy(Object[] from, Object[] to) {
        if (withBarriers) to[0] = from[0];
        else UNSAFE.putInt(to, FIRST, UNSAFE.getInt(from, FIRST));
    }

    /** An old array comes to hold a young object. */
    static void storeYoung() {
        System.gc();
        copy(new Object[] {new Object()}, holder);
        System.gc();
    }

    /** An old object leaves its holder for a new one, which marking does not scan. */
    static void changeHolder() {
        Object held = holder[0];
        copy(new Object[1], holder);
        holder = new Object[] {held};
    }

    public static void main(String[] args) {
        withBarriers = args[1].equals("kept");
        if (args[0].equals("card")) {
            storeYoung();
            return;
        }
        for (int round = 0; round < 1000; round++) {
            garbage = new byte[200_000];
            changeHolder();
        }
    }
}
