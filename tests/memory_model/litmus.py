"""Race threads through the litmus tests, interpreted and compiled, and count what the memory model forbids.

    python -m tests.memory_model.litmus SEED BATCHES [OPTIONS…]

The tests named `allowed` count legal outcomes of a race, which show that the threads did meet.
"""

import sys
from pathlib import Path

from benchmarks.compiling import compile_java
from samovar.spec.versions import ANNOTATIONS_JAR
from tests.support.vms import hotspot_vm, samovar_vm

MODES = {"interpreted": ["-Xint"], "compiled": ["-Xbatch", "-XX:+CompileThoroughly", "-XX:CompileOnly=Litmus"]}


def outcomes(seed, batches, *options):
    vm, source = samovar_vm(), Path(__file__).with_name("Litmus.java")
    classes = compile_java(hotspot_vm().home, [source], ["-cp", str(vm.home / ANNOTATIONS_JAR)])
    done = vm.run(*options, "-cp", classes, "Litmus", seed, batches, timeout=3600)
    assert done.status == 0 and not done.statistics["compiler"]["failed"], done.stderr
    return {name: int(count) for name, count in map(str.split, done.stdout.splitlines())}


def forbidden(counts):
    return {name: count for name, count in counts.items() if count and not name.startswith("allowed")}


if __name__ == "__main__":
    has_failed = False
    for mode, flags in MODES.items():
        counts = outcomes(*sys.argv[1:3], *flags, *sys.argv[3:])
        print(f"{mode}: {len(counts)} tests, of which these counted:", {name: n for name, n in counts.items() if n})
        has_failed |= bool(forbidden(counts))
    sys.exit(has_failed)
