"""Compare HotSpot, samovar's interpreter and samovar's compiler on random programs.

    python -m tests.fuzzing FIRST_SEED PROGRAMS [OPTIONS…]

A program that differs is kept in build/fuzzing/.
"""

import sys
from pathlib import Path

from tests.fuzzing.comparison import METHODS, complaint_about

first_seed, count = map(int, sys.argv[1:3])
folder = Path(__file__).parents[2] / "build/fuzzing"
folder.mkdir(parents=True, exist_ok=True)
differences = 0
for seed in range(first_seed, first_seed + count):
    if complaint := complaint_about(seed, folder, sys.argv[3:]):
        differences += 1
        print(f"seed {seed}: {complaint}", flush=True)
print(f"{count * METHODS} methods in {count} programs, of which {differences} differ")
sys.exit(differences > 0)
