// only: -Xbatch -XX:CompileThreshold=100 -XX:CompileOnly=Findings.tests
/** What random programs have found, reduced. */
public class Findings {
    static final class Box { int count; Box next; int id; Box(int id) { this.id = id; } }

    static int weigh(Box box) { return box == null ? 7 : box.next.count; }
    static int share(int total, int parts) { return parts == 0 ? 0 : total / parts; }

    /** Once the box is removed its fields are constants, whose tests must still protect what follows them. */
    static int testsOfConstants(int count, boolean rare) {
        Box box = new Box(1);
        if (rare) box = new Box(count);
        int sum = 0;
        for (int i = 0; i < count; i++) sum += weigh(box.next) + share(count, box.count) + box.id;
        return sum;
    }

    public static void main(String[] args) {
        Box ring = new Box(1);
        ring.next = ring;
        long sum = 0;
        for (int i = 0; i < 1000; i++) {
            sum += weigh(i % 9 == 0 ? null : ring) + share(i, i % 9);
            for (int j = 0; j < 20; j++) sum += weigh(ring) + share(i, j + 1);
            sum += testsOfConstants(i % 5, i % 2 == 0);
        }
        System.out.println(sum);
    }
}
