import java.lang.reflect.Array;
import java.util.List;

/** java.lang.reflect.Array: every conversion between every pair of types, and every error. */
public class ArrayAccess {
    static final Object[] VALUES = {true, (byte) -2, '\uffff', (short) -4, 16_777_217, Long.MAX_VALUE, 0.1f, -0.0, "s", null};
    static final List<Class<?>> TYPES = List.of(
        boolean.class, byte.class, char.class, short.class, int.class, long.class, float.class, double.class, String.class);

    public static void main(String[] args) {
        for (Class<?> type : TYPES) {
            Object array = Array.newInstance(type, 2);
            for (Object value : VALUES) {
                Attempt.show(type + " set " + value, () -> { Array.set(array, 1, value); return Array.get(array, 1); });
                Attempt.show(type + " typed set " + value, () -> { setTyped(array, value); return array; });
            }
            Attempt.show(type + " Z", () -> Array.getBoolean(array, 1));
            Attempt.show(type + " B", () -> Array.getByte(array, 1));
            Attempt.show(type + " C", () -> Array.getChar(array, 1));
            Attempt.show(type + " S", () -> Array.getShort(array, 1));
            Attempt.show(type + " I", () -> Array.getInt(array, 1));
            Attempt.show(type + " J", () -> Array.getLong(array, 1));
            Attempt.show(type + " F", () -> Array.getFloat(array, 1));
            Attempt.show(type + " D", () -> Array.getDouble(array, 1));
            Attempt.show(type + " past the end", () -> Array.get(array, 2));
            Attempt.show(type + " before the start", () -> { Array.set(array, -1, 1); return array; });
        }
        Attempt.show("not an array", () -> Array.getLength("text"));
        Attempt.show("null", () -> Array.get(null, 0));
        Attempt.show("void", () -> Array.newInstance(void.class, 1));
        Attempt.show("no type", () -> Array.newInstance(null, 1));
        Attempt.show("negative", () -> Array.newInstance(int.class, -3));
        Attempt.show("nested", () -> Array.newInstance(long[].class, 2, 1, 3));
        Attempt.show("negative within empty", () -> Array.newInstance(int.class, 0, -1));
        Attempt.show("no dimensions", () -> Array.newInstance(int.class, new int[0]));
        Attempt.show("255", () -> Array.newInstance(int.class, new int[255]).getClass().getName().length());
        Attempt.show("256", () -> Array.newInstance(int[].class, new int[255]));
        Attempt.show("255 and one", () -> Array.newInstance(Array.newInstance(int.class, new int[255]).getClass(), 1));
    }

    static void setTyped(Object array, Object value) {
        if (value instanceof Boolean z) Array.setBoolean(array, 0, z);
        if (value instanceof Byte b) Array.setByte(array, 0, b);
        if (value instanceof Character c) Array.setChar(array, 0, c);
        if (value instanceof Short s) Array.setShort(array, 0, s);
        if (value instanceof Integer i) Array.setInt(array, 0, i);
        if (value instanceof Long l) Array.setLong(array, 0, l);
        if (value instanceof Float f) Array.setFloat(array, 0, f);
        if (value instanceof Double d) Array.setDouble(array, 0, d);
    }
}
