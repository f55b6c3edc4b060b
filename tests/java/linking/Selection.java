import java.lang.classfile.ClassBuilder;
import java.lang.reflect.InvocationTargetException;
import java.util.*;
import java.util.function.Consumer;

import static java.lang.classfile.ClassFile.*;

/** Which method a call runs, in seeded random hierarchies, and what is said when there is none. */
public class Selection extends Forge {
    static final int HIERARCHIES = 60;
    static final int[] CLASS_METHODS = {-1, -1, 0, 0, ACC_PUBLIC, ACC_PUBLIC, ACC_PROTECTED, ACC_PRIVATE, ACC_PUBLIC | ACC_ABSTRACT};
    static final int[] INTERFACE_METHODS = {-1, ACC_PUBLIC, ACC_PUBLIC, ACC_PUBLIC | ACC_ABSTRACT, ACC_PUBLIC | ACC_STATIC};

    public static void main(String[] args) throws Exception {
        messages();
        for (int seed = 0; seed < HIERARCHIES; seed++) explore(seed);
    }

    static void messages() {
        int undefined = ACC_PUBLIC | ACC_ABSTRACT;
        new Forge().face("I", "", m(undefined, "")).klass("C", " I")
                .attempt("no implementation", code -> create(code, "C").invokeinterface(named("I"), "m", GIVES_TEXT));
        new Forge().type(undefined, "A", "", m(undefined, "")).klass("C", "A")
                .attempt("no override", code -> create(code, "C").invokevirtual(named("A"), "m", GIVES_TEXT));
        new Forge().klass("A", "", m(ACC_PUBLIC, "A")).type(undefined, "B", "A", m(undefined, "")).klass("C", "B")
                .attempt("abstract again", code -> create(code, "C").invokevirtual(named("A"), "m", GIVES_TEXT));
        new Forge().face("I", "", m(undefined, "")).klass("C", " I", m(0, "C"))
                .attempt("not public", code -> create(code, "C").invokeinterface(named("I"), "m", GIVES_TEXT));
        new Forge().face("I", "", m(ACC_PUBLIC, "I")).face("J", "", m(ACC_PUBLIC, "J")).klass("C", " I J")
                .attempt("two defaults", code -> create(code, "C").invokevirtual(named("C"), "m", GIVES_TEXT));
        show("abstract super", () -> new Forge().type(undefined, "A", "", m(undefined, ""))
                .klass("C", "A", runs(code -> create(code, "C").invokespecial(named("A"), "m", GIVES_TEXT))).run("C"));
        show("special starts at the superclass", () -> new Forge().klass("A", "", m(ACC_PUBLIC, "A")).klass("B", "A", m(ACC_PUBLIC, "B"))
                .klass("C", "B", runs(code -> create(code, "C").invokespecial(named("A"), "m", GIVES_TEXT))).run("C"));
    }

    /** Each type has `static String call(T)`, which calls m through that type and with its access. */
    static Consumer<ClassBuilder> members(String name, int flags, boolean isInterface) {
        return builder -> {
            if (flags >= 0) m(flags, name).accept(builder);
            builder.withMethodBody("call", GIVES_TEXT.insertParameterTypes(0, named(name)), ACC_PUBLIC | ACC_STATIC, code -> {
                if (isInterface) code.aload(0).invokeinterface(named(name), "m", GIVES_TEXT).areturn();
                else code.aload(0).invokevirtual(named(name), "m", GIVES_TEXT).areturn();
            });
        };
    }

    static void explore(int seed) throws Exception {
        Random random = new Random(seed);
        Forge forge = new Forge();
        List<String> interfaces = new ArrayList<>(), classes = new ArrayList<>();
        for (int index = 0; index < 3; index++) {
            String name = "I" + index;
            forge.face(name, some(interfaces, random), members(name, pick(INTERFACE_METHODS, random), true));
            interfaces.add(name);
        }
        for (int index = 0; index < 4; index++) {
            String name = (random.nextBoolean() ? "p" : "q") + ".C" + index;
            String parent = index == 0 ? "" : classes.getLast();
            forge.klass(name, parent + some(interfaces, random), members(name, pick(CLASS_METHODS, random), false));
            classes.add(name);
        }
        StringBuilder line = new StringBuilder("seed " + seed + ":");
        interfaces.addAll(classes);
        for (String receiverName : classes) {
            Object receiver = forge.loadClass(receiverName).getConstructor().newInstance();
            for (String name : interfaces) {
                Class<?> type = forge.loadClass(name);
                if (type.isInstance(receiver)) line.append(' ').append(outcome(type, receiver));
            }
        }
        System.out.println(line);
    }

    static Object outcome(Class<?> type, Object receiver) throws Exception {
        try {
            return type.getDeclaredMethod("call", type).invoke(null, receiver);
        } catch (InvocationTargetException failure) {
            return failure.getCause().getClass().getSimpleName().replaceAll("[a-z]", "");
        }
    }

    static int pick(int[] choices, Random random) { return choices[random.nextInt(choices.length)]; }

    static String some(List<String> names, Random random) {
        StringBuilder chosen = new StringBuilder();
        for (String name : names) if (random.nextInt(3) == 0) chosen.append(' ').append(name);
        return chosen.toString();
    }
}
