import java.lang.classfile.*;
import java.lang.constant.*;
import java.lang.reflect.InvocationTargetException;
import java.util.*;
import java.util.concurrent.Callable;
import java.util.function.Consumer;

import static java.lang.classfile.ClassFile.*;
import static java.lang.constant.ConstantDescs.*;

/** A loader of classes that javac would refuse to write. */
public class Forge extends ClassLoader {
    static final MethodTypeDesc GIVES_TEXT = MethodTypeDesc.of(CD_String);
    final Map<String, byte[]> files = new HashMap<>();

    Forge() { this("forge", null); }

    Forge(String name, ClassLoader parent) { super(name, parent); }

    @Override protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        Class<?> loaded = findLoadedClass(name);
        if (loaded != null) return loaded;
        byte[] bytes = files.get(name);
        return bytes == null ? super.loadClass(name, resolve) : define(name, bytes);
    }

    Class<?> define(String name, byte[] bytes) { return defineClass(name, bytes, 0, bytes.length); }

    static ClassDesc named(String name) { return ClassDesc.of(name); }

    /** `supertypes` is the superclass, which is empty for Object, and then the interfaces. */
    @SafeVarargs
    final Forge type(int flags, String name, String supertypes, Consumer<ClassBuilder>... members) {
        String[] names = supertypes.split(" ");
        ClassDesc parent = names[0].isEmpty() ? CD_Object : named(names[0]);
        files.put(name, ClassFile.of().build(named(name), builder -> {
            builder.withFlags(flags).withSuperclass(parent);
            builder.withInterfaceSymbols(Arrays.stream(names).skip(1).map(Forge::named).toList());
            if ((flags & ACC_INTERFACE) == 0) {
                builder.withMethodBody(INIT_NAME, MTD_void, ACC_PUBLIC,
                        code -> code.aload(0).invokespecial(parent, INIT_NAME, MTD_void).return_());
            }
            for (var member : members) member.accept(builder);
        }));
        return this;
    }

    @SafeVarargs
    final Forge klass(String name, String supertypes, Consumer<ClassBuilder>... members) {
        return type(ACC_PUBLIC, name, supertypes, members);
    }

    @SafeVarargs
    final Forge face(String name, String supertypes, Consumer<ClassBuilder>... members) {
        return type(ACC_PUBLIC | ACC_INTERFACE | ACC_ABSTRACT, name, supertypes, members);
    }

    /** A method `String m()`. */
    static Consumer<ClassBuilder> m(int flags, String result) {
        if ((flags & ACC_ABSTRACT) != 0) return builder -> builder.withMethod("m", GIVES_TEXT, flags, method -> { });
        return builder -> builder.withMethodBody("m", GIVES_TEXT, flags, code -> code.ldc(result).areturn());
    }

    /** A method `static Object run()`, whose code leaves its result on the stack. */
    static Consumer<ClassBuilder> runs(Consumer<CodeBuilder> body) {
        return builder -> builder.withMethodBody("run", MethodTypeDesc.of(CD_Object), ACC_PUBLIC | ACC_STATIC, code -> {
            body.accept(code);
            code.areturn();
        });
    }

    static CodeBuilder create(CodeBuilder code, String name) {
        return code.new_(named(name)).dup().invokespecial(named(name), INIT_NAME, MTD_void);
    }

    Object run(String name) throws Exception { return loadClass(name).getMethod("run").invoke(null); }

    /** Runs the code twice, since a failure must repeat. */
    void attempt(String label, Consumer<CodeBuilder> body) {
        klass("Main", "", runs(body));
        show(label, () -> run("Main"));
        show(label + ", again", () -> run("Main"));
    }

    static void show(String label, Callable<Object> action) {
        String text;
        try {
            text = String.valueOf(action.call());
        } catch (Throwable thrown) {
            if (thrown instanceof InvocationTargetException) thrown = thrown.getCause();
            text = thrown + (thrown.getCause() == null ? "" : " <- " + thrown.getCause());
        }
        System.out.println(label + ": " + text.replaceAll("@(0x)?\\p{XDigit}+", "@id").replaceAll("/0x\\p{XDigit}+", "/id"));
    }
}
