package samovar.ir;

import java.lang.reflect.*;
import java.util.*;

/** Makes a test's arguments, and describes what it did with them. */
final class Values {
    private static final int LENGTH = 64;
    private static final int DEEPEST = 4;
    private static final int[] EDGES = {0, LENGTH - 4, 0, LENGTH - 4, Integer.MAX_VALUE, Integer.MIN_VALUE};
    private static final long[] EXTREMES = {0, 1, -1, Integer.MIN_VALUE, Integer.MAX_VALUE, Long.MIN_VALUE, Long.MAX_VALUE};

    static Object index(Class<?> type, boolean strays, Random random) {
        int index = strays ? EDGES[random.nextInt(EDGES.length)] + random.nextInt(-4, 5) : random.nextInt(LENGTH / 4, LENGTH / 2);
        return type == long.class ? (Object) (long) index : (Object) index;
    }

    static Object any(Class<?> type, Random random) throws ReflectiveOperationException {
        long bits = random.nextInt(16) == 0 ? EXTREMES[random.nextInt(EXTREMES.length)] : random.nextLong();
        if (type == int.class) return (int) bits;
        if (type == long.class) return bits;
        if (type == byte.class) return (byte) bits;
        if (type == short.class) return (short) bits;
        if (type == char.class) return (char) bits;
        if (type == boolean.class) return bits < 0;
        if (type == float.class) return (int) bits / 65536f;
        if (type == double.class) return bits / 4294967296.0;
        if (type == String.class) return Long.toHexString(bits);
        if (type.isArray()) {
            Object array = Array.newInstance(type.componentType(), LENGTH);
            for (int i = 0; i < LENGTH; i++) Array.set(array, i, any(type.componentType(), random));
            return array;
        }
        Constructor<?> constructor = type.getDeclaredConstructor();
        constructor.setAccessible(true);
        Object object = constructor.newInstance();
        for (Field field : fieldsOf(type)) {
            if (!Modifier.isFinal(field.getModifiers()) && field.getType().isPrimitive() && isZero(field.get(object))) {
                field.set(object, any(field.getType(), random));
            }
        }
        return object;
    }

    private static boolean isZero(Object value) {
        return value instanceof Number number ? number.doubleValue() == 0 : value.equals('\0') || value.equals(false);
    }

    static String describe(Object value) throws ReflectiveOperationException {
        return describe(value, DEEPEST);
    }

    /** No identity appears, since it would differ between runs. */
    private static String describe(Object value, int depth) throws ReflectiveOperationException {
        if (value == null || depth == 0) return value == null ? "null" : "...";
        if (value instanceof Character character) return Integer.toString(character);
        if (value instanceof char[] characters) return Arrays.toString(new String(characters).chars().toArray());
        Class<?> type = value.getClass();
        if (type.isArray() && type.componentType().isPrimitive()) return Arrays.deepToString(new Object[] {value});
        StringJoiner parts = new StringJoiner(", ", "[", "]");
        if (value instanceof Object[] array) {
            for (Object element : array) parts.add(describe(element, depth - 1));
        } else if (value instanceof Throwable || type.getModule().isNamed()) {
            return type.getMethod("toString").getDeclaringClass() == Object.class ? "an object" : value.toString();
        } else {
            for (Field field : fieldsOf(type)) parts.add(field.getName() + "=" + describe(field.get(value), depth - 1));
        }
        return parts.toString();
    }

    private static List<Field> fieldsOf(Class<?> type) {
        List<Field> fields = new ArrayList<>();
        for (Field field : type.getDeclaredFields()) {
            if (!Modifier.isStatic(field.getModifiers()) && field.trySetAccessible()) fields.add(field);
        }
        return fields;
    }
}
