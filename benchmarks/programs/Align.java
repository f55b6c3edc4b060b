import java.util.Random;

/** Dynamic programming: edit distance over strings, and a knapsack table. */
public class Align {
    static int distance(String a, String b) {
        int[][] cost = new int[a.length() + 1][b.length() + 1];
        for (int i = 0; i <= a.length(); i++)
            for (int j = 0; j <= b.length(); j++)
                cost[i][j] = i == 0 || j == 0 ? i + j : Math.min(
                    cost[i - 1][j - 1] + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1), Math.min(cost[i - 1][j], cost[i][j - 1]) + 1);
        return cost[a.length()][b.length()];
    }

    static long knapsack(int[] weights, int capacity) {
        long[] best = new long[capacity + 1];
        for (int weight : weights)
            for (int room = capacity; room >= weight; room--) best[room] = Math.max(best[room], best[room - weight] + weight * weight % 977);
        return best[capacity];
    }

    static String strand(Random random) {
        var strand = new StringBuilder();
        for (int i = 0; i < 2_000; i++) strand.append("ACGT".charAt(random.nextInt(4)));
        return strand.toString();
    }

    public static void main(String[] args) {
        var random = new Random(8);
        String a = strand(random), b = strand(random);
        int[] weights = random.ints(500, 50, 900).toArray();
        Bench.run(() -> distance(a, b) + knapsack(weights, 20_000));
    }
}
