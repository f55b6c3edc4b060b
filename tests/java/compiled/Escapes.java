// only: -Xbatch -Xmn2m -XX:CompileThreshold=200 -XX:CompileOnly=Escapes.

import java.util.List;

/** Objects that compiled code never allocates, until a path that it left out needs them. */
public class Escapes {
    static final int WARM = 500;
    static Object kept;

    static final class Pair {
        long sum; byte small; double part; Pair other;
        synchronized void add(int x, boolean leak) { sum += x; if (leak) kept = this; small += x; }
        @Override public String toString() { return sum + "/" + small + "/" + part + "/" + (other != null && other.other == this); }
    }

    record Point(int x, int y) {}
    record Line(Point from, Point to) {}

    static long locked(int x, boolean leak) {
        Pair pair = new Pair();
        pair.add(x, false);
        synchronized (pair) { pair.add(x, leak); }
        return pair.sum + pair.small + (leak && Thread.holdsLock(pair) ? 1000 : 0);
    }

    static long cyclic(int x, boolean leak) {
        Pair first = new Pair(), second = new Pair();
        first.other = second;
        second.other = first;
        first.part = x / 3.0;
        if (leak) kept = second.other;
        return first.other.other == first ? x : -1;
    }

    static long changedInLoop(int x, boolean leak) {
        Pair pair = new Pair();
        for (int i = 0; i < 10; i++) {
            if (i % 3 == 0) pair.sum += x; else pair.part += i;
            if (leak && i == 7) kept = pair;
        }
        return pair.sum + (long) pair.part;
    }

    static long nested(int x, boolean leak) {
        Line line = new Line(new Point(x, 1), new Point(2, x));
        int length = line.to().y() - line.from().x();
        if (leak) kept = line;
        return length;
    }

    static long array(int x, boolean leak) {
        byte[] bytes = {(byte) x, (byte) (x * 77), 0};
        for (int i = 0; i < x % 4; i++) bytes[2] += 100;
        if (leak) kept = java.util.Arrays.toString(bytes);
        return bytes[1] + bytes[2];
    }

    static long iterated(int x, boolean leak) {
        long sum = 0;
        for (int item : List.of(x, 2, 3, 4)) {
            sum += item;
            if (leak && item == 3) kept = sum;
        }
        return sum;
    }

    static long merged(int x, boolean leak) {
        Point first = new Point(x, 1), sum = first, other = new Point(0, 0);
        for (int i = 0; i < x % 5; i++) {
            if (i % 2 == 1) sum = new Point(sum.x() + i, sum.y());
            other = new Point(other.y(), other.x() + i);
            if (leak && i == 0) kept = (sum == first) + " " + other;
        }
        return sum.x() + other.y();
    }

    interface Case { long run(int x, boolean leak); }

    public static void main(String[] args) {
        Case[] cases = {Escapes::locked, Escapes::cyclic, Escapes::changedInLoop, Escapes::nested, Escapes::array, Escapes::iterated, Escapes::merged};
        for (Case test : cases) {
            long sum = 0;
            for (int i = 0; i < WARM; i++) sum = sum * 31 + test.run(i, false);
            System.out.println(sum + " " + test.run(123, true) + " " + kept);
        }
    }
}
