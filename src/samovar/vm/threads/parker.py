"""A permit that one thread waits for and any thread grants, on a futex; and the spinning that comes before it."""

from __future__ import annotations

from collections.abc import Iterator

from samovar.lowlevel import Atomic, Struct, futex_wait, futex_wake, i32, spin_hint
from samovar.vm.launch.options import options

EMPTY = 0
GRANTED = 1
SLEEPING = 2
FOREVER = -1

FEWEST_PAUSES = 16
MOST_PAUSES = 1024


class Parker(Struct):
    state: Atomic[i32]

    @property
    def is_granted(self) -> bool:
        return self.state.load_relaxed() == GRANTED

    def take(self) -> bool:
        """Use up the permit, if it is there."""
        return self.state.exchange(EMPTY) == GRANTED

    def park(self, nanos: int) -> None:
        """Wait for the permit and use it up. It may return early. The caller must not be RUNNING."""
        if self.state.compare_exchange(EMPTY, SLEEPING) == EMPTY:
            futex_wait(self.state, SLEEPING, nanos)
        self.take()

    def unpark(self) -> None:
        if self.state.exchange(GRANTED) == SLEEPING:
            futex_wake(self.state, 1)


class Spinner(Struct):
    """Spins for longer after spinning has paid off, and for less after it has not."""

    extra_pauses: int

    def attempts(self, longest_gap: int) -> Iterator[int]:
        """Pause between attempts, twice as long each time up to a limit. Running out counts as a failure."""
        budget = FEWEST_PAUSES + self.extra_pauses if options.processors > 1 else 0
        gap = 1
        while budget > 0:
            yield budget
            for _ in range(gap):
                spin_hint()
            budget -= gap
            gap = min(2 * gap, longest_gap)
        self.extra_pauses //= 2

    def reward(self) -> None:
        self.extra_pauses = min(2 * self.extra_pauses + FEWEST_PAUSES, MOST_PAUSES)
