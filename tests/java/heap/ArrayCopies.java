// mode: -Xint -XX:CollectEvery=50
import java.util.Arrays;

/** System.arraycopy and clone: what they copy, and what they say when they cannot. */
public class ArrayCopies {
    record Point(int x, String name) implements Cloneable {
        Object copy() throws CloneNotSupportedException { return clone(); }
    }

    static void copy(Object source, int from, Object target, int to, int count) {
        try {
            System.arraycopy(source, from, target, to, count);
        } catch (NullPointerException e) {
            System.out.println(e.getClass());
        } catch (RuntimeException e) {
            System.out.println(e);
        }
        if (target instanceof Object[] objects) System.out.println(Arrays.toString(objects));
        if (target instanceof long[] longs) System.out.println(Arrays.toString(longs));
    }

    public static void main(String[] args) throws CloneNotSupportedException {
        long[] longs = {1, 2, 3, 4, 5};
        copy(longs, 0, longs, 1, 4);
        copy(longs, 2, longs, 0, 3);
        copy(longs, 5, longs, 5, 0);
        String[] strings = {"a", "b", null, "d"};
        copy(strings, 0, strings, 1, 3);
        copy(strings, 0, new Object[4], 0, 4);
        copy(new Object[] {"x", null, 3, "y"}, 0, new String[4], 0, 4);
        copy(new Integer[] {null, 1}, 0, new String[] {"p", "q"}, 0, 2);
        copy(null, 0, longs, 0, 0);
        copy("text", 0, longs, 0, 0);
        copy(longs, 0, "text", 0, 0);
        copy(new int[1], 0, longs, 0, 1);
        copy(longs, 0, strings, 0, 1);
        copy(strings, 0, longs, 0, 1);
        for (int[] range : new int[][] {{-1, 0, 1}, {0, -1, 1}, {0, 0, -1}, {4, 0, 2}, {0, 4, 2}, {2, 2, 0x7fffffff}}) {
            copy(longs, range[0], longs, range[1], range[2]);
            copy(strings, range[0], strings, range[1], range[2]);
        }

        int[][] grid = new int[2][3];
        int[][] shallow = grid.clone();
        System.out.println((shallow != grid) + " " + (shallow[1] == grid[1]) + " " + new Point(3, "p").copy());
        String[] large = new String[100_000];
        large[99_999] = "last";
        System.out.println(large.clone()[99_999]);
        try {
            new ArrayCopies().clone();
        } catch (CloneNotSupportedException e) {
            System.out.println(e);
        }
    }
}
