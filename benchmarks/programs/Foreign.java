import static java.lang.foreign.ValueLayout.*;

import java.lang.foreign.*;
import java.lang.invoke.*;

/** The foreign function API, in both directions, with the C library at the other end. */
public class Foreign {
    static final Linker LINKER = Linker.nativeLinker();
    static final MethodHandle LABS = function("labs", FunctionDescriptor.of(JAVA_LONG, JAVA_LONG));
    static final MethodHandle STRLEN = function("strlen", FunctionDescriptor.of(JAVA_LONG, ADDRESS));
    static final MethodHandle LDEXP = function("ldexp", FunctionDescriptor.of(JAVA_DOUBLE, JAVA_DOUBLE, JAVA_INT));
    static final MethodHandle QSORT = function("qsort", FunctionDescriptor.ofVoid(ADDRESS, JAVA_LONG, JAVA_LONG, ADDRESS));

    static MethodHandle function(String name, FunctionDescriptor type) {
        return LINKER.downcallHandle(LINKER.defaultLookup().findOrThrow(name), type);
    }

    static int compare(MemorySegment left, MemorySegment right) {
        return Integer.compare(left.get(JAVA_INT, 0), right.get(JAVA_INT, 0));
    }

    public static void main(String[] args) throws Exception {
        var arena = Arena.ofConfined();
        MemorySegment text = arena.allocateFrom("samovar");
        Bench.run("downcalls", () -> {
            long sum = 0;
            for (int i = 0; i < 50_000; i++) sum += (long) LABS.invokeExact(9L - i) + (long) STRLEN.invokeExact(text) + (long) (double) LDEXP.invokeExact(1.5, i & 7);
            return sum;
        });
        var type = FunctionDescriptor.of(JAVA_INT, ADDRESS.withTargetLayout(JAVA_INT), ADDRESS.withTargetLayout(JAVA_INT));
        MemorySegment comparison = LINKER.upcallStub(MethodHandles.lookup().findStatic(Foreign.class, "compare", type.toMethodType()), type, arena);
        int[] shuffled = new java.util.Random(1).ints(2000).toArray();
        MemorySegment numbers = arena.allocateFrom(JAVA_INT, shuffled);
        Bench.run("upcalls", () -> {
            QSORT.invokeExact(numbers.copyFrom(MemorySegment.ofArray(shuffled)), (long) shuffled.length, JAVA_INT.byteSize(), comparison);
            return numbers.get(JAVA_INT, 0);
        });
    }
}
