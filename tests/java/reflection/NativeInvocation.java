// flags: -Djdk.reflect.useNativeAccessorOnly=true
import java.lang.reflect.Method;

/** Method.invoke and Constructor.newInstance as the VM performs them, without method handles. */
public class NativeInvocation {
    interface Named { default String name() { return "default"; } }
    static abstract class Base implements Named {
        abstract int size();
        private String secret() { return "base"; }
    }
    static class Derived extends Base {
        Derived() {}
        Derived(long code) { throw new IllegalStateException("code " + code); }
        int size() { return -7; }
        String secret() { return "derived"; }
        public String toString() { return "a Derived"; }
    }
    static class Broken {
        static { if (true) throw new ArithmeticException("in the initializer"); }
        static void run() {}
    }

    static String all(boolean z, byte b, char c, short s, int i, long l, float f, double d, String text, int[] last) {
        return "" + z + b + c + s + i + l + f + d + text + last.length;
    }
    static double widened(double value) { return value; }
    static byte small() { return -1; }
    static float single() { return 0.25f; }
    static void nothing() {}

    public static void main(String[] args) throws Exception {
        Attempt.show("all", () -> own("all").invoke(null, true, (byte) -1, 'c', (short) -3, 4, 5L, 6f, 7.0, "8", new int[9]));
        for (Object value : new Object[] {(byte) -1, 'a', 3, Long.MIN_VALUE, 0.1f, true, "text", null}) {
            Attempt.show("widen " + value, () -> own("widened").invoke(null, value));
        }
        for (String name : new String[] {"small", "single", "nothing", "widened"}) {
            Attempt.show(name, () -> own(name).invoke("ignored", (Object[]) null));
        }
        Method secret = Base.class.getDeclaredMethod("secret");
        Method size = Base.class.getDeclaredMethod("size");
        Attempt.show("private", () -> secret.invoke(new Derived()));
        Attempt.show("virtual", () -> size.invoke(new Derived()));
        Attempt.show("interface", () -> Named.class.getMethod("name").invoke(new Derived()));
        Attempt.show("on an array", () -> Object.class.getMethod("getClass").invoke(new int[0]));
        Attempt.show("null receiver", () -> size.invoke(null));
        Attempt.show("wrong receiver", () -> size.invoke("text"));
        Attempt.show("wrong class", () -> String.class.getMethod("concat", String.class).invoke("a", 1));
        Attempt.show("throws", () -> Integer.class.getMethod("parseInt", String.class).invoke(null, "x"));
        Attempt.show("initializes", () -> Broken.class.getDeclaredMethod("run").invoke(null));
        Attempt.show("constructs", () -> Derived.class.getDeclaredConstructor().newInstance());
        Attempt.show("constructor throws", () -> Derived.class.getDeclaredConstructor(long.class).newInstance(3));
        Attempt.show("abstract", () -> Base.class.getDeclaredConstructor().newInstance());
    }

    static Method own(String name) {
        for (Method method : NativeInvocation.class.getDeclaredMethods()) {
            if (method.getName().equals(name)) return method;
        }
        throw new AssertionError(name);
    }
}
