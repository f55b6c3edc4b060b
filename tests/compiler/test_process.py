"""The compiler's process is started only when it is needed, and the program does not depend on it."""

PROGRAM = """
public class Main {
    static long first(long x) { return x * 31 + 7; }
    static long second(long x) { return x ^ x >>> 9; }

    public static void main(String[] args) {
        if (args.length == 0) return;
        long sum = 0;
        for (int i = 0; i < 3000; i++) sum = first(sum);
        for (var child : ProcessHandle.current().children().toList()) child.destroyForcibly();
        for (int i = 0; i < 3000; i++) sum = second(sum);
        for (int i = 0; i < 3000; i++) sum = third(sum);
        System.out.println(sum);
    }

    static long third(long x) { return x - 1; }
}
"""


def test_a_short_program_starts_no_compiler(samovar, javac):
    outcome = samovar.run("-cp", javac("Main", PROGRAM), "Main")
    assert outcome.statistics["compiler"]["processes"] == 0


def test_the_program_survives_the_compiler(samovar, hotspot, javac):
    main = ("-cp", javac("Main", PROGRAM), "Main", "kill")
    outcome = samovar.run("-Xbatch", "-XX:CompileOnly=Main.first,Main.second,Main.third", *main)
    assert (outcome.status, outcome.stdout, outcome.stderr) == (0, hotspot.run(*main).stdout, "")
    counts = outcome.statistics["compiler"]
    assert (counts["compiled"], counts["failed"], counts["processes"]) == (2, 1, 2)
