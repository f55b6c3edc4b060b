"""Counters, each declared in the module that counts, and written as JSON at exit by -XX:StatsFile.

FAILED = counter("compiler", "failed")      # {"compiler": {"failed": 0}}
"""

from __future__ import annotations

from samovar.lowlevel import Atomic, Struct, inline, static


class Counter(Struct):
    total: Atomic[int]

    @inline
    def add(self, amount: int = 1) -> None:
        """An atomic addition: keep it off the hottest paths."""
        self.total.fetch_add(amount)

    @inline
    def set(self, amount: int) -> None:
        self.total.store_relaxed(amount)

    @property
    def value(self) -> int:
        return self.total.load_relaxed()


COUNTERS: dict[tuple[str, str], Counter] = {}


def counter(group: str, name: str) -> Counter:
    """The counter `name` of `group`, declared at build time. Modules that name the same counter share it."""
    if (group, name) not in COUNTERS:
        COUNTERS[group, name] = static(Counter)
    return COUNTERS[group, name]
