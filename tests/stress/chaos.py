"""Run real programs while their code is deoptimized at random, and while their compiler is killed at random.

python -m tests.stress.chaos SEED WORKLOAD…
"""

import json
import sys
import tempfile
from pathlib import Path

from benchmarks.workloads import Prepared, find_workloads
from tests.stress.faults import faulty_compiler
from tests.support.vms import hotspot_vm, samovar_vm

TIMEOUT = 900
COUNTED = ("compiled", "deoptimizations", "invalidations", "processes")


def modes(seed):
    vm = samovar_vm()
    # In so small a cache, the room of invalidated code is soon used again.
    invalidating = ["-XX:DeoptimizeEvery=20", f"-XX:StressSeed={seed}", "-XX:ReservedCodeCacheSize=2m"]
    return {
        "deoptimized": [faulty_compiler(vm, seed, "deoptimize"), *invalidating],
        "killed": [faulty_compiler(vm, seed, "die")],
    }


def endure(workload, seed, *options):
    """Yield each mode, what was wrong with its run or None, and the compiler's counters."""
    with Prepared(workload, hotspot_vm().home) as prepared, tempfile.TemporaryDirectory() as folder:
        expected = prepared.run(hotspot_vm().java, ["-Dseconds=0", "-XX:TieredStopAtLevel=1"], TIMEOUT)
        assert not expected.failure, expected.failure
        for mode, flags in modes(seed).items():
            counters = Path(folder, mode)
            flags += ["-Dseconds=2", "-XX:-UseSavedCode", f"-XX:StatsFile={counters}", *options]
            actual = prepared.run(samovar_vm().java, flags, TIMEOUT)
            complaint = actual.failure or (None if actual.digest == expected.digest else "another output")
            counts = {} if actual.failure else json.loads(counters.read_text())["compiler"]
            yield mode, complaint, {name: counts.get(name) for name in COUNTED}


if __name__ == "__main__":
    has_failed = False
    for workload in (each for name in sys.argv[2:] for each in find_workloads(name)):
        for mode, complaint, counts in endure(workload, int(sys.argv[1])):
            print(f"{workload.name}, {mode}: {complaint or 'the same'}; {counts}", flush=True)
            has_failed |= complaint is not None
    sys.exit(has_failed)
