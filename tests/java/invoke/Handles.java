// mode: -ea -esa
import java.lang.invoke.*;
import java.util.*;
import java.util.function.*;

import static java.lang.invoke.MethodHandles.*;
import static java.lang.invoke.MethodType.methodType;

/** Direct method handles of every kind, combinators, call sites and variable handles. */
public class Handles {
    interface Shape {
        String name();
        default String label() { return "a " + name() + secret(); }
        private String secret() { return "!"; }
        static String kind() { return "shape"; }
    }

    abstract static class Base implements Shape {
        static long total;
        final int fixed = Integer.parseInt("3");
        volatile double weight;
        Object tag;
        abstract String colour();
        public String describe() { return "base"; }
    }

    static class Square extends Base {
        String colour() { return "red"; }
        static Lookup own() { return lookup(); }
        public String name() { return "square"; }
        @Override public String describe() { return "square"; }
    }

    static class Lazy {
        static { System.out.println("Lazy is initialized"); }
        static int value() { return 7; }
    }

    static String many(boolean z, byte b, char c, short s, int i, long j, float f, double d, Object o, long k, double e, String t) {
        return "" + z + b + c + s + i + j + f + d + o + k + e + t;
    }

    interface Action { Object run() throws Throwable; }

    static void show(String label, Action action) {
        try {
            System.out.println(label + ": " + action.run());
        } catch (Throwable thrown) {
            System.out.println(label + ": " + (thrown instanceof NullPointerException ? "null pointer" : thrown.toString().replaceAll("@\\w+", "")));
        }
    }

    static final Lookup LOOKUP = lookup();
    static final MethodType TEXT = methodType(String.class);

    public static void main(String[] args) throws Throwable {
        direct();
        failures();
        combinators();
        variables();
    }

    static void direct() throws Throwable {
        Square square = (Square) LOOKUP.findConstructor(Square.class, methodType(void.class)).invokeExact();
        for (MethodHandle handle : List.of(
                LOOKUP.findVirtual(Base.class, "describe", TEXT), LOOKUP.findVirtual(Shape.class, "name", TEXT),
                LOOKUP.findVirtual(Base.class, "name", TEXT), LOOKUP.findVirtual(Square.class, "label", TEXT),
                LOOKUP.findVirtual(Shape.class, "secret", TEXT), LOOKUP.findVirtual(Shape.class, "getClass", methodType(Class.class)),
                Square.own().findSpecial(Base.class, "describe", TEXT, Square.class), Square.own().findSpecial(Base.class, "label", TEXT, Square.class),
                LOOKUP.unreflect(Shape.class.getMethod("label")), LOOKUP.unreflect(Base.class.getMethod("describe")),
                LOOKUP.findGetter(Square.class, "fixed", int.class), LOOKUP.unreflectGetter(Base.class.getDeclaredField("weight")))) {
            show(handle.toString(), () -> handle.invoke(square));
            show("  is", () -> Square.own().revealDirect(handle));
            show("  of null", () -> handle.invoke(null));
        }
        show("static", () -> LOOKUP.findStatic(Shape.class, "kind", TEXT).invoke());
        LOOKUP.findStaticSetter(Square.class, "total", long.class).invokeExact(1L << 40);
        show("static field", () -> (long) LOOKUP.findStaticGetter(Base.class, "total", long.class).invokeExact());
        show("clone", () -> ((int[]) LOOKUP.findVirtual(int[].class, "clone", methodType(Object.class)).invoke(new int[3])).length);
        show("caller", () -> LOOKUP.findStatic(MethodHandles.class, "lookup", methodType(Lookup.class)).invoke());
        MethodHandle lazy = LOOKUP.findStatic(Lazy.class, "value", methodType(int.class));
        System.out.println("found");
        show("lazy", () -> (int) lazy.invokeExact());
    }

    static void failures() throws Throwable {
        show("no method", () -> LOOKUP.findVirtual(Base.class, "gone", TEXT));
        show("no field", () -> LOOKUP.findGetter(Base.class, "fixed", long.class));
        show("no constructor", () -> LOOKUP.findConstructor(Square.class, methodType(void.class, int.class)));
        show("not static", () -> LOOKUP.findStatic(Base.class, "describe", TEXT));
        show("not virtual", () -> LOOKUP.findVirtual(Shape.class, "kind", TEXT));
        show("field is static", () -> LOOKUP.findGetter(Base.class, "total", long.class));
        show("private", () -> LOOKUP.findVirtual(String.class, "isLatin1", methodType(boolean.class)));
        show("final", () -> LOOKUP.findSetter(Base.class, "fixed", int.class));
        show("abstract", () -> Square.own().findSpecial(Base.class, "colour", TEXT, Square.class));
        show("primitive", () -> LOOKUP.findVirtual(int.class, "toString", TEXT));
        show("inexact", () -> (Object) constant(int.class, 1).invokeExact());
        show("no handle", () -> ((MethodHandle) null).invokeExact());
        show("stranger", () -> explicitCastArguments(LOOKUP.findVirtual(Shape.class, "name", TEXT), methodType(String.class, Object.class)).invoke("x"));
        show("reflected invoker", () -> MethodHandle.class.getMethod("invoke", Object[].class).invoke(constant(int.class, 1), (Object) new Object[0]));
    }

    static void combinators() throws Throwable {
        MethodHandle many = LOOKUP.unreflect(Arrays.stream(Handles.class.getDeclaredMethods()).filter(m -> m.getName().equals("many")).findAny().get());
        MethodHandle bound = insertArguments(many, 4, 5, 6L, 7f, 8d);
        MethodHandle sum = LOOKUP.findStatic(Integer.class, "sum", methodType(int.class, int.class, int.class));
        MutableCallSite site = new MutableCallSite(insertArguments(sum, 0, 1));
        MethodHandle invoker = site.dynamicInvoker();
        int total = 0;
        String text = "";
        for (int round = 0; round < 20_000; round++) {
            if (round == 15_000) site.setTarget(insertArguments(sum, 0, 3));
            total = (int) invoker.invokeExact(total);
            if (round % 50 == 0) text = (String) bound.invokeExact(true, (byte) -1, 'c', (short) -4, (Object) null, 10L, 11d, "t");
        }
        System.out.println(total + " " + text);
        show("spread", () -> sum.invokeWithArguments(1, (byte) 2));
        show("loop", () -> countedLoop(constant(int.class, 10), constant(int.class, 0), sum).invoke());
        MethodHandle parse = LOOKUP.findStatic(Integer.class, "parseInt", methodType(int.class, String.class));
        show("catch", () -> catchException(parse, Exception.class, dropArguments(constant(int.class, -1), 0, Exception.class)).invoke("x"));
        show("invoker", () -> exactInvoker(sum.type()).invoke(sum, 4, 5));
        show("proxy", () -> MethodHandleProxies.asInterfaceInstance(IntBinaryOperator.class, sum).applyAsInt(6, 7));
    }

    static void variables() throws Throwable {
        Square square = new Square();
        VarHandle weight = LOOKUP.findVarHandle(Base.class, "weight", double.class), tag = LOOKUP.findVarHandle(Square.class, "tag", Object.class);
        show("add", () -> (double) weight.getAndAdd(square, 1.5) + " " + weight.getVolatile(square));
        show("swap", () -> tag.compareAndSet(square, null, "a") + " " + tag.compareAndExchange(square, "b", "c"));
        show("static", () -> LOOKUP.findStaticVarHandle(Base.class, "total", long.class).getAndBitwiseOr(1));
        show("element", () -> arrayElementVarHandle(short[].class).getAcquire(new short[] {-1}, 0));
        show("wrong type", () -> weight.get("text"));
        show("as a handle", () -> weight.toMethodHandle(VarHandle.AccessMode.GET).invoke(square));
    }
}
