import java.util.*;

/** Graph search: Dijkstra's algorithm with a priority queue, and a breadth-first search. */
public class Routes {
    record Edge(int to, int length) {}
    record Visit(int node, long distance) implements Comparable<Visit> {
        public int compareTo(Visit other) { return Long.compare(distance, other.distance); }
    }

    static long shortest(List<List<Edge>> graph) {
        long[] best = new long[graph.size()];
        Arrays.fill(best, Long.MAX_VALUE);
        var frontier = new PriorityQueue<>(List.of(new Visit(0, best[0] = 0)));
        long sum = 0;
        for (Visit visit; (visit = frontier.poll()) != null; ) {
            if (visit.distance() > best[visit.node()]) continue;
            sum += visit.distance();
            for (Edge edge : graph.get(visit.node())) {
                long distance = visit.distance() + edge.length();
                if (distance < best[edge.to()]) frontier.add(new Visit(edge.to(), best[edge.to()] = distance));
            }
        }
        return sum;
    }

    static long order(List<List<Edge>> graph) {
        var seen = new BitSet();
        var queue = new ArrayDeque<>(List.of(0));
        long hash = 0;
        while (!queue.isEmpty())
            for (Edge edge : graph.get(queue.poll()))
                if (!seen.get(edge.to())) {
                    seen.set(edge.to());
                    queue.add(edge.to());
                    hash = hash * 31 + edge.to();
                }
        return hash;
    }

    public static void main(String[] args) {
        var random = new Random(2);
        var graph = new ArrayList<List<Edge>>();
        for (int node = 0; node < 50_000; node++) {
            graph.add(new ArrayList<>());
            for (int i = 0; i < 6; i++) graph.get(node).add(new Edge(random.nextInt(50_000), 1 + random.nextInt(100)));
        }
        Bench.run(() -> shortest(graph) + order(graph));
    }
}
