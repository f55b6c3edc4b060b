"""Marking: find every live object below its region's `mark_top`. It serves concurrent cycles and full collections.

An object's first word is marked when it is pushed, and the rest when it is scanned. A few objects wait between the
stack and the scan, so that their memory can arrive meanwhile.
"""

from __future__ import annotations

from typing import Annotated

from samovar.lowlevel import (
    NULL,
    Address,
    Inline,
    Length,
    List,
    Ptr,
    Ref,
    Struct,
    inline,
    likely,
    prefetch,
    reinterpret,
    static,
    u32,
    unlikely,
)
from samovar.vm.code.unloading import is_weak_code_root, kept_by_compiler, unload_code
from samovar.vm.heap.bitmap import is_unmarked_object, mark_word, mark_words
from samovar.vm.heap.chunks import claim_frames, finish_frames
from samovar.vm.heap.objects import (
    element_slots,
    fixed_slots,
    frame_slots,
    has_simple_slots,
    kept_by_frames,
    mapped_slots,
    shape_at,
    size_at,
)
from samovar.vm.heap.pinning import pinned
from samovar.vm.heap.references import is_discoverable, process_references, referent_slot
from samovar.vm.heap.regions import LARGE_SIZE, OLD, region_at
from samovar.vm.heap.roots import RootSet, registry
from samovar.vm.heap.shapes import Form, Shape
from samovar.vm.heap.snapshot import snapshot
from samovar.vm.heap.strong_roots import gather_roots
from samovar.vm.interpreter.walk import kept_by_stack
from samovar.vm.threads.safepoints import all_threads

PREFETCH_DEPTH = 8
ARRAY_SLICE = 16 << 10  # The bytes of a large array that are scanned at a time.
UNLIMITED = 1 << 62


class ArrayRest(Struct):
    start: Address
    scanned: Address


class Marker(Struct):
    unscanned: Inline[List[u32]]
    arrays: Inline[List[Inline[ArrayRest]]]
    discovers: bool
    soft_cutoff: int
    discovered: Inline[List[u32]]
    waiting: Annotated[Ptr[u32], Length(PREFETCH_DEPTH)]

    def begin(self, soft_cutoff: int) -> None:
        """Mark from the roots, with the world stopped and each `mark_top` set."""
        snapshot.phases += 1
        pinned.gaps.clear()
        self.unscanned.clear()
        self.arrays.clear()
        self.discovered.clear()
        self.discovers = True
        self.soft_cutoff = soft_cutoff
        for slot in gather_roots(OLD):
            if not is_weak_code_root(slot):
                self.mark_rarely(slot[0])
        for thread in all_threads():
            for kept in kept_by_stack(thread):
                self.mark_rarely(kept)
        for root_set in registry.sets:
            root_set.is_traced = False
            if root_set.owner is None:
                self._trace_roots(root_set)

    @inline
    def mark(self, ref: Ref) -> None:
        if is_unmarked_object(ref.address):
            mark_word(ref.address)
            self.unscanned.append(ref.bits)

    def mark_rarely(self, ref: Ref) -> None:
        self.mark(ref)

    def advance(self, budget: int) -> bool:
        """Scan about `budget` objects. Returns whether it ran out of work first."""
        while budget > 0:
            if len(self.unscanned) > 0:
                budget = self._drain(budget)
            elif len(self.arrays) > 0:
                self._scan_slice()
                budget -= ARRAY_SLICE // 16
            elif not self._take_logged() and not self._trace_owned_roots():
                return True
        return False

    def _drain(self, budget: int) -> int:
        unscanned = self.unscanned
        waiting = self.waiting
        added = 0
        taken = 0
        while True:
            while added - taken < PREFETCH_DEPTH and len(unscanned) > 0 and added < budget:
                bits = unscanned.pop()
                prefetch(Ref.from_bits(bits).address)
                waiting[added & (PREFETCH_DEPTH - 1)] = bits
                added += 1
            if taken == added:
                return budget - taken
            self._scan(Ref.from_bits(waiting[taken & (PREFETCH_DEPTH - 1)]).address)
            taken += 1

    @inline
    def _scan(self, start: Address) -> None:
        shape = shape_at(start)
        size = size_at(start, shape)
        region_at(start).live += size
        if likely(size <= LARGE_SIZE):
            mark_words(start, size)
        if unlikely(bool(shape.keeper)):
            self.mark_rarely(shape.keeper)
        if likely(has_simple_slots(shape)):
            for slot in mapped_slots(start, shape):
                self.mark(load_racing(slot))
        elif not shape.is_leaf:
            self._scan_other(start, shape, size)

    def _scan_other(self, start: Address, shape: Shape, size: int) -> None:
        if shape.has_element_slots and size > ARRAY_SLICE:
            rest = self.arrays.append_zeroed()
            rest.start = start
            rest.scanned = start
            return
        skipped = Ptr[Ref].null()
        if self.discovers and is_discoverable(start, shape.form, self.soft_cutoff):
            if is_unmarked_object(load_racing(referent_slot(start)).address):
                skipped = referent_slot(start)
                self.discovered.append(Ref.at(start).bits)
        for slot in fixed_slots(start, shape):
            if slot != skipped:
                self.mark(load_racing(slot))
        if shape.form == Form.STACK_CHUNK and claim_frames(start):
            for slot in frame_slots(start):
                self.mark_rarely(slot[0])
            for kept in kept_by_frames(start):
                self.mark_rarely(kept)
            finish_frames(start)

    def _scan_slice(self) -> None:
        rest = self.arrays[len(self.arrays) - 1]
        for slot in element_slots(rest.start, shape_at(rest.start), rest.scanned, rest.scanned + ARRAY_SLICE):
            self.mark(load_racing(slot))
        rest.scanned += ARRAY_SLICE
        if rest.scanned - rest.start >= size_at(rest.start, shape_at(rest.start)):
            self.arrays.length -= 1

    def _take_logged(self) -> bool:
        with snapshot.lock:
            count = min(len(snapshot.logged), ARRAY_SLICE)
            for _ in range(count):
                self.mark(Ref.from_bits(snapshot.logged.pop()))
        return count > 0

    def _trace_owned_roots(self) -> bool:
        """Follow the root sets whose owners have turned out to be alive."""
        with registry.lock:
            for root_set in registry.sets:
                owner = root_set.owner
                if root_set.is_traced:
                    continue
                if owner is None or (owner.value and not is_unmarked_object(owner.value.address)):
                    self._trace_roots(root_set)
        return len(self.unscanned) > 0

    def _trace_roots(self, root_set: RootSet) -> None:
        root_set.is_traced = True
        if not root_set.is_weak:
            for root in root_set.roots():
                self.mark_rarely(load_racing(root.slot))

    def finish(self, is_concurrent: bool) -> None:
        """Mark what is left and settle the weak references, with the world stopped and every log handed over."""
        from samovar.vm.linking.unloading import unload_classes

        self._complete(is_concurrent)
        self.discovers = False
        process_references(self, self.discovered)
        self._complete(is_concurrent)
        for root_set in registry.sets:
            if root_set.is_weak or not root_set.is_traced:
                for root in root_set.roots():
                    if not root_set.is_traced or not self.survives(root.slot):
                        root.value = NULL
        unload_code()
        unload_classes()

    def _complete(self, is_concurrent: bool) -> None:
        while True:
            self.advance(UNLIMITED)
            for kept in kept_by_compiler(is_concurrent):
                self.mark_rarely(kept)
            if len(self.unscanned) == 0:
                return

    def survives(self, slot: Ptr[Ref]) -> bool:
        return not is_unmarked_object(slot[0].address)

    def revive(self, slot: Ptr[Ref]) -> None:
        if not self.survives(slot):
            self.mark_rarely(slot[0])
            self.advance(UNLIMITED)


marker = static(Marker)


@inline
def load_racing(slot: Ptr[Ref]) -> Ref:
    """Read, just once, a slot that another thread may be writing."""
    return Ref.from_bits(reinterpret(Ptr[u32], slot).load_relaxed())
