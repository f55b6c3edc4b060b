// only: -Xbatch -XX:CompileThreshold=100 -XX:CompileOnly=Varying.,java.lang.invoke.LambdaForm,$Holder
// flags: -Djava.lang.invoke.MethodHandle.CUSTOMIZE_THRESHOLD=-1

import java.lang.invoke.*;
import java.util.*;

/** Compiled calls of handles that are no constants, whose receivers select the method. */
public class Varying {
    interface Named { default String name() { return "default"; } }
    static class Base implements Named { public String size() { return "base"; } public final String fixed() { return "fixed"; } }
    static class Derived extends Base { public String size() { return "derived"; } public String name() { return "own"; } }
    static class Late extends Base { public String toString() { return "late"; } public String name() { return "later"; } }

    static String call(MethodHandle handle, Object receiver) {
        try {
            return (String) handle.invokeExact(receiver);
        } catch (Throwable e) {
            return e.getClass().getName();
        }
    }

    public static void main(String[] args) throws Exception {
        var type = MethodType.methodType(String.class);
        var lookup = MethodHandles.lookup();
        var handles = new ArrayList<>(List.of(lookup.findVirtual(Named.class, "name", type), lookup.findVirtual(Base.class, "name", type),
            lookup.findVirtual(Base.class, "size", type), lookup.findVirtual(Base.class, "fixed", type), lookup.findVirtual(CharSequence.class, "toString", type)));
        handles.replaceAll(handle -> handle.asType(type.appendParameterTypes(Object.class)));
        Object[] receivers = {new Base(), new Derived(), "text", new StringBuilder("builder"), null, new Late(), new Named() { }};
        for (int seen = 3; seen <= receivers.length; seen += 2) {
            var counts = new TreeMap<String, Integer>();
            for (int i = 0; i < 2100; i++) counts.merge(call(handles.get(i % 5), receivers[i / 5 % seen]), 1, Integer::sum);
            System.out.println(counts);
        }
    }
}
