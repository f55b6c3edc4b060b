// javac: -g
/** The messages of NullPointerExceptions name locals when the class file does. */
public class NamedNullMessages {
    NamedNullMessages next;

    void follow(int[][] rows, int column) {
        try {
            rows[column][0] = 1;
        } catch (NullPointerException first) {
            System.out.println(first.getMessage());
        }
        try {
            NamedNullMessages reusesSlot = next;
            reusesSlot.follow(rows, column);
        } catch (NullPointerException second) {
            System.out.println(second.getMessage());
        }
    }

    public static void main(String[] args) {
        new NamedNullMessages().follow(new int[1][], 0);
    }
}
