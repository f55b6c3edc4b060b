"""Run each case of tests/java/limits/Sizes.java at its usual size and at ten times that, and compare the costs.

python -m tests.stress.scaling [CASE…]
"""

import math
import os
import re
import subprocess
import sys

from tests.support.programs import JAVA_TESTS, Program
from tests.support.vms import samovar_vm

SIZES = Program(JAVA_TESTS / "limits/Sizes.java")
FLAGS = ("-XX:-UseSavedCode", "-Xbatch", "-XX:CompileOnly=C0.run", "-XX:+PrintCompilation")
# Ten times the size may cost this many times as much, beyond what the smallest costs and what noise may add.
WORST_GROWTH = 20
NOISE = (0.05, 4)
LONGEST_SECONDS = "30"


def cost(case, factor):
    """Seconds of processor time in the VM and its compiler, and MiB at the VM's peak."""
    command = [
        "timeout",
        "--signal=KILL",
        LONGEST_SECONDS,
        samovar_vm().java,
        *SIZES.arguments(*FLAGS),
        case,
        str(factor),
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status or "FAILED" in output:
        print(f"{case} at {factor}x has status {status}:\n{output}")
        return math.inf, math.inf
    compiling = int(output.split()[-1]) / 1000
    return usage.ru_utime + usage.ru_stime + compiling, usage.ru_maxrss / 1024


def is_in_proportion(case):
    least, usual, large = (cost(case, factor) for factor in (0, 1, 10))
    costs = zip(least, usual, large, NOISE, strict=True)
    verdict = all(big - base <= WORST_GROWTH * max(small - base, noise) for base, small, big, noise in costs)
    figures = "".join(f"{seconds:8.2f} s {memory:4.0f} MiB" for seconds, memory in (least, usual, large))
    print(f"{case:16}{figures}{'' if verdict else '  out of proportion'}", flush=True)
    return verdict


if __name__ == "__main__":
    cases = sys.argv[1:] or re.findall(r'add\("([\w-]+)"', SIZES.source.read_text())
    sys.exit(not all([is_in_proportion(case) for case in cases]))
