import samovar.*;

/** `==` on values of many shapes, whose classes the compiler knows on both sides, one side or neither. */
public class Sameness {
    @ValueClass record Empty() {}
    @ValueClass record Small(byte low, short high) {}
    @ValueClass record Wide(long first, double second, byte last) {}
    @ValueClass record Holder(Object held, int number) {}

    static final Object IDENTITY = new Object();
    static final int SHAPES = 16;

    /** Always a new object. Two are the same exactly if their numbers are. */
    static Object make(int number) {
        return switch (number) {
            case 0 -> null;
            case 1 -> IDENTITY;
            case 2 -> new Empty();
            case 3 -> new Small((byte) 1, (short) 2);
            case 4 -> new Small((byte) 1, (short) 258);
            case 5 -> new Small((byte) -1, (short) 2);
            case 6 -> new Wide(1, 0.0, (byte) 0);
            case 7 -> new Wide(1, -0.0, (byte) 0);
            case 8 -> new Wide(1, Double.NaN, (byte) 0);
            case 9 -> new Wide(1, Double.NaN, (byte) 1);
            case 10 -> new Wide(1L << 40 | 1, 0.0, (byte) 0);
            case 11 -> new Holder(null, 1);
            case 12 -> new Holder(null, 2);
            case 13 -> new Holder(IDENTITY, 1);
            case 14 -> new Holder(make(3), 1);
            default -> new Holder(make(14), 1);
        };
    }

    static boolean neither(Object left, Object right) { return left == right; }
    static boolean empty(Empty left, Object right) { return left == right; }
    static boolean small(Object left, Small right) { return !(left != right); }
    static boolean wide(Wide left, Object right) { return left == right; }
    static boolean holders(Holder left, Holder right) { return left == right; }
    static boolean fresh(Object other) { return new Holder(new Small((byte) 1, (short) 2), 1) == other; }

    static int checks;

    static void check(boolean actual, int left, int right) {
        if (actual != (left == right)) throw new AssertionError(left + " == " + right + " gave " + actual);
        checks++;
    }

    static void compare(int first, int second) {
        Object left = make(first), right = make(second);
        check(neither(left, right), first, second);
        check(fresh(right), 14, second);
        if (left == null || left instanceof Empty) check(empty((Empty) left, right), first, second);
        if (right == null || right instanceof Small) check(small(left, (Small) right), first, second);
        if (left == null || left instanceof Wide) check(wide((Wide) left, right), first, second);
        if ((left == null || left instanceof Holder) && (right == null || right instanceof Holder))
            check(holders((Holder) left, (Holder) right), first, second);
    }

    public static void main(String[] args) {
        for (int round = 0; round < 100 * SHAPES * SHAPES; round++) compare(round % SHAPES, round / SHAPES % SHAPES);
        System.out.println(checks);
    }
}
