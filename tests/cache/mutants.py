"""Damage a filled cache at random, and check that the program still prints what HotSpot prints.

    python -m tests.cache.mutants FIRST_SEED COUNT

Some mutants get a valid checksum: those of profiles and of facts, which the VM must not take on trust. Machine code
does not, since whoever can forge that can run anything.
"""

import shutil
import struct
import sys
import tempfile
from collections import Counter
from pathlib import Path
from random import Random

from samovar.lowlevel import offset_of, size_of
from samovar.spec.questions import Site
from samovar.vm.code.saved import hashing
from samovar.vm.code.saved.entries import FIND, Content, Entry, Step
from samovar.vm.code.saved.profiles import HEADER_LENGTH
from samovar.vm.code.saved.store import ALIGNMENT, FEATURES_SIZE, RECORDS_START, Seal
from tests.support.programs import Program, difference, expected_outcome
from tests.support.vms import samovar_vm

SUBJECT = Program(Path(__file__).with_name("Subject.java"))
SLOT = struct.Struct("=qII")
WORD = struct.Struct("=Q")
ALL_ONES = (1 << 64) - 1


def combine(seed, value):
    left, right = seed ^ hashing.FIRST_MIXER & ALL_ONES, value ^ hashing.SECOND_MIXER & ALL_ONES
    return ((left * right ^ left * right >> 64) + left - right) & ALL_ONES


def checksum(content):
    """As `hashing.hash_bytes`, for a whole number of words."""
    words, halves = [word for (word,) in WORD.iter_unpack(content)], [0, len(content)]
    tail = int.from_bytes(content[-WORD.size :], "big") if len(words) % 2 else 0
    for position, word in enumerate(words[: len(words) // 2 * 2]):
        halves[position % 2] = combine(halves[position % 2], word)
    return combine(combine(combine(halves[0], tail) if len(words) % 2 else halves[0], tail), halves[1])


def aligned(size):
    return size + -size % ALIGNMENT


class Mutant:
    """Each public method is a mutation."""

    def __init__(self, content, slots, draw):
        self.content, self.slots, self.draw = bytearray(content), slots, draw

    def _records(self):
        places = sorted({SLOT.unpack_from(self.content, slot)[1:] for slot in self.slots})
        return [memoryview(self.content)[position * ALIGNMENT :][:size] for position, size in places]

    def _flip(self, view, start, end):
        view[self.draw.randrange(start, end)] ^= self.draw.randrange(1, 256)

    def _some_place(self):
        return self.draw.choice([self.draw.choice(self.slots), self.draw.randrange(RECORDS_START, len(self.content))])

    def record_bytes(self):
        for _ in range(self.draw.choice([1, 3, 30])):
            self._flip(self.content, RECORDS_START, len(self.content))

    def slot_bytes(self):
        for slot in self.draw.choices(self.slots, k=5):
            self._flip(self.content, slot, slot + SLOT.size)

    def crossed_slots(self):
        for _ in range(5):
            one, other = self.draw.sample(self.slots, 2)
            self.content[one + WORD.size : one + SLOT.size] = self.content[other + WORD.size : other + SLOT.size]

    def lost_page(self):
        start = self.draw.choice([0, self._some_place(), self._some_place()])
        self.content[start : start + 4096] = self.draw.choice([bytes(4096), self.draw.randbytes(4096)])

    def truncation(self):
        del self.content[self._some_place() :]

    def sealed_facts(self):
        for record in self._records():
            steps = [] if is_profile(record) else list(steps_in(record))
            if steps and self.draw.random() < 0.5:
                start, name_length = self.draw.choice(steps)
                if name_length and self.draw.random() < 0.7:
                    self._flip(record, start + size_of(Step), start + size_of(Step) + name_length)
                else:
                    self._flip(record, start + offset_of(Step, "digest"), start + size_of(Step))
                seal(record)

    def sealed_profiles(self):
        """The code is lost too, so that it is compiled again from what the profiles now say."""
        for record in self._records():
            if not is_profile(record):
                record[0] ^= 1
                continue
            numbers, start = record[size_of(Seal) + WORD.size :].cast("q"), 1
            while start < len(numbers):
                is_types, end = numbers[start + 1] == Site.TYPES, start + HEADER_LENGTH + numbers[start + 2]
                for position in range(start + HEADER_LENGTH, end):
                    if self.draw.random() < (0.15 if is_types else 0.4):
                        numbers[position] = self.draw.choice([0, 0, 1, 30, 65_535, 1 << 40])
                start = end
            seal(record)


MUTATIONS = [name for name in vars(Mutant) if not name.startswith("_")]


def seal(record):
    WORD.pack_into(record, 0, checksum(record[WORD.size :]))


def is_profile(record):
    return size_of(Seal) + (WORD.unpack_from(record, size_of(Seal))[0] + 1) * WORD.size == len(record)


def steps_in(record):
    """Yield where each starts, and the length of the name that it holds."""

    def field(name):
        return struct.unpack_from("=I", record, size_of(Seal) + offset_of(Entry, name))[0]

    if len(record) > size_of(Seal) + size_of(Entry) and field("content") in (Content.CODE, Content.SCRIPT):
        start = size_of(Seal) + aligned(size_of(Entry)) + aligned(field("blob_size")) + aligned(4 * field("name_count"))
        for _ in range(field("step_count")):
            question, count = struct.unpack_from("=HH", record, start)
            yield start, count if question == FIND else 0
            start += size_of(Step) + aligned(count if question == FIND else 4 * count)


def run(folder, compiles):
    flags = ["-Xbatch", "-XX:CompileOnly=Subject", f"-XX:{'-+'[compiles]}UseCompilerProcess"]
    outcome = SUBJECT.run(samovar_vm(), *flags, f"-XX:CodeCacheDirectory={folder}")
    return difference(expected_outcome(SUBJECT), outcome), outcome.statistics.get("compiler", {}).get("loaded")


def try_mutants(seeds, folder):
    """Count the mutations that did no harm, by kind. Any other key is a complaint."""
    shutil.rmtree(folder, ignore_errors=True)
    assert run(folder, compiles=True)[0] is None
    (store,) = folder.glob("*.code")
    content, tally = store.read_bytes(), Counter()
    table = SLOT.iter_unpack(content[FEATURES_SIZE:RECORDS_START])
    slots = [FEATURES_SIZE + number * SLOT.size for number, (_, _, size) in enumerate(table) if size]
    assert all(
        WORD.unpack_from(each)[0] == checksum(each[WORD.size :]) for each in Mutant(content, slots, None)._records()
    )
    for seed in seeds:
        mutant, mutation = Mutant(content, slots, Random(seed)), MUTATIONS[seed % len(MUTATIONS)]
        getattr(mutant, mutation)()
        store.write_bytes(mutant.content)
        complaint, loaded = run(folder, compiles=mutation == "sealed_profiles")
        tally.update({f"seed {seed}, {mutation}: {complaint}": 1} if complaint else {mutation: 1, "installed": loaded})
    return tally


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:])
    with tempfile.TemporaryDirectory() as scratch:
        tally = try_mutants(range(first, first + count), Path(scratch, "code"))
    print(*(f"{number:,} {what}" for what, number in tally.items()), sep="\n")
    sys.exit(any(what.startswith("seed") for what in tally))
