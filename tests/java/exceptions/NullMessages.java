import java.util.*;

/** The messages of NullPointerExceptions, in code that has no names for its locals. */
public class NullMessages {
    static NullMessages nobody;
    static int[][] grid = new int[2][];
    static Object[][][][][][][] deep = new Object[1][1][1][1][1][1][];
    NullMessages next;
    long wide;

    static <T> T none() { return null; }
    static NullMessages make(String text, Object[] objects, StringBuilder builder, long wide, int[][] grid) { return null; }
    long take(long first, double second, Object third) { return first; }
    void own() { next.wide = 3; }
    void parameters(long wide, String text) { text.length(); }
    static void first(int[] array) { array[0]++; }
    static void reassigned(String text) { text = none(); text.length(); }
    static void inHandler(String text) { try { throw new Error(); } catch (Error e) { text.length(); } }
    static void inLoop(NullMessages node) { for (int i = 0; i < 3; i++) { node.wide += i; node = node.next; } }

    static void show(Runnable action) {
        try {
            action.run();
            System.out.println("nothing thrown");
        } catch (NullPointerException e) {
            System.out.println(e.getMessage());
        }
    }

    public static void main(String[] args) {
        var one = new NullMessages();
        int index = args.length;
        show(one::own);
        show(() -> one.parameters(1, null));
        show(() -> first(null));
        show(() -> reassigned(""));
        show(() -> inHandler(null));
        show(() -> inLoop(one));
        show(() -> nobody.wide++);
        show(() -> one.next.next = one);
        show(() -> one.next.take(1, 2, "three"));
        show(() -> make("", null, null, 0, null).toString());
        show(() -> NullMessages.<List<String>>none().size());
        show(() -> { int length = grid[1].length; });
        show(() -> grid[index][0] = 1);
        show(() -> grid[index + 1][0] = 1);
        show(() -> grid["".length()][0] = 1);
        show(() -> (new Object[200])[100].hashCode());
        show(() -> (new Object[2000])[1000].hashCode());
        show(() -> deep[0][0][0][0][0][0][0].hashCode());
        show(() -> { long[] longs = null; longs[0] = longs[1] = 2L; });
        show(() -> { boolean[] flags = null; flags[0] |= true; });
        show(() -> { double[] values = null; double value = values[0]; });
        show(() -> (index == 0 ? nobody : one).own());
        show(() -> ((String) null).length());
        show(() -> { int[] array = null; array.clone(); });
        show(() -> { Integer boxed = none(); int value = boxed; });
        show(() -> { synchronized (nobody) { one.own(); } });
        show(() -> { throw NullMessages.<Error>none(); });
        show(() -> { switch (NullMessages.<String>none()) { default -> {} } });
        show(() -> { throw new NullPointerException(); });
        show(() -> { throw new NullPointerException("explicit"); });
        show(() -> System.arraycopy(null, 0, grid, 0, 0));
        show(() -> { java.util.function.ToIntFunction<String> length = String::length; length.applyAsInt(null); });
    }
}
