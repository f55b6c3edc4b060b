"""Loading and dropping classes without end takes bounded memory."""

import pytest

CHURN = """
import java.lang.invoke.MethodHandles;
import java.nio.file.*;
import java.util.function.LongSupplier;

public class Churn extends ClassLoader {
    public static class Dropped implements LongSupplier {
        public long getAsLong() { return "text".length(); }
    }

    static long residentKilobytes() throws Exception {
        String status = Files.readString(Path.of("/proc/self/status"));
        return Long.parseLong(status.replaceAll("(?s).*VmRSS:\\\\s*(\\\\d+).*", "$1"));
    }

    public static void main(String[] args) throws Exception {
        byte[] bytes = Churn.class.getResourceAsStream("Churn$Dropped.class").readAllBytes();
        long total = 0;
        for (int count = 1; count <= 100_000; count++) {
            Class<?> type = args[0].equals("hidden")
                    ? MethodHandles.lookup().defineHiddenClass(bytes, true).lookupClass()
                    : new Churn().defineClass(null, bytes, 0, bytes.length);
            total += ((LongSupplier) type.getConstructor().newInstance()).getAsLong();
            if (count % 25_000 == 0) System.out.println(residentKilobytes());
        }
        System.out.println(total);
    }
}
"""
SLACK_KILOBYTES = 20_000  # Keeping them all would take some twenty times this.


@pytest.mark.parametrize("manner", ["loaders", "hidden"])
def test_memory_levels_off(samovar, javac, manner):
    outcome = samovar.run("-Xint", "-cp", javac("Churn", CHURN), "Churn", manner)
    *resident, total = map(int, outcome.stdout.split())
    assert total == 400_000
    assert resident[-1] - resident[0] < SLACK_KILOBYTES
    assert outcome.statistics["classes"]["unloaded"] > 90_000
