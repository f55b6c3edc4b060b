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
    @IR(failOn = "new_object")
    static int accumulated(int a, int b) {
        Point sum = new Point(a, b);
        for (int i = 0; i < 100; i++) if ((i & a) != 0) sum = sum.plus(new Point(i, sum.x()));
        return sum.y();
    }

    @Test
    @IR(failOn = {"new_object", "call"})
    static long localStream(int a) {
        return java.util.stream.IntStream.range(0, 50).map(i -> i * a).filter(i -> i % 3 == 0).count();
    }

    // In the next tests a cell's `unused` is set twice, so its stores show whether the original object is gone.
    static class Cell { int unused, value; Object next; }

    static Cell cell(int value) {
        Cell cell = new Cell();
        cell.unused = value;
        cell.unused = 1;
        cell.value = value;
        return cell;
    }

    @Test
    @IR(counts = {"store_field unused", "2"}, phase = "escape analysis")
    @IR(counts = {"new_object", "1", "store_field unused", "1"}, phase = "partial escapes")
    static int escapesOnOneBranch(Object[] out, int a) {
        Cell cell = cell(a);
        if ((a & 1) == 0) out[0] = cell;
        return a;
    }

    @Test
    @IR(counts = {"new_object", "2", "store_field unused", "2"}, phase = "partial escapes")
    static Object oneHoldsAnotherAndIsReturned(int[] table, @Index int i, int a) {
        Cell outer = cell(a);
        outer.next = cell(table[i]);
        if ((a & 2) == 0) outer.value++;
        return (a & 1) == 0 ? outer : null;
    }

    @Test
    @IR(counts = {"new_object", "1", "store_field unused", "1"}, phase = "partial escapes")
    static void aNewOneEachTrip(Object[] out, int[] values) {
        for (int i = 0; i < values.length; i++) {
            Cell cell = cell(values[i]);
            if (cell.value > 0) out[i] = cell;
        }
    }

    @Test
    @IR(counts = {"store_field unused", "2"}, phase = "partial escapes")
    static boolean sharedByEveryTrip(Object[] out, int[] values) {
        Cell cell = cell(7);
        for (int i = 0; i < values.length; i++) {
            if (values[i] > 0) out[i & 1] = cell;
        }
        return out[0] == out[1];
    }

    @Test
    @IR(counts = {"store_field unused", "2"}, phase = "partial escapes")
    static void changedAfterItEscapes(Object[] out, int a) {
        Cell cell = cell(a);
        if ((a & 1) == 0) out[0] = cell;
        cell.value = 5;
    }

    @Test
    @IR(counts = {"new_object", "1"})
    static int published(int a) {
        Point point = new Point(a, a);
        sink = point;
        return point.x();
    }
}
