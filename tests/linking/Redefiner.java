import static java.lang.constant.ConstantDescs.*;

import com.sun.tools.attach.VirtualMachine;
import java.lang.annotation.*;
import java.lang.classfile.*;
import java.lang.classfile.attribute.RuntimeVisibleAnnotationsAttribute;
import java.lang.classfile.instruction.*;
import java.lang.constant.*;
import java.lang.instrument.*;
import java.lang.invoke.*;
import java.security.ProtectionDomain;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;

/** An agent that changes its own program's classes, and the JDK's, while they are in use. */
public class Redefiner {
    static Instrumentation tools;
    static final Semaphore entered = new Semaphore(0), released = new Semaphore(0);

    @Retention(RetentionPolicy.RUNTIME)
    @interface Added {}

    static class Target implements Supplier<String> {
        static String word() { return "word"; }

        public String get() { return "get"; }

        static int length(boolean mustWait) {
            if (mustWait) {
                entered.release();
                released.acquireUninterruptibly();
            }
            return word().length() * 100 + "own".length();
        }
    }

    public static void premain(String options, Instrumentation given) { tools = given; }

    public static void agentmain(String options, Instrumentation given) { tools = given; }

    static byte[] bytes() throws Exception {
        return Redefiner.class.getResourceAsStream("Redefiner$Target.class").readAllBytes();
    }

    static byte[] edited(byte[] bytes, ClassTransform edit) {
        var files = ClassFile.of(ClassFile.ConstantPoolSharingOption.NEW_POOL, ClassFile.StackMapsOption.STACK_MAPS_WHEN_REQUIRED);
        return files.transformClass(files.parse(bytes), edit);
    }

    static ClassTransform suffixing(String suffix) {
        return ClassTransform.transformingMethodBodies((code, element) -> {
            if (element instanceof ConstantInstruction load && load.constantValue() instanceof String text) {
                code.ldc(text + suffix);
            } else {
                code.with(element);
            }
        });
    }

    static void redefine(ClassTransform edit) throws Exception {
        try {
            tools.redefineClasses(new ClassDefinition(Target.class, edited(bytes(), edit)));
        } catch (UnsupportedOperationException | LinkageError refusal) {
            System.out.println(refusal);
        }
    }

    static void show(Supplier<String> target, MethodHandle handle) throws Throwable {
        long total = 0;
        for (int round = 0; round < 40_000; round++) total += Target.length(false) + target.get().length();
        Object reflected = Target.class.getDeclaredMethod("word").invoke(null);
        System.out.println(total + " " + (String) handle.invokeExact() + " " + reflected);
    }

    public static void main(String[] args) throws Throwable {
        if (args.length > 0) VirtualMachine.attach("" + ProcessHandle.current().pid()).loadAgent(args[0]);
        var target = new Target();
        var handle = MethodHandles.lookup().findStatic(Target.class, "word", MethodType.methodType(String.class));
        show(target, handle);

        for (var builder : new Thread.Builder[] {Thread.ofPlatform(), Thread.ofVirtual()}) {
            Thread waiting = builder.start(() -> System.out.println("old frame, new callee: " + Target.length(true)));
            entered.acquire();
            redefine(suffixing(builder instanceof Thread.Builder.OfVirtual ? "++" : "+"));
            System.gc();
            released.release();
            waiting.join();
            show(target, handle);
        }

        var added = java.lang.classfile.Annotation.of(Added.class.describeConstable().get());
        redefine(ClassTransform.endHandler(type -> type.with(RuntimeVisibleAnnotationsAttribute.of(added))));
        System.out.println(Target.class.isAnnotationPresent(Added.class));

        redefine(ClassTransform.endHandler(type -> type.withField("extra", CD_int, 0)));
        redefine(ClassTransform.endHandler(type -> type.withMethodBody("extra", MTD_void, 0, CodeBuilder::return_)));
        redefine(ClassTransform.dropping(part -> part instanceof MethodModel m && m.methodName().equalsString("word")));
        redefine(ClassTransform.dropping(part -> part instanceof Interfaces));
        redefine(ClassTransform.transformingMethodBodies(
                (code, element) -> code.with(element instanceof ReturnInstruction ? ReturnInstruction.of(Opcode.RETURN) : element)));

        redefine(ClassTransform.endHandler(type -> type.withMethodBody(
                "extra", MTD_void, ClassFile.ACC_PRIVATE | ClassFile.ACC_STATIC, CodeBuilder::return_)));
        for (var method : Target.class.getDeclaredMethods()) {
            if (!method.getName().equals("extra")) continue;
            MethodHandle extra = MethodHandles.lookup().unreflect(method);
            extra.invokeExact();
            redefine(ClassTransform.ACCEPT_ALL);
            try {
                extra.invokeExact();
            } catch (NoSuchMethodError gone) {
                System.out.println("deleted, leaving " + Target.class.getDeclaredMethods().length);
            }
        }

        ClassFileTransformer transformer = new ClassFileTransformer() {
            @Override
            public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
                return old == null ? null : edited(bytes, suffixing("!"));
            }
        };
        tools.addTransformer(transformer, true);
        for (int round = 0; round < 2; round++) tools.retransformClasses(Target.class, Object.class);
        show(target, handle);
        System.out.println(target.toString().contains("@!"));
        tools.removeTransformer(transformer);
        tools.retransformClasses(Target.class, Object.class);
        show(target, handle);
        System.out.println(target.toString().contains("@!") + " " + tools.isModifiableClass(int[].class));
    }
}
