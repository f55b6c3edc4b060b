import static java.lang.constant.ConstantDescs.*;

import java.lang.classfile.*;
import java.lang.classfile.instruction.DiscontinuedInstruction.*;
import java.lang.constant.*;
import java.util.function.Consumer;

/** Bytecode that javac never writes: subroutines, every stack shuffle, wide locals, and results that need narrowing. */
public class Generated extends ClassLoader {
    static final ClassDesc SYSTEM = ClassDesc.of("java.lang.System");

    static void run(String name, ClassDesc result, Consumer<CodeBuilder> body) throws Exception {
        byte[] bytes = ClassFile.of(ClassFile.StackMapsOption.DROP_STACK_MAPS).build(ClassDesc.of(name), type -> type
            .withVersion(49, 0).withFlags(ClassFile.ACC_PUBLIC)
            .withMethodBody("run", MethodTypeDesc.of(result, CD_String), ClassFile.ACC_PUBLIC | ClassFile.ACC_STATIC, body));
        var method = new Generated().defineClass(name, bytes, 0, bytes.length).getMethod("run", String.class);
        System.out.println(name + " " + method.invoke(null, new String("argument")));
    }

    static void shuffle(String name, int depth, Consumer<CodeBuilder> operation) throws Exception {
        run(name, CD_int, code -> {
            code.iconst_2().istore(1).iconst_1().iload(1).ldc(3).iconst_2().iconst_2().iadd();
            operation.accept(code);
            code.iconst_0();
            for (int i = 0; i < depth; i++) code.bipush(10).imul().iadd();
            code.ireturn();
        });
    }

    public static void main(String[] args) throws Exception {
        shuffle("Swap", 4, CodeBuilder::swap);
        shuffle("Dup", 5, CodeBuilder::dup);
        shuffle("DupX1", 5, CodeBuilder::dup_x1);
        shuffle("DupX2", 5, CodeBuilder::dup_x2);
        shuffle("Dup2", 6, CodeBuilder::dup2);
        shuffle("Dup2X1", 6, CodeBuilder::dup2_x1);
        shuffle("Dup2X2", 6, CodeBuilder::dup2_x2);
        shuffle("Pop2", 2, CodeBuilder::pop2);
        run("Wide", CD_long, code -> code.ldc(1L << 40).lstore(700).iconst_1().istore(300).iinc(300, 30_000)
            .lload(700).iload(300).i2l().ladd().lreturn());
        run("NarrowByte", CD_byte, code -> code.ldc(0x1234_5680).ireturn());
        run("NarrowBoolean", CD_boolean, code -> code.iconst_2().ireturn());
        run("BooleanElement", CD_int, code -> code.iconst_1().newarray(TypeKind.BOOLEAN).dup().iconst_0().iconst_3()
            .bastore().iconst_0().baload().ireturn());
        run("Subroutine", CD_String, code -> {
            Label subroutine = code.newLabel();
            code.ldc(0x7000_0001).istore(1).with(JsrInstruction.of(subroutine));
            code.aload(0).iload(1).invokestatic(CD_String, "valueOf", MethodTypeDesc.of(CD_String, CD_int));
            code.invokevirtual(CD_String, "concat", MethodTypeDesc.of(CD_String, CD_String));
            code.astore(1).with(JsrInstruction.of(subroutine)).aload(1).areturn();
            code.labelBinding(subroutine).astore(2).invokestatic(SYSTEM, "gc", MTD_void).with(RetInstruction.of(2));
        });
    }
}
