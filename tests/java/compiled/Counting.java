// only: -Xbatch -XX:CompileThreshold=50 -XX:CompileOnly=Counting.

import java.util.Arrays;

/** Loops whose checks are made before they start must still fail at the very iteration that Java says. */
public class Counting {
    static final int MAX = Integer.MAX_VALUE, MIN = Integer.MIN_VALUE;

    static void up(int[] a, int from, int to, int k) { for (int i = from; i < to; i++) a[i + k] += i; }
    static void upTo(int[] a, int from, int to, int k) { for (int i = from; i <= to; i += 3) a[i - k] += i; }
    static void down(int[] a, int from, int to, int k) { for (int i = to; i > from; i -= 2) a[k - i + 40] += i; }
    static void until(int[] a, int from, int to, int k) { for (int i = from; i != to; i++) a[2 * i + k] += i; }
    static void shifted(int[] a, int from, int to, int k) { for (int i = from; to > i; i++) a[(i << 1) + k] += a[k]; }
    static void leaving(int[] a, int from, int to, int k) { for (int i = from; i < to; i++) if (a[i]++ == k + 1000) break; }
    static void guarded(int[] a, int from, int to, int k) { for (int i = from; i < to; i++) if (k > 0) a[i] += a[k] / k; }
    static void testedLast(int[] a, int from, int to, int k) { int i = from; do a[i + k] += i; while (++i < to); a[0] += i; }
    static void fallsLast(int[] a, int from, int to, int k) { int i = to; do { a[i - k] += i; i -= 2; } while (i >= from); a[1] += i; }
    static void converging(int[] a, int from, int to, int k) { int i = from, j = to; for (; i < j; i++, j--) a[i + k] += a[j] + j; a[2] += i - j; }
    static void meeting(int[] a, int from, int to, int k) { int i = from, j = to; for (; j > i; i++, j--) a[j - k] += i; a[3] += i + 2 * j; }
    static void fewLast(int[] a, int from, int to, int k) { int i = 3; do a[i] = k; while (++i < 3); do a[i] = to; while (++i < 8); }

    interface Loop { void run(int[] a, int from, int to, int k); }

    static long strips(int from, int to) {
        long sum = 0;
        for (int i = from; i < to; i++) sum += i ^ sum >> 3;
        for (int i = to; i >= from && i > MIN + 5; i -= 5) sum -= i;
        for (long i = Long.MAX_VALUE - ((long) to - from); i < Long.MAX_VALUE; i++) sum += i ^ sum >> 5;
        int at = from, last;
        do { last = at; sum += at ^ sum >> 7; } while (++at < to);
        for (int i = from, j = to; i < j; i++, j--) sum += 3L * i - j ^ sum >> 9;
        return sum + at + last;
    }

    public static void main(String[] args) {
        Loop[] loops = {Counting::up, Counting::upTo, Counting::down, Counting::until, Counting::shifted, Counting::leaving, Counting::guarded,
            Counting::testedLast, Counting::fallsLast, Counting::converging, Counting::meeting, Counting::fewLast};
        int[][] bounds = {
            {5, 5, 0}, {9, 3, 0}, {4, 9, 1}, {4, 5, 0}, {0, 65, 0}, {-1, 9, 0}, {0, 9, -1}, {0, 9, 60}, {0, MAX, 0}, {MIN, 9, 0},
            {MAX - 4, MAX, 9 - MAX}, {MAX - 4, MAX, MAX - 9}, {MIN, MIN + 9, MIN}, {0, 9, MAX}, {1 << 30, (1 << 30) + 4, MIN},
        };
        for (Loop loop : loops) {
            for (int i = 0; i < 100; i++) loop.run(new int[64], 2, 22, i % 2);
            for (int[] bound : bounds) {
                for (int[] array : new int[][] {new int[64], null}) {
                    String outcome = "";
                    try {
                        loop.run(array, bound[0], bound[1], bound[2]);
                    } catch (RuntimeException error) {
                        outcome = error instanceof NullPointerException ? "null" : error.getMessage();
                    }
                    System.out.println(Arrays.hashCode(array) + " " + outcome);
                }
            }
        }
        for (int i = 0; i < 100; i++) strips(0, 100);
        System.out.println(strips(-40_000, 40_001) + " " + strips(MAX - 50_000, MAX) + " " + strips(MIN, MIN + 16_385));
    }
}
