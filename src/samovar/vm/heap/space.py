"""The reserved address range, and the handing out of its regions.

The lowest free region is always taken first, so the heap stays dense and eden keeps coming back to the same cached
memory. More is reserved than -Xmx allows, so that a collection has room to copy into however much survives.
"""

from __future__ import annotations

from samovar.lowlevel import (
    Address,
    Inline,
    Mutex,
    Ptr,
    Struct,
    align_up,
    fill_bytes,
    libc,
    reinterpret,
    size_of,
    static,
    u8,
    u16,
    u32,
    u64,
)
from samovar.spec.layout import HEAP_CEILING, HEAP_FLOOR
from samovar.targets import machine
from samovar.vm.heap.regions import (
    CARD_COUNT,
    CARDS_PER_REGION,
    CLEAN,
    FREE,
    LARGE_TAIL,
    REGION_COUNT,
    REGION_SHIFT,
    REGION_SIZE,
    Region,
    card_index,
    layout,
)
from samovar.vm.launch.flags import flag

HUGE_PAGE_SIZE = 2 << 20
SMALL_PAGED = 4 << 20  # The bottom of the heap has small pages, since a short program may need only a few.
COPYING_SLACK = 256 << 20  # For the part-filled regions of every worker and age.
PLACEMENT_STEP = 256 << 20
ANONYMOUS = libc.MAP_PRIVATE | libc.MAP_ANONYMOUS | machine().map_no_reserve

COPY_RESERVE = flag("CopyReserve", 0, "If given, the addresses beyond -Xmx that collections may copy into.")


class Space(Struct):
    lock: Inline[Mutex]  # Guards the free regions and these fields.
    used: int  # In regions.
    peak_used: int
    lowest_free: int  # No region below this index is free.


space = static(Space)


def map_zeros(size: int) -> Address:
    """Memory that costs nothing until it is touched, or null."""
    start = libc.mmap(Address.null(), size, libc.PROT_READ | libc.PROT_WRITE, ANONYMOUS, -1, 0)
    return start if int(start) != libc.MAP_FAILED else Address.null()


def reserve_heap(max_size: int) -> bool:
    extra = min(max(COPY_RESERVE.value, 0), HEAP_CEILING) if COPY_RESERVE.given else max_size + COPYING_SLACK
    roomy = min(align_up(max_size + extra, HUGE_PAGE_SIZE), HEAP_CEILING - HEAP_FLOOR)
    if not _reserve(roomy) and not _reserve(align_up(max_size, HUGE_PAGE_SIZE)):
        return False
    layout.regions = reinterpret(Ptr[Inline[Region]], map_zeros(REGION_COUNT * size_of(Region)))
    layout.cards = map_zeros(CARD_COUNT * size_of(u8))
    layout.card_objects = reinterpret(Ptr[u16], map_zeros(CARD_COUNT * size_of(u16)))
    layout.card_groups = reinterpret(Ptr[u32], map_zeros(CARD_COUNT * size_of(u32)))
    layout.marks = reinterpret(Ptr[u64], map_zeros(CARD_COUNT * size_of(u64)))
    if not layout.regions or not layout.cards or not layout.card_objects or not layout.card_groups:
        return False
    return bool(layout.marks)


def _reserve(size: int) -> bool:
    for wanted in range(HEAP_FLOOR, HEAP_CEILING - size + 1, PLACEMENT_STEP):
        flags = ANONYMOUS | libc.MAP_FIXED_NOREPLACE
        start = libc.mmap(reinterpret(Address, wanted), size, libc.PROT_READ | libc.PROT_WRITE, flags, -1, 0)
        if int(start) == wanted:
            libc.madvise(start, SMALL_PAGED, libc.MADV_NOHUGEPAGE)
            libc.madvise(start + SMALL_PAGED, max(size - SMALL_PAGED, 0), libc.MADV_HUGEPAGE)
            layout.first = wanted >> REGION_SHIFT
            layout.high = layout.first
            layout.limit = (wanted + size) >> REGION_SHIFT
            space.lowest_free = layout.first
            return True
        if int(start) != libc.MAP_FAILED:  # An old kernel took the address as a hint.
            libc.munmap(start, size)
    return False


def regions_for(size: int) -> int:
    return align_up(size, REGION_SIZE) >> REGION_SHIFT


def unused_reserve() -> int:
    return layout.limit - layout.first - space.used


def find_free_run(count: int) -> int:
    """The index of the lowest run of free regions, or zero. The caller holds the lock."""
    while space.lowest_free < layout.limit and layout.states[space.lowest_free] != FREE:
        space.lowest_free += 1
    run = 0
    for index in range(space.lowest_free, layout.limit):
        run = run + 1 if layout.states[index] == FREE else 0
        if run == count:
            return index + 1 - count
    return 0


def take_regions(count: int, state: int) -> Region | None:
    """The first of some adjacent regions, empty and with clean cards. The caller holds the lock."""
    first = find_free_run(count)
    if first == 0:
        return None
    for index in range(first, first + count):
        occupy_region(index, state if index == first else LARGE_TAIL)
        layout.regions[index].head = layout.regions[first]
    return layout.regions[first]


def occupy_region(index: int, state: int) -> None:
    region = layout.regions[index]
    region.start = reinterpret(Address, index << REGION_SHIFT)
    region.head = region
    region.top = region.start
    region.mark_top = region.start
    region.sweep_top = region.start
    region.age = 0
    region.live = 0
    region.is_resident = True
    region.cycles = 0
    region.become(state)
    clean_cards(region.start, region.end)
    layout.high = max(layout.high, index + 1)
    space.used += 1
    space.peak_used = max(space.peak_used, space.used)


def clean_cards(start: Address, end: Address) -> None:
    fill_bytes(layout.cards + card_index(start), CLEAN, card_index(end - 1) + 1 - card_index(start))


def free_region(head: Region) -> None:
    """Free a region, or all those of a large object. The caller holds the lock."""
    was_old = head.is_old
    for index in range(head.index, head.index + max(1, regions_for(head.used))):
        region = layout.regions[index]
        region.become(FREE)
        region.mark_top = region.start
        region.is_touched = True
        region.holds_critical = False
        if was_old:
            forget_groups(region)
        space.used -= 1
    space.lowest_free = min(space.lowest_free, head.index)


def forget_groups(region: Region) -> None:
    """Written only where it is set, so that a table that is never needed takes no memory."""
    groups = layout.card_groups + card_index(region.start)
    if any(groups[card] != 0 for card in range(CARDS_PER_REGION)):
        fill_bytes(groups, 0, CARDS_PER_REGION * size_of(u32))
