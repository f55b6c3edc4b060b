"""Compare HotSpot with samovar's interpreter, compiler and saved code on random programs.

Other options go to samovar. A program that differs is kept in build/fuzzing/.
"""

import argparse
import sys
from collections import Counter
from pathlib import Path

from tests.fuzzing.comparison import try_seed
from tests.support.foreign import FOREIGN_NAMES, foreign_vm

METHODS = 250
FOLDER = Path(__file__).parents[2] / "build/fuzzing"

parser = argparse.ArgumentParser(prog="python -m tests.fuzzing", description=__doc__)
parser.add_argument("first_seed", type=int)
parser.add_argument("programs", type=int, help=f"of {METHODS} methods each")
parser.add_argument("--target", choices=FOREIGN_NAMES, help="run samovar under qemu")
given, options = parser.parse_known_args()

totals, differing = Counter(), 0
for seed in range(given.first_seed, given.first_seed + given.programs):
    complaint, counts = try_seed(seed, FOLDER, METHODS, given.target and foreign_vm(given.target), options)
    totals += counts
    differing += complaint is not None
    print(f"seed {seed}: {complaint or 'the same'}", flush=True)
print(*(f"{count:,} {what}" for what, count in totals.items()), f"{differing} programs differ", sep=", ")
sys.exit(differing > 0)
