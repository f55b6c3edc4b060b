import java.lang.reflect.*;
import java.nio.*;
import java.util.*;
import java.util.concurrent.Callable;

/** Drives JNI from Java. A native method with a JNI function's name calls that function; a C pointer is a long. */
public class Probe {
    static native int GetVersion();
    static native Class<?> FindClass(long name);
    static native Class<?> DefineClass(long name, ClassLoader loader, long bytes, int length);
    static native Class<?> GetSuperclass(Class<?> type);
    static native Class<?> GetObjectClass(Object object);
    static native boolean IsAssignableFrom(Class<?> from, Class<?> to);
    static native boolean IsInstanceOf(Object object, Class<?> type);
    static native boolean IsSameObject(Object first, Object second);
    static native boolean IsVirtualThread(Object thread);
    static native Module GetModule(Class<?> type);
    static native Object AllocObject(Class<?> type);
    static native int Throw(Throwable exception);
    static native int ThrowNew(Class<?> type, long message);
    static native long NewGlobalRef(Object object);
    static native long NewWeakGlobalRef(Object object);
    static native int GetObjectRefType(Object object);
    static native int MonitorEnter(Object object);
    static native int MonitorExit(Object object);
    static native int RegisterNatives(Class<?> type, long methods, int count);
    static native int UnregisterNatives(Class<?> type);

    static native long GetMethodID(Class<?> type, long name, long descriptor);
    static native long GetStaticMethodID(Class<?> type, long name, long descriptor);
    static native long FromReflectedMethod(Executable method);
    static native Object ToReflectedMethod(Class<?> type, long method, boolean isStatic);
    static native Object NewObject(Class<?> type, long constructor, int value);
    static native Object CallObjectMethod(Object receiver, long method);
    static native Object CallNonvirtualObjectMethod(Object receiver, Class<?> type, long method);
    static native byte CallStaticByteMethod(Class<?> type, long method, int value);
    static native long CallStaticLongMethod(Class<?> type, long method, Object text, int radix);
    static native float CallFloatMethod(Object receiver, long method);
    static native double CallDoubleMethodA(Object receiver, long method, long values);
    static native Object CallStaticObjectMethodA(Class<?> type, long method, long values);

    static native long GetFieldID(Class<?> type, long name, long descriptor);
    static native long GetStaticFieldID(Class<?> type, long name, long descriptor);
    static native long FromReflectedField(Field field);
    static native Object ToReflectedField(Class<?> type, long field, boolean isStatic);
    static native short GetShortField(Object holder, long field);
    static native void SetShortField(Object holder, long field, short value);
    static native float GetFloatField(Object holder, long field);
    static native void SetFloatField(Object holder, long field, float value);
    static native Object GetStaticObjectField(Class<?> type, long field);
    static native void SetStaticObjectField(Class<?> type, long field, Object value);

    static native long GetStringUTFChars(String text, long isCopy);
    static native long GetStringChars(String text, long isCopy);
    static native String NewStringUTF(long text);
    static native String NewString(long chars, int length);
    static native int GetStringUTFLength(String text);
    static native void GetStringUTFRegion(String text, int start, int count, long to);

    static native int GetArrayLength(Object array);
    static native Object[] NewObjectArray(int length, Class<?> component, Object initial);
    static native Object GetObjectArrayElement(Object array, int index);
    static native void SetObjectArrayElement(Object array, int index, Object value);
    static native long[] NewLongArray(int length);
    static native long GetByteArrayElements(byte[] array, long isCopy);
    static native long GetLongArrayElements(long[] array, long isCopy);
    static native void ReleaseLongArrayElements(long[] array, long elements, int mode);
    static native void GetLongArrayRegion(long[] array, int start, int count, long to);
    static native void SetLongArrayRegion(long[] array, int start, int count, long from);
    static native ByteBuffer NewDirectByteBuffer(long address, long capacity);
    static native long GetDirectBufferAddress(Object buffer);
    static native long GetDirectBufferCapacity(Object buffer);

    static native Class<?> foundOnLoad();
    static native double weighInts(byte a, long b, char c, int d);
    static native double weighFloats(float a, double b, float c, double d, float e, double f, float g);
    native int measureArrays(int[] a, short b, Object c, String[] d);
    native int measureMixed(double a, int[] b, float c, int d, long[] e);
    static native double weighFew(int a, float b, long c, double d, int e, float f, long g, double h, int i, float j,
            long k, double l, int m, float n, long o, double p, int q, float r, long s, double t);
    static native double weighMany(float a, int b, double c, long d, float e, int f, double g, long h, float i, int j,
            double k, long l, float m, int n, double o, long p, float q, int r, double s, long t, float u, int v,
            double w, long x, float y, int z, double aa, long ab, float ac, int ad, double ae, long af);
    static native double overloaded(int value);
    static native double overloaded(double first, float second);
    static native double odd_name\u00e9(int value);
    static native boolean truthy(int value);
    static native long addressOfDoubled();
    static native Object resolve(long handle);
    static native int referenceType(long handle);
    static native void deleteGlobal(long handle);
    static native Throwable caught(Runnable task, long run);
    static native String firstOfManyLocals(Runnable task, long run);
    static native int runOnNativeThread(Runnable task, long run);
    static native int detachInsideJava();

    static class Base {
        static Object shared = "shared";
        short small = -2;
        float single = 1.5f;

        Base(int small) { this.small = (short) small; }
        static byte narrow(int value) { return (byte) value; }
        static String mixed(boolean z, byte b, char c, short s, int i, long j, float f, double d, Object o) {
            return z + " " + b + " " + (int) c + " " + s + " " + i + " " + j + " " + f + " " + d + " " + o;
        }
        @Override public String toString() { return "base " + small + " " + single; }
    }

    static class Derived extends Base {
        Derived() { super(3); }
        @Override public String toString() { return "derived"; }
    }

    static class Late {
        static native int twice(int value);
    }

    static long c(String text) { return GetStringUTFChars(text, 0); }

    static long words(long... values) { return GetLongArrayElements(values, 0); }

    static long method(Class<?> type, String name, String descriptor) { return GetMethodID(type, c(name), c(descriptor)); }

    static void show(Object... values) { System.out.println(Arrays.deepToString(values)); }

    static void attempt(Callable<?> action) {
        try {
            show(action.call());
        } catch (Throwable e) {
            show(e);
        }
    }

    static void binding() {
        show(GetVersion(), foundOnLoad(), overloaded(-3), overloaded(1.5, 2.25f), odd_name\u00e9(4));
        show(truthy(2), truthy(0), truthy(256));
        for (int i = 0; i < 3; i++) {  // Only the first call of a method takes the general path.
            show(weighInts((byte) -i, -1L << 40, (char) -i, -7) + " " + weighFloats(i, 2, 3.5f, -4, 5, 6, 7));
            show(new Probe().measureArrays(new int[i], (short) -i, i == 1 ? null : new byte[3], new String[5]));
            show(new Probe().measureMixed(i, i == 2 ? null : new int[4], -2, -i, new long[6]));
        }
        show(weighFew(-1, 2, -3, 4, 5, 6, 7, 8, 9, 10, 11, 12, -13, 14, 15, 16, -17, 18.5f, 19, 20.25));
        show(weighMany(1, -2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, -18, 19, 20, 21, 22, 23, 24, 25.5f,
                26, 27, -28, 29, 30, 31.25, 32));
        attempt(() -> Late.twice(4));
        show(RegisterNatives(Late.class, words(c("twice"), c("(I)I"), addressOfDoubled()), 1), Late.twice(4));
        show(UnregisterNatives(Late.class));
        attempt(() -> Late.twice(4));
        attempt(() -> RegisterNatives(Late.class, words(c("absent"), c("(I)I"), addressOfDoubled()), 1));
        attempt(() -> RegisterNatives(Base.class, words(c("narrow"), c("(I)B"), addressOfDoubled()), 1));
    }

    static void classes() throws Exception {
        for (String name : List.of("Probe$Base", "[[I", "[Ljava/lang/String;", "no/Such", "java.lang.String"))
            attempt(() -> FindClass(c(name)));
        show(GetSuperclass(Derived.class), GetSuperclass(Runnable.class), GetSuperclass(int.class), GetSuperclass(int[].class));
        show(IsAssignableFrom(Derived.class, Base.class), IsAssignableFrom(Base.class, Derived.class),
                IsAssignableFrom(int.class, int.class), IsAssignableFrom(int.class, Object.class));
        show(IsInstanceOf(null, Base.class), IsInstanceOf("", Base.class), GetObjectClass(new int[0]), GetModule(String.class));
        show(IsVirtualThread(Thread.currentThread()), IsVirtualThread(null));
        for (Class<?> type : List.of(Base.class, Runnable.class, Number.class, int[].class)) attempt(() -> AllocObject(type));

        byte[] bytes = Probe.class.getResourceAsStream("Probe$Late.class").readAllBytes();
        var loader = new ClassLoader(null) {};
        show(DefineClass(0, loader, GetByteArrayElements(bytes, 0), bytes.length).getClassLoader() == loader);
    }

    static void methods() throws Exception {
        long toString = method(Base.class, "toString", "()Ljava/lang/String;");
        show(CallObjectMethod(new Derived(), toString), CallNonvirtualObjectMethod(new Derived(), Base.class, toString));
        show(NewObject(Base.class, method(Base.class, "<init>", "(I)V"), -70_000));
        show(CallObjectMethod(List.of(7).iterator(), method(Iterator.class, "next", "()Ljava/lang/Object;")));
        show(CallStaticByteMethod(Derived.class, GetStaticMethodID(Derived.class, c("narrow"), c("(I)B")), 200));
        long parse = FromReflectedMethod(Long.class.getMethod("parseLong", String.class, int.class));
        show(CallStaticLongMethod(Long.class, parse, "-123456789abc", 16), ToReflectedMethod(Long.class, parse, true));
        attempt(() -> CallStaticLongMethod(Long.class, parse, "z", 2));
        show(CallFloatMethod(2.5, method(Number.class, "floatValue", "()F")),
                CallDoubleMethodA(7, method(Number.class, "doubleValue", "()D"), 0));

        var values = ByteBuffer.allocateDirect(72).order(ByteOrder.nativeOrder());
        values.put(0, (byte) 1).put(8, (byte) -2).putChar(16, '\uffff').putShort(24, (short) -4).putInt(32, -5)
                .putLong(40, -6L << 40).putFloat(48, 7.5f).putDouble(56, 8.25).putLong(64, NewGlobalRef("nine"));
        long mixed = GetStaticMethodID(Base.class, c("mixed"), c("(ZBCSIJFDLjava/lang/Object;)Ljava/lang/String;"));
        show(CallStaticObjectMethodA(Base.class, mixed, GetDirectBufferAddress(values)));

        attempt(() -> CallObjectMethod(null, toString));
        attempt(() -> method(Base.class, "absent", "()V"));
        attempt(() -> method(Base.class, "narrow", "(I)B"));
        attempt(() -> method(Derived.class, "<init>", "(I)V"));
        attempt(() -> GetStaticMethodID(Base.class, c("toString"), c("()Ljava/lang/String;")));
    }

    static void fields() throws Exception {
        Base base = new Base(-9);
        long small = GetFieldID(Derived.class, c("small"), c("S"));
        long single = FromReflectedField(Base.class.getDeclaredField("single"));
        long shared = GetStaticFieldID(Derived.class, c("shared"), c("Ljava/lang/Object;"));
        show(GetShortField(base, small), GetFloatField(base, single), GetStaticObjectField(Derived.class, shared));
        SetShortField(base, small, Short.MIN_VALUE);
        SetFloatField(base, single, -0.25f);
        SetStaticObjectField(Derived.class, shared, base);
        show(Base.shared, ToReflectedField(Base.class, small, false));
        attempt(() -> GetFieldID(Base.class, c("small"), c("I")));
        attempt(() -> GetStaticFieldID(Base.class, c("small"), c("S")));
    }

    static void strings() {
        for (String text : List.of("", "plain", "caf\u00e9", "a\0b", "\u20ac\ud83d\ude00"))
            show(GetStringUTFLength(text), NewStringUTF(c(text)).equals(text),
                    NewString(GetStringChars(text, 0), text.length()).equals(text));
        long buffer = words(-1, -1);
        GetStringUTFRegion("abcdef", 2, 3, buffer);
        show(NewStringUTF(buffer), NewStringUTF(0));
        attempt(() -> { GetStringUTFRegion("abc", 2, 2, buffer); return "copied"; });
    }

    static void arrays() {
        Object[] strings = NewObjectArray(2, String.class, "x");
        SetObjectArrayElement(strings, 1, "y");
        show(strings, strings.getClass(), GetArrayLength(strings), GetObjectArrayElement(strings, 1));
        attempt(() -> GetObjectArrayElement(strings, 2));
        attempt(() -> { SetObjectArrayElement(strings, 0, 1); return "stored"; });
        attempt(() -> { SetObjectArrayElement(new int[2][2][], 1, "x"); return "stored"; });
        attempt(() -> NewLongArray(-1));

        long[] longs = NewLongArray(4);
        SetLongArrayRegion(longs, 1, 2, words(5, 6));
        long copy = words(1, 2, 3, 4);
        GetLongArrayRegion(longs, 1, 2, copy);
        ReleaseLongArrayElements(longs, words(9, 9, 9, 9), 2);
        show(longs);
        ReleaseLongArrayElements(longs, copy, 0);
        show(longs);
        attempt(() -> { GetLongArrayRegion(longs, 3, 2, words(0, 0)); return "copied"; });
        attempt(() -> { SetLongArrayRegion(longs, 0, -1, words(0)); return "copied"; });

        ByteBuffer direct = NewDirectByteBuffer(words(42), 8).order(ByteOrder.nativeOrder());
        show(direct.getLong(), GetDirectBufferCapacity(direct), GetDirectBufferCapacity(ByteBuffer.allocate(1)),
                GetDirectBufferAddress(ByteBuffer.allocate(1)));
    }

    static void references(long run) {
        long strong = NewGlobalRef(new StringBuilder("strong")), weak = NewWeakGlobalRef(new StringBuilder("weak"));
        long weakToLive = NewWeakGlobalRef(resolve(strong));
        System.gc();
        show(resolve(strong), resolve(weak), resolve(weakToLive), NewGlobalRef(null), IsSameObject(null, null));
        show(GetObjectRefType(""), referenceType(strong), referenceType(weak), referenceType(0));
        deleteGlobal(strong);
        System.gc();
        show(resolve(weakToLive), firstOfManyLocals(System::gc, run));
    }

    static void exceptions(long run) {
        attempt(() -> Throw(new IllegalStateException("thrown")));
        attempt(() -> ThrowNew(java.io.IOException.class, c("made")));
        attempt(() -> ThrowNew(ArithmeticException.class, 0));
        show(caught(() -> {}, run), caught(() -> { throw new Error("caught"); }, run));
    }

    static void threads(long run) {
        Object first = new Object(), second = new Object();
        show(MonitorEnter(first), MonitorEnter(second), MonitorExit(first), Thread.holdsLock(first), Thread.holdsLock(second));
        attempt(() -> MonitorExit(first));
        show(MonitorExit(second), detachInsideJava());

        Runnable visit = () -> {
            Thread thread = Thread.currentThread();
            show(thread.getName(), thread.isDaemon(), thread.getThreadGroup().getName());
            thread.setUncaughtExceptionHandler((self, e) -> show("uncaught", e));
            throw new Error("left pending");
        };
        show(runOnNativeThread(visit, run));
        synchronized (visit) {
            show("detaching released the monitor");
        }
    }

    public static void main(String[] args) throws Exception {
        System.load(args[0]);
        long run = method(Runnable.class, "run", "()V");
        binding();
        classes();
        methods();
        fields();
        strings();
        arrays();
        references(run);
        exceptions(run);
        threads(run);
    }
}
