// samovar: -XX:+VerifyHeap -Xmn2m -XX:InitiatingHeapOccupancyPercent=0
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/**
 * Threads rewire seeded object graphs while collections run, and check them against models made of integers.
 * Moving a reference from one old object to another, and deleting the first, is what a missing barrier loses.
 */
public class RandomGraph {
    static final int THREADS = 3, HANDLES = 20_000, LINKS = 3;
    static final int STEPS = Integer.getInteger("steps", 120_000);

    static final class Node {
        final int id;
        final byte[] payload;
        Node first, second;
        final Node[] third = new Node[1];

        Node(int id) {
            this.id = id;
            payload = new byte[id % 997 == 0 ? 140_000 : id % 61];
            if (payload.length > 0) payload[payload.length - 1] = (byte) id;
        }

        Node link(int which) { return which == 0 ? first : which == 1 ? second : third[0]; }

        void link(int which, Node target) {
            if (which == 0) first = target;
            else if (which == 1) second = target;
            else System.arraycopy(new Node[] {target}, 0, third, 0, 1);
        }
    }

    static final class Graph implements Runnable {
        final Random random;
        final Node[] handles = new Node[HANDLES];
        final int[] handleModel = new int[HANDLES];
        final int[] linkModel = new int[(STEPS + 1) * LINKS];
        int created;
        long checksum;

        Graph(long seed) { random = new Random(seed); }

        static int idOf(Node node) { return node == null ? 0 : node.id; }

        void check(Node node, int id) {
            if (idOf(node) != id) throw new AssertionError("expected node " + id + ", found " + idOf(node));
            if (node != null && node.payload.length > 0 && node.payload[node.payload.length - 1] != (byte) id) {
                throw new AssertionError("the payload of node " + id + " is damaged");
            }
        }

        Node wander() {
            int handle = random.nextInt(HANDLES);
            Node node = handles[handle];
            check(node, handleModel[handle]);
            for (int hops = random.nextInt(4); hops > 0 && node != null; hops--) {
                int which = random.nextInt(LINKS);
                Node next = node.link(which);
                check(next, linkModel[node.id * LINKS + which]);
                if (next == null) break;
                node = next;
            }
            return node;
        }

        void setLink(Node holder, int which, Node target) {
            holder.link(which, target);
            linkModel[holder.id * LINKS + which] = idOf(target);
        }

        void step() {
            Node holder = wander();
            int which = random.nextInt(LINKS);
            if (holder == null || random.nextInt(4) == 0) {
                int handle = random.nextInt(HANDLES);
                handles[handle] = new Node(++created);
                handleModel[handle] = created;
            } else if (random.nextBoolean()) {
                setLink(holder, which, new Node(++created));
            } else {
                Node moved = holder.link(which), receiver = wander();
                setLink(holder, which, null);
                if (receiver != null) setLink(receiver, random.nextInt(LINKS), moved);
            }
        }

        void checkAll() {
            boolean[] seen = new boolean[created + 1];
            List<Node> unvisited = new ArrayList<>();
            for (int handle = 0; handle < HANDLES; handle++) {
                check(handles[handle], handleModel[handle]);
                unvisited.add(handles[handle]);
            }
            while (!unvisited.isEmpty()) {
                Node node = unvisited.removeLast();
                if (node == null || seen[node.id]) continue;
                seen[node.id] = true;
                checksum = checksum * 31 + node.id;
                for (int which = 0; which < LINKS; which++) {
                    check(node.link(which), linkModel[node.id * LINKS + which]);
                    unvisited.add(node.link(which));
                }
            }
        }

        @Override
        public void run() {
            for (int step = 0; step < STEPS; step++) step();
            checkAll();
        }
    }

    public static void main(String[] args) throws InterruptedException {
        Graph[] graphs = new Graph[THREADS];
        Thread[] threads = new Thread[THREADS];
        for (int i = 0; i < THREADS; i++) {
            graphs[i] = new Graph(i + 1);
            threads[i] = new Thread(graphs[i]);
            threads[i].start();
        }
        for (int i = 0; i < THREADS; i++) {
            threads[i].join();
            System.out.println(graphs[i].created + " nodes, checksum " + graphs[i].checksum);
        }
    }
}
