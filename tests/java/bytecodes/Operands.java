import java.util.Arrays;

/** Operands that wait on the stack while their variables change, stack shuffles, switches and long argument lists. */
public class Operands {
    int count;
    long total;
    static long shared;

    static int reassigned(int a, int b) {
        return a + (a = b * 2) + a + (b++ - b) * (a = a + 1) + (b > 3 ? a : -a);
    }

    static String waiting(String first, String second) {
        return first.concat((first = second) + collected(second = "third") + first + second);
    }

    static String collected(String text) {
        System.gc();
        return text;
    }

    long shuffled(int[] ints, long[] longs, int i) {
        int a = count = ints[i++] = ints[i]++ + 3;
        long b = total = longs[--i] += shared++;
        return a + b + count++ + total-- + longs[i]++ + i;
    }

    static int dense(int key) {
        return switch (key) { case -1 -> 10; case 0 -> 11; case 1, 2 -> 12; case 4 -> 13; default -> 14; };
    }

    static int sparse(int key) {
        return 100 + switch (key) { case Integer.MIN_VALUE -> 1; case -900 -> 2; case 4 -> 3; case Integer.MAX_VALUE -> 4; default -> 5; };
    }

    static String many(byte a, long b, double c, Object d, float e, char f, long g, int h, String i, double j, short k,
                       boolean l, long m, Object n) {
        System.gc();
        return "" + a + b + c + d + e + f + g + h + i + j + k + l + m + n;
    }

    public static void main(String[] args) {
        System.out.println(reassigned(1, 2) + " " + reassigned(5, 9));
        System.out.println(waiting(new String("first"), new String("second")));
        int[] ints = {1, 2, 3};
        long[] longs = {1L << 40, 5, 6};
        var operands = new Operands();
        for (int i = 0; i < 2; i++) System.out.println(operands.shuffled(ints, longs, i));
        System.out.println(Arrays.toString(ints) + Arrays.toString(longs));
        for (int key : new int[] {Integer.MIN_VALUE, -900, -2, -1, 0, 1, 2, 3, 4, 5, Integer.MAX_VALUE})
            System.out.print(dense(key) + "," + sparse(key) + " ");
        System.out.println(many((byte) -1, 2L << 40, 3.5, new StringBuilder("d"), 5.5f, 'f', -7, 8, "i", 1e10, (short) -11, true, 13, ints.length));
        System.out.println(Arrays.deepToString(new long[2][1][3]) + Arrays.deepToString(new String[1][2][]));
    }
}
