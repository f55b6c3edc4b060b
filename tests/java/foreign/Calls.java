// flags: --enable-native-access=ALL-UNNAMED
import java.lang.foreign.*;
import java.lang.invoke.*;
import java.util.*;

import static java.lang.foreign.ValueLayout.*;

/** Calls of the C library, and seeded random signatures that go down to an upcall and come back. */
public class Calls {
    static final Linker LINKER = Linker.nativeLinker();
    static final Arena ARENA = Arena.global();
    static final ValueLayout[] SCALARS = {JAVA_BOOLEAN, JAVA_BYTE, JAVA_CHAR, JAVA_SHORT, JAVA_INT, JAVA_LONG, JAVA_FLOAT, JAVA_DOUBLE};

    static MethodHandle function(String name, FunctionDescriptor type, Linker.Option... options) {
        return LINKER.downcallHandle(LINKER.defaultLookup().findOrThrow(name), type, options);
    }

    static MemorySegment stub(String name, FunctionDescriptor type) throws Exception {
        return LINKER.upcallStub(MethodHandles.lookup().findStatic(Calls.class, name, type.toMethodType()), type, ARENA);
    }

    static int compare(MemorySegment left, MemorySegment right) {
        if (left.get(JAVA_INT, 0) == 9) System.gc();
        return Integer.compare(left.get(JAVA_INT, 0), right.get(JAVA_INT, 0));
    }

    static volatile Thread guest;

    static long inOtherThread(long argument) {
        guest = Thread.currentThread();
        return argument + 1;
    }

    public static void main(String[] args) throws Throwable {
        library();
        callbacks();
        for (int seed = 0; seed < 25; seed++) echo(new Random(seed));
    }

    static void library() throws Throwable {
        MethodHandle abs = function("abs", FunctionDescriptor.of(JAVA_INT, JAVA_INT));
        long total = 0;
        for (int value = -20_000; value < 0; value++) total += (int) abs.invokeExact(value);
        System.out.println(total + " " + function("powf", FunctionDescriptor.of(JAVA_FLOAT, JAVA_FLOAT, JAVA_FLOAT)).invoke(2f, 0.5f));
        var pair = MemoryLayout.structLayout(JAVA_LONG, JAVA_LONG);
        var quotient = (MemorySegment) function("ldiv", FunctionDescriptor.of(pair, JAVA_LONG, JAVA_LONG)).invoke(ARENA, -47L, 5L);
        System.out.println(Arrays.toString(quotient.toArray(JAVA_LONG)));

        MemorySegment text = ARENA.allocate(64);
        function("sprintf", FunctionDescriptor.of(JAVA_INT, ADDRESS, ADDRESS, JAVA_INT, JAVA_DOUBLE, ADDRESS), Linker.Option.firstVariadicArg(2))
                .invoke(text, ARENA.allocateFrom("%d %.2f %s"), -3, 2.5, ARENA.allocateFrom("word"));
        System.out.println(text.getString(0));

        MemorySegment state = MemorySegment.ofArray(new int[1]);
        var errno = Linker.Option.captureCallState("errno");
        var critical = Linker.Option.critical(true);
        System.out.println(function("close", FunctionDescriptor.of(JAVA_INT, JAVA_INT), errno).invoke(text, -1) + " " + text.get(JAVA_INT, 0));
        System.out.println(function("close", FunctionDescriptor.of(JAVA_INT, JAVA_INT), errno, critical).invoke(state, -1) + " " + state.get(JAVA_INT, 0));
        MethodHandle length = function("strlen", FunctionDescriptor.of(JAVA_LONG, ADDRESS), critical);
        System.out.println(length.invoke(MemorySegment.ofArray("in the heap\0".getBytes()).asSlice(3)) + " " + length.invoke(ARENA.allocateFrom("out")));
    }

    static void callbacks() throws Throwable {
        AddressLayout number = ADDRESS.withTargetLayout(JAVA_INT);
        MemorySegment numbers = ARENA.allocateFrom(JAVA_INT, 5, 9, -1, 3, 7);
        function("qsort", FunctionDescriptor.ofVoid(ADDRESS, JAVA_LONG, JAVA_LONG, ADDRESS))
                .invoke(numbers, 5L, 4L, stub("compare", FunctionDescriptor.of(JAVA_INT, number, number)));
        System.out.println(Arrays.toString(numbers.toArray(JAVA_INT)));

        MemorySegment word = ARENA.allocate(JAVA_LONG);
        function("pthread_create", FunctionDescriptor.of(JAVA_INT, ADDRESS, ADDRESS, ADDRESS, JAVA_LONG))
                .invoke(word, MemorySegment.NULL, stub("inOtherThread", FunctionDescriptor.of(JAVA_LONG, JAVA_LONG)), 41L);
        function("pthread_join", FunctionDescriptor.of(JAVA_INT, JAVA_LONG, ADDRESS)).invoke(word.get(JAVA_LONG, 0), word);
        System.out.println(word.get(JAVA_LONG, 0) + " " + guest.isDaemon() + " " + guest.isAlive());
    }

    static MemoryLayout layout(Random random) {
        ValueLayout scalar = SCALARS[random.nextInt(SCALARS.length)];
        return switch (random.nextInt(6)) {
            case 0, 1 -> MemoryLayout.structLayout(Collections.nCopies(1 + random.nextInt(5), scalar).toArray(MemoryLayout[]::new));
            case 2 -> MemoryLayout.structLayout(random.nextBoolean() ? JAVA_LONG : JAVA_DOUBLE, JAVA_FLOAT, JAVA_FLOAT);
            default -> scalar;
        };
    }

    static Object value(MemoryLayout layout, Random random) {
        MemorySegment bytes = ARENA.allocate(layout);
        for (int offset = 0; offset < bytes.byteSize(); offset++) bytes.set(JAVA_BYTE, offset, (byte) (random.nextInt(126) * 2 - 125));
        return layout instanceof ValueLayout scalar ? scalar.varHandle().get(bytes, 0L) : bytes;
    }

    static int digest(Object value) {
        return value instanceof MemorySegment bytes ? Arrays.hashCode(bytes.toArray(JAVA_BYTE)) : value.hashCode();
    }

    static Object first(Object[] arguments) {
        System.out.print(Arrays.stream(arguments).map(Calls::digest).toList().hashCode());
        return arguments[0];
    }

    static void echo(Random random) throws Throwable {
        MemoryLayout[] layouts = new MemoryLayout[1 + random.nextInt(20)];
        Arrays.setAll(layouts, position -> layout(random));
        FunctionDescriptor type = FunctionDescriptor.of(layouts[0], layouts);
        MethodHandle target = MethodHandles.lookup().findStatic(Calls.class, "first", MethodType.methodType(Object.class, Object[].class))
                .asCollector(Object[].class, layouts.length).asType(type.toMethodType());
        List<Object> arguments = new ArrayList<>(layouts[0] instanceof GroupLayout ? List.of(ARENA) : List.of());
        for (MemoryLayout layout : layouts) arguments.add(value(layout, random));
        try (Arena arena = Arena.ofConfined()) {
            System.out.println(" " + digest(LINKER.downcallHandle(LINKER.upcallStub(target, type, arena), type).invokeWithArguments(arguments)));
        }
    }
}
