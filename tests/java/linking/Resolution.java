import java.lang.classfile.attribute.*;
import java.lang.constant.*;

import static java.lang.classfile.ClassFile.*;
import static java.lang.constant.ConstantDescs.*;

/** References that no longer match what they name. */
public class Resolution extends Forge {
    static final ClassDesc A = named("A"), I = named("I"), B = named("p.B");

    public static void main(String[] args) {
        classes();
        fields();
        methods();
        access();
        nests();
    }

    static void classes() {
        new Forge().attempt("missing class", code -> create(code, "p.Gone"));
        new Forge().attempt("missing element", code -> code.ldc(named("p.Gone").arrayType(2)));
        new Forge().type(0, "p.B", "").attempt("package class", code -> code.ldc(B));
        new Forge().type(0, "p.B", "").attempt("package element", code -> code.ldc(B.arrayType()));
        new Forge().attempt("unexported class", code -> code.ldc(named("jdk.internal.misc.VM")));
        Forge late = new Forge();
        late.attempt("not yet there", code -> code.ldc(A));
        show("failure is remembered", () -> late.klass("A", "").run("Main"));
    }

    static Forge withField(int flags) { return new Forge().klass("A", "", builder -> builder.withField("f", CD_String, flags)); }

    static void fields() {
        withField(ACC_STATIC).attempt("missing field", code -> code.getstatic(A, "f", CD_int.arrayType()));
        withField(0).attempt("not static", code -> code.getstatic(A, "f", CD_String));
        withField(ACC_STATIC).attempt("static", code -> create(code, "A").getfield(A, "f", CD_String));
        withField(ACC_PRIVATE | ACC_STATIC).attempt("private field", code -> code.getstatic(A, "f", CD_String));
        withField(ACC_FINAL | ACC_STATIC).attempt("final static", code -> code.ldc("x").dup().putstatic(A, "f", CD_String));
        withField(ACC_FINAL).attempt("final", code -> create(code, "A").dup().ldc("x").putfield(A, "f", CD_String));
        show("own final", () -> new Forge().klass("A", "", builder -> builder.withField("f", CD_String, ACC_STATIC | ACC_FINAL),
                runs(code -> code.ldc("x").dup().putstatic(A, "f", CD_String))).run("A"));
        int constant = ACC_PUBLIC | ACC_STATIC | ACC_FINAL;
        withField(ACC_STATIC).face("I", "", builder -> builder.withField("f", CD_String,
                        field -> field.withFlags(constant).with(ConstantValueAttribute.of("of I"))))
                .klass("C", "A I").attempt("interface before superclass", code -> code.getstatic(named("C"), "f", CD_String));
    }

    static Forge withMethod(int flags) {
        return new Forge().klass("A", "", m(flags, "A")).face("I", "", m(flags | ACC_PUBLIC, "I")).klass("C", " I");
    }

    static void methods() {
        withMethod(0).attempt("missing method", code -> code.iconst_0().invokestatic(A, "m", MethodTypeDesc.of(A, CD_int)));
        withMethod(0).attempt("static call of instance", code -> code.invokestatic(A, "m", GIVES_TEXT));
        withMethod(ACC_STATIC).attempt("virtual call of static", code -> create(code, "A").invokevirtual(A, "m", GIVES_TEXT));
        withMethod(ACC_STATIC).attempt("interface call of static", code -> create(code, "C").invokeinterface(I, "m", GIVES_TEXT));
        withMethod(ACC_STATIC).attempt("statics are not inherited", code -> code.invokestatic(named("C"), "m", GIVES_TEXT));
        withMethod(0).attempt("virtual call of interface", code -> create(code, "C").invokevirtual(I, "m", GIVES_TEXT));
        withMethod(0).attempt("interface call of class", code -> create(code, "A").invokeinterface(A, "m", GIVES_TEXT));
        withMethod(ACC_STATIC).attempt("wrong tag for interface", code -> code.invokestatic(I, "m", GIVES_TEXT, false));
        withMethod(ACC_STATIC).attempt("wrong tag for class", code -> code.invokestatic(A, "m", GIVES_TEXT, true));
        withMethod(0).attempt("not implemented", code -> create(code, "A").invokeinterface(I, "m", GIVES_TEXT));
        withMethod(0).face("J", " I").attempt("subinterface not implemented",
                code -> create(code, "C").invokeinterface(named("J"), "m", GIVES_TEXT));
        withMethod(0).attempt("Object's method of a stranger", code -> create(code, "A").invokeinterface(I, "toString", GIVES_TEXT));
        withMethod(0).attempt("Object's method", code -> create(code, "C").invokeinterface(I, "getClass", MethodTypeDesc.of(CD_Class)));
        withMethod(0).attempt("Object's protected method",
                code -> create(code, "C").invokeinterface(I, "clone", MethodTypeDesc.of(CD_Object)));
        new Forge().klass("E", "java.lang.Exception").attempt("constructors are not inherited", code -> code.new_(named("E")).dup()
                .ldc("x").invokespecial(named("E"), INIT_NAME, MethodTypeDesc.of(CD_void, CD_String)));
    }

    static void access() {
        for (int flags : new int[] {0, ACC_PRIVATE, ACC_PROTECTED}) {
            new Forge().klass("p.B", "", m(flags | ACC_STATIC, "B")).attempt("stranger " + flags, code -> code.invokestatic(B, "m", GIVES_TEXT));
            show("subclass " + flags, () -> new Forge().klass("p.B", "", m(flags | ACC_STATIC, "B"))
                    .klass("A", "p.B", runs(code -> code.invokestatic(B, "m", GIVES_TEXT))).run("A"));
        }
        Forge parent = new Forge("parent", null).klass("A", "", m(ACC_STATIC, "A"));
        new Forge("child", parent).attempt("same package name, other loader", code -> code.invokestatic(A, "m", GIVES_TEXT));
    }

    static void nests() {
        for (String listed : new String[] {"Member", "Other"}) {
            for (String host : new String[] {"A", "Gone", "p.B"}) {
                Forge forge = new Forge().klass("p.B", "")
                        .klass("A", "", m(ACC_PRIVATE | ACC_STATIC, "A"), builder -> builder.with(NestMembersAttribute.ofSymbols(named(listed))))
                        .klass("Member", "", runs(code -> code.invokestatic(A, "m", GIVES_TEXT)),
                                builder -> builder.with(NestHostAttribute.of(named(host))));
                show(listed + " of " + host, () -> forge.run("Member"));
                show("  host", () -> forge.loadClass("Member").getNestHost());
                show("  members", () -> java.util.List.of(forge.loadClass("A").getNestMembers()));
            }
        }
    }
}
