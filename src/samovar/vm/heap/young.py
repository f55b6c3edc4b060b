"""A young collection: evacuate every young region, and with them some groups of old candidates if it is *mixed*."""

from __future__ import annotations

from typing import Annotated

from samovar.lowlevel import NULL, Address, Atomic, Inline, Length, List, Ptr, Ref, Struct, static, u64
from samovar.vm.heap.cards import CardRun, dirty_cards, dirty_cards_of_groups, take_dirty_cards
from samovar.vm.heap.critical import critical_arrays
from samovar.vm.heap.evacuation import Evacuator, is_unreached
from samovar.vm.heap.gang import MAX_WORKERS, await_helpers, find_work, gang, thread_nanos
from samovar.vm.heap.objects import FORWARDED, first_half, header_at, make_header
from samovar.vm.heap.references import process_references
from samovar.vm.heap.regions import (
    CANDIDATE,
    EVACUATING,
    OLD,
    THREATENED_LARGE,
    YOUNG,
    YOUNG_LARGE,
    Region,
    is_young,
    region_at,
    regions_in_use,
    state_of,
)
from samovar.vm.heap.roots import registry
from samovar.vm.heap.space import forget_groups, free_region, space
from samovar.vm.heap.strong_roots import gather_roots
from samovar.vm.heap.survival import AGES, OLD_AGE, survival

RUNS_PER_CLAIM = 64
RUNS_AHEAD = 3
RUNS_BEFORE_HELP = 2048


class HeldArray(Struct):
    start: Address
    header: u64


class YoungCollection(Struct):
    evacuated: Inline[List[Region]]
    held: Inline[List[Inline[HeldArray]]]
    runs: Inline[List[Inline[CardRun]]]
    next_run: Atomic[int]
    workers: Annotated[Ptr[Inline[Evacuator]], Length(MAX_WORKERS)]


_collection = static(YoungCollection)


def collect_young(groups: int, skips_unmarked: bool) -> int:
    """The world is stopped and the buffers are retired. `groups` is a mask. Returns how long the copying took."""
    for index in range(gang.size):
        _collection.workers[index].prepare(index > 0, skips_unmarked)
    leader = _collection.workers[0]
    _choose_regions(groups)
    roots = gather_roots(THREATENED_LARGE)
    _hold_critical_arrays()
    if groups != 0:
        dirty_cards_of_groups(groups)
        _list_threatened_roots()
    take_dirty_cards(_collection.runs)
    _collection.next_run.store_relaxed(0)
    start = thread_nanos()
    if len(_collection.runs) >= RUNS_BEFORE_HELP:
        leader.go_parallel()
    for slot in roots:
        leader.visit_rarely(slot, is_old=False)
    for root in registry.young:
        if not root.is_weak:
            leader.visit_rarely(root.slot, is_old=False)
    evacuate_with_gang(0)
    await_helpers()
    nanos = thread_nanos() - start
    _settle_weak_references(leader)
    _finish()
    return nanos


def evacuate_with_gang(number: int) -> None:
    worker = _collection.workers[number]
    runs = _collection.runs
    while (first := _collection.next_run.fetch_add(RUNS_PER_CLAIM)) < len(runs):
        end = min(first + RUNS_PER_CLAIM, len(runs))
        for index in range(first, min(first + RUNS_AHEAD, end)):
            runs[index].prefetch()
        for index in range(first, end):
            if index + RUNS_AHEAD < end:
                runs[index + RUNS_AHEAD].prefetch()
            worker.scan_cards(runs[index])
        worker.drain()
    worker.drain()
    while worker.is_parallel and find_work(worker.unscanned):
        worker.drain()


def _choose_regions(groups: int) -> None:
    for age in range(AGES):
        survival.present[age] = 0
    for region in regions_in_use():
        region.holds_critical = False
    for start in critical_arrays():
        region_at(start).holds_critical = True
    _collection.evacuated.clear()
    for region in regions_in_use():
        if region.state == YOUNG:
            survival.present[region.age] += region.used
            region.become(EVACUATING + region.age)
        elif region.state == YOUNG_LARGE:
            region.become(THREATENED_LARGE)
        elif region.state == CANDIDATE and groups >> region.group & 1 != 0:
            if region.holds_critical:
                region.become(OLD)
                dirty_cards(region.start, region.top)  # Its pointers into its own group were never recorded.
                continue
            forget_groups(region)
            region.become(EVACUATING + OLD_AGE)
        else:
            continue
        _collection.evacuated.append(region)


def _hold_critical_arrays() -> None:
    """Forward each to itself. Its region stays young, with nothing else alive in it."""
    for start in critical_arrays():
        header = header_at(start)[0]
        if state_of(Ref.at(start)) >= EVACUATING and first_half(header) != FORWARDED:
            held = _collection.held.append_zeroed()
            held.start = start
            held.header = header
            header_at(start)[0] = make_header(FORWARDED, Ref.at(start).bits)


def _list_threatened_roots() -> None:
    for root_set in registry.sets:
        for root in root_set.roots():
            if state_of(root.value) >= EVACUATING:
                root.list_as_young()


def _settle_weak_references(leader: Evacuator) -> None:
    leader.is_parallel = False
    leader.discovers = False
    for index in range(1, gang.size):
        helper = _collection.workers[index]
        for bits in helper.discovered:
            leader.discovered.append(bits)
        helper.discovered.clear()
    process_references(leader, leader.discovered)
    kept = 0
    for root in registry.young:
        if root.is_weak:
            if is_unreached(root.value):
                root.value = NULL
            leader.visit_rarely(root.slot, is_old=False)
        root.is_listed = is_young(root.value)
        if root.is_listed:
            registry.young[kept] = root
            kept += 1
    registry.young.length = kept


def _finish() -> None:
    for age in range(AGES):
        survival.copied[age] = 0
        for index in range(gang.size):
            destination = _collection.workers[index].destinations[age]
            if age == OLD_AGE:
                destination.publish()  # The next collection goes on filling this old region.
            else:
                destination.close()
            survival.copied[age] += _collection.workers[index].copied[age]
    for held in _collection.held:
        header_at(held.start)[0] = held.header
        region_at(held.start).become(YOUNG)
    _collection.held.clear()
    with space.lock:
        for region in _collection.evacuated:
            if region.state >= THREATENED_LARGE:
                free_region(region)


def close_old_destinations() -> None:
    """Stop promoting into regions that marking or compaction is about to take charge of."""
    for index in range(gang.size):
        _collection.workers[index].destinations[OLD_AGE].close()
