"""The concurrent cycle, which collects the old regions while the program runs.

    IDLE -> MARKING -> MARKED -> SWEEPING -> MIXING -> IDLE

A young collection that tenures everything starts the marking, and a short pause finishes it. One background thread
marks and sweeps. It is not a thread of the VM's: it works in short steps under a lock, which each pause takes.
"""

from __future__ import annotations

from contextlib import contextmanager
from enum import IntEnum
from typing import TYPE_CHECKING

from samovar.lowlevel import Address, Atomic, Condition, Inline, Mutex, Struct, c_callable, i32, libc, local, static
from samovar.vm.heap.bitmap import clear_marks
from samovar.vm.heap.gang import start_native_thread, thread_nanos
from samovar.vm.heap.marking import marker
from samovar.vm.heap.pinning import pinned
from samovar.vm.heap.references import soft_cutoff
from samovar.vm.heap.regions import REGION_SIZE, Region, layout, regions_in_use
from samovar.vm.heap.residency import give_back_memory, touch_ahead
from samovar.vm.heap.sizing import Findings, sizing
from samovar.vm.heap.snapshot import hand_over_log, snapshot
from samovar.vm.heap.space import free_region, regions_for, space
from samovar.vm.heap.sweeping import abandon_candidates, candidates, choose_candidates, sweep_region
from samovar.vm.heap.usage import log_cycle
from samovar.vm.heap.young import close_old_destinations
from samovar.vm.launch.clock import monotonic_nanos
from samovar.vm.threads.safepoints import all_threads, blocked

if TYPE_CHECKING:
    from collections.abc import Iterator

OBJECTS_PER_STEP = 2048
RECENT_CYCLES = 3
STEPS_PER_REGION = 16
WAIT_MICROS = 20
IDLE_NANOS = 3 * libc.NANOS_PER_SECOND  # With no pause for this long, free memory goes back to the system.


class Phase(IntEnum):
    IDLE = 0
    MARKING = 1
    MARKED = 2  # The marker has run out of work, and waits for the pause that finishes.
    SWEEPING = 3
    MIXING = 4  # Each young collection also evacuates a group of candidates.


class Cycle(Struct):
    lock: Inline[Mutex]
    resumed: Inline[Condition]
    must_yield: Atomic[i32]
    has_thread: bool
    phase: Phase
    steps: Atomic[int]  # How many steps of marking or sweeping there have been.
    overrun: int  # Once this many regions are in use, allocation waits for the cycle.
    number: int  # Of the collection that started it.
    start_nanos: int
    marker_nanos: int  # The processor time that the background thread had used when it last finished marking.
    next_swept: int  # A region's index.
    wants_touching: bool  # The heap has grown, so the next collection may need pages that it has never had.
    wants_trimming: bool  # The heap has shrunk, so there may be memory to give back.


cycle = static(Cycle)


@contextmanager
def background_held() -> Iterator[None]:
    cycle.must_yield.store_sequential(1)
    with cycle.lock:
        yield
        cycle.must_yield.store_sequential(0)
        if not cycle.has_thread:
            cycle.has_thread = start_native_thread(_work_in_background, 0)
    if cycle.phase != Phase.IDLE or cycle.wants_touching or cycle.wants_trimming:
        cycle.resumed.notify()


@c_callable
def _work_in_background(_: Address) -> Address:
    libc.pthread_setname_np(libc.pthread_self(), "GC Marker")
    cycle.lock.acquire()
    while True:
        if cycle.must_yield.load_sequential() != 0 or not _step():
            collections = sizing.collections
            if not cycle.resumed.wait_nanos(cycle.lock, IDLE_NANOS) and collections == sizing.collections:
                _trim(sizing.min_regions - space.used)


def _step() -> bool:
    """Returns whether there was anything to do."""
    if cycle.wants_touching:
        cycle.lock.release()
        has_touched = touch_ahead(sizing.coming_use() - space.used)
        cycle.lock.acquire()
        cycle.wants_touching = has_touched
    elif cycle.phase == Phase.MARKING:
        if marker.advance(OBJECTS_PER_STEP):
            cycle.marker_nanos = thread_nanos()
            cycle.phase = Phase.MARKED
    elif cycle.phase == Phase.SWEEPING:
        sweep_region(cycle.next_swept)
        cycle.next_swept += 1
        if cycle.next_swept >= layout.high:
            log_cycle(cycle.number, monotonic_nanos() - cycle.start_nanos)
            snapshot.reads_chunks = False
            cycle.phase = Phase.MIXING if candidates.group_count > 0 else Phase.IDLE
    elif cycle.wants_trimming:
        cycle.wants_trimming = False
        _trim(2 * sizing.capacity - space.used)
    else:
        return False
    cycle.steps.fetch_add(1)
    return True


def is_behind() -> bool:
    return _is_working() and sizing.used_after > cycle.overrun and cycle.has_thread


def _is_working() -> bool:
    return cycle.phase == Phase.MARKING or cycle.phase == Phase.SWEEPING


def await_progress(regions: int) -> None:
    """Pay for some regions of allocation, so that a program cannot outrun the background thread."""
    goal = cycle.steps.load_relaxed() + regions * STEPS_PER_REGION
    with blocked():
        while cycle.steps.load_acquire() < goal and _is_working():
            libc.usleep(WAIT_MICROS)


def _trim(kept: int) -> None:
    cycle.lock.release()
    give_back_memory(kept)
    cycle.lock.acquire()


def free_bytes() -> int:
    return max(sizing.max_regions - space.used, 0) * REGION_SIZE


def start_marking() -> None:
    """No young object holds a reference now, so the old regions are the whole snapshot."""
    close_old_destinations()
    for region in regions_in_use():
        if region.is_old:
            region.mark_top = region.top
            region.live = 0
    marker.begin(soft_cutoff(free_bytes()))
    _set_marking(True)
    snapshot.reads_chunks = True
    cycle.number = sizing.collections
    cycle.start_nanos = monotonic_nanos()
    cycle.overrun = sizing.overrun()
    cycle.phase = Phase.MARKING


def _set_marking(marking: bool) -> None:
    snapshot.marking = marking
    for thread in all_threads():
        thread.mutator.marking = marking
        hand_over_log(thread.mutator)


def finish_marking() -> None:
    _set_marking(False)
    marker.finish(is_concurrent=True)
    found = local(Findings, marker_nanos=cycle.marker_nanos)
    with space.lock:
        for region in regions_in_use():
            if region.is_old:
                _assess(region, found)
    found.retained -= choose_candidates() // REGION_SIZE
    sizing.after_marking(found)
    cycle.next_swept = layout.first
    cycle.phase = Phase.SWEEPING
    snapshot.phases += 1
    cycle.wants_trimming = True


def _assess(region: Region, found: Findings) -> None:
    region.sweep_top = region.top
    if region.mark_top == region.start:
        found.growth += regions_for(region.used)
        return
    found.live_bytes += region.live
    found.recent_bytes += region.live if region.cycles < RECENT_CYCLES else 0
    found.dead_bytes += region.mark_top - region.start - region.live
    if region.live == 0 and region.mark_top == region.top and region is not pinned.region:
        free_region(region)
    else:
        found.retained += regions_for(region.used)


def abandon_cycle() -> None:
    """A full collection is about to do the cycle's work."""
    _set_marking(False)
    snapshot.reads_chunks = False
    snapshot.logged.clear()
    abandon_candidates()
    for region in regions_in_use():
        clear_marks(region)
    cycle.phase = Phase.IDLE
