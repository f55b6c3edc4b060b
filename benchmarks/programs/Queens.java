/** Backtracking and plain recursion. */
public class Queens {
    static boolean isSafe(int[] columns, int row) {
        for (int above = 0; above < row; above++)
            if (columns[above] == columns[row] || Math.abs(columns[above] - columns[row]) == row - above) return false;
        return true;
    }

    static int place(int[] columns, int row) {
        if (row == columns.length) return 1;
        int count = 0;
        for (columns[row] = 0; columns[row] < columns.length; columns[row]++) if (isSafe(columns, row)) count += place(columns, row + 1);
        return count;
    }

    static int takeuchi(int x, int y, int z) {
        return y >= x ? z : takeuchi(takeuchi(x - 1, y, z), takeuchi(y - 1, z, x), takeuchi(z - 1, x, y));
    }

    public static void main(String[] args) {
        Bench.run(() -> place(new int[10], 0) * 100L + takeuchi(27, 18, 9));
    }
}
