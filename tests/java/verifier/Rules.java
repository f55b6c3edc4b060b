// only: -Xint
import static java.lang.classfile.ClassFile.*;
import static java.lang.constant.ConstantDescs.*;

import java.lang.classfile.*;
import java.lang.classfile.attribute.*;
import java.lang.classfile.attribute.StackMapFrameInfo.*;
import java.lang.classfile.instruction.DiscontinuedInstruction.*;
import java.lang.constant.*;
import java.util.*;
import java.util.function.Consumer;

/** One small method for each rule of the verifier: its verdict, its message, and the classes that it loads. */
public class Rules {
    static final ClassDesc SELF = ClassDesc.of("Subject");
    static final ClassDesc SUPER = ClassDesc.of("java.util.AbstractList");
    static final ClassDesc MISSING = ClassDesc.of("Missing");
    static final VerificationTypeInfo THIS = SimpleVerificationTypeInfo.UNINITIALIZED_THIS;

    public static void main(String[] args) {
        assignability();
        protectedAccess();
        constructors();
        method("falls off the end", c -> c.nop());
        method("splits a long", c -> c.lconst_0().pop().pop().return_());
        method("dup2_x2", c -> c.lconst_0().iconst_0().fconst_0().dup2_x2().fneg().pop2().lneg().pop2().fneg().return_());
        method("dup_x2", c -> c.dconst_0().iconst_0().dup_x2().pop().dneg().pop2().ineg().return_());
        method("overwrites half", c -> c.lconst_0().lstore(1).iconst_0().istore(2).lload(1).return_());
        method("wide", c -> c.dconst_0().dstore(300).dload(300).return_());
        method("returns a value", c -> c.iconst_0().ireturn());
        method("null array", c -> c.aconst_null().iconst_0().aaload().iconst_0().laload().return_());
        method("no frame", c -> c.iconst_0().ifeq(c.startLabel()).return_());
        method("dead code", c -> c.return_().return_());
        method("indirect superinterface", c -> c.aload(0)
            .invokespecial(CD_Collection, "stream", MethodTypeDesc.of(ClassDesc.of("java.util.stream.Stream")), true).return_());
        method("uninitialized across a loop", c -> {
            Label created = c.newBoundLabel();
            Label loop = c.new_(CD_Object).newBoundLabel();
            c.goto_(loop).with(frames(StackMapFrameInfo.of(loop, List.of(), List.of(UninitializedVerificationTypeInfo.of(created)))));
        });
        for (int version = 49; version <= 51; version++) {
            judge("subroutine in version " + version, version, "run", c -> {
                Label subroutine = c.newLabel();
                c.with(JsrInstruction.of(subroutine)).return_();
                c.labelBinding(subroutine).astore(1).with(RetInstruction.of(1));
            });
            judge("adds floats as ints in version " + version, version, "run", c -> c.fconst_0().dup().iadd().return_());
        }
    }

    static void assignability() {
        List<ClassDesc> types = List.of(CD_Object, CD_Number, CD_Integer, CD_List, ClassDesc.of("java.io.Serializable"), MISSING,
            SELF, CD_int.arrayType(), CD_byte.arrayType(), CD_Object.arrayType(), CD_List.arrayType(), MISSING.arrayType(2));
        for (ClassDesc from : types) {
            for (ClassDesc to : types) {
                method(from.displayName() + " to " + to.displayName(), c -> c.getstatic(SELF, "f", from).putstatic(SELF, "f", to).return_());
            }
        }
    }

    static void protectedAccess() {
        MethodTypeDesc clone = MethodTypeDesc.of(CD_Object);
        for (ClassDesc receiver : List.of(SELF, SUPER, CD_int.arrayType())) {
            String name = receiver.displayName();
            method("modCount of " + name, c -> c.getstatic(SELF, "f", receiver).getfield(SUPER, "modCount", CD_int).return_());
            method("clone of " + name, c -> c.getstatic(SELF, "f", receiver).invokevirtual(CD_Object, "clone", clone).return_());
        }
        method("protected constructor", c -> c.new_(SUPER).invokespecial(SUPER, INIT_NAME, MTD_void).return_());
    }

    static void constructors() {
        constructor("calls super", c -> c.aload(0).invokespecial(SUPER, INIT_NAME, MTD_void).return_());
        constructor("skips super", c -> c.return_());
        constructor("calls a grandparent", c -> c.aload(0).invokespecial(CD_Object, INIT_NAME, MTD_void).return_());
        constructor("leaks this", c -> c.aload(0).putstatic(SELF, "f", CD_Object).return_());
        constructor("locks this", c -> c.aload(0).monitorenter().aconst_null().athrow());
        for (String field : List.of("own", "modCount")) {
            constructor("sets " + field + " early", c -> c.aload(0).iconst_0().putfield(SELF, field, CD_int).aconst_null().athrow());
        }
        constructor("loops before super", c -> {
            Label loop = c.nop().newBoundLabel();
            c.nop().goto_(loop).with(frames(StackMapFrameInfo.of(loop, List.of(THIS), List.of())));
        });
        constructor("keeps this only on the stack", c -> {
            Label next = c.newLabel();
            c.aload(0).goto_(next).labelBinding(next).invokespecial(SUPER, INIT_NAME, MTD_void).return_();
            c.with(frames(StackMapFrameInfo.of(next, List.of(), List.of(THIS))));
        });
        constructor("keeps this only on the stack, after a frame without it", c -> {
            Label dead = c.newLabel(), next = c.newLabel();
            c.aload(0).goto_(next).labelBinding(dead).return_().labelBinding(next).invokespecial(SUPER, INIT_NAME, MTD_void).return_();
            c.with(frames(StackMapFrameInfo.of(dead, List.of(), List.of()), StackMapFrameInfo.of(next, List.of(), List.of(THIS))));
        });
        for (List<VerificationTypeInfo> locals : List.of(List.of(THIS), List.<VerificationTypeInfo>of())) {
            constructor("catches around super with " + locals, c -> {
                Label end = c.aload(0).invokespecial(SUPER, INIT_NAME, MTD_void).newBoundLabel();
                Label handler = c.return_().newBoundLabel();
                c.athrow().exceptionCatchAll(c.startLabel(), end, handler);
                c.with(frames(StackMapFrameInfo.of(handler, locals, List.of(ObjectVerificationTypeInfo.of(CD_Throwable)))));
            });
        }
        method("wrong constructor", c -> c.new_(CD_String).invokespecial(CD_Object, INIT_NAME, MTD_void).return_());
        method("constructs twice", c -> c.aload(0).invokespecial(SUPER, INIT_NAME, MTD_void).return_());
    }

    static StackMapTableAttribute frames(StackMapFrameInfo... frames) {
        return StackMapTableAttribute.of(List.of(frames));
    }

    static void method(String label, Consumer<CodeBuilder> body) {
        judge(label, JAVA_25_VERSION, "run", body);
    }

    static void constructor(String label, Consumer<CodeBuilder> body) {
        judge(label, JAVA_25_VERSION, INIT_NAME, body);
    }

    static void judge(String label, int version, String name, Consumer<CodeBuilder> body) {
        byte[] bytes = ClassFile.of(StackMapsOption.DROP_STACK_MAPS, DeadCodeOption.KEEP_DEAD_CODE).build(SELF, c -> c
            .withVersion(version, 0)
            .withSuperclass(SUPER)
            .withField("own", CD_int, 0)
            .withMethodBody(name, MTD_void, 0, body));
        Judge judge = new Judge();
        LinkageError error = judge.error(bytes);
        String verdict = error == null ? "accepted" : error.toString();
        // The details of a bad constructor call are worded differently.
        if (verdict.lines().findFirst().orElseThrow().contains("<init>")) {
            verdict = verdict.lines().findFirst().orElseThrow();
        }
        System.out.println(label + ": " + verdict + " " + judge.requested);
    }
}
