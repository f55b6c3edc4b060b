"""-XX:+VerifyHeap: check the heap, its cards and its marks around every pause. A fault ends the process."""

from __future__ import annotations

from samovar.lowlevel import Address, Ptr, Ref, Struct, panic, reinterpret, static, u32
from samovar.spec.layout import METADATA_LIMIT, OBJECT_ALIGNMENT
from samovar.vm.heap.bitmap import is_unmarked_object, marked_objects
from samovar.vm.heap.cycle import Phase, cycle
from samovar.vm.heap.objects import FORWARDED, all_slots, objects_between, shape_at, size_at
from samovar.vm.heap.regions import (
    CANDIDATE,
    CARD_SIZE,
    CLEAN,
    FREE,
    LARGE,
    LARGE_TAIL,
    YOUNG,
    Region,
    card_index,
    card_start,
    is_young,
    layout,
    region_at,
    regions_in_use,
    state_of,
)
from samovar.vm.heap.roots import registry
from samovar.vm.heap.strong_roots import gather_roots
from samovar.vm.launch.flags import flag
from samovar.vm.linking.classes import class_of

VERIFY_HEAP = flag("VerifyHeap", False, "Check the heap, its cards and its marks before and after every pause.")
LOWEST_METADATA = 1 << 16


class Occasion(Struct):
    when: str
    pause: str


_occasion = static(Occasion)


def verify_heap(when: str, pause: str) -> None:
    if not VERIFY_HEAP.value:
        return
    _occasion.when = when
    _occasion.pause = pause
    for slot in gather_roots(FREE):
        _check_target(slot, Address.null())
    for root_set in registry.sets:
        for root in root_set.roots():
            _check_target(root.slot, Address.null())
            if is_young(root.value) and not root.is_listed:
                _fail(root.slot, Address.null(), "is young, and the root is not listed")
    for region in regions_in_use():
        if region.state != YOUNG or not region.holds_critical:
            _check_region(region)


def _check_region(region: Region) -> None:
    unchecked = region.start
    if cycle.phase == Phase.SWEEPING:
        for start, _ in marked_objects(region):
            _check_object(start, region)
        unchecked = region.mark_top
    for start in objects_between(unchecked, region.top):
        _check_object(start, region)


def _check_object(start: Address, region: Region) -> None:
    shape = shape_at(start)
    end = start + size_at(start, shape)
    if end <= start or end > region.top:
        _report(f"the {class_of(Ref.at(start))} at {start} overruns its region")
    if region.is_old and region.state != LARGE:
        for card in range(card_index(start + CARD_SIZE - 1), card_index(end - 1) + 1):
            if card_start(card) - layout.card_objects[card] * OBJECT_ALIGNMENT != start:
                _report(f"the card at {card_start(card)} does not know that the object at {start} covers it")
    for slot in all_slots(start, shape):
        _check_target(slot, start)
        if region.is_old:
            _check_remembered(slot, start, region)


def _check_target(slot: Ptr[Ref], holder: Address) -> None:
    ref = slot[0]
    if not ref:
        return
    start = ref.address
    if state_of(ref) == FREE or state_of(ref) == LARGE_TAIL or start >= region_at(start).top:
        _fail(slot, holder, "is outside the heap in use")
    if cycle.phase == Phase.SWEEPING and is_unmarked_object(start):
        _fail(slot, holder, "was missed by marking")
    class_word = reinterpret(Ptr[u32], start)[0]
    if class_word == FORWARDED:
        _fail(slot, holder, "has moved")
    if not LOWEST_METADATA <= class_word < METADATA_LIMIT or class_word % OBJECT_ALIGNMENT != 0:
        _fail(slot, holder, "is not an object")


def _check_remembered(slot: Ptr[Ref], holder: Address, region: Region) -> None:
    ref = slot[0]
    card = card_index(reinterpret(Address, slot))
    is_array = shape_at(holder).has_element_slots
    if layout.cards[card] != CLEAN or (not is_array and layout.cards[card_index(holder)] != CLEAN):
        return
    if is_young(ref):
        _fail(slot, holder, "is young, and the card is clean")
    if cycle.phase == Phase.MIXING and state_of(ref) == CANDIDATE:
        group = region_at(ref.address).group
        if layout.card_groups[card] >> group & 1 == 0 and (region.state != CANDIDATE or region.group != group):
            _fail(slot, holder, "is in a candidate, and the card does not say so")


def _fail(slot: Ptr[Ref], holder: Address, problem: str) -> None:
    place = f"the root at {slot}"
    if holder:
        place = f"offset {reinterpret(Address, slot) - holder} of the {class_of(Ref.at(holder))} at {holder}"
    _report(f"{place} holds {slot[0].address}, which {problem}")


def _report(problem: str) -> None:
    panic(f"heap verification failed {_occasion.when} Pause {_occasion.pause}: {problem}")
