"""The operating system's clocks, in nanoseconds."""

from __future__ import annotations

from samovar.lowlevel import inline, libc, local
from samovar.vm.launch.options import options

NANOS_PER_MILLI = 1_000_000


@inline
def clock_nanos(clock: int) -> int:
    time = local(libc.Timespec)
    libc.clock_gettime(clock, time)
    return time.seconds * libc.NANOS_PER_SECOND + time.nanos


@inline
def monotonic_nanos() -> int:
    return clock_nanos(libc.CLOCK_MONOTONIC)


def uptime_nanos() -> int:
    return monotonic_nanos() - options.start_nanos
