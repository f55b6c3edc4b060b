import static java.lang.classfile.ClassFile.*;
import static java.lang.constant.ConstantDescs.*;

import java.lang.classfile.*;
import java.lang.classfile.attribute.ConstantValueAttribute;
import java.lang.classfile.constantpool.ConstantPoolBuilder;
import java.lang.constant.*;
import java.util.*;
import java.util.function.*;

/** Generates classes in JEP 401's encoding. Prints each that does not meet its expected fate, then a count. */
public class PreviewEncoding {
    static final int ACC_IDENTITY = ACC_SUPER, STRICT_FINAL = ACC_STRICT | ACC_FINAL, EARLY_LARVAL = 246;
    static final ClassDesc SELF = ClassDesc.of("Subject"), PART = ClassDesc.of("Part");
    static final MethodTypeDesc FROM_INT = MethodTypeDesc.of(CD_void, CD_int);
    static int met;

    public static void main(String[] args) {
        identity();
        strictFields();
        larvalFrames();
        strictStatics();
        loadableDescriptors();
        System.out.println(met + " as expected");
    }

    static void identity() {
        Consumer<CodeBuilder> plain = c -> finish(set(c));
        expect("same", build(ACC_FINAL, STRICT_FINAL, plain));
        expect("distinct", build(ACC_FINAL | ACC_IDENTITY, STRICT_FINAL, plain));
        byte[] ordinary = build(ACC_FINAL, STRICT_FINAL, c -> finish(c));
        ordinary[4] = ordinary[5] = 0;
        expect("distinct", ordinary);
        expect("ClassFormatError: Value class Subject has the field x without ACC_STRICT", build(ACC_FINAL, ACC_FINAL, plain));
        expect("ClassFormatError: Value class Subject has the mutable field x", build(ACC_FINAL, ACC_STRICT, plain));
        expect("ClassFormatError: Value class Subject must be final or abstract", build(0, STRICT_FINAL, plain));
    }

    static void strictFields() {
        expect("VerifyError: Strict field x is not set before super()", build(ACC_FINAL, STRICT_FINAL, c -> finish(c)));
        Consumer<CodeBuilder> setsTwice = c -> set(set(c).aload(0).invokespecial(CD_Object, INIT_NAME, MTD_void)).return_();
        expect("VerifyError: Strict final field x is set after super()", build(ACC_IDENTITY, STRICT_FINAL, setsTwice));
        expect("distinct", build(ACC_IDENTITY, ACC_STRICT, setsTwice));
        expect("same", define(SELF, ACC_FINAL, c -> c.withField("x", CD_int, STRICT_FINAL)
            .withMethodBody(INIT_NAME, FROM_INT, ACC_PUBLIC, m -> m.aload(0).invokespecial(SELF, INIT_NAME, MTD_void).return_())
            .withMethodBody(INIT_NAME, MTD_void, 0, m -> finish(m.aload(0).iconst_1().putfield(SELF, "x", CD_int)))));
    }

    static void larvalFrames() {
        // if (n != 0) x = n; else x = n; The frames lie at the else, bci 12, and at the join, bci 17.
        Consumer<CodeBuilder> bothSides = c -> {
            Label otherwise = c.newLabel(), join = c.newLabel();
            finish(set(set(c.iload(1).ifeq(otherwise)).goto_(join).labelBinding(otherwise)).labelBinding(join));
        };
        expect("same", withFrames(bothSides, x -> new int[] {0, 2, 12, EARLY_LARVAL, 0, 0, 4}));
        expect("same", withFrames(bothSides, x -> new int[] {0, 2, EARLY_LARVAL, 0, 1, 0, x, 12, EARLY_LARVAL, 0, 0, 4}));
        expect("VerifyError: Strict field x is not set", withFrames(bothSides, x -> new int[] {0, 2, 12, 4}));
        expect("VerifyError: Inconsistent stackmap frames", withFrames(bothSides, x -> new int[] {0, 2, EARLY_LARVAL, 0, 0, 12, 4}));
        expect("reserved frame type", withFrames(bothSides, x -> new int[] {0, 1, EARLY_LARVAL, 0, 0, EARLY_LARVAL, 0, 0, 12}));
        expect("bad unset field index", withFrames(bothSides, x -> new int[] {0, 1, EARLY_LARVAL, 0, 1, 0, 0, 12}));
        expect("no uninitializedThis", withFrames(bothSides, x -> new int[] {0, 1, EARLY_LARVAL, 0, 0, 249, 0, 12}));
        expect("beyond the end", withFrames(bothSides, x -> new int[] {0, 1, EARLY_LARVAL, 0, 9, 0, x}));
    }

    static void strictStatics() {
        UnaryOperator<CodeBuilder> write = c -> c.iconst_1().putstatic(SELF, "s", CD_int), read = c -> c.getstatic(SELF, "s", CD_int);
        expect("same", withStatic(STRICT_FINAL, write.andThen(write).andThen(read)));
        expect("same", withStatic(ACC_STRICT, write.andThen(read).andThen(write)));
        expect("Strict static Subject.s is unset after initialization", withStatic(ACC_STRICT, c -> c));
        expect("Strict static Subject.s is unset before its first read", withStatic(ACC_STRICT, read.andThen(write)));
        expect("is set after it was read", withStatic(STRICT_FINAL, write.andThen(read).andThen(write)));
        expect("same", define(SELF, ACC_FINAL, c -> c.withMethodBody(INIT_NAME, FROM_INT, ACC_PUBLIC, m -> finish(m))
            .withField("s", CD_int, f -> f.withFlags(ACC_STATIC | STRICT_FINAL).with(ConstantValueAttribute.of(1)))));
    }

    static void loadableDescriptors() {
        Function<String, byte[]> listing = descriptor -> define(SELF, ACC_IDENTITY, c -> c.withField("part", PART, 0)
            .withMethodBody(INIT_NAME, FROM_INT, ACC_PUBLIC, m -> finish(m))
            .with(new Raw("LoadableDescriptors", 0, 1, 0, c.constantPool().utf8Entry(descriptor).index())));
        expect("distinct, and loaded Part", listing.apply("LPart;"));
        expect("distinct.", listing.apply("LOther;"));
        expect("ClassFormatError: Illegal descriptor \"Part\" in LoadableDescriptors", listing.apply("Part"));
    }

    static CodeBuilder set(CodeBuilder c) {
        return c.aload(0).iload(1).putfield(SELF, "x", CD_int);
    }

    static CodeBuilder finish(CodeBuilder c) {
        return c.aload(0).invokespecial(CD_Object, INIT_NAME, MTD_void).return_();
    }

    static byte[] withFrames(Consumer<CodeBuilder> body, IntFunction<int[]> table) {
        return build(ACC_FINAL, STRICT_FINAL, body.andThen(c -> {
            ConstantPoolBuilder pool = c.constantPool();
            c.with(new Raw("StackMapTable", table.apply(pool.nameAndTypeEntry("x", CD_int).index())));
        }));
    }

    static byte[] withStatic(int flags, Function<CodeBuilder, CodeBuilder> initializer) {
        return define(SELF, ACC_FINAL, c -> c.withField("s", CD_int, ACC_STATIC | flags)
            .withMethodBody(INIT_NAME, FROM_INT, ACC_PUBLIC, m -> finish(m))
            .withMethodBody(CLASS_INIT_NAME, MTD_void, ACC_STATIC, m -> initializer.apply(m).return_()));
    }

    static byte[] build(int classFlags, int fieldFlags, Consumer<CodeBuilder> constructor) {
        return define(SELF, classFlags, c -> c.withField("x", CD_int, fieldFlags).withMethodBody(INIT_NAME, FROM_INT, ACC_PUBLIC, constructor));
    }

    static byte[] define(ClassDesc name, int flags, Consumer<ClassBuilder> members) {
        return ClassFile.of(StackMapsOption.DROP_STACK_MAPS).build(name,
            c -> members.accept(c.withVersion(JAVA_25_VERSION, PREVIEW_MINOR_VERSION).withFlags(ACC_PUBLIC | flags)));
    }

    static void expect(String wanted, byte[] bytes) {
        String fate = new Loader().fate(bytes);
        if (fate.contains(wanted)) met++;
        else System.out.println("expected " + wanted + ", but got " + fate);
    }

    static class Loader extends ClassLoader {
        String loaded = "";

        @Override
        protected Class<?> findClass(String name) {
            loaded += ", and loaded " + name;
            byte[] bytes = define(PART, ACC_FINAL, c -> c.withField("x", CD_int, STRICT_FINAL));
            return defineClass(name, bytes, 0, bytes.length);
        }

        String fate(byte[] bytes) {
            try {
                var constructor = defineClass(null, bytes, 0, bytes.length).getConstructor(int.class);
                return (constructor.newInstance(1) == constructor.newInstance(1) ? "same" : "distinct") + loaded + ".";
            } catch (ReflectiveOperationException | LinkageError e) {
                return e + " " + e.getCause();
            }
        }
    }

    /** An attribute that this JDK's library cannot write. */
    static class Raw extends CustomAttribute<Raw> {
        Raw(String name, int... bytes) {
            super(new AttributeMapper<Raw>() {
                public String name() { return name; }
                public AttributeStability stability() { return AttributeStability.STATELESS; }
                public Raw readAttribute(AttributedElement owner, ClassReader reader, int start) { throw new UnsupportedOperationException(); }

                public void writeAttribute(BufWriter out, Raw attribute) {
                    out.writeIndex(out.constantPool().utf8Entry(name));
                    out.writeInt(bytes.length);
                    for (int b : bytes) out.writeU1(b);
                }
            });
        }
    }
}
