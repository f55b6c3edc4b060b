"""A full collection: mark everything, then slide the live objects towards the bottom of the heap. It needs no room.

The objects that start in one card stay together. So an object's new address is one table entry for its card, plus the
marked words before it in that card, and one pass can both move the objects and update their references.
"""

from __future__ import annotations

from samovar.lowlevel import (
    Address,
    List,
    Ptr,
    Ref,
    Struct,
    bit_count,
    copy_bytes,
    inline,
    likely,
    local,
    static,
    u32,
    u64,
)
from samovar.vm.heap.bitmap import bit_index, clear_marks, marked_objects
from samovar.vm.heap.cards import note_object
from samovar.vm.heap.critical import critical_arrays
from samovar.vm.heap.marking import marker
from samovar.vm.heap.objects import all_slots, has_simple_slots, mapped_slots, realign, shape_at
from samovar.vm.heap.pinning import pinned
from samovar.vm.heap.regions import (
    EVACUATING,
    FREE,
    LARGE,
    OLD,
    PINNED,
    YOUNG,
    YOUNG_LARGE,
    Region,
    card_index,
    layout,
    region_at,
    regions_in_use,
    state_of,
)
from samovar.vm.heap.roots import registry
from samovar.vm.heap.space import clean_cards, forget_groups, free_region, occupy_region, space
from samovar.vm.heap.strong_roots import gather_roots
from samovar.vm.heap.sweeping import fill_gaps
from samovar.vm.heap.young import close_old_destinations


class Plan(Struct):
    """Where the next live objects go. Until they have moved, a region's `sweep_top` is its planned `top`."""

    index: int
    top: Address
    end: Address


_plan = static(Plan)


def collect_fully(soft_cutoff: int) -> None:
    """The world is stopped, the buffers are retired, and no concurrent cycle is under way."""
    close_old_destinations()
    for region in regions_in_use():
        region.mark_top = region.top
        region.live = 0
        region.holds_critical = False
    for start in critical_arrays():
        region_at(start).holds_critical = True
    marker.begin(soft_cutoff)
    marker.finish(is_concurrent=False)
    with space.lock:
        _choose_moving_regions()
        roots = gather_roots(EVACUATING)
        _plan_moves()
        with local(List[u32]) as moved:  # A slot may come twice, so read them all before writing any.
            for slot in roots:
                moved.append(_forwarded(slot[0]).bits)
            for index, slot in enumerate(roots):
                slot[0] = Ref.from_bits(moved[index])
        _update_root_sets()
        for region in regions_in_use():
            _move_and_update(region)
        for region in regions_in_use():
            _settle(region)


def _choose_moving_regions() -> None:
    for region in regions_in_use():
        if region.live == 0 and region is not pinned.region:
            free_region(region)
        elif region.state == YOUNG_LARGE:
            region.become(LARGE)
        elif region.state == OLD or region.state == YOUNG:
            region.become(OLD if region.holds_critical else EVACUATING)
            region.sweep_top = region.start


@inline
def _bases() -> Ptr[u32]:
    """For each card, the reference that its first word would get. No candidate exists, so their table is free."""
    return layout.card_groups


@inline
def _marked_before(start: Address) -> int:
    return bit_count(layout.marks[card_index(start)] & ((u64(1) << bit_index(start)) - 1))


@inline
def _forwarded(ref: Ref) -> Ref:
    if state_of(ref) != EVACUATING:
        return ref
    return Ref.from_bits(_bases()[card_index(ref.address)] + _marked_before(ref.address))


def _plan_moves() -> None:
    _plan.index = layout.first - 1
    _plan.top = Address.null()
    _plan.end = Address.null()
    for region in regions_in_use():
        if region.state != EVACUATING:
            continue
        first = Address.null()  # Of the objects that start in the current card.
        total = 0
        for start, size in marked_objects(region):
            if card_index(start) != card_index(first):
                _place(first, total)
                first = start
                total = 0
            total += size
        _place(first, total)


def _place(first: Address, size: int) -> None:
    if size == 0:
        return
    if _plan.end - _plan.top < size:
        _plan.index += 1
        while layout.states[_plan.index] != EVACUATING and layout.states[_plan.index] != FREE:
            _plan.index += 1
        if layout.states[_plan.index] == FREE:
            occupy_region(_plan.index, EVACUATING)
        _plan.top = layout.regions[_plan.index].start
        _plan.end = layout.regions[_plan.index].end
    _bases()[card_index(first)] = Ref.at(_plan.top).bits - _marked_before(first)
    _plan.top += size
    layout.regions[_plan.index].sweep_top = _plan.top


def _update_root_sets() -> None:
    for root_set in registry.sets:
        for root in root_set.roots():
            root.value = _forwarded(root.value)
    registry.forget_young()


def _move_and_update(region: Region) -> None:
    for start, size in marked_objects(region):
        shape = shape_at(start)
        if likely(has_simple_slots(shape)):
            for slot in mapped_slots(start, shape):
                slot[0] = _forwarded(slot[0])
        elif not shape.is_leaf:
            for slot in all_slots(start, shape):
                slot[0] = _forwarded(slot[0])
        moved = _forwarded(Ref.at(start)).address
        if moved != start:
            copy_bytes(moved, start, size)
            realign(moved, start, size, shape)
        if region.state != LARGE:
            note_object(moved, size)


def _settle(region: Region) -> None:
    if region.state == EVACUATING:
        region.top = region.sweep_top
        region.become(OLD)
    elif region.state != LARGE:
        fill_gaps(region)
    if region.state == PINNED:
        region.sweep_top = region.top
        pinned.offer_gaps(region)
    clear_marks(region)
    forget_groups(region)
    region.holds_critical = False
    if region.used == 0:
        free_region(region)
    else:
        clean_cards(region.start, region.top)
