// only: -Xint
import static java.lang.classfile.ClassFile.*;
import static java.lang.constant.ConstantDescs.*;

import java.io.*;
import java.lang.classfile.*;
import java.lang.constant.*;
import java.util.*;
import java.util.function.Consumer;

/** Class files at and past the format's limits. Any argument adds each case's time. */
public class Limits {
    static final ClassDesc SELF = ClassDesc.of("Subject");
    static boolean timed;

    public static void main(String[] args) throws IOException {
        timed = args.length > 0;
        judge("many fields", c -> {
            for (int i = 0; i < 65_000; i++) c.withField("f" + i, i % 2 == 0 ? CD_int : CD_Object, i % 3 == 0 ? ACC_STATIC : 0);
        });
        judge("many methods", c -> {
            for (int i = 0; i < 30_000; i++) c.withMethod("m" + i, MTD_void, ACC_PUBLIC | ACC_NATIVE, m -> {});
        });
        judge("one interface many times", c -> c.withInterfaceSymbols(Collections.nCopies(60_000, CD_List)));
        judge("the longest name", c -> c.withField("n".repeat(65_535), CD_int, 0));
        for (int count = 255; count <= 256; count++) {
            judge(count + " arguments", handmade("(" + "I".repeat(count) + ")V", count, new byte[] {(byte) 0xB1}, 0));
            judge(count + " dimensions", handmade("(" + "[".repeat(count) + "I)V", 1, new byte[] {(byte) 0xB1}, 0));
        }
        for (int length = 65_535; length <= 65_536; length++) {
            byte[] nops = new byte[length];
            nops[length - 1] = (byte) 0xB1;
            judge(length + " bytes of code", handmade("()V", 65_535, nops, 0));
        }
        judge("many frames with many locals", handmade("(I)V", 65_535, branches(3000), 3000));
        judge("many handlers", c -> c.withMethodBody("run", MTD_void, ACC_STATIC, code -> {
            Label handler = code.newLabel();
            for (int i = 0; i < 10_000; i++) {
                Label start = code.newBoundLabel();
                code.exceptionCatchAll(start, code.nop().newBoundLabel(), handler);
            }
            code.return_().labelBinding(handler).athrow();
        }));
    }

    /** Repeats `iload_0; ifeq next`, and returns. */
    static byte[] branches(int count) {
        byte[] code = new byte[4 * count + 1];
        for (int i = 0; i < count; i++) System.arraycopy(new byte[] {0x1A, (byte) 0x99, 0, 3}, 0, code, 4 * i, 4);
        code[4 * count] = (byte) 0xB1;
        return code;
    }

    /** A class with one static method, which may be past what java.lang.classfile will write. It has a frame every 4 bytes. */
    static byte[] handmade(String descriptor, int locals, byte[] code, int frames) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        shorts(out, 0xCAFE, 0xBABE, 0, JAVA_25_VERSION, 9);
        for (String text : List.of("Subject", "java/lang/Object", "run", descriptor, "Code", "StackMapTable")) {
            out.write(1);
            out.writeUTF(text);
        }
        out.write(new byte[] {7, 0, 1, 7, 0, 2});
        shorts(out, ACC_SUPER, 7, 8, 0, 0, 1, ACC_STATIC, 3, 4, 1, 5);
        out.writeInt(20 + code.length + frames);
        shorts(out, 1, locals);
        out.writeInt(code.length);
        out.write(code);
        shorts(out, 0, 1, 6, 0, 2 + frames, frames);
        for (int i = 0; i < frames; i++) out.write(i == 0 ? 4 : 3);
        shorts(out, 0);
        return bytes.toByteArray();
    }

    static void shorts(DataOutputStream out, int... values) throws IOException {
        for (int value : values) out.writeShort(value);
    }

    static void judge(String label, Consumer<ClassBuilder> members) {
        judge(label, ClassFile.of().build(SELF, c -> members.accept(c.withFlags(ACC_SUPER))));
    }

    static void judge(String label, byte[] bytes) {
        long start = System.nanoTime();
        String verdict = Judge.verdict(bytes);
        System.out.println(label + ": " + verdict + (timed ? " in " + (System.nanoTime() - start) / 1_000_000 + " ms" : ""));
    }
}
