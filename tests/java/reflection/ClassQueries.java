import java.io.Serializable;
import java.lang.invoke.MethodHandles;
import java.util.*;
import java.util.function.Supplier;

/** What Class says about every sort of type. */
public class ClassQueries {
    sealed interface Shape permits Circle, Square {}
    record Circle(double radius, List<String> tags) implements Shape {}
    static final class Square implements Shape, Cloneable, Comparable<Square> {
        public int compareTo(Square other) { return 0; }
    }
    private abstract class Inner<T extends Number & Serializable> extends AbstractList<T> {
        protected interface Deeper {}
    }
    enum Colour { RED { }, GREEN }
    @interface Note {}

    static final Object IN_INITIALIZER = new Object() {};
    final Object inConstructor;

    ClassQueries() {
        class Local {}
        inConstructor = new Local();
    }

    public static void main(String[] args) throws Exception {
        class Local {}
        Class<?>[] classes = {
            ClassQueries.class, Shape.class, Circle.class, Square.class, Inner.class, Inner.Deeper.class, Colour.class,
            Colour.RED.getClass(), Note.class, Local.class, IN_INITIALIZER.getClass(),
            new ClassQueries().inConstructor.getClass(), new Runnable() { public void run() {} }.getClass(),
            Object.class, String.class, Map.Entry.class, Cloneable.class, int.class, long.class, void.class,
            int[].class, int[][].class, Object[].class, Shape[].class, Circle[].class, Inner[][].class,
        };
        for (Class<?> c : classes) describe(c);
        Object[] values = {null, "", 1, new int[0], new int[0][], new Circle[0], new Square(), Colour.RED};
        for (Class<?> c : classes) {
            StringBuilder row = new StringBuilder();
            for (Class<?> other : classes) row.append(c.isAssignableFrom(other) ? 'x' : '.');
            for (Object value : values) row.append(c.isInstance(value) ? 'o' : '-');
            System.out.println(row);
        }
        try {
            Object.class.isAssignableFrom(null);
        } catch (NullPointerException e) {
            System.out.println("no class is null");
        }
        Supplier<String> lambda = () -> "";
        System.out.println(lambda.getClass().isHidden() + " " + lambda.getClass().isSynthetic());
        byte[] bytes = ClassQueries.class.getResourceAsStream("Plain.class").readAllBytes();
        Class<?> hidden = MethodHandles.lookup().defineHiddenClass(bytes, true).lookupClass();
        System.out.println(hidden.getName().replaceAll("0x.*", "") + hidden.getDeclaringClass() + hidden.getCanonicalName());
        System.out.println(String.class.getName() == "java.lang.String");
    }

    static void describe(Class<?> c) {
        System.out.println(c.toGenericString() + " " + c.getSimpleName() + " " + c.getCanonicalName());
        System.out.println("  " + c.getModifiers() + new TreeSet<>(c.accessFlags()) + c.isRecord() + c.isSealed() + c.isHidden());
        System.out.println("  " + c.getGenericSuperclass() + Arrays.toString(c.getGenericInterfaces()));
        System.out.println("  " + c.getSuperclass() + Arrays.toString(c.getInterfaces()) + c.getComponentType());
        System.out.println("  " + c.getDeclaringClass() + " " + c.getEnclosingClass() + " " + c.getNestHost());
        System.out.println("  " + c.getEnclosingMethod() + " " + c.getEnclosingConstructor());
        System.out.println("  " + c.isAnonymousClass() + c.isLocalClass() + c.isMemberClass());
        System.out.println("  " + Arrays.toString(c.getDeclaredClasses()) + Arrays.toString(c.getPermittedSubclasses()));
        System.out.println("  " + Arrays.toString(c.getRecordComponents()) + Arrays.toString(c.getEnumConstants()));
    }
}

class Plain {}
