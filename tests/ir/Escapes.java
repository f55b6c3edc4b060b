import java.util.List;
import samovar.ir.*;

/** Objects that need never exist, and locks that need never be taken. */
class Escapes {
    record Point(int x, int y) {
        Point plus(Point other) { return new Point(x + other.x, y + other.y); }
    }

    static Object sink;
    static final List<Integer> NUMBERS = new java.util.ArrayList<>(List.of(1, 2, 3, 4, 5));

    @Test
    @IR(counts = {"new_object", "3"}, phase = "clean-up")
    @IR(failOn = {"new_object", "call"})
    static int temporaries(int a, int b) {
        return new Point(a, b).plus(new Point(b, 7)).y();
    }

    @Test
    @IR(failOn = {"new_array", "load_element"})
    static int smallArray(int a, int b) {
        int[] pair = {a, b};
        return pair[0] - pair[1];
    }

    @Test
    @IR(failOn = {"new_object", "lock", "unlock"})
    static int privateLock(int a) {
        synchronized (new Object()) {
            return a + 1;
        }
    }

    @Test
    @IR(failOn = {"new_object", "call"})
    static int iterator(int a) {
        for (int number : NUMBERS) a += number;
        return a;
    }

    @Test
    @IR(failOn = "new_object")
    static int aCheckRebuildsTheObject(int[] a, @Index int i, int v) {
        Point point = new Point(v, i);
        return a[i] + point.x();
    }

    @Test
    @IR(counts = {"new_object", "1"})
    static int published(int a) {
        Point point = new Point(a, a);
        sink = point;
        return point.x();
    }
}
