import java.net.*;
import java.nio.file.*;
import java.util.function.*;

/** One hot method that depends on much. The tests edit this text, and pass arguments, to change each thing. */
public class Subject {
    static final long KEY = Long.getLong("key", 7);
    static final String WORD = System.getProperty("word", "plain");
    static final boolean IS_DOUBLED = Boolean.getBoolean("doubled");

    static class Point {
        int x = 3; int y = 5;
        int weight() { return 11; }
    }

    static class Heavy extends Point {
        int weight() { return 1000; }
    }

    static class Late {
        static final boolean IS_READY;
        static int bonus;
        static {
            System.out.println("initializing");
            IS_READY = true;
            bonus = 13;
        }
    }

    static long hot(Point point, int i, boolean usesLate) {
        IntUnaryOperator scale = value -> value * point.x + point.y;
        long result = scale.applyAsInt(i) + point.weight() + (i ^ KEY) + (WORD + i).hashCode();
        if (usesLate && Late.IS_READY) result += Late.bonus;
        return IS_DOUBLED ? 2 * result : result;
    }

    public static long run(String mode, int count) {
        Point point = new Point();
        Late.class.getName();
        long total = 0;
        for (int i = 0; i < count; i++) {
            if (i == count - 500) System.out.println("nearly done");
            if (i == count - 500 && mode.equals("subclass")) point = new Heavy();
            total += hot(point, i, i % 2 == 0 && i >= (mode.equals("later") ? count - 400 : 100));
        }
        return total;
    }

    public static void main(String[] args) throws Exception {
        int count = Integer.getInteger("count", 3000);
        System.out.println(run(args.length > 0 ? args[0] : "", count));
        for (int i = 1; i < args.length; i++) {
            var loader = new URLClassLoader(new URL[] {Path.of(args[i]).toUri().toURL()}, null);
            System.out.println(loader.loadClass("Subject").getMethod("run", String.class, int.class).invoke(null, "", count));
        }
    }
}
