"""The mark bitmap: a bit for each word of a live object, or for the first word alone of a large one.

One thread writes it at a time. It is all clear, except from the start of marking until a region is swept or compacted.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from samovar.lowlevel import Address, fill_bytes, inline, likely, reinterpret, size_of, trailing_zeros, u64
from samovar.spec.layout import OBJECT_ALIGNMENT, REFERENCE_SHIFT
from samovar.vm.heap.objects import shape_at, size_at
from samovar.vm.heap.regions import CARDS_PER_REGION, Region, card_index, card_start, layout, region_at

if TYPE_CHECKING:
    from collections.abc import Iterator

BITS_PER_WORD = 64
ALL_BITS = u64(-1)


@inline
def bit_index(address: Address) -> int:
    return int(reinterpret(u64, address) >> REFERENCE_SHIFT) & (BITS_PER_WORD - 1)


@inline
def is_marked(address: Address) -> bool:
    return layout.marks[card_index(address)] >> bit_index(address) & 1 != 0


@inline
def is_unmarked_object(start: Address) -> bool:
    """Whether marking must still reach this object for it to live. Null is not one."""
    return start < region_at(start).mark_top and not is_marked(start)


@inline
def mark_word(address: Address) -> None:
    layout.marks[card_index(address)] |= u64(1) << bit_index(address)


@inline
def mark_words(start: Address, size: int) -> None:
    last = start + size - OBJECT_ALIGNMENT
    card = card_index(start)
    bits = ALL_BITS << bit_index(start)
    while not likely(card == card_index(last)):
        layout.marks[card] |= bits
        bits = ALL_BITS
        card += 1
    layout.marks[card] |= bits & ALL_BITS >> (BITS_PER_WORD - 1 - bit_index(last))


@inline
def _next_differing(start: Address, end: Address, background: u64) -> Address:
    if start >= end:
        return end
    card = card_index(start)
    bits = (layout.marks[card] ^ background) & ALL_BITS << bit_index(start)
    while bits == 0:
        card += 1
        if card_start(card) >= end:
            return end
        bits = layout.marks[card] ^ background
    return min(card_start(card) + trailing_zeros(bits) * OBJECT_ALIGNMENT, end)


@inline
def next_marked(start: Address, end: Address) -> Address:
    return _next_differing(start, end, u64(0))


@inline
def next_unmarked(start: Address, end: Address) -> Address:
    return _next_differing(start, end, ALL_BITS)


def marked_objects(region: Region) -> Iterator[tuple[Address, int]]:
    """The start and size of each. The caller may overwrite an object once it has been given it."""
    end = region.mark_top
    at = next_marked(region.start, end)
    while at < end:
        size = size_at(at, shape_at(at))
        yield at, size
        at = next_marked(at + size, end)


def clear_marks(region: Region) -> None:
    """Afterwards, all that it holds counts as live."""
    if region.mark_top > region.start:
        fill_bytes(layout.marks + card_index(region.start), 0, CARDS_PER_REGION * size_of(u64))
        region.mark_top = region.start
