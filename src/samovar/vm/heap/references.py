"""Soft, weak, final and phantom references, and the list on which the JDK's reference handler receives them.

A tracer *discovers* a reference object in place of following its referent. Once all that is strongly reachable has been
traced, `process_references` settles them, from the strongest kind to the weakest.
"""

from __future__ import annotations

from typing import Protocol, TypeVar

from samovar.lowlevel import (
    NULL,
    Address,
    Atomic,
    List,
    Ptr,
    Ref,
    Struct,
    futex_wake,
    i32,
    inline,
    static,
    u32,
)
from samovar.vm.heap.cards import dirty_slot
from samovar.vm.heap.objects import shape_at, slot_at
from samovar.vm.heap.shapes import Form
from samovar.vm.launch.clock import NANOS_PER_MILLI, monotonic_nanos
from samovar.vm.launch.flags import flag
from samovar.vm.linking.common import REFERENCE
from samovar.vm.linking.known import KnownClass

REFERENT = REFERENCE.field("referent", "Ljava/lang/Object;")
NEXT = REFERENCE.field("next", "Ljava/lang/ref/Reference;")
DISCOVERED = REFERENCE.field("discovered", "Ljava/lang/ref/Reference;")
SOFT_REFERENCE = KnownClass("java/lang/ref/SoftReference")
SOFT_CLOCK = SOFT_REFERENCE.field("clock", "J")
SOFT_TIMESTAMP = SOFT_REFERENCE.field("timestamp", "J")

SOFT_LIFETIME = flag("SoftRefLRUPolicyMSPerMB", 1000, "How long an unused soft reference lives, per free megabyte.")
KEEP_ALL_SOFT = -(1 << 63)
CLEAR_ALL_SOFT = (1 << 63) - 1


class Pending(Struct):
    head: Ref  # Linked through `Reference.discovered`.
    additions: Atomic[i32]  # The handler sleeps on this.


pending = static(Pending)


class Tracer(Protocol):
    def survives(self, slot: Ptr[Ref]) -> bool:
        """Whether the object has been reached, or was never in question. If so, the slot is brought up to date."""

    def revive(self, slot: Ptr[Ref]) -> None:
        """Keep the object, and all that it reaches, discovering nothing more."""


T = TypeVar("T", bound=Tracer)


@inline
def referent_slot(reference: Address) -> Ptr[Ref]:
    return slot_at(reference, REFERENT.offset())


def is_discoverable(reference: Address, form: Form, soft_cutoff: int) -> bool:
    """Whether the object has a referent that it holds weakly. A soft one must be unused since `soft_cutoff`."""
    if form == Form.SOFT:
        return SOFT_TIMESTAMP.get(Ref.at(reference)) < soft_cutoff
    if form == Form.FINAL:
        return not NEXT.get(Ref.at(reference))
    return form == Form.WEAK or form == Form.PHANTOM


def soft_cutoff(free_bytes: int) -> int:
    klass = SOFT_REFERENCE.peek()
    if klass is None or not klass.mirror:
        return KEEP_ALL_SOFT
    return SOFT_CLOCK.get(klass.mirror) - (free_bytes >> 20) * SOFT_LIFETIME.value


def advance_soft_clock() -> None:
    klass = SOFT_REFERENCE.peek()
    if klass is not None and klass.mirror:
        SOFT_CLOCK.set(klass.mirror, monotonic_nanos() // NANOS_PER_MILLI)


def process_references(tracer: T, discovered: List[u32]) -> None:
    """Weak roots are as weak as phantom references, so the caller settles them afterwards."""
    head = pending.head
    for bits in discovered:
        reference = Ref.from_bits(bits).address
        form = shape_at(reference).form
        if form != Form.PHANTOM and not tracer.survives(referent_slot(reference)):
            if form == Form.FINAL:
                slot_at(reference, NEXT.offset())[0] = Ref.at(reference)  # No longer active.
            else:
                referent_slot(reference)[0] = NULL
            _add_pending(reference)
    for bits in discovered:
        reference = Ref.from_bits(bits).address
        if shape_at(reference).form == Form.FINAL:
            tracer.revive(referent_slot(reference))
    for bits in discovered:
        reference = Ref.from_bits(bits).address
        if shape_at(reference).form == Form.PHANTOM and not tracer.survives(referent_slot(reference)):
            referent_slot(reference)[0] = NULL
            _add_pending(reference)
    discovered.clear()
    if pending.head != head:
        pending.additions.fetch_add(1)
        futex_wake(pending.additions)


def _add_pending(reference: Address) -> None:
    link = slot_at(reference, DISCOVERED.offset())
    link[0] = pending.head
    dirty_slot(link)
    pending.head = Ref.at(reference)
