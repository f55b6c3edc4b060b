"""Time JPype on samovar and on HotSpot: `python -m benchmarks.embedding`. Each VM gets Python processes of its own."""

import json
import subprocess
import sys
import time
import timeit
from collections.abc import Callable
from statistics import median

import samovar
from benchmarks import report
from samovar.toolchain.jdk import find_jdk

RUNS = 3
CALLS = 20_000
ROUNDS = 25


def time_calls(library: str) -> dict[str, float]:
    """Nanoseconds, in the best round, for each kind of call; and for starting the VM."""
    import jpype

    start = time.perf_counter_ns()
    jpype.startJVM(library, "--enable-native-access=ALL-UNNAMED")
    figures = {"start": float(time.perf_counter_ns() - start)}
    java = jpype.JPackage("java")
    largest, words, text = java.lang.Math.max, java.util.ArrayList(["tea"]), java.lang.String
    numbers = java.util.stream.IntStream

    def best(action: Callable[[], object], repeats: int) -> float:
        return min(timeit.repeat(action, number=repeats, repeat=ROUNDS)) * 1e9 / CALLS

    return figures | {
        "static call": best(lambda: largest(1, 2), CALLS),
        "object result": best(lambda: words.get(0), CALLS),
        "string": best(lambda: str(text("samovar")), CALLS),
        "callback": best(lambda: numbers.range(0, CALLS).map(lambda number: 1).sum(), 1),
    }


def main() -> None:
    libraries = (samovar.jvm_path(), str(find_jdk() / "lib/server/libjvm.so"))
    command = [sys.executable, "-m", "benchmarks.embedding"]
    runs = [[json.loads(subprocess.check_output([*command, library])) for library in libraries] for _ in range(RUNS)]
    report.print_heading()
    for name in runs[0][0]:
        state, unit, scale = ("cold", "ms", 1e6) if name == "start" else ("warm", "ns", 1)
        ours, theirs = (median(run[vm][name] for run in runs) / scale for vm in range(len(libraries)))
        report.print_figures([report.Figure("JPype", name, state, unit, ours, theirs)])


if __name__ == "__main__":
    if sys.argv[1:]:
        print(json.dumps(time_calls(sys.argv[1])))
    else:
        main()
