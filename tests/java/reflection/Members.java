// javac: -parameters
import java.io.IOException;
import java.lang.annotation.*;
import java.lang.reflect.*;
import java.util.*;

/** Fields, methods, constructors and record components, with their generic types and annotations. */
public class Members {
    @Retention(RetentionPolicy.RUNTIME)
    @interface Everything {
        byte b() default -1;
        char c() default 'c';
        long l() default Long.MIN_VALUE;
        float f() default 1.5f;
        double d() default Double.NaN;
        String[] texts() default {"\0", "\u20ac\ud83d\ude00"};
        Class<?> type() default int[].class;
        Thread.State state() default Thread.State.NEW;
        Tag tag() default @Tag(7);
    }

    @Retention(RetentionPolicy.RUNTIME)
    @interface Tag { int value(); }

    @Retention(RetentionPolicy.RUNTIME)
    @Target(ElementType.TYPE_USE)
    @interface Use { int value(); }

    @Tag(1)
    static class Sample<T extends Comparable<T>> extends @Use(1) Object implements Comparable<Sample<T>> {
        public static final long CONSTANT = 1L << 40;
        @Tag(2) private transient volatile Map<@Use(2) String, T[]> map;
        protected final int size = Integer.parseInt("3");

        public Sample() {}
        @Tag(3) private <X> Sample(@Tag(4) X first, final long second) throws IOException {}

        public int compareTo(Sample<T> other) { return 0; }
        @Tag(5) static synchronized @Use(3) List<?> varied(double[][] grid, @Tag(6) String... rest) throws Error, IOException {
            return null;
        }
        native <E extends Exception> void raise(@Use(4) E e) throws E;
    }

    record Pair<A>(@Tag(8) A first, @Use(5) int[] second) {}

    public static void main(String[] args) throws Exception {
        for (Class<?> c : List.of(Sample.class, Pair.class, Tag.class, Runnable.class, int.class, Sample[].class)) {
            System.out.println(c + " " + c.getDeclaredAnnotations().length + " " + c.getAnnotatedSuperclass());
            System.out.println(c.getAnnotation(Tag.class) + " " + c.getFields().length + " " + c.getMethods().length);
            for (Field f : c.getDeclaredFields()) {
                System.out.println(f.toGenericString() + f.getAnnotatedType() + Arrays.toString(f.getAnnotations()));
            }
            describe(c.getDeclaredMethods());
            describe(c.getDeclaredConstructors());
            describe(c.getConstructors());
        }
        for (RecordComponent component : Pair.class.getRecordComponents()) {
            System.out.println(component.getGenericSignature() + " " + component.getAccessor() + " "
                + component.getAnnotatedType() + Arrays.toString(component.getAnnotations()));
        }
        Arrays.stream(Everything.class.getDeclaredMethods())
            .map(m -> m.getName() + Arrays.deepToString(new Object[] {m.getDefaultValue()}))
            .sorted()
            .forEach(System.out::println);
        System.out.println(Sample.class.getField("CONSTANT").get(null));
        System.out.println(Sample.class.getField("CONSTANT").getName() == "CONSTANT");
        overwrite(Sample.class.getDeclaredField("size"), new Sample<String>());
        overwrite(Pair.class.getDeclaredField("first"), new Pair<>(1, null));
    }

    static void overwrite(Field field, Object target) {
        field.setAccessible(true);
        try {
            field.set(target, 9);
            System.out.println(field.get(target));
        } catch (IllegalAccessException e) {
            System.out.println(e.getMessage());
        }
    }

    static void describe(Executable[] executables) {
        Arrays.sort(executables, Comparator.comparing(Executable::toString));
        for (Executable e : executables) {
            System.out.println(e.toGenericString() + " " + e.getModifiers() + Arrays.toString(e.getAnnotations()));
            System.out.println("  " + Arrays.toString(e.getParameters()) + Arrays.deepToString(e.getParameterAnnotations()));
            System.out.println("  " + e.getAnnotatedReturnType() + Arrays.toString(e.getAnnotatedParameterTypes()));
        }
    }
}
