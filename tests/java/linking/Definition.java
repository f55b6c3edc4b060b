import java.lang.classfile.ClassBuilder;
import java.lang.classfile.attribute.PermittedSubclassesAttribute;
import java.lang.constant.MethodTypeDesc;
import java.util.function.Consumer;

import static java.lang.classfile.ClassFile.*;
import static java.lang.constant.ConstantDescs.*;

/** Classes that cannot be defined, loaders that misbehave, and loaders that disagree. */
public class Definition extends Forge {
    public static void main(String[] args) throws Exception {
        supertypes();
        names();
        constraints();
    }

    static void load(String label, Forge forge) { show(label, () -> Class.forName("C", true, forge)); }

    static void supertypes() {
        load("missing superclass", new Forge().klass("C", "p.Gone"));
        load("missing interface", new Forge().klass("C", " p.Gone"));
        load("circular", new Forge().klass("C", "D").klass("D", "C"));
        load("circular interfaces", new Forge().face("C", " D").face("D", " C"));
        load("final superclass", new Forge().klass("C", "java.lang.String"));
        load("interface as superclass", new Forge().klass("C", "java.lang.Runnable"));
        load("class as interface", new Forge().klass("C", " java.lang.Thread"));
        load("package superclass", new Forge().type(0, "p.B", "").klass("C", "p.B"));
        load("abstract package superclass", new Forge().klass("C", "java.lang.AbstractStringBuilder"));
        load("package interface", new Forge().type(ACC_INTERFACE | ACC_ABSTRACT, "p.I", "").klass("C", " p.I"));
        load("unexported superclass", new Forge().klass("C", "jdk.internal.misc.VM"));
        load("unexported interface", new Forge().klass("C", " sun.nio.ch.Interruptible"));
        load("final method", new Forge().klass("A", "", m(ACC_FINAL, "A")).klass("C", "A", m(0, "C")));
        load("unreachable final method", new Forge().klass("p.B", "", m(ACC_FINAL, "B")).klass("C", "p.B", m(0, "C")));
        load("permitted", new Forge().klass("A", "", permits("C")).klass("C", "A"));
        load("not permitted", new Forge().face("I", "", permits("D")).klass("C", " I"));
        load("permitted from afar", new Forge().klass("p.B", "", permits("C")).type(0, "C", "p.B"));
        load("sealed in another module", new Forge().klass("C", " java.lang.constant.ConstantDesc"));
    }

    static Consumer<ClassBuilder> permits(String name) {
        return builder -> builder.with(PermittedSubclassesAttribute.ofSymbols(named(name)));
    }

    static void names() {
        Forge forge = new Forge().klass("C", "");
        show("wrong name", () -> forge.define("D", forge.files.get("C")));
        show("no name", () -> forge.define(null, forge.files.get("C")));
        show("twice", () -> forge.define("C", forge.files.get("C")));
        show("prohibited", () -> forge.define(null, forge.klass("java.lang.C", "").files.get("java.lang.C")));
        for (String name : new String[] {"[[LC;", "[I", "[V", "[", "[LC", "[L;", "[LGone;", "[L[I;", "int", "", "java/lang/String",
                "[".repeat(255) + "J", "[".repeat(256) + "J"}) {
            show("forName", () -> Class.forName(name, false, forge));
            show("forName in boot", () -> Class.forName(name, false, null));
        }
        for (Class<?> answer : new Class<?>[] {null, String.class}) {
            show("loader answers " + answer, () -> Class.forName("C", false, new ClassLoader(null) {
                @Override public Class<?> loadClass(String name) { return answer; }
            }));
        }
    }

    static void constraints() throws Exception {
        var shared = named("T");
        var gives = MethodTypeDesc.of(shared);
        Consumer<ClassBuilder> members = builder -> builder.withField("f", shared, ACC_PUBLIC | ACC_STATIC)
                .withMethodBody("get", gives, ACC_PUBLIC, code -> code.aconst_null().areturn());
        for (boolean early : new boolean[] {true, false}) {
            for (String use : new String[] {"Caller", "Reader", "Overrider", "Implementor"}) {
                Forge parent = new Forge("parent", null).klass("T", "").klass("A", "", members)
                        .face("I", "", builder -> builder.withMethod("get", gives, ACC_PUBLIC | ACC_ABSTRACT, method -> { }));
                Forge child = new Forge("child", parent).klass("T", "")
                        .klass("Caller", "", runs(code -> create(code, "A").invokevirtual(named("A"), "get", gives)))
                        .klass("Reader", "", runs(code -> code.getstatic(named("A"), "f", shared)))
                        .klass("Overrider", "A", members, runs(code -> code.aconst_null()))
                        .klass("Implementor", " I", members, runs(code -> code.aconst_null()));
                parent.loadClass("T");
                if (early) child.loadClass("T");
                show(use, () -> child.run(use));
                show("  then", () -> child.loadClass("T"));
            }
        }
    }
}
