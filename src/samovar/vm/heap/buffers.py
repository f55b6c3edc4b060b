"""The slow paths of allocation: zeroing a buffer's next step, new buffers, and large and pinned objects."""

from __future__ import annotations

from samovar.lowlevel import Address, Struct, cold, fill_bytes, static, unlikely
from samovar.vm.heap.cards import note_object
from samovar.vm.heap.mutator import Mutator
from samovar.vm.heap.objects import write_gap
from samovar.vm.heap.pinning import pinned
from samovar.vm.heap.regions import (
    LARGE,
    LARGE_SIZE,
    PINNED,
    REGION_SIZE,
    YOUNG,
    YOUNG_LARGE,
    Region,
    layout,
    region_at,
)
from samovar.vm.heap.sizing import sizing
from samovar.vm.heap.snapshot import hand_over_log, snapshot
from samovar.vm.heap.space import regions_for, space, take_regions
from samovar.vm.launch.flags import flag
from samovar.vm.launch.statistics import counter
from samovar.vm.threads.thread import current_thread

ZEROING_STEP = 16 << 10  # Small enough to stay in the first-level cache until it is used.
SMALLEST_BUFFER = 2 << 10
WASTE_FRACTION = 16  # A buffer with more than this part left is kept, and an object that does not fit goes elsewhere.

COLLECT_EVERY = flag("CollectEvery", 0, "Collect at every nth allocation, to expose references that were not tracked.")
ALLOCATED_BY_ENDED = counter("heap", "bytes_allocated_by_ended_threads")


class Nursery(Struct):
    """Guarded by the space's lock."""

    eden: Region | None  # The region that buffers are being cut from.
    taken: int  # The regions taken for young objects since the last collection.
    stress_count: int


nursery = static(Nursery)


def attach_mutator(mutator: Mutator) -> None:
    mutator.cards = layout.cards
    mutator.marking = snapshot.marking


def detach_mutator(mutator: Mutator) -> None:
    retire_buffer(mutator)
    ALLOCATED_BY_ENDED.add(mutator.allocated)
    mutator.allocated = 0
    hand_over_log(mutator)
    mutator.overwritten.release()
    mutator.critical.release()


def retire_buffer(mutator: Mutator) -> None:
    write_gap(mutator.top, mutator.end)
    mutator.allocated -= mutator.end - mutator.top
    mutator.top = Address.null()
    mutator.limit = Address.null()
    mutator.end = Address.null()


@cold
def allocate_slowly(size: int) -> Address:
    """Zeroed young memory, which the caller gives a header before the next safepoint."""
    from samovar.vm.heap.collector import collect_for_stress

    mutator = current_thread().mutator
    if unlikely(COLLECT_EVERY.value > 0):
        nursery.stress_count += 1
        if nursery.stress_count % COLLECT_EVERY.value == 0:
            collect_for_stress()
    if size > min(mutator.end - mutator.top, LARGE_SIZE):
        return _allocate_collecting(mutator, size, is_pinned=False)
    return _allocate_in_buffer(mutator, size)


def allocate_pinned(size: int) -> Address:
    return _allocate_collecting(current_thread().mutator, size, is_pinned=True)


def _allocate_in_buffer(mutator: Mutator, size: int) -> Address:
    start = mutator.top
    mutator.top = start + size
    zeroed = mutator.limit
    step = 0 if COLLECT_EVERY.value > 0 else ZEROING_STEP  # With no step, every allocation comes here.
    mutator.limit = min(mutator.top + step, mutator.end)
    _zero(zeroed, mutator.limit)
    return start


def _allocate_collecting(mutator: Mutator, size: int, is_pinned: bool) -> Address:
    from samovar.vm.heap.collector import keep_pace, make_room

    keep_pace(regions_for(size))
    has_collected = False
    while True:
        collections = sizing.collections
        if size > LARGE_SIZE:
            start = _allocate_large(mutator, size, LARGE if is_pinned else YOUNG_LARGE, has_collected)
        elif is_pinned:
            start = _allocate_small_pinned(size)
        else:
            start = _allocate_small(mutator, size, has_collected)
        if start:
            return start
        has_collected = make_room(regions_for(size), collections)


def _take(count: int, state: int, ignores_eden_size: bool) -> Region | None:
    """Regions for new objects, unless it is time to collect."""
    if space.used + count > sizing.max_regions:
        return None
    if not ignores_eden_size and nursery.taken > 0 and nursery.taken + count > sizing.eden_regions:
        return None
    region = take_regions(count, state)
    if region is not None and state >= YOUNG:
        nursery.taken += count
    return region


def _allocate_small(mutator: Mutator, size: int, has_collected: bool) -> Address:
    keeps_buffer = (mutator.end - mutator.top) * WASTE_FRACTION > mutator.buffer_size
    buffer_size = min(max(2 * mutator.buffer_size, SMALLEST_BUFFER), REGION_SIZE)
    with space.lock:
        eden = nursery.eden
        if eden is None or eden.end - eden.top < size:
            eden = _take(1, YOUNG, has_collected)
            if eden is None:
                return Address.null()
            nursery.eden = eden
        start = eden.top
        end = min(start + (size if keeps_buffer else max(size, buffer_size)), eden.end)
        eden.top = end
    mutator.allocated += end - start
    if keeps_buffer:
        _zero(start, end)
        return start
    retire_buffer(mutator)
    mutator.buffer_size = buffer_size
    mutator.top = start
    mutator.limit = start
    mutator.end = end
    return _allocate_in_buffer(mutator, size)


def _allocate_small_pinned(size: int) -> Address:
    with space.lock:
        while not (start := pinned.take(size)):
            region = _take(1, PINNED, ignores_eden_size=True)
            if region is None:
                return Address.null()
            pinned.region = region
    fill_bytes(start, 0, size)
    note_object(start, size)
    return start


def _allocate_large(mutator: Mutator, size: int, state: int, has_collected: bool) -> Address:
    with space.lock:
        region = _take(regions_for(size), state, has_collected)
        if region is None:
            return Address.null()
        region.top = region.start + size
    mutator.allocated += size
    for offset in range(0, size, REGION_SIZE):
        _zero(region.start + offset, min(region.end + offset, region.top))
    return region.start


def _zero(start: Address, end: Address) -> None:
    """Zero part of one region, unless it is fresh from the system."""
    if region_at(start).is_touched:
        fill_bytes(start, 0, end - start)
