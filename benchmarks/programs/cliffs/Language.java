import static java.lang.constant.ConstantDescs.*;

import java.lang.classfile.ClassFile;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandles;
import java.util.*;
import java.util.function.IntUnaryOperator;

/** The features of the language and the bytecode, each alone. */
public class Language {
    sealed interface Shape permits Dot, Line, Box, Ring, Star {}
    record Dot(int x) implements Shape {}
    record Line(int from, int to) implements Shape {}
    record Box(int width, long height, String name) implements Shape {}
    record Ring(double radius) implements Shape {}
    record Star(Dot centre, int points) implements Shape {}

    abstract static class Step { abstract int on(int x); }

    static int depth(int n) { return n == 0 ? 0 : 1 + (depth(n - 1) ^ n & 1); }

    static int dive(int n) {
        if (n == 0) throw new IllegalStateException();
        return dive(n - 1) + 1;
    }

    static int overflow(int n) { return overflow(n + 1) + 1; }

    static int total(int... values) {
        int sum = 0;
        for (int value : values) sum += value;
        return sum;
    }

    /** A class whose one method has this many conditional steps. */
    static IntUnaryOperator generated(int steps) throws ReflectiveOperationException {
        byte[] bytes = ClassFile.of().build(ClassDesc.of("Generated"), type -> type
            .withInterfaceSymbols(ClassDesc.of(IntUnaryOperator.class.getName()))
            .withMethodBody(INIT_NAME, MTD_void, ClassFile.ACC_PUBLIC, code -> code.aload(0).invokespecial(CD_Object, INIT_NAME, MTD_void).return_())
            .withMethodBody("applyAsInt", MethodTypeDesc.of(CD_int, CD_int), ClassFile.ACC_PUBLIC, code -> {
                for (int step = 0; step < steps; step++) {
                    int factor = 2 * step + 3;
                    code.iload(1).loadConstant(7 << step % 20).iand()
                        .ifThen(then -> then.iload(1).loadConstant(factor).imul().iconst_1().iadd().istore(1));
                }
                code.iload(1).ireturn();
            }));
        return (IntUnaryOperator) MethodHandles.lookup().defineHiddenClass(bytes, true).lookupClass().getConstructor().newInstance();
    }

    static long apply(int count, IntUnaryOperator... operators) {
        long sum = 0;
        for (int i = 0; i < count; i++) sum += operators[i % operators.length].applyAsInt(i);
        return sum;
    }

    static void calls() throws Exception {
        IntUnaryOperator large = generated(350), huge = generated(3000);
        Bench.run("large method", () -> apply(2000, large));
        Bench.run("huge method", () -> apply(200, huge));
        var many = new IntUnaryOperator[200];
        for (int i = 0; i < many.length; i++) many[i] = generated(1);
        Bench.run("interface calls", () -> apply(100_000, many));
        Step[] steps = {
            new Step() { int on(int x) { return x + 1; } }, new Step() { int on(int x) { return x * 3; } },
            new Step() { int on(int x) { return x ^ 5; } }, new Step() { int on(int x) { return x - 7; } },
            new Step() { int on(int x) { return x >> 1; } }, new Step() { int on(int x) { return -x; } },
            new Step() { int on(int x) { return x | 9; } }, new Step() { int on(int x) { return ~x; } },
        };
        Bench.run("virtual calls", () -> {
            int x = 0;
            for (int i = 0; i < 200_000; i++) x = steps[i & 7].on(x);
            return x;
        });
        Bench.run("many classes", () -> {
            long sum = 0;
            for (int i = 0; i < 50; i++) sum += generated(2).applyAsInt(i);
            return sum;
        });
        Bench.run("deep recursion", () -> depth(5000) + depth(4000) + depth(3000));
        Bench.run("varargs", () -> {
            long sum = 0;
            for (int i = 0; i < 200_000; i++) sum += total(i, 2, i >> 1) + total(i);
            return sum;
        });
    }

    static void exceptions() {
        Object[] things = {"tea", null, 5, new int[1]};
        int[] numbers = {3, 0, 1};
        Bench.run("failed checks", () -> {
            long sum = 0;
            for (int i = 0; i < 20_000; i++) {
                try {
                    sum += 60 / numbers[i % 5] + (things[i % 7 & 3].equals(things) ? 1 : 0) + ((String) things[i & 2]).length();
                } catch (NullPointerException | ClassCastException | ArithmeticException | IndexOutOfBoundsException e) {
                    sum++;
                }
            }
            return sum;
        });
        Bench.run("kept exceptions", () -> {
            var failures = new ArrayList<Exception>();
            for (int i = 0; i < 2000; i++) {
                try {
                    numbers[2] = 1 + numbers[i % 4] / 9;
                } catch (IndexOutOfBoundsException e) {
                    failures.add(e);
                }
            }
            return failures.size();
        });
        Bench.run("deep throws", () -> {
            long sum = 0;
            for (int i = 0; i < 300; i++) {
                try {
                    sum += dive(i & 63);
                } catch (IllegalStateException e) {
                    sum++;
                }
            }
            return sum;
        });
        Bench.run("stack traces", () -> {
            long sum = 0;
            for (int i = 0; i < 300; i++) sum += new Exception().getStackTrace().length + StackWalker.getInstance().walk(frames -> frames.limit(3).count());
            return sum;
        });
        Bench.run("stack overflow", () -> {
            try {
                return overflow(0);
            } catch (StackOverflowError e) {
                return 0;
            }
        });
    }

    static void data() {
        Shape[] shapes = {new Dot(1), new Line(2, 5), new Box(3, 4, "box"), new Ring(1.5), new Star(new Dot(7), 5), new Line(4, 4), new Dot(9)};
        Bench.run("switch patterns", () -> {
            long sum = 0;
            for (int i = 0; i < 100_000; i++) {
                sum += switch (shapes[i % 7]) {
                    case Dot dot -> dot.x();
                    case Line(int from, int to) when from == to -> 0;
                    case Line(int from, int to) -> to - from;
                    case Box box -> box.width() * box.height();
                    case Ring(double radius) -> (long) radius;
                    case Star(Dot(int x), int points) -> x * points;
                };
            }
            return sum;
        });
        String[] words = "one two three four five six seven".split(" ");
        Bench.run("string switch", () -> {
            long sum = 0;
            for (int i = 0; i < 100_000; i++) {
                sum += switch (words[i % 7]) { case "one" -> 1; case "three", "five" -> 3; case "seven" -> 7; default -> 0; };
                sum += switch (java.time.DayOfWeek.of(1 + i % 7)) { case MONDAY -> 2; case FRIDAY, SUNDAY -> 5; default -> 1; };
            }
            return sum;
        });
        Bench.run("records", () -> {
            long sum = 0;
            for (int i = 0; i < 20_000; i++) sum += shapes[i % 7].hashCode() + (shapes[i % 7].equals(shapes[i % 5]) ? 1 : 0) + (i % 16 == 0 ? shapes[i % 7].toString().length() : 0);
            return sum;
        });
        Object[] things = {"tea", 5, new ArrayList<>(), new TreeSet<>(), new int[1], new StringBuilder(), 2.5};
        Bench.run("type tests", () -> {
            long sum = 0;
            for (int i = 0; i < 100_000; i++) {
                Object thing = things[i % 7];
                sum += (thing instanceof Comparable ? 1 : 0) + (thing instanceof Collection ? 2 : 0) + (thing instanceof Number ? 4 : 0) + (thing instanceof RandomAccess ? 8 : 0);
            }
            return sum;
        });
        var kept = new Object[64];
        Bench.run("small matrices", () -> {
            for (int i = 0; i < 20_000; i++) kept[i & 63] = (i & 1) == 0 ? new int[3][4] : new double[2 + i % 3][2][5];
            return kept.length;
        });
        Bench.run("boxing", () -> {
            Long sum = 0L;
            for (int i = 0; i < 100_000; i++) kept[i & 63] = sum += Integer.valueOf(i);
            return sum;
        });
        Bench.run("big arrays", () -> {
            var numbers = new long[1 << 20];
            Arrays.fill(numbers, 7);
            var objects = new Object[1 << 19];
            Arrays.fill(objects, numbers);
            return numbers.clone()[99] + Arrays.copyOf(objects, 1 << 20).length;
        });
        Bench.run("typed copies", () -> {
            Object[] loose = Arrays.copyOf(words, 40, Object[].class);
            for (int i = 0; i < 10_000; i++) kept[i & 63] = (i & 1) == 0 ? Arrays.copyOf(loose, 40, String[].class) : Arrays.copyOfRange(words, 1, 6);
            return kept.length;
        });
        Bench.run("divisions", () -> {
            long sum = 0;
            for (int i = 1; i < 100_000; i++) sum += 1_000_000_007L * i / (i | 3) + Math.floorMod(sum, i) + Long.remainderUnsigned(sum, i) + (long) (sum % 7.5);
            return sum;
        });
    }

    static void loops() {
        double[] reals = new Random(1).doubles(1 << 14).toArray();
        int[] numbers = new int[reals.length];
        Bench.run("casts", () -> {
            for (int i = 0; i < reals.length; i++) numbers[i] = (int) (reals[i] * 1e10);
            return numbers[9];
        });
        Bench.run("odd loops", () -> {
            long sum = 0;
            int at = 0;
            do sum += numbers[at] >> 3; while (++at < numbers.length);
            for (int left = 0, right = 2 * (numbers.length / 3); left < right; left++, right--) sum += numbers[left] ^ numbers[right];
            return sum;
        });
    }

    public static void main(String[] args) throws Exception {
        Bench.once("one long loop", () -> {
            long hash = 0;
            for (long i = 0; i < 500_000_000L; i++) hash = hash * 31 + (i ^ i >> 3);
            return hash;
        });
        calls();
        exceptions();
        data();
        loops();
    }
}
