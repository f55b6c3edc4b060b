"""A thread's own part of the heap: its allocation buffer, and what its barriers read."""

from __future__ import annotations

from samovar.lowlevel import Address, Inline, List, Struct, u32


class Mutator(Struct):
    """Zeroed, then `attach_mutator` before the thread touches the heap, and `detach_mutator` at its end.

    The allocation buffer is zeroed a cache-sized step at a time: [top, limit) is zero, [limit, end) is not yet.
    """

    top: Address
    limit: Address
    cards: Address  # The card table, indexed by address >> CARD_SHIFT.
    marking: bool  # Overwritten references must be logged.
    end: Address
    buffer_size: int  # Of the last buffer. It doubles with each one, so quiet threads waste little.
    allocated: int  # The bytes of every buffer and large object handed to this thread, less those handed back.
    overwritten: Inline[List[u32]]  # The bits of references that the marker has yet to see.
    critical: Inline[List[u32]]  # The bits of arrays that native code is reading in place.
