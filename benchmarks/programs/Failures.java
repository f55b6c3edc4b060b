/** Exceptions: thrown through several frames with clean-up, wrapped, and from the library. */
public class Failures {
    static final class Rejected extends Exception {
        Rejected(String message, Throwable cause) { super(message, cause); }
    }

    static final class Ledger implements AutoCloseable {
        static long closed;
        public void close() { closed++; }
    }

    static int parse(String field, int depth) throws Rejected {
        try (var ledger = new Ledger()) {
            if (depth > 0) return parse(field, depth - 1) + 1;
            return Integer.parseInt(field);
        } catch (NumberFormatException e) {
            throw new Rejected(field, e);
        }
    }

    public static void main(String[] args) {
        String[] fields = new String[100_000];
        for (int i = 0; i < fields.length; i++) fields[i] = i % 10 == 0 ? "x" + i : "" + i;
        Bench.run(() -> {
            long sum = Ledger.closed = 0;
            for (int i = 0; i < fields.length; i++) {
                try {
                    sum += parse(fields[i], i % 7);
                } catch (Rejected e) {
                    sum += e.getMessage().length() + e.getCause().getMessage().length();
                }
            }
            return sum + Ledger.closed;
        });
    }
}
