package samovar.ir;

import java.lang.reflect.*;
import java.nio.file.*;
import java.util.*;

/** Runs the tests of some classes, and writes their rules and what each checked call did. Arguments: file, classes. */
public final class Driver {
    private static final int WARM_UP_ARGUMENTS = 50;
    private static final int WARM_UP_CALLS = 2000;
    private static final int ORDINARY_CALLS = 24;
    private static final int STRAYING_CALLS = 16;
    private static final String FIELD_SEPARATOR = "\036";
    private static final String ITEM_SEPARATOR = "\037";

    private final Method test;
    private final String name;
    private final Random random;
    private final StringBuilder report;

    private Driver(Method test, StringBuilder report) {
        this.test = test;
        this.name = test.getDeclaringClass().getName() + "." + test.getName();
        this.random = new Random(name.hashCode());
        this.report = report;
    }

    public static void main(String[] args) throws Exception {
        StringBuilder report = new StringBuilder();
        Set<String> names = new HashSet<>();
        for (String className : Arrays.copyOfRange(args, 1, args.length)) {
            for (Method method : Class.forName(className, false, Driver.class.getClassLoader()).getDeclaredMethods()) {
                if (!method.isAnnotationPresent(Test.class) && method.getAnnotationsByType(IR.class).length == 0) continue;
                Driver driver = new Driver(method, report);
                if (!method.isAnnotationPresent(Test.class)) driver.refuse("has rules, but no @Test");
                if (!Modifier.isStatic(method.getModifiers())) driver.refuse("must be static");
                if (!names.add(driver.name)) driver.refuse("has the name of another test");
                try {
                    driver.run();
                } catch (ReflectiveOperationException | IllegalArgumentException e) {
                    driver.refuse("cannot be given its arguments: " + (e.getCause() == null ? e : e.getCause()));
                }
            }
        }
        Files.write(Path.of(args[0]), report.toString().getBytes(java.nio.charset.StandardCharsets.UTF_8));
    }

    private void refuse(String reason) {
        System.err.println(name + " " + reason);
        System.exit(2);
    }

    private void run() throws ReflectiveOperationException {
        test.setAccessible(true);
        for (IR rule : test.getAnnotationsByType(IR.class)) {
            write("rule", rule.phase(), items(rule.counts()), items(rule.failOn()), items(rule.applyIf()),
                items(rule.applyIfPlatform()), items(rule.applyIfCPUFeature()));
        }
        for (int round = 0; round < WARM_UP_ARGUMENTS; round++) {
            Object[] arguments = arguments(false);
            for (int i = 0; i < WARM_UP_CALLS / WARM_UP_ARGUMENTS; i++) call(arguments);
        }
        for (int i = 0; i < ORDINARY_CALLS + STRAYING_CALLS; i++) {
            Object[] arguments = arguments(i >= ORDINARY_CALLS);
            String result = Values.describe(call(arguments));
            write("call", ("gave " + result + " and left " + Values.describe(arguments)).replace("\n", "\\n"));
        }
    }

    private Object call(Object[] arguments) throws IllegalAccessException {
        try {
            return test.invoke(null, arguments);
        } catch (InvocationTargetException e) {
            return e.getCause();
        }
    }

    private Object[] arguments(boolean straying) throws ReflectiveOperationException {
        String supplierName = test.getAnnotation(Test.class).arguments();
        if (!supplierName.isEmpty()) {
            Method supplier = test.getDeclaringClass().getDeclaredMethod(supplierName, Random.class);
            supplier.setAccessible(true);
            return (Object[]) supplier.invoke(null, random);
        }
        Parameter[] parameters = test.getParameters();
        Object[] arguments = new Object[parameters.length];
        for (int i = 0; i < parameters.length; i++) {
            Class<?> type = parameters[i].getType();
            Index index = parameters[i].getAnnotation(Index.class);
            arguments[i] = index == null ? Values.any(type, random) : Values.index(type, straying && index.strays(), random);
        }
        return arguments;
    }

    private static String items(String[] items) {
        return String.join(ITEM_SEPARATOR, items);
    }

    private void write(String... fields) {
        report.append(name).append(FIELD_SEPARATOR).append(String.join(FIELD_SEPARATOR, fields)).append('\n');
    }
}
