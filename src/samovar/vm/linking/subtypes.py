"""Subtype tests in constant time.

The first few superclasses of a class lie in its *display*, each at its own depth, so one comparison finds them. Deeper
classes, interfaces and arrays of either are *secondary*: they lie in a hash table that is at most half full.
"""

from __future__ import annotations

from samovar.lowlevel import Ref, snippet
from samovar.vm.linking.classes import SECONDARY, Class, class_of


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
