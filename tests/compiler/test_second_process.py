"""Compiled code names nothing by address, so it installs in another process if that gives the same answers."""

import pytest

PROGRAM = """
import java.util.function.IntUnaryOperator;

public class Main {
    static final boolean LOUD = Boolean.getBoolean("loud");
    static final String KEY = System.getProperty("key", "none");
    static final int KEY_HASH = KEY.hashCode();

    static String label(IntUnaryOperator operator, int x) {
        return (LOUD ? "VALUE " : "value ") + operator.applyAsInt(x) + " of " + (x ^ KEY_HASH);
    }

    public static void main(String[] args) {
        if (args.length > 0) System.err.println(new java.util.TreeMap<>(System.getenv()).size());  // Moves everything.
        int factor = 3;
        long sum = 0;
        for (int i = 0; i < 5000; i++) sum = sum * 31 + label(x -> x * factor + 1, i).hashCode();
        System.out.println(sum);
    }
}
"""
ONLY_LABEL = ("-Xbatch", "-XX:CompileOnly=Main.label")
KEY = "-Dkey=correct-horse"


@pytest.fixture
def saved(samovar, javac, tmp_path):
    """The arguments that run the program on the code that one run has saved, and that run's outcome."""
    arguments = (*ONLY_LABEL, f"-XX:CodeCacheDirectory={tmp_path / 'code'}", "-cp", javac("Main", PROGRAM))
    first = samovar.run("-XX:CompileDump=Main.label", KEY, *arguments, "Main")
    assert first.statistics["compiler"]["saved"] == 1
    return ("-XX:-UseCompilerProcess", *arguments), first


def test_an_inlined_lambda_and_a_concatenation_run_in_a_second_process(samovar, saved):
    arguments, first = saved
    graph = first.stderr.partition("=== llvm")[0]
    assert "instance_of exactly Main$$Lambda" in graph
    assert "applyAsInt(" not in graph
    assert "linkToTargetMethod(" not in graph

    second = samovar.run(KEY, *arguments, "Main", "elsewhere")
    assert second.stdout == first.stdout
    counts = second.statistics["compiler"]
    assert (counts["loaded"], counts["processes"], counts["deoptimizations"]) == (1, 0, 0)


@pytest.mark.parametrize(("change", "loaded"), [("-Dloud=true", 0), ("-Dkey=another", 1)])
def test_other_static_finals_give_their_own_answer(samovar, hotspot, saved, change, loaded):
    """A boolean is folded, so it must agree. Other run-time data is left out of saved code."""
    arguments, _ = saved
    second = samovar.run(KEY, change, *arguments, "Main")
    assert second.stdout == hotspot.run(KEY, change, *arguments[-2:], "Main").stdout
    assert second.statistics["compiler"]["loaded"] == loaded
