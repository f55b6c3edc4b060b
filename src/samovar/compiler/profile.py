"""What the interpreter saw in one method. It guides speculation, and nothing depends on its being true."""

from typing import NamedTuple

from samovar.compiler.directory import Directory
from samovar.compiler.graph.entities import JavaClass
from samovar.spec.questions import Site

SITE_HEADER_WORDS = 3
ENOUGH_SAMPLES = 24  # Runs of a site, before what it never did is believed not to happen.
BRANCH, SWITCH, CALL, TYPES, LOOP, HANDLER, TRAPS = (int(site) for site in Site)


class Types(NamedTuple):
    rows: list[tuple[int, JavaClass]]  # Counts and classes, the most frequent first.
    others: int
    nulls: int

    @property
    def total(self) -> int:
        return self.others + sum(count for count, _ in self.rows)


class Profile:
    def __init__(self, numbers: tuple[int, ...], directory: Directory) -> None:
        self.invocations = numbers[0]
        self._directory = directory
        self._sites: dict[tuple[int, int], tuple[int, ...]] = {}
        start = 1
        while start < len(numbers):
            counts = start + SITE_HEADER_WORDS
            bci, site, length = numbers[start:counts]
            start = counts + length
            self._sites[bci, site] = numbers[counts:start]

    def counts(self, bci: int, site: int) -> tuple[int, ...]:
        """Empty where nothing was counted."""
        return self._sites.get((bci, site), ())

    def count(self, bci: int, site: int) -> int:
        return self._sites.get((bci, site), (0,))[0]

    def has_trapped(self, bci: int, reason: int) -> bool:
        return bool(self.count(bci, TRAPS) >> reason & 1)

    def types(self, bci: int) -> Types:
        others, nulls, *pairs = self._sites.get((bci, TYPES), (0, 0))
        rows = [(count, self._directory[handle]) for handle, count in zip(pairs[::2], pairs[1::2], strict=True)]
        rows.sort(key=lambda row: -row[0])
        return Types(rows, others, nulls)
