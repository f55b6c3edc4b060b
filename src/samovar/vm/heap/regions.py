"""The heap's geometry: regions, cards, and the tables that describe them.

Each table is indexed by an address shifted right, with no base to subtract, so a null reference lands on a free region.
Only the parts that describe memory in use are ever touched.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

from samovar.lowlevel import (
    Address,
    Inline,
    Length,
    Ptr,
    Ref,
    Struct,
    inline,
    reinterpret,
    static,
    u8,
    u16,
    u32,
    u64,
)
from samovar.spec.layout import HEAP_CEILING, REFERENCE_SHIFT

if TYPE_CHECKING:
    from collections.abc import Iterator

REGION_SHIFT = 18
REGION_SIZE = 1 << REGION_SHIFT
REGION_COUNT = HEAP_CEILING >> REGION_SHIFT
LARGE_SIZE = REGION_SIZE // 2  # A larger object gets regions of its own, and never moves.

CARD_SHIFT = 9
CARD_SIZE = 1 << CARD_SHIFT
CARD_COUNT = HEAP_CEILING >> CARD_SHIFT
CARDS_PER_REGION = REGION_SIZE // CARD_SIZE
CLEAN = 0
DIRTY = 1

# A region's state. The order matters: a collection ignores references into the states before CANDIDATE.
FREE = 0
OLD = 1
PINNED = 2  # Old objects that never move.
LARGE = 3  # The first region of an old large object.
LARGE_TAIL = 4  # The other regions of a large object.
CANDIDATE = 5  # Old, and worth evacuating: the references into it are remembered.
YOUNG = 6
YOUNG_LARGE = 7
THREATENED_LARGE = 8  # During a collection: a young large object that has not been reached yet.
EVACUATING = 9  # During a collection. The age of its objects is `state - EVACUATING`.


class Region(Struct):
    start: Address
    top: Address  # The end of its objects. That of a large object lies in a later region.
    head: Region  # Itself, or the first region of the large object that it is part of.
    age: int  # How many collections its young objects have survived.
    is_resident: bool  # It takes up memory.
    is_touched: bool  # It has been used, and its memory not given back since. Otherwise it began as zeros.
    holds_critical: bool  # At the last collection, native code was using one of its arrays, which stayed.
    mark_top: Address  # What lies from here on was allocated after marking began, and counts as live.
    live: int  # The bytes below `mark_top` that marking found.
    sweep_top: Address  # Where its objects ended when marking finished.
    cycles: u32  # How many it has outlived.
    group: int  # Of a candidate: which mixed collection evacuates it.

    @property
    def index(self) -> int:
        return region_index(self.start)

    @property
    def state(self) -> int:
        return layout.states[self.index]

    @property
    def end(self) -> Address:
        return self.start + REGION_SIZE

    @property
    def used(self) -> int:
        return self.top - self.start

    @property
    def is_old(self) -> bool:
        """Whether old objects start in it."""
        return OLD <= self.state <= CANDIDATE and self.state != LARGE_TAIL

    def become(self, state: int) -> None:
        layout.states[self.index] = state


class Layout(Struct):
    first: int  # The index of the first reserved region.
    high: int  # One past the index of the last region that was ever used.
    limit: int  # One past the index of the last reserved region.
    regions: Ptr[Inline[Region]]
    cards: Ptr[u8]
    card_objects: Ptr[u16]  # For each old card: how many words before it the object that covers its first byte starts.
    card_groups: Ptr[u32]  # For each old card: a bit for each group of candidates that it may point into.
    marks: Ptr[u64]  # A bit for each word, so a u64 for each card.
    states: Annotated[Ptr[u8], Length(REGION_COUNT)]


layout = static(Layout)


@inline
def region_index(address: Address) -> int:
    return int(reinterpret(u64, address) >> REGION_SHIFT)


@inline
def card_index(address: Address) -> int:
    return int(reinterpret(u64, address) >> CARD_SHIFT)


@inline
def card_start(card: int) -> Address:
    return reinterpret(Address, card << CARD_SHIFT)


@inline
def region_at(address: Address) -> Region:
    return layout.regions[region_index(address)]


@inline
def state_of(ref: Ref) -> int:
    return layout.states[ref.bits >> (REGION_SHIFT - REFERENCE_SHIFT)]


@inline
def is_young(ref: Ref) -> bool:
    return state_of(ref) >= YOUNG


def regions_in_use() -> Iterator[Region]:
    """By rising address, without the tails of large objects."""
    for index in range(layout.first, layout.high):
        state = layout.states[index]
        if state != FREE and state != LARGE_TAIL:
            yield layout.regions[index]
