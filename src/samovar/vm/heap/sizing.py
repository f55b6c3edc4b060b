"""How large eden is, how long objects stay young, and when the old regions are collected.

Eden starts small enough to stay in the processor's cache, and grows only while pauses take a noticeable share of the
time. The old regions are marked once they outgrow the last live set by a fixed proportion.
"""

from __future__ import annotations

from typing import Annotated

from samovar.lowlevel import Length, Ptr, Struct, static
from samovar.vm.heap.regions import REGION_SIZE
from samovar.vm.heap.space import regions_for, space
from samovar.vm.launch.flags import flag
from samovar.vm.launch.options import MIB, options

PAUSE_GOAL = flag("MaxGCPauseMillis", 200, "Eden shrinks when a young collection takes longer than this.")
MARKING_OCCUPANCY = flag(
    "InitiatingHeapOccupancyPercent", 45, "If given, marking starts when the old regions fill this much of the heap."
)

MAX_AGE = 4
SMALLEST_EDEN = 8 * MIB // REGION_SIZE
EDEN_ALLOWANCE = 32 * MIB // REGION_SIZE  # Eden may grow to this, or to the size of the rest of the heap.
SMALLEST_OLD_GROWTH = 16 * MIB // REGION_SIZE
OLD_GROWTH = 0.6
GROWING_OVERHEAD = 0.03
SHRINKING_OVERHEAD = 0.005
OVERHEAD_MEMORY = 0.7  # The weight of the past in the running averages.
LASTING_SURVIVAL = 0.7  # When this much of the oldest young objects survives, keeping them young was a waste.
NEGLIGIBLE_FRACTION = 128  # Survivors that take up less than this part of eden are cheap to copy again.
PROBE_INTERVAL = 16  # While all survivors are tenured at once, this often some are kept young to see how they fare.
NANOS_PER_MILLI = 1_000_000


class Sizing(Struct):
    """Sizes are in regions, unless they say otherwise."""

    min_regions: int
    max_regions: int
    eden_regions: int
    marking_threshold: int  # Marking starts when this many are in use, apart from eden.
    tenuring_age: int  # A survivor that is already this old is promoted.
    tenures_all: bool  # In this collection alone.

    collections: int
    survived: Annotated[Ptr[int], Length(MAX_AGE + 1)]  # In the last one, the bytes copied to each age. 0 is old.
    oldest_bytes: int  # Those that the collection before left at the tenuring age.
    unprobed: int
    average_pause: float
    average_interval: float

    def start(self) -> None:
        self.max_regions = regions_for(options.max_heap)
        self.min_regions = min(regions_for(options.initial_heap), self.max_regions)
        self.tenuring_age = 1
        self._resize_eden(max(SMALLEST_EDEN, self.min_regions // 8))
        self._set_threshold(0, 0)

    @property
    def capacity(self) -> int:
        """What the heap expects to need until the next cycle."""
        return min(max(self.min_regions, max(self.marking_threshold, space.used) + self.eden_regions), self.max_regions)

    def wants_marking(self, used: int) -> bool:
        if MARKING_OCCUPANCY.given:
            return used * 100 >= MARKING_OCCUPANCY.value * self.capacity
        return used >= self.marking_threshold

    def after_young(self, pause_nanos: int, interval_nanos: int, is_typical: bool) -> None:
        """A collection is not typical if it tenured everything, or evacuated old regions too."""
        if is_typical:
            self._choose_tenuring_age()
        self.oldest_bytes = self.survived[self.tenuring_age] if self.tenuring_age > 0 else 0
        self.average_pause = self.average_pause * OVERHEAD_MEMORY + float(pause_nanos)
        self.average_interval = self.average_interval * OVERHEAD_MEMORY + float(interval_nanos)
        overhead = self.average_pause / self.average_interval
        eden = self.eden_regions
        if pause_nanos > PAUSE_GOAL.value * NANOS_PER_MILLI:
            eden = eden * PAUSE_GOAL.value * NANOS_PER_MILLI // pause_nanos * 3 // 4
        elif overhead > GROWING_OVERHEAD and 2 * pause_nanos < PAUSE_GOAL.value * NANOS_PER_MILLI:
            eden = max(eden, min(eden * 3 // 2 + 1, max(EDEN_ALLOWANCE, max(space.used, self.min_regions // 3))))
        elif overhead < SHRINKING_OVERHEAD:
            eden = min(eden, max(eden * 7 // 8, SMALLEST_EDEN))
        self._resize_eden(eden)

    def _choose_tenuring_age(self) -> None:
        copied = 0
        for age in range(MAX_AGE + 1):
            copied += self.survived[age]
        if copied * NEGLIGIBLE_FRACTION < self.eden_regions * REGION_SIZE:
            self.tenuring_age = min(self.tenuring_age + 1, MAX_AGE)
        elif self.tenuring_age == 0:
            self.unprobed += 1
            if self.unprobed % PROBE_INTERVAL == 0:
                self.tenuring_age = 1
        elif self.oldest_bytes > 0:
            if float(self.survived[0]) > LASTING_SURVIVAL * float(self.oldest_bytes):
                self.tenuring_age -= 1
            elif self.survived[0] * NEGLIGIBLE_FRACTION > self.eden_regions * REGION_SIZE:
                self.tenuring_age = min(self.tenuring_age + 1, MAX_AGE)

    def _resize_eden(self, wanted: int) -> None:
        """Unless -Xmn fixes it, eden leaves half of the room that remains for its survivors."""
        if options.young_size > 0:
            wanted = regions_for(options.young_size)
        else:
            wanted = min(wanted, (self.max_regions - space.used) // 2)
        self.eden_regions = max(wanted, 1)

    def after_marking(self, live_bytes: int, freeable_bytes: int) -> None:
        self._set_threshold(regions_for(live_bytes), space.used - regions_for(freeable_bytes))

    def after_full(self) -> None:
        self._set_threshold(space.used, space.used)
        self._resize_eden(max(self.eden_regions, SMALLEST_EDEN))

    def _set_threshold(self, live: int, used: int) -> None:
        """Near the limit, marking starts early enough to finish before the heap fills."""
        wanted = max(live + max(int(float(live) * OLD_GROWTH), SMALLEST_OLD_GROWTH), self.min_regions // 2)
        wanted = max(wanted, used + SMALLEST_OLD_GROWTH // 2)
        self.marking_threshold = min(wanted, live + (self.max_regions - live) // 3)


sizing = static(Sizing)
