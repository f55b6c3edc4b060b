import static java.lang.classfile.ClassFile.*;
import static java.lang.constant.ConstantDescs.*;

import java.lang.classfile.*;
import java.lang.constant.*;
import java.util.*;
import java.util.function.*;
import java.util.stream.IntStream;

/** A loader of classes that are made to measure, each when it is first asked for. They are named C0, C1 and so on. */
class Forms extends ClassLoader {
    static final MethodTypeDesc INT_TO_INT = MethodTypeDesc.of(CD_int, CD_int);
    final ObjIntConsumer<ClassBuilder> form;

    Forms(ObjIntConsumer<ClassBuilder> form) { this.form = form; }

    static ClassDesc named(int number) { return ClassDesc.of("C" + number); }

    static byte[] build(ClassDesc name, Consumer<ClassBuilder> members) {
        var everyTypeIsAClass = ClassHierarchyResolverOption.of(_ -> ClassHierarchyResolver.ClassHierarchyInfo.ofClass(CD_Object));
        return ClassFile.of(everyTypeIsAClass).build(name, c -> members.accept(c.withFlags(ACC_PUBLIC)));
    }

    Class<?> define(byte[] file) { return defineClass(null, file, 0, file.length); }

    protected Class<?> findClass(String name) {
        return define(build(ClassDesc.of(name), c -> form.accept(c, Integer.parseInt(name.substring(1)))));
    }

    Class<?> get(int number) throws ClassNotFoundException { return Class.forName("C" + number, true, this); }

    /** Initializes the classes in order, so that none has to wait for another, and gives the last. */
    Class<?> upTo(int last) throws ClassNotFoundException {
        for (int number = 0; number < last; number++) get(number);
        return get(last);
    }

    static void constructor(ClassBuilder c, ClassDesc parent) {
        c.withSuperclass(parent).withMethodBody(INIT_NAME, MTD_void, ACC_PUBLIC,
            code -> code.aload(0).invokespecial(parent, INIT_NAME, MTD_void).return_());
    }

    static void run(ClassBuilder c, Consumer<CodeBuilder> body) {
        c.withMethodBody("run", INT_TO_INT, ACC_PUBLIC | ACC_STATIC, body::accept);
    }

    /** Calls `run` often enough to have it compiled. */
    static long heat(Class<?> holder, int calls) throws Exception {
        var run = holder.getMethod("run", int.class);
        long sum = 0;
        for (int i = 0; i < calls; i++) sum += (int) run.invoke(null, i);
        return sum;
    }

    static Forms subclasses() {
        return new Forms((c, n) -> {
            constructor(c, n == 0 ? CD_Object : named(n - 1));
            c.withMethodBody("hashCode", MethodTypeDesc.of(CD_int), ACC_PUBLIC, code -> code.loadConstant(n).ireturn());
        });
    }

    /** Class `last` implements a ladder of interfaces, in which each pair extends both of the pair below. */
    static Forms diamonds(int last) {
        return new Forms((c, n) -> {
            if (n >= 2) c.withInterfaceSymbols(named(n / 2 * 2 - 1), named(n / 2 * 2 - 2));
            if (n == last) constructor(c, CD_Object);
            else c.withFlags(ACC_PUBLIC | ACC_INTERFACE | ACC_ABSTRACT);
            if (n == 0) c.withMethodBody("low", INT_TO_INT, ACC_PUBLIC, code -> code.iload(1).ireturn());
            if (n == 1) c.withField("LOW", CD_int, ACC_PUBLIC | ACC_STATIC | ACC_FINAL);
            if (n == last) run(c, code -> code.new_(named(n)).dup().invokespecial(named(n), INIT_NAME, MTD_void)
                .getstatic(named(n), "LOW", CD_int).invokevirtual(named(n), "low", INT_TO_INT).ireturn());
        });
    }

    /** Each `run` calls that of the class before. */
    static Forms callers() {
        return new Forms((c, n) -> run(c, code -> {
            code.iload(0).iconst_1().iadd();
            if (n > 0) code.invokestatic(named(n - 1), "run", INT_TO_INT);
            code.ireturn();
        }));
    }

    /** One method: a piece of code, so many times. */
    static Class<?> repeating(int times, ObjIntConsumer<CodeBuilder> piece) throws ClassNotFoundException {
        return new Forms((c, _) -> run(c, code -> {
            IntStream.range(0, times).forEach(i -> piece.accept(code, i));
            code.iload(0).ireturn();
        })).get(0);
    }
}
