// hotspot: -Xlog:disable
import static java.lang.classfile.ClassFile.*;
import static java.lang.constant.ConstantDescs.*;

import java.io.*;
import java.lang.classfile.*;
import java.lang.classfile.attribute.*;
import java.lang.constant.*;
import java.lang.invoke.*;
import java.lang.reflect.*;
import java.util.*;
import java.util.concurrent.*;

/** Nesting, names and threads at and past their limits. Each must end in a result or in an error that can be caught. */
public class Excess {
    interface Attempt { Object make() throws Throwable; }

    static final int ENDLESS = 1_000_000;

    static void attempt(String name, Attempt attempt) {
        Object outcome;
        try {
            outcome = attempt.make();
        } catch (Throwable thrown) {
            while (thrown.getCause() != null) thrown = thrown.getCause();
            outcome = thrown.getClass().getSimpleName();
        }
        System.out.println(name + ": " + outcome);
    }

    static Object reflect() throws Exception { return Excess.class.getDeclaredMethod("reflect").invoke(null); }

    static int lockedDescent(int depth) { synchronized (new Object()) { return lockedDescent(depth + 1) + 1; } }

    static Class<?> arrayOf(int dimensions) { return dimensions == 0 ? int.class : arrayOf(dimensions - 1).arrayType(); }

    static Object onThread(Thread.Builder builder, Callable<Object> work) throws Exception {
        var task = new FutureTask<>(work);
        builder.start(task);
        return task.get();
    }

    /** A constant whose bootstrap method takes another as its argument, and so on. */
    static Object nestedConstants(int depth) throws Exception {
        return Forms.heat(new Forms((c, _) -> {
            var pool = c.constantPool();
            var cast = pool.methodHandleEntry(BSM_EXPLICIT_CAST);
            java.lang.classfile.constantpool.LoadableConstantEntry constant = pool.intEntry(7);
            for (int i = 0; i < depth; i++) constant = pool.constantDynamicEntry(pool.bsmEntry(cast, List.of(constant)), pool.nameAndTypeEntry("_", CD_int));
            var outermost = constant;
            Forms.run(c, code -> code.ldc(outermost).ireturn());
        }).get(0), 1);
    }

    /** An annotation whose value is an array in an array, and so on. */
    static Object nestedAnnotation(int depth) throws Exception {
        class Deep extends CustomAttribute<Deep> {
            Deep() {
                super(new AttributeMapper<>() {
                    public String name() { return "RuntimeVisibleAnnotations"; }
                    public AttributeStability stability() { return AttributeStability.UNSTABLE; }
                    public Deep readAttribute(AttributedElement e, ClassReader reader, int at) { return null; }
                    public void writeAttribute(BufWriter out, Deep deep) {
                        out.writeIndex(out.constantPool().utf8Entry(name()));
                        out.writeInt(8 + 3 * depth);
                        out.writeU2(1);
                        out.writeIndex(out.constantPool().utf8Entry("LAbsent;"));
                        out.writeU2(1);
                        out.writeIndex(out.constantPool().utf8Entry("value"));
                        for (int i = 1; i <= depth; i++) { out.writeU1('['); out.writeU2(i < depth ? 1 : 0); }
                    }
                });
            }
        }
        return new Forms((c, _) -> c.with(new Deep()).withMethod("m", MTD_void, ACC_NATIVE, m -> m.with(new Deep()))).get(0).getName();
    }

    public static void main(String[] args) throws Exception {
        attempt("a thread with an impossible stack", () -> onThread(Thread.ofPlatform().stackSize(1L << 50), () -> 1));
        attempt("30 nested constants", () -> nestedConstants(30));
        attempt("1,000 nested annotation values", () -> nestedAnnotation(1000));
        for (int count : new int[] {255, 256}) {
            attempt(count + " dimensions by arrayType", () -> arrayOf(count).getName().length());
            attempt(count + " dimensions by name", () -> Class.forName("[".repeat(count) + "I").getName().length());
            attempt(count + " dimensions by lengths", () -> Array.newInstance(int.class, new int[count]).getClass().getName().length());
            attempt(count + " dimensions by component", () -> Array.newInstance(arrayOf(count - 1), 1).getClass().getName().length());
            attempt(count - 1 + " arguments of a handle", () -> MethodHandles.empty(MethodType.genericMethodType(count - 1))
                .invokeWithArguments(new Object[count - 1]));
        }
        attempt("an array with the longest name", () -> new Forms(null)
            .define(Forms.build(ClassDesc.of("N".repeat(65_532)), _ -> {})).arrayType().getName().length());
        attempt("a class name of 65,536", () -> Class.forName("N".repeat(65_536)));
        attempt("a member name of 65,536", () -> MethodHandles.lookup().findStatic(Excess.class, "n".repeat(65_536), MethodType.methodType(void.class)));
        attempt("a thread name of a million", () -> onThread(Thread.ofPlatform().name("n".repeat(ENDLESS)), () -> Thread.currentThread().getName().length()));
        attempt("an interned string of a million", () -> "n".repeat(ENDLESS).intern().length());
        attempt("a library name of a million", () -> { System.loadLibrary("n".repeat(ENDLESS)); return 1; });
        attempt("the largest frame, recursively", () -> Forms.heat(new Forms((c, _) -> Forms.run(c,
            code -> code.iload(0).istore(65_534).iload(65_534).invokestatic(Forms.named(0), "run", Forms.INT_TO_INT).ireturn())).get(0), 1));
        // An overflow inside a static initializer spoils its class for good, so these come last, and after a rehearsal.
        Forms.subclasses().get(3);
        Forms.diamonds(4).get(4);
        onThread(Thread.ofVirtual(), () -> 1);
        attempt("endless superclasses", () -> Forms.subclasses().get(ENDLESS));
        attempt("endless superinterfaces", () -> Forms.diamonds(ENDLESS).get(ENDLESS));
        attempt("endless initializers", () -> new Forms((c, n) -> {
            c.withField("x", CD_int, ACC_STATIC | ACC_PUBLIC);
            c.withMethodBody(CLASS_INIT_NAME, MTD_void, ACC_STATIC, code -> code.getstatic(Forms.named(n + 1), "x", CD_int).return_());
        }).get(0));
        attempt("endless reflection", Excess::reflect);
        attempt("endless monitors", () -> lockedDescent(0));
        attempt("endless monitors, on a virtual thread", () -> onThread(Thread.ofVirtual(), () -> lockedDescent(0)));
        attempt("endless monitors, on the smallest stack", () -> onThread(Thread.ofPlatform().stackSize(1), () -> lockedDescent(0)));
        attempt("30,000 nested constants", () -> nestedConstants(30_000));
    }
}
