"""Finding the old objects that may point into the regions being evacuated.

A dirty card may point at a young object. A card with a group's bit may point into that group of candidates. Scanning a
card covers the whole of each instance that overlaps it, since a field store dirties the card of the header, but only
those elements of an array that lie in it.
"""

from __future__ import annotations

from samovar.lowlevel import (
    Address,
    Inline,
    List,
    Ptr,
    Ref,
    Struct,
    align_up,
    fill_bytes,
    inline,
    prefetch,
    reinterpret,
    u64,
    unlikely,
)
from samovar.spec.layout import OBJECT_ALIGNMENT
from samovar.vm.heap.objects import shape_at
from samovar.vm.heap.regions import (
    CARD_SIZE,
    CLEAN,
    DIRTY,
    LARGE,
    Region,
    card_index,
    card_start,
    layout,
    region_at,
    regions_in_use,
)

CACHE_LINE = 64
CARDS_PER_WORD = 8
WORDS_PER_STRIDE = 8
CARDS_PER_STRIDE = CARDS_PER_WORD * WORDS_PER_STRIDE  # Also the longest run, so that workers can share the runs evenly.


class CardRun(Struct):
    """Adjacent cards to scan."""

    first_object: Address  # It covers `start`, and may be a gap.
    start: Address
    end: Address

    @inline
    def prefetch(self) -> None:
        prefetch(self.first_object)
        for offset in range(0, CARD_SIZE, CACHE_LINE):
            prefetch(self.start + offset)


@inline
def note_object(start: Address, size: int) -> None:
    """Record an old object or gap in each card whose first byte it covers."""
    boundary = align_up(int(start), CARD_SIZE)
    while unlikely(boundary < int(start) + size):
        layout.card_objects[card_index(reinterpret(Address, boundary))] = (boundary - int(start)) // OBJECT_ALIGNMENT
        boundary += CARD_SIZE


@inline
def dirty_slot(slot: Ptr[Ref]) -> None:
    layout.cards[card_index(reinterpret(Address, slot))] = DIRTY


def dirty_cards(start: Address, end: Address) -> None:
    fill_bytes(layout.cards + card_index(start), DIRTY, card_index(end - 1) + 1 - card_index(start))


@inline
def remember_slot(slot: Ptr[Ref], candidate: Ref) -> None:
    groups = layout.card_groups + card_index(reinterpret(Address, slot))
    bit = 1 << region_at(candidate.address).group
    if groups.load_relaxed() & bit == 0:
        groups.fetch_or(bit)


def dirty_cards_of_groups(mask: int) -> None:
    """Have the coming collection scan the cards that may point into some groups."""
    for region in regions_in_use():
        if _may_hold_references(region):
            cards = layout.cards
            groups = layout.card_groups
            for card in range(card_index(region.start), card_index(region.top - 1) + 1):
                cards[card] |= DIRTY if groups[card] & mask != 0 else CLEAN
                groups[card] &= ~mask


def _may_hold_references(region: Region) -> bool:
    return region.is_old and not (region.state == LARGE and shape_at(region.start).is_leaf)


def take_dirty_cards(runs: List[Inline[CardRun]]) -> None:
    """List and clean the dirty cards of the old regions. Scanning dirties again those that still need it."""
    runs.clear()
    for region in regions_in_use():
        if _may_hold_references(region):
            for first in range(card_index(region.start), card_index(region.top - 1) + 1, CARDS_PER_STRIDE):
                if unlikely(_any_dirty(first)):
                    _take_stride(runs, region, first)


@inline
def _any_dirty(first: int) -> bool:
    words = reinterpret(Ptr[u64], layout.cards + first)
    merged = u64(0)
    for index in range(WORDS_PER_STRIDE):
        merged |= words[index]
    return merged != 0


def _take_stride(runs: List[Inline[CardRun]], region: Region, first: int) -> None:
    cards = layout.cards
    card = first
    end = min(first + CARDS_PER_STRIDE, card_index(region.top - 1) + 1)
    while card < end:
        if cards[card] == CLEAN:
            card += 1
            continue
        run = runs.append_zeroed()
        run.start = card_start(card)
        if region.state == LARGE:
            run.first_object = region.start
        else:
            run.first_object = run.start - layout.card_objects[card] * OBJECT_ALIGNMENT
        while card < end and cards[card] != CLEAN:
            cards[card] = CLEAN
            card += 1
        run.end = min(card_start(card), region.top)
