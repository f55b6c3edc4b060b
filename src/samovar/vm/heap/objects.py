"""Objects as the collector reads them: their headers, their sizes and their reference slots.

In place of a class, a header's first half may hold GAP or FORWARDED. The second half then holds the gap's size, or the
bits of the reference to the copy. Gaps stand in for dead objects, so that a region can be walked from end to end.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from samovar.lowlevel import (
    Address,
    Ptr,
    Ref,
    align_up,
    copy_bytes,
    i32,
    inline,
    likely,
    reinterpret,
    target,
    trailing_zeros,
    u32,
    u64,
    unlikely,
)
from samovar.spec.layout import ARRAY_BASE_OFFSET, ARRAY_LENGTH_OFFSET, OBJECT_ALIGNMENT
from samovar.vm.heap.shapes import EXTENSION_SIZE, MAPPED_SLOTS, Extension, Form, Shape
from samovar.vm.linking.classes import Class

if TYPE_CHECKING:
    from collections.abc import Iterator

GAP = 0
FORWARDED = 1


@inline
def header_at(start: Address) -> Ptr[u64]:
    return reinterpret(Ptr[u64], start)


@inline
def make_header(first: int, second: int) -> u64:
    return u64(first) << 32 | u64(second) if target().is_big_endian else u64(second) << 32 | u64(first)


@inline
def first_half(header: u64) -> int:
    return u32(header >> 32 if target().is_big_endian else header)


@inline
def second_half(header: u64) -> int:
    return u32(header if target().is_big_endian else header >> 32)


@inline
def write_header(start: Address, klass: Class) -> None:
    header_at(start)[0] = make_header(reinterpret(int, klass), 0)


def write_gap(start: Address, end: Address) -> None:
    if start < end:
        header_at(start)[0] = make_header(GAP, end - start)


@inline
def is_gap(start: Address) -> bool:
    return first_half(header_at(start)[0]) == GAP


@inline
def gap_size(start: Address) -> int:
    return second_half(header_at(start)[0])


@inline
def shape_in(header: u64) -> Shape:
    return reinterpret(Class, first_half(header)).shape


@inline
def shape_at(start: Address) -> Shape:
    return reinterpret(Class, int(reinterpret(Ptr[u32], start)[0])).shape


@inline
def slot_at(start: Address, offset: int) -> Ptr[Ref]:
    return reinterpret(Ptr[Ref], start + offset)


@inline
def length_at(start: Address) -> int:
    return reinterpret(Ptr[i32], start + ARRAY_LENGTH_OFFSET)[0]


@inline
def array_size(element_bytes: int) -> int:
    return align_up(ARRAY_BASE_OFFSET + element_bytes, OBJECT_ALIGNMENT)


@inline
def size_of_elements(shape: Shape, length: int) -> int:
    """The whole size of such an array."""
    slack = OBJECT_ALIGNMENT if unlikely(shape.form == Form.WIDE_ARRAY) and length > 0 else 0
    return array_size(length * shape.element_size + slack)


@inline
def realign(copy: Address, original: Address, size: int, shape: Shape) -> None:
    """Follows the copying of an object's bytes to another address."""
    if unlikely(shape.form == Form.WIDE_ARRAY) and size > ARRAY_BASE_OFFSET:
        first = copy + ARRAY_BASE_OFFSET
        late, was_late = int(copy) & OBJECT_ALIGNMENT, int(original) & OBJECT_ALIGNMENT
        copy_bytes(first + late, first + was_late, size - ARRAY_BASE_OFFSET - OBJECT_ALIGNMENT)


@inline
def extension_at(start: Address, shape: Shape) -> Extension:
    return reinterpret(Extension, start + shape.size)


def extension_of(ref: Ref) -> Extension:
    return extension_at(ref.address, shape_at(ref.address))


@inline
def size_at(start: Address, shape: Shape) -> int:
    if likely(shape.form <= Form.PHANTOM):
        return shape.size
    if shape.form >= Form.LEAF_ARRAY:
        return size_of_elements(shape, length_at(start))
    return extension_at(start, shape).size


def size_of_object(ref: Ref) -> int:
    return size_at(ref.address, shape_at(ref.address))


@inline
def extent_at(start: Address) -> int:
    """The size of an object or of a gap."""
    return gap_size(start) if is_gap(start) else size_at(start, shape_at(start))


def objects_between(start: Address, end: Address) -> Iterator[Address]:
    """Those that start in a walkable range, which itself starts at an object or a gap."""
    at = start
    while at < end:
        following = at + extent_at(at)
        if not is_gap(at):
            yield at
        at = following


@inline
def has_simple_slots(shape: Shape) -> bool:
    """Whether `mapped_slots` finds them all, and all are strong."""
    return shape.form == Form.PLAIN and shape.slot_map != 0


def mapped_slots(start: Address, shape: Shape) -> Iterator[Ptr[Ref]]:
    """The last first, so that a stack of their objects gives back the first field's first, as programs walk them."""
    remaining = shape.slot_map
    while remaining != 0:
        yield slot_at(start, 0) + (MAPPED_SLOTS - 1 - trailing_zeros(remaining))
        remaining &= remaining - 1


def slots_between(first: Ptr[Ref], end: Ptr[Ref]) -> Iterator[Ptr[Ref]]:
    slot = first
    while slot < end:
        yield slot
        slot += 1


def element_slots(start: Address, shape: Shape, low: Address, high: Address) -> Iterator[Ptr[Ref]]:
    """Those of an array's slots that lie in [low, high)."""
    first = start + ARRAY_BASE_OFFSET
    low = max(low, first)
    high = min(high, first + length_at(start) * shape.element_size)
    if likely(shape.form == Form.REFERENCE_ARRAY):
        yield from slots_between(slot_at(low, 0), slot_at(high, 0))
    else:
        element = low - (low - first) % shape.element_size
        while element < high:
            for offset in shape.element_offsets:
                if low <= element + offset < high:
                    yield slot_at(element, offset)
            element += shape.element_size


def frame_slots(chunk: Address) -> Iterator[Ptr[Ref]]:
    from samovar.vm.continuations.chunks import frozen_slots

    yield from frozen_slots(Ref.at(chunk))


def kept_by_frames(chunk: Address) -> Iterator[Ref]:
    """What keeps the classes and the code of a chunk's frames loaded."""
    from samovar.vm.continuations.chunks import chunk_activations

    for activation in chunk_activations(Ref.at(chunk)):
        yield from activation.keepers()


def all_slots(start: Address, shape: Shape) -> Iterator[Ptr[Ref]]:
    yield from fixed_slots(start, shape)
    if shape.form == Form.STACK_CHUNK:
        yield from frame_slots(start)


def fixed_slots(start: Address, shape: Shape) -> Iterator[Ptr[Ref]]:
    """Every reference in any object, a referent included, but those in frozen frames."""
    yield from mapped_slots(start, shape)
    for offset in shape.far_offsets:
        yield slot_at(start, offset)
    if shape.has_element_slots:
        yield from element_slots(start, shape, start, start + size_at(start, shape))
    elif shape.form == Form.MIRROR:
        first = slot_at(start, shape.size + EXTENSION_SIZE)
        yield from slots_between(first, first + extension_at(start, shape).detail)
