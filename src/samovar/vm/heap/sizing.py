"""How large eden is, and when the old regions are collected.

Eden starts small enough to stay in the processor's cache. It grows only while a larger one would save a noticeable
share of the time: objects that last are copied once whatever its size, so their cost does not count. But when
marking shows that they die soon after, eden may leap to a size that outlasts them.
"""

from __future__ import annotations

import math

from samovar.lowlevel import Inline, Struct, libc, static
from samovar.vm.heap.regions import REGION_SIZE
from samovar.vm.heap.space import regions_for, space
from samovar.vm.heap.survival import OLD_AGE, survival
from samovar.vm.launch.clock import NANOS_PER_MILLI, clock_nanos, uptime_nanos
from samovar.vm.launch.flags import flag
from samovar.vm.launch.options import MIB, options

PAUSE_GOAL = flag("MaxGCPauseMillis", 200, "Eden shrinks when a young collection takes longer than this.")
MARKING_OCCUPANCY = flag(
    "InitiatingHeapOccupancyPercent", 45, "If given, marking starts when the old regions fill this much of the heap."
)

SMALLEST_EDEN = 8 * MIB // REGION_SIZE
EDEN_ALLOWANCE = 32 * MIB // REGION_SIZE  # Past this, and half the live set, growth needs ever more overhead.
TOLERATED_OVERHEAD = 0.02
SHRINKING_FRACTION = 0.2  # Of the tolerated overhead.
OVERHEAD_MEMORY = 0.7  # The weight of the past in the running sums.
SLOWEST_COPY = 4  # In nanoseconds a byte. Evacuation that takes longer was spent on cards that led nowhere.

TYPICAL_COPY = 2
LONGEST_LEAP = 3  # As a factor. Promoted garbage may keep young objects alive, and then no eden outlasts them.
LEAP_MARGIN = 2.5  # A leap must save this many times the overhead that its size has to warrant.

SMALLEST_HEADROOM = 16 * MIB // REGION_SIZE
MARKING_DUTY = 4  # The headroom aims to keep the marker busy for one part in this many.


class Findings(Struct):
    """What a marking found."""

    live_bytes: int
    recent_bytes: int  # Those of them that were promoted within the last few cycles.
    dead_bytes: int
    retained: int  # The regions that the live set will occupy.
    growth: int  # The regions promoted while it was being marked.
    marker_nanos: int  # In all the cycles so far.


class Stopwatch(Struct):
    """Measures elapsed time, less any for which the process did not run."""

    wall: int
    processor: int

    def lap(self) -> int:
        wall = uptime_nanos()
        processor = clock_nanos(libc.CLOCK_PROCESS_CPUTIME_ID)
        nanos = min(wall - self.wall, processor - self.processor)
        self.wall = wall
        self.processor = processor
        return max(nanos, 1)


class Period(Struct):
    """The young collections since the last marking."""

    pause_nanos: int
    elapsed_nanos: int
    earlier_marker_nanos: int
    earlier_live_bytes: int


class Sizing(Struct):
    """Sizes are in regions, unless they say otherwise."""

    min_regions: int
    max_regions: int
    eden_regions: int
    live: int  # As the last marking found it.
    marking_threshold: int  # Marking starts when this many are in use, apart from eden.
    used_after: int  # The last collection.
    collections: int
    avoidable_nanos: float
    elapsed_nanos: float
    stopwatch: Inline[Stopwatch]
    period: Inline[Period]

    def start(self) -> None:
        self.max_regions = regions_for(options.max_heap)
        self.min_regions = min(regions_for(options.initial_heap), self.max_regions)
        self._resize_eden(SMALLEST_EDEN)
        self._set_threshold(0, 0, 0)

    @property
    def capacity(self) -> int:
        """What the heap expects to need until the next cycle."""
        return min(max(self.min_regions, max(self.marking_threshold, space.used) + self.eden_regions), self.max_regions)

    def coming_use(self) -> int:
        """How many regions may be in use at the height of the next collection."""
        return self.used_after + self.eden_regions + regions_for(survival.young_copied * 3 // 2)

    def overrun(self) -> int:
        """How far the heap may grow during a cycle that starts now."""
        return space.used + min(max(space.used // 4, SMALLEST_HEADROOM), (self.max_regions - space.used) // 3)

    def wants_marking(self, used: int) -> bool:
        if MARKING_OCCUPANCY.given:
            return used * 100 >= MARKING_OCCUPANCY.value * self.capacity
        return used >= self.marking_threshold

    @property
    def price(self) -> float:
        """The overhead that warrants each region of a large eden."""
        return TOLERATED_OVERHEAD / float(max(EDEN_ALLOWANCE, max(self.live // 2, self.min_regions // 3)))

    def after_young(self, pause_nanos: int, evacuation_nanos: int) -> None:
        interval_nanos = self.stopwatch.lap()
        self.period.pause_nanos += pause_nanos
        self.period.elapsed_nanos += interval_nanos
        survival.learn()
        copied = survival.young_copied + survival.copied[OLD_AGE]
        lasting = copied - survival.short_lived
        lasting_nanos = min(evacuation_nanos * lasting // max(copied, 1), lasting * SLOWEST_COPY)
        self.avoidable_nanos = self.avoidable_nanos * OVERHEAD_MEMORY + float(pause_nanos - lasting_nanos)
        self.elapsed_nanos = self.elapsed_nanos * OVERHEAD_MEMORY + float(interval_nanos)
        overhead = self.avoidable_nanos / self.elapsed_nanos
        tolerated = max(self.price * float(self.eden_regions), TOLERATED_OVERHEAD)
        goal = PAUSE_GOAL.value * NANOS_PER_MILLI
        eden = self.eden_regions
        if pause_nanos > goal:
            eden = eden * goal // pause_nanos * 3 // 4
        elif overhead > tolerated and 2 * pause_nanos < goal:
            eden = eden * 5 // 4 + 1
        elif eden < SMALLEST_EDEN and 2 * pause_nanos < goal:
            eden += 1
        elif overhead < tolerated * SHRINKING_FRACTION:
            eden = min(eden, max(eden * 7 // 8, SMALLEST_EDEN))
        self._resize_eden(eden)

    def _resize_eden(self, wanted: int) -> None:
        """Unless -Xmn fixes it, eden leaves half of the room that remains for its survivors."""
        if options.young_size > 0:
            wanted = regions_for(options.young_size)
        else:
            wanted = min(wanted, (self.max_regions - space.used) // 2)
        self.eden_regions = max(wanted, 1)

    def after_marking(self, found: Findings) -> None:
        period = self.period
        if period.elapsed_nanos > 0:
            self._consider_leap(found)
        self._set_threshold(regions_for(found.live_bytes), found.retained, found.growth)
        period.pause_nanos = 0
        period.elapsed_nanos = 0
        period.earlier_marker_nanos = found.marker_nanos
        period.earlier_live_bytes = found.live_bytes

    def _consider_leap(self, found: Findings) -> None:
        """Past the eden in which the recent live set was allocated, the cost of promotion falls as 1 / eden.

        That cost plus the price of the memory is least where the two are equal.
        """
        period = self.period
        if found.recent_bytes * TYPICAL_COPY > PAUSE_GOAL.value * NANOS_PER_MILLI or survival.rates[0] == 0.0:
            return
        gained = max(found.live_bytes - period.earlier_live_bytes, 0)
        dying = float(found.dead_bytes) / float(found.dead_bytes + gained + 1)
        nanos = period.pause_nanos + (found.marker_nanos - period.earlier_marker_nanos) // 2
        overhead = dying * min(float(nanos) / float(period.elapsed_nanos), 1.0)
        lifetime = float(regions_for(found.recent_bytes)) / survival.rates[0]
        eden = int(math.sqrt(overhead * lifetime / self.price))
        # Where objects die at random, no eden outlasts them, and a pause may copy as much as the live set.
        worst_copy = min(found.live_bytes, int(float(eden * REGION_SIZE) * survival.rates[0]))
        if worst_copy * TYPICAL_COPY > PAUSE_GOAL.value * NANOS_PER_MILLI:
            return
        if eden > 2 * self.eden_regions and LEAP_MARGIN * self.price * float(eden) < overhead:
            self._resize_eden(min(eden, LONGEST_LEAP * self.eden_regions))
            survival.forget_ages()

    def _set_threshold(self, live: int, retained: int, growth: int) -> None:
        """Near the limit, the next marking starts early enough to finish before the heap fills."""
        self.live = live
        headroom = max(min(max(growth * MARKING_DUTY, live // 2), live), SMALLEST_HEADROOM)
        headroom = max(headroom, self.eden_regions * 2 // 3)  # Survivors count too, and a cycle promotes them all.
        wanted = max(min(retained, live * 3 // 2) + headroom, self.min_regions // 2)
        self.marking_threshold = min(wanted, retained + (self.max_regions - retained) // 3)

    def after_full(self) -> None:
        self._set_threshold(space.used, space.used, 0)
        self._resize_eden(max(self.eden_regions, SMALLEST_EDEN))


sizing = static(Sizing)
