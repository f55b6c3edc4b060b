/** JNI in both directions. The other half is benchmarks/jni_library.py, built in the current folder. */
public class Jni {
    int step = 3;

    static native void findMembers();
    static native int add(int left, int right);
    native double scale(Object unused, double value, long factor);
    /** Calls `next` this many times, each on the last result. */
    native int callBack(int count);
    /** Adds up `step`, the array's first elements and the string's first byte. */
    native int inspect(int[] numbers, String text);

    int next(int value) { return value + step; }

    public static void main(String[] args) {
        System.load(java.nio.file.Path.of("libjni.so").toAbsolutePath().toString());
        findMembers();
        var jni = new Jni();
        Bench.run("downcalls", () -> {
            long sum = 0;
            for (int i = 0; i < 100_000; i++) sum += add(i, 7) + (long) jni.scale(args, 1.5, i);
            return sum;
        });
        Bench.run("upcalls", () -> jni.callBack(20_000));
        int[] numbers = {1, 2, 3, 4};
        Bench.run("accessors", () -> {
            long sum = 0;
            for (int i = 0; i < 10_000; i++) sum += jni.inspect(numbers, "samovar");
            return sum;
        });
    }
}
