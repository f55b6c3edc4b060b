"""After marking: choose the old regions worth evacuating, and turn the dead objects of the others into gaps.

The *candidates* are split into groups, and each mixed collection takes one or more. Sweeping also notes which cards
point into which groups; stores that follow it are caught by the card table.
"""

from __future__ import annotations

from samovar.lowlevel import Inline, List, Ptr, Ref, Struct, inline, static
from samovar.vm.heap.bitmap import clear_marks, next_marked, next_unmarked
from samovar.vm.heap.cards import note_object, remember_slot
from samovar.vm.heap.chunks import claim_frames, finish_frames
from samovar.vm.heap.marking import load_racing
from samovar.vm.heap.objects import element_slots, fixed_slots, frame_slots, objects_between, shape_at, write_gap
from samovar.vm.heap.pinning import pinned
from samovar.vm.heap.regions import (
    CANDIDATE,
    FREE,
    LARGE,
    OLD,
    PINNED,
    REGION_SIZE,
    Region,
    layout,
    region_index,
    regions_in_use,
    state_of,
)
from samovar.vm.heap.shapes import Form
from samovar.vm.heap.space import space

MAX_GROUPS = 32  # The bits in an entry of `layout.card_groups`.
SMALLEST_GROUP = 2 << 20  # In live bytes.
MOST_LIVE_AT_FIRST = REGION_SIZE // 4  # Objects that were promoted lately may well be dead by the next cycle.
PACE = 2  # A mixed collection evacuates this many times as much as it promotes.
LIVE_STEP = REGION_SIZE // 16
MOST_LIVE = REGION_SIZE * 10 // 16  # Copying a fuller region frees too little.
WORTHWHILE_FRACTION = 20  # There are no mixed collections unless they would free this part of the old regions.


class Candidates(Struct):
    regions: Inline[List[Region]]  # The emptiest first.
    group_count: int
    group_size: int  # In live bytes.
    next_group: int

    def next_groups(self, promoted: int) -> int:
        """The mask of those to evacuate next: enough to stay well ahead of the bytes that each collection promotes."""
        count = min(PACE * promoted // self.group_size + 1, self.group_count - self.next_group)
        return ((1 << count) - 1) << self.next_group


candidates = static(Candidates)


def choose_candidates() -> int:
    """Returns how many bytes evacuating them will free."""
    candidates.regions.clear()
    old = 0
    live = 0
    for region in regions_in_use():
        if _was_marked(region):
            old += REGION_SIZE
            live += region.live
    can_wait = live > old * MOST_LIVE // REGION_SIZE
    live = 0
    for floor in range(0, MOST_LIVE, LIVE_STEP):
        for region in regions_in_use():
            if floor <= region.live < floor + LIVE_STEP and _was_marked(region):
                if region.cycles > 0 or region.live < MOST_LIVE_AT_FIRST or not can_wait:
                    candidates.regions.append(region)
                    live += region.live
    freed = len(candidates.regions) * REGION_SIZE - live
    candidates.next_group = 0
    candidates.group_count = 0
    if freed * WORTHWHILE_FRACTION < old or freed < 2 * REGION_SIZE:
        return 0
    candidates.group_size = max(live // MAX_GROUPS + 1, SMALLEST_GROUP)
    live = 0
    for region in candidates.regions:
        region.group = live // candidates.group_size
        region.become(CANDIDATE)
        candidates.group_count = region.group + 1
        live += region.live
    return freed


def _was_marked(region: Region) -> bool:
    return region.state == OLD and region.mark_top > region.start


def abandon_candidates() -> None:
    for region in regions_in_use():
        if region.state == CANDIDATE:
            region.become(OLD)
    candidates.group_count = 0


def fill_gaps(region: Region) -> None:
    end = region.mark_top
    dead = next_unmarked(region.start, end)
    while dead < end:
        live = next_marked(dead, end)
        write_gap(dead, live)
        note_object(dead, live - dead)
        dead = next_unmarked(live, end)


def sweep_region(index: int) -> None:
    """A large object is swept one region at a time, like the rest, so that a pause never waits long."""
    head = _head_of(index)
    region = layout.regions[index]
    if head is None:
        return
    if head.state != LARGE:
        fill_gaps(region)
    region.cycles += 1 if region.mark_top > region.start else 0
    clear_marks(region)
    if candidates.group_count > 0 and head.sweep_top > region.start:
        _remember_candidates(head, region)
    if region.state == PINNED:
        with space.lock:
            pinned.offer_gaps(region)


def _remember_candidates(head: Region, region: Region) -> None:
    for start in objects_between(head.start, head.sweep_top):
        shape = shape_at(start)
        if shape.has_element_slots:
            for slot in element_slots(start, shape, region.start, region.end):
                _remember_if_needed(slot, region)
        elif head is region:
            for slot in fixed_slots(start, shape):
                _remember_if_needed(slot, region)
            if shape.form == Form.STACK_CHUNK and claim_frames(start):
                for slot in frame_slots(start):
                    _remember_if_needed(slot, region)
                finish_frames(start)


@inline
def _remember_if_needed(slot: Ptr[Ref], region: Region) -> None:
    """A pointer within a group needs no record, since its holder is scanned when it is copied."""
    ref = load_racing(slot)
    if state_of(ref) == CANDIDATE:
        if region.state != CANDIDATE or layout.regions[region_index(ref.address)].group != region.group:
            remember_slot(slot, ref)


def _head_of(index: int) -> Region | None:
    """The old region in which the objects of this one start."""
    with space.lock:
        if layout.states[index] == FREE:
            return None
        head = layout.regions[index].head
        return head if head.is_old else None
