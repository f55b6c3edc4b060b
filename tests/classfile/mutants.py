"""Compare samovar's verdicts on damaged class files with HotSpot's.

python -m tests.classfile.mutants COUNT [FIRST_SEED]
"""

import sys
from collections import Counter

from tests.support.programs import JAVA_TESTS, Program
from tests.support.vms import hotspot_vm, samovar_vm

MUTANTS = Program(JAVA_TESTS / "verifier/Mutants.java")
BATCH = 50_000
ACCEPTED = "accepted"


def verdicts(vm, first, count, *flags):
    outcome = vm.run(*flags, "-cp", MUTANTS.classes(), "Mutants", first, count, timeout=1200)
    if outcome.status:
        sys.exit(f"{vm.java} exited with {outcome.status} among seeds {first} to {first + count}:\n{outcome.stderr}")
    return [line.split()[-1] for line in outcome.stdout.splitlines()[-count:]]


def main(count, first=0):
    """It fails if the VMs disagree on whether a class loads. Of two faults in one file, either may be reported."""
    tally = Counter()
    for start in range(first, first + count, BATCH):
        size = min(BATCH, first + count - start)
        pairs = zip(verdicts(hotspot_vm(), start, size), verdicts(samovar_vm(), start, size, "-Xint"), strict=True)
        for seed, (expected, actual) in enumerate(pairs, start):
            if expected == actual:
                tally["accepted by both" if actual == ACCEPTED else "refused with the same error"] += 1
            elif ACCEPTED in (expected, actual):
                tally["disputed"] += 1
                print(f"seed {seed}: HotSpot {expected}, samovar {actual}", flush=True)
            else:
                tally["refused with another error"] += 1
    print(", ".join(f"{number:,} {what}" for what, number in tally.most_common()))
    return 1 if tally["disputed"] else 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])) if sys.argv[1:] else __doc__)
