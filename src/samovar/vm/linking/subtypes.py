"""Subtype tests in constant time.

The first few superclasses of a class lie in its *display*, each at its own depth, so one comparison finds them. Deeper
classes, interfaces and arrays of either are *secondary*: they lie in a hash table that is at most half full.
"""

from __future__ import annotations

from collections.abc import Iterator

from samovar.lowlevel import List, Ref, Span, local, reinterpret, snippet, u32, u64
from samovar.vm.linking.classes import DISPLAY_SIZE, SECONDARY, Class, class_of

GOLDEN_RATIO = 0x9E3779B97F4A7C15


@snippet
def has_primary_super(sub: Class, sup: Class, depth: int) -> bool:
    """For a caller that knows `sup.depth`, and that it is not SECONDARY."""
    return sub.display[depth] == sup.address


@snippet
def has_secondary_super(sub: Class, sup: Class) -> bool:
    """For a caller that knows that `sup.depth` is SECONDARY. A secondary class is in its own table."""
    slot: int = sup.hash
    while True:
        slot &= sub.secondary_mask
        entry = sub.secondaries[slot]
        if entry == sup.address:
            return True
        if entry == 0:
            return False
        slot += 1


@snippet
def is_subtype(sub: Class, sup: Class) -> bool:
    if sup.depth != SECONDARY:
        return has_primary_super(sub, sup, sup.depth)
    return has_secondary_super(sub, sup)


@snippet
def is_instance(ref: Ref, klass: Class) -> bool:
    """False for null."""
    return bool(ref) and is_subtype(class_of(ref), klass)


@snippet
def address_hash(address: int) -> int:
    return u32(u64(address) * GOLDEN_RATIO >> 32)


def is_subclass(sub: Class, sup: Class) -> bool:
    """By superclasses alone."""
    return sub is sup or (not sup.is_interface and is_subtype(sub, sup))


def record_supertypes(klass: Class, parent: Class | None, others: Span[Class], can_be_primary: bool) -> None:
    """Give a new class its display and its table: those of `parent`, with `others` and itself."""
    klass.hash = address_hash(klass.address)
    depth = 0
    if parent is not None:
        for index in range(DISPLAY_SIZE):
            klass.display[index] = parent.display[index]
        depth = min(parent.depth + 1, SECONDARY)
    klass.depth = depth if can_be_primary else SECONDARY
    with local(List[Class]) as added:
        if klass.depth == SECONDARY:
            added.append(klass)
        else:
            klass.display[depth] = klass.address
        for other in others:
            if other.depth == SECONDARY and (parent is None or not has_secondary_super(parent, other)):
                added.append(other)
        if parent is not None and len(added) == 0:
            klass.secondaries = parent.secondaries
            klass.secondary_mask = parent.secondary_mask
            return
        if parent is not None:
            for inherited in secondary_supertypes(parent):
                added.append(inherited)
        fill_secondaries(klass, added.span)


def secondary_supertypes(klass: Class) -> Iterator[Class]:
    for slot in range(klass.secondary_mask + 1):
        if klass.secondaries[slot] != 0:
            yield reinterpret(Class, int(klass.secondaries[slot]))


def fill_secondaries(klass: Class, supertypes: Span[Class]) -> None:
    capacity = 1
    while capacity < 2 * len(supertypes):
        capacity *= 2
    klass.secondaries = klass.home.arena.array(u32, capacity)
    klass.secondary_mask = capacity - 1
    for supertype in supertypes:
        slot = supertype.hash & klass.secondary_mask
        while klass.secondaries[slot] != 0:
            slot = (slot + 1) & klass.secondary_mask
        klass.secondaries[slot] = supertype.address
