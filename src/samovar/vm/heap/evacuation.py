"""Copying live objects out of the regions being evacuated. Each worker has its own `Evacuator`.

A worker copies an object, then claims it by replacing its header with the address of the copy, unless another has.
Only the worker that copied an object scans it, taking the newest first, which keeps parents near their children.
"""

from __future__ import annotations

from typing import Annotated

from samovar.lowlevel import (
    Address,
    Const,
    Inline,
    Length,
    List,
    Ptr,
    Ref,
    Struct,
    cold,
    copy_bytes,
    inline,
    likely,
    panic,
    prefetch,
    u32,
    u64,
    unlikely,
)
from samovar.spec.layout import HEADER_SIZE
from samovar.vm.heap.bitmap import is_marked, next_marked
from samovar.vm.heap.cards import CardRun, dirty_slot, note_object, remember_slot
from samovar.vm.heap.gang import gang, recruit_helpers, share_work
from samovar.vm.heap.objects import (
    FORWARDED,
    all_slots,
    element_slots,
    first_half,
    has_simple_slots,
    header_at,
    make_header,
    mapped_slots,
    objects_between,
    realign,
    second_half,
    shape_at,
    shape_in,
    size_at,
)
from samovar.vm.heap.references import KEEP_ALL_SOFT, is_discoverable, referent_slot
from samovar.vm.heap.regions import (
    CANDIDATE,
    EVACUATING,
    LARGE,
    OLD,
    THREATENED_LARGE,
    YOUNG,
    YOUNG_LARGE,
    Region,
    region_at,
    state_of,
)
from samovar.vm.heap.shapes import Shape
from samovar.vm.heap.space import clean_cards, space, take_regions
from samovar.vm.heap.survival import AGES, OLD_AGE, survival

LOOKAHEAD = 256  # Objects made together tend to survive together, so this much further on is fetched early.
LARGE_TENURING_AGE = 8  # A large array of primitives costs little to keep young, where it dies soonest.
LARGEST_RESCANNED = 4 << 20
REFILLS_BEFORE_HELP = 4  # A smaller collection is over before a helper wakes.


class Destination(Struct):
    """Where one worker puts the objects of one age."""

    top: Address
    end: Address
    region: Region | None
    age: int

    def publish(self) -> None:
        region = self.region
        if region is not None:
            region.top = self.top

    def close(self) -> None:
        self.publish()
        self.top = Address.null()
        self.end = Address.null()
        self.region = None


class Evacuator(Struct):
    unscanned: Inline[List[u32]]
    is_parallel: bool
    discovers: bool
    skips_unmarked: bool  # Marking has finished but sweeping has not, so dead objects may point anywhere.
    refills: int
    discovered: Inline[List[u32]]
    destinations: Annotated[Ptr[Inline[Destination]], Length(AGES)]  # By the age that objects will have.
    routes: Annotated[Ptr[Destination], Length(AGES)]  # The same, by the age that they have.
    copied: Annotated[Ptr[int], Length(AGES)]  # In bytes, by the age that they had.

    def prepare(self, is_helper: bool, skips_unmarked: bool) -> None:
        self.is_parallel = is_helper
        self.discovers = True
        self.skips_unmarked = skips_unmarked
        self.refills = 0
        for age in range(AGES):
            self.destinations[age].age = age
            self.routes[age] = self.destinations[survival.next_age(age)]
            self.copied[age] = 0

    @inline
    def visit(self, slot: Ptr[Ref], is_old: bool) -> None:
        """Keep the slot's object. `is_old` says that the slot lies in an old object, and may need remembering."""
        ref = slot[0]
        state = state_of(ref)
        if state < CANDIDATE:
            return
        if likely(state >= EVACUATING):
            ref = self._evacuate(ref, state - EVACUATING)
            slot[0] = ref
        elif unlikely(state == THREATENED_LARGE):
            self._keep_large(ref)
        if is_old:
            state = state_of(ref)
            if state >= YOUNG:
                dirty_slot(slot)
            elif state == CANDIDATE:
                remember_slot(slot, ref)

    def visit_rarely(self, slot: Ptr[Ref], is_old: bool) -> None:
        self.visit(slot, is_old)

    @inline
    def _evacuate(self, ref: Ref, age: int) -> Ref:
        source = ref.address
        header = header_at(source).load_acquire()
        if first_half(header) == FORWARDED:
            return Ref.from_bits(second_half(header))
        shape = shape_in(header)
        size = size_at(source, shape)
        destination = self.routes[age]
        if unlikely(destination.top + size > destination.end):
            self._refill(destination)
        start = destination.top
        copy = Ref.at(start)
        prefetch(source + LOOKAHEAD, for_writing=True)
        prefetch(start + LOOKAHEAD, for_writing=True)
        _copy_object(start, source, size, header)
        realign(start, source, size, shape)
        if self.is_parallel:
            found = header_at(source).compare_exchange(header, make_header(FORWARDED, copy.bits))
            if unlikely(found != header):
                return Ref.from_bits(second_half(found))
        else:
            header_at(source)[0] = make_header(FORWARDED, copy.bits)
        destination.top = start + size
        self.copied[age] += size
        if destination.age == OLD_AGE:
            note_object(start, size)
        if not shape.is_leaf:
            self.unscanned.append(copy.bits)
        return copy

    @cold
    def _refill(self, destination: Destination) -> None:
        was_filled = destination.region is not None
        destination.close()
        with space.lock:
            region = take_regions(1, OLD if destination.age == OLD_AGE else YOUNG)
        if region is None:
            panic("the collector has no region to copy into")
        region.age = destination.age
        destination.region = region
        destination.top = region.start
        destination.end = region.end
        if was_filled:
            self.refills += 1
            if self.refills == REFILLS_BEFORE_HELP:
                self.go_parallel()

    def go_parallel(self) -> None:
        if not self.is_parallel and self.discovers:
            self.is_parallel = recruit_helpers()

    @cold
    def _keep_large(self, ref: Ref) -> None:
        region = region_at(ref.address)
        is_leaf = shape_at(region.start).is_leaf
        with space.lock:
            if region.state != THREATENED_LARGE:
                return
            if _stays_young(region, is_leaf):
                region.age += 1
                region.become(YOUNG_LARGE)
            else:
                clean_cards(region.start, region.top)
                region.become(LARGE)
        if not is_leaf:
            self.unscanned.append(ref.bits)

    def drain(self) -> None:
        """Scan the objects that this worker has copied, and those that they reach."""
        unscanned = self.unscanned
        while len(unscanned) > 0:
            if unlikely(gang.wants_work.load_relaxed() != 0 and len(unscanned) > 1):
                share_work(unscanned)
            ref = Ref.from_bits(unscanned.pop())
            start = ref.address
            shape = shape_at(start)
            is_old = state_of(ref) < YOUNG
            if likely(has_simple_slots(shape)):
                for slot in mapped_slots(start, shape):
                    self.visit(slot, is_old)
            else:
                self._scan_other(start, shape, is_old)

    def _scan_other(self, start: Address, shape: Shape, is_old: bool) -> None:
        skipped = Ptr[Ref].null()
        if self.discovers and is_discoverable(start, shape.form, KEEP_ALL_SOFT):
            if state_of(referent_slot(start)[0]) >= THREATENED_LARGE:
                skipped = referent_slot(start)
                self.discovered.append(Ref.at(start).bits)
        for slot in all_slots(start, shape):
            if slot != skipped:
                self.visit(slot, is_old)

    def scan_cards(self, run: CardRun) -> None:
        """An old reference object holds its referent strongly here."""
        start = run.first_object
        if unlikely(self.skips_unmarked):
            start = self._scan_marked(run)
        for holder in objects_between(start, run.end):
            self._scan_in_cards(holder, run)

    def _scan_marked(self, run: CardRun) -> Address:
        """Scan the run's objects as far as marks decide which are live, and return where the others start."""
        at = run.first_object
        mark_top = region_at(at).mark_top
        while at < min(mark_top, run.end):
            if is_marked(at):
                self._scan_in_cards(at, run)
                at += size_at(at, shape_at(at))
            else:
                at = next_marked(at, min(mark_top, run.end))
        return at

    def _scan_in_cards(self, holder: Address, run: CardRun) -> None:
        shape = shape_at(holder)
        if likely(has_simple_slots(shape)):
            for slot in mapped_slots(holder, shape):
                self.visit(slot, is_old=True)
        elif shape.has_element_slots:
            for slot in element_slots(holder, shape, run.start, run.end):
                self.visit(slot, is_old=True)
        elif not shape.is_leaf:
            for slot in all_slots(holder, shape):
                if state_of(slot[0]) >= CANDIDATE:
                    self.visit_rarely(slot, is_old=True)

    def survives(self, slot: Ptr[Ref]) -> bool:
        if is_unreached(slot[0]):
            return False
        self.visit_rarely(slot, is_old=True)
        return True

    def revive(self, slot: Ptr[Ref]) -> None:
        self.visit_rarely(slot, is_old=True)
        self.drain()


def _stays_young(large: Region, is_leaf: bool) -> bool:
    """Once old, a dead array would keep its young elements alive. While young, it is scanned whole each time."""
    if is_leaf:
        return large.age < LARGE_TENURING_AGE and not survival.tenures_all
    return large.used <= LARGEST_RESCANNED and survival.next_age(large.age) != OLD_AGE


def is_unreached(ref: Ref) -> bool:
    state = state_of(ref)
    return state == THREATENED_LARGE or (state >= EVACUATING and first_half(header_at(ref.address)[0]) != FORWARDED)


@inline
def _copy_object(start: Address, source: Address, size: int, header: u64) -> None:
    """A small body is two overlapping moves. Reading past it would stall on a neighbour's new header."""
    if size <= HEADER_SIZE + 8:
        copy_bytes(start + size - 8, source + size - 8, 8)
    elif size <= HEADER_SIZE + 32:
        _copy_ends(start, source, size, 16)
    elif size <= HEADER_SIZE + 64:
        _copy_ends(start, source, size, 32)
    else:
        copy_bytes(start, source, size)
    header_at(start)[0] = header


@inline
def _copy_ends(start: Address, source: Address, size: int, width: Const[int]) -> None:
    copy_bytes(start + HEADER_SIZE, source + HEADER_SIZE, width)
    copy_bytes(start + size - width, source + size - width, width)
