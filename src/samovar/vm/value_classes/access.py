"""Reading and writing a reference field or element for code that cannot know whether it is flat.

Unsafe, and so reflection and VarHandles, name an element by a *logical* offset: as if each were a reference.
"""

from __future__ import annotations

from typing import NamedTuple

from samovar.lowlevel import Ref, inline, snippet, unlikely
from samovar.spec.layout import ARRAY_BASE_OFFSET, REFERENCE_SIZE
from samovar.vm.classfile.members import Field, Trait
from samovar.vm.exceptions import java_error
from samovar.vm.heap.access import compare_exchange_ref, keep_alive, load_ref_volatile, store_ref, store_ref_volatile
from samovar.vm.linking.classes import class_of
from samovar.vm.threads.thread import current_thread
from samovar.vm.value_classes.flat import (
    compare_exchange_flat,
    element_offset,
    load_flat,
    store_flat,
    store_flat_volatile,
)
from samovar.vm.value_classes.forms import Flat, usage
from samovar.vm.value_classes.identity import are_same


class Place(NamedTuple):
    offset: int  # The real one.
    flat: Flat | None
    field: Field | None


@snippet
def has_special_places(holder: Ref) -> bool:
    """Whether any of its fields or elements is flat or null-restricted."""
    return bool(holder) and class_of(holder).has_special_places


@inline
def logical_offset(index: int) -> int:
    return ARRAY_BASE_OFFSET + index * REFERENCE_SIZE


@inline
def _place(holder: Ref, offset: int) -> Place:
    return (
        _find_place(holder, offset)
        if unlikely(usage.has_begun and has_special_places(holder))
        else Place(offset, None, None)
    )


def _find_place(holder: Ref, offset: int) -> Place:
    flat = class_of(holder).flat
    if flat is not None:
        return Place(element_offset(flat, (offset - ARRAY_BASE_OFFSET) // REFERENCE_SIZE), flat, None)
    for klass in class_of(holder).lineage():
        for field in klass.fields:
            if field.offset == offset and not field.is_static:
                return Place(offset, field.flat, field)
    return Place(offset, None, None)


def check_storable(field: Field | None, flat: Flat | None, value: Ref) -> None:
    if not value and field is not None and field.has(Trait.NULL_RESTRICTED):
        raise java_error(
            "java/lang/NullPointerException",
            f"Cannot store null in the null-restricted field {field.holder}.{field.name}",
        )
    if value and flat is not None and class_of(value) is not flat.klass:
        raise java_error("java/lang/ClassCastException", f"Cannot store a {class_of(value)} in a flat {flat.klass}")


def load_any(holder: Ref, offset: int) -> Ref:
    """As a volatile load."""
    place = _place(holder, offset)
    if place.flat is not None:
        return load_flat(holder, place.offset, place.flat)
    value = load_ref_volatile(holder, offset)
    keep_alive(current_thread().mutator, value)  # The field may be a referent.
    return value


def store_any(holder: Ref, offset: int, value: Ref, is_volatile: bool = False) -> None:
    place = _place(holder, offset)
    check_storable(place.field, place.flat, value)
    if place.flat is not None and is_volatile:
        store_flat_volatile(holder, place.offset, place.flat, value)
    elif place.flat is not None:
        store_flat(holder, place.offset, place.flat, value)
    elif is_volatile:
        store_ref_volatile(holder, offset, value)
    else:
        store_ref(holder, offset, value)


def compare_exchange_any(holder: Ref, offset: int, expected: Ref, value: Ref) -> Ref:
    """Compares as `==` does. Gives `expected` itself if the store happened, and otherwise what was found."""
    place = _place(holder, offset)
    check_storable(place.field, place.flat, value)
    if place.flat is not None:
        return compare_exchange_flat(holder, place.offset, place.flat, expected, value)
    twin = expected
    while (found := compare_exchange_ref(holder, offset, twin, value)) != twin:
        if not are_same(found, expected):
            return found
        twin = found
    return expected


def load_any_element(array: Ref, index: int) -> Ref:
    return load_any(array, logical_offset(index))


def store_any_element(array: Ref, index: int, value: Ref) -> None:
    store_any(array, logical_offset(index), value)
