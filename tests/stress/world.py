"""Compile every method of java.base, and list those that fail.

python -m tests.stress.world [OPTIONS…]
"""

import sys
from pathlib import Path

from tests.support.programs import Program
from tests.support.vms import samovar_vm

WORLD = Program(Path(__file__).with_name("World.java"))
LONGEST_SECONDS = 4 * 3600


def compile_the_world(*options):
    """Give how many methods were compiled, and a line for each that failed."""
    at_exit_alone = ("-XX:CompileThreshold=1g", "-XX:BackEdgeThreshold=1g")
    flags = ("-Xbatch", "-XX:+CompileTheWorld", "-XX:+PrintCompilation", *at_exit_alone, *options)
    outcome = samovar_vm().run(*WORLD.arguments(*flags), timeout=LONGEST_SECONDS)
    failures = [line for line in outcome.stdout.splitlines() if line.startswith("compiled:") and "FAILED" in line]
    if outcome.status:
        return 0, [*failures, outcome.stdout[-300:], outcome.stderr]
    return outcome.statistics["compiler"]["compiled"], failures


if __name__ == "__main__":
    compiled, failures = compile_the_world(*sys.argv[1:])
    print(*failures, f"{compiled:,} methods compiled, {len(failures)} failures", sep="\n")
    sys.exit(bool(failures))
