"""The pauses: which one an allocation needs, and what each does before and after its collection."""

from __future__ import annotations

from contextlib import contextmanager
from typing import TYPE_CHECKING

from samovar.lowlevel import Struct, bit_count, static
from samovar.vm.exceptions import out_of_memory
from samovar.vm.heap.adoption import adopt_young_regions, can_adopt
from samovar.vm.heap.buffers import nursery, retire_buffer
from samovar.vm.heap.compaction import collect_fully
from samovar.vm.heap.cycle import (
    Phase,
    abandon_cycle,
    await_progress,
    background_held,
    cycle,
    finish_marking,
    free_bytes,
    is_behind,
    start_marking,
)
from samovar.vm.heap.gang import gang, thread_nanos
from samovar.vm.heap.history import Collection, now, record_collection
from samovar.vm.heap.references import CLEAR_ALL_SOFT, advance_soft_clock, soft_cutoff
from samovar.vm.heap.regions import CANDIDATE, YOUNG, regions_in_use
from samovar.vm.heap.residency import lacks_pages
from samovar.vm.heap.sizing import sizing
from samovar.vm.heap.space import find_free_run, space, unused_reserve
from samovar.vm.heap.survival import AGES, survival
from samovar.vm.heap.sweeping import candidates
from samovar.vm.heap.usage import (
    ADOPTION_COUNT,
    FULL_COUNT,
    FULL_NANOS,
    MIXED_COUNT,
    REMARK_COUNT,
    REMARK_NANOS,
    YOUNG_COUNT,
    YOUNG_NANOS,
    log_pause,
)
from samovar.vm.heap.verification import verify_heap
from samovar.vm.heap.young import collect_young
from samovar.vm.launch.clock import monotonic_nanos
from samovar.vm.launch.flags import flag
from samovar.vm.launch.statistics import Counter
from samovar.vm.threads.safepoints import all_threads, stopped_world

if TYPE_CHECKING:
    from collections.abc import Iterator

CONCURRENT_THREADS = flag("ConcGCThreads", 1, "With 0, full collections take the place of concurrent marking.")
STRESS_FULL_INTERVAL = 64  # One in this many of -XX:CollectEvery's collections is full.

NORMAL = "Young (Normal) (Evacuation Pause)"
ADOPTION = "Young (Normal) (Promotion In Place)"
STARTING = "Young (Concurrent Start) (Evacuation Pause)"
MIXED = "Young (Mixed) (Evacuation Pause)"
COMPACTION = "Full (Compaction Pause)"


class History(Struct):
    last_full_end: int
    work_nanos: int  # The processor time that the last pause took its thread, which other processes cannot inflate.


history = static(History)


@contextmanager
def _heap_stopped() -> Iterator[None]:
    with stopped_world(), background_held():
        yield


@contextmanager
def _pause(kind: str, count: Counter, nanos: Counter) -> Iterator[None]:
    for thread in all_threads():
        retire_buffer(thread.mutator)
    verify_heap("before", kind)
    regions_before, before = space.used, now()
    start = monotonic_nanos()
    work_start = thread_nanos()
    yield
    history.work_nanos = thread_nanos() - work_start
    pause_nanos = monotonic_nanos() - start
    count.add()
    nanos.add(pause_nanos)
    log_pause(kind, regions_before, pause_nanos)
    if count is not REMARK_COUNT:
        cause = kind[kind.rfind(" (") + len(" (") : -1]
        record_collection(Collection(count.value, count is FULL_COUNT, cause, before, now()))
    verify_heap("after", kind)


def make_room(regions: int, collections: int) -> bool:
    """Collect until some adjacent regions can be had, or raise OutOfMemoryError.

    Returns False, having done nothing, if another thread has collected since the caller saw the count `collections`.
    """
    if regions > sizing.max_regions:
        raise out_of_memory("Java heap space")
    with _heap_stopped():
        if sizing.collections != collections:
            return False
        _collect_young()
        if not _has_room(regions):
            _collect_fully(COMPACTION, soft_cutoff(free_bytes()))
        if not _has_room(regions):
            _collect_fully(COMPACTION, CLEAR_ALL_SOFT)
        if _has_room(regions):
            return True
    raise out_of_memory("Java heap space")


def _has_room(regions: int) -> bool:
    with space.lock:
        return space.used + regions <= sizing.max_regions and find_free_run(regions) != 0


def collect_everything(kind: str = "Full (System.gc())") -> None:
    with _heap_stopped():
        _collect_fully(kind, soft_cutoff(free_bytes()))


def request_marking() -> None:
    """Start a cycle unless one is under way, for the sake of memory outside the heap that it can free."""
    with _heap_stopped():
        _collect_young(wants_marking=True)


def collect_for_stress() -> None:
    with _heap_stopped():
        if sizing.collections % STRESS_FULL_INTERVAL == STRESS_FULL_INTERVAL - 1:
            _collect_fully("Full (Stress)", soft_cutoff(free_bytes()))
        else:
            _collect_young()


def keep_pace(regions: int) -> None:
    """A thread is about to take memory, so it serves the concurrent cycle first."""
    if is_behind():
        await_progress(regions)
    if cycle.phase == Phase.MARKED:
        with _heap_stopped():
            _remark()


def _remark() -> None:
    if cycle.phase == Phase.MARKED:
        with _pause("Remark", REMARK_COUNT, REMARK_NANOS):
            finish_marking()


def _collect_young(wants_marking: bool = False) -> None:
    _remark()
    is_due = cycle.phase == Phase.IDLE and (wants_marking or sizing.wants_marking(space.used - nursery.taken))
    is_concurrent = CONCURRENT_THREADS.value > 0
    groups = candidates.next_groups(survival.young_copied) if cycle.phase == Phase.MIXING else 0
    if (is_due and not is_concurrent) or not _can_evacuate(groups):
        _collect_fully(COMPACTION, soft_cutoff(free_bytes()))
        return
    if _should_adopt():
        _adopt(starts_marking=is_due)
    else:
        _evacuate(groups, starts_marking=is_due)
    _start_new_eden()


def _should_adopt() -> bool:
    has_candidates = cycle.phase >= Phase.SWEEPING and candidates.group_count > 0
    return not has_candidates and survival.favours_adoption(nursery.taken, space.used - nursery.taken) and can_adopt()


def _adopt(starts_marking: bool) -> None:
    with _pause(STARTING if starts_marking else ADOPTION, YOUNG_COUNT, YOUNG_NANOS):
        adopt_young_regions()
        if starts_marking:
            start_marking()
    survival.adopted += nursery.taken
    sizing.period.pause_nanos += history.work_nanos
    ADOPTION_COUNT.add()


def _evacuate(groups: int, starts_marking: bool) -> None:
    survival.tenures_all = starts_marking
    with _pause(STARTING if starts_marking else NORMAL if groups == 0 else MIXED, YOUNG_COUNT, YOUNG_NANOS):
        evacuation_nanos = collect_young(groups, skips_unmarked=cycle.phase == Phase.SWEEPING)
        if starts_marking:
            start_marking()
        if groups != 0:
            MIXED_COUNT.add()
            candidates.next_group += bit_count(groups)
            if candidates.next_group == candidates.group_count:
                cycle.phase = Phase.IDLE
    sizing.after_young(history.work_nanos, evacuation_nanos)


def _can_evacuate(groups: int) -> bool:
    """Whether the reserve holds the copies even if all survives, and packs as badly as it can."""
    moving = 0
    for region in regions_in_use():
        if region.state == YOUNG or (region.state == CANDIDATE and groups >> region.group & 1 != 0):
            moving += 1
    return unused_reserve() >= 2 * moving + 1 + gang.size * AGES


def _collect_fully(kind: str, cutoff: int) -> None:
    with _pause(kind, FULL_COUNT, FULL_NANOS):
        abandon_cycle()
        collect_fully(cutoff)
        sizing.after_full()
    history.last_full_end = monotonic_nanos()
    cycle.wants_trimming = True
    _start_new_eden()


def _start_new_eden() -> None:
    for thread in all_threads():
        thread.mutator.buffer_size //= 4
    nursery.eden = None
    nursery.taken = 0
    sizing.collections += 1
    sizing.used_after = space.used
    cycle.wants_touching = gang.size > 1 and lacks_pages(sizing.coming_use() - space.used)
    advance_soft_clock()
