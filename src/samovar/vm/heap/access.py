"""The barrier interface: every access to a reference in the heap goes through here.

Loads are plain. A store logs the old value while marking runs, stores, then dirties a card, with no fence and no
safepoint in between. A field dirties the card of its object's header, so that stores to one object share a card; an
element dirties the card of its own slot.
"""

from __future__ import annotations

from typing import TypeVar

from samovar.lowlevel import Address, Ptr, Ref, i32, inline, reinterpret, snippet, u32, unlikely
from samovar.spec.layout import ARRAY_BASE_OFFSET, ARRAY_LENGTH_OFFSET
from samovar.vm.heap.mutator import Mutator
from samovar.vm.heap.regions import DIRTY, card_index
from samovar.vm.heap.snapshot import log_reference
from samovar.vm.threads.thread import current_thread

T = TypeVar("T")


@inline
def field_at(kind: type[T], holder: Ref, offset: int) -> Ptr[T]:
    """Where a primitive field lies, until the next safepoint."""
    return reinterpret(Ptr[kind], holder.address + offset)  # type: ignore[valid-type]


@inline
def elements(kind: type[T], array: Ref) -> Ptr[T]:
    """Where an array's elements lie, until the next safepoint."""
    return field_at(kind, array, ARRAY_BASE_OFFSET)


@inline
def array_length(array: Ref) -> int:
    return field_at(i32, array, ARRAY_LENGTH_OFFSET)[0]


@snippet
def before_store(mutator: Mutator, slot: Ptr[Ref]) -> None:
    """Whatever was reachable when marking began must be marked, so log what this store overwrites."""
    if unlikely(mutator.marking) and (overwritten := slot[0]):
        log_reference(mutator, overwritten)


@snippet
def before_pair_store(mutator: Mutator, slots: Ptr[Ref]) -> None:
    """For one store that overwrites two references."""
    if unlikely(mutator.marking):
        log_reference(mutator, slots[0])
        log_reference(mutator, slots[1])


@snippet
def keep_alive(mutator: Mutator, value: Ref) -> None:
    """Follows a read of `Reference.referent`, which may be outside the marker's snapshot, or an atomic exchange."""
    if unlikely(mutator.marking):
        log_reference(mutator, value)


@snippet
def after_field_store(mutator: Mutator, holder: Ref) -> None:
    mutator.cards[card_index(holder.address)] = DIRTY


@snippet
def after_element_store(mutator: Mutator, slot: Ptr[Ref]) -> None:
    """Also right for a field, so it serves when the holder may be either an array or an instance."""
    mutator.cards[card_index(reinterpret(Address, slot))] = DIRTY


@inline
def store_in_slot(slot: Ptr[Ref], value: Ref) -> None:
    mutator = current_thread().mutator
    before_store(mutator, slot)
    slot[0] = value
    after_element_store(mutator, slot)


@inline
def load_ref(holder: Ref, offset: int) -> Ref:
    return field_at(Ref, holder, offset)[0]


@inline
def store_ref(holder: Ref, offset: int, value: Ref) -> None:
    """Store to a field or, by its offset, to an element."""
    store_in_slot(field_at(Ref, holder, offset), value)


@inline
def load_ref_volatile(holder: Ref, offset: int) -> Ref:
    return Ref.from_bits(field_at(u32, holder, offset).load_sequential())


@inline
def store_ref_volatile(holder: Ref, offset: int, value: Ref) -> None:
    exchange_ref(holder, offset, value)


@inline
def exchange_ref(holder: Ref, offset: int, value: Ref) -> Ref:
    slot = field_at(Ref, holder, offset)
    previous = Ref.from_bits(reinterpret(Ptr[u32], slot).exchange(value.bits))
    keep_alive(current_thread().mutator, previous)
    after_element_store(current_thread().mutator, slot)
    return previous


@inline
def compare_exchange_ref(holder: Ref, offset: int, expected: Ref, value: Ref) -> Ref:
    """Returns what the slot held, which is `expected` when the store happened."""
    slot = field_at(Ref, holder, offset)
    before_store(current_thread().mutator, slot)
    previous = Ref.from_bits(reinterpret(Ptr[u32], slot).compare_exchange(expected.bits, value.bits))
    after_element_store(current_thread().mutator, slot)
    return previous


@inline
def load_element(array: Ref, index: int) -> Ref:
    """The index is not checked."""
    return elements(Ref, array)[index]


@inline
def store_element(array: Ref, index: int, value: Ref) -> None:
    """Neither the index nor the value's type is checked."""
    store_in_slot(elements(Ref, array) + index, value)
