"""Loading and storing flat values. A load makes a heap object, and a store takes one apart.

An atomic value passes through one word in native memory. The collector cannot see the references packed in it, so
nothing that holds such a word reaches a safepoint.
"""

from __future__ import annotations

from collections.abc import Iterator

from samovar.lowlevel import (
    NULL,
    Address,
    Mutex,
    Ptr,
    Ref,
    acquire_fence,
    align_up,
    copy_bytes,
    full_fence,
    inline,
    local_array,
    no_safepoint,
    reinterpret,
    release_fence,
    static,
    u8,
    u64,
)
from samovar.spec.layout import ARRAY_BASE_OFFSET, HEADER_SIZE, KIND_SHIFTS
from samovar.targets import machine
from samovar.vm.heap.access import after_element_store, before_store
from samovar.vm.heap.allocation import new_object
from samovar.vm.threads.thread import current_thread
from samovar.vm.value_classes.bits import read_bits, replace_bits, write_bits
from samovar.vm.value_classes.forms import WIDE, Flat
from samovar.vm.value_classes.identity import are_same
from samovar.vm.value_classes.shapes import reference_offsets_in

_exchanging = static(Mutex)  # Orders exchanges and volatile stores, where no one instruction can exchange a value.


@inline
def element_offset(flat: Flat, index: int) -> int:
    return ARRAY_BASE_OFFSET + index * flat.size


def _copy_cells(flat: Flat, to: Address, source: Address) -> None:
    """A null source gives zeros."""
    for cell in flat.form.cells:
        size = 1 << KIND_SHIFTS[cell.kind]
        write_bits(to + cell.offset, size, read_bits(source + cell.offset, size) if source else u64(0))


def _unpack(flat: Flat, source: Address, box: Ref) -> Ref:
    if flat.is_nullable and (source + flat.form.marker).load_acquire() == 0:
        return NULL
    _copy_cells(flat, box.address + HEADER_SIZE, source)
    release_fence()
    return box


def _pack(flat: Flat, to: Address, value: Ref) -> None:
    """A reader that finds the marker set never finds the cells of a null that came before."""
    if flat.is_nullable and not value:
        (to + flat.form.marker).store_relaxed(0)
    _copy_cells(flat, to, value.address + HEADER_SIZE if value else Address.null())
    if flat.is_nullable and value:
        (to + flat.form.marker).store_release(1)


def _reference_slots(flat: Flat, place: Address) -> Iterator[Ptr[Ref]]:
    for offset in reference_offsets_in(flat):
        yield reinterpret(Ptr[Ref], place + offset)


def _has_references(flat: Flat) -> bool:
    for _ in reference_offsets_in(flat):
        return True
    return False


def _before_store(flat: Flat, place: Address) -> None:
    for slot in _reference_slots(flat, place):
        before_store(current_thread().mutator, slot)


def _after_store(flat: Flat, place: Address) -> None:
    for slot in _reference_slots(flat, place):
        after_element_store(current_thread().mutator, slot)


@inline
def _place_of(holder: Ref, offset: int, flat: Flat) -> Address:
    place = holder.address + offset
    return _aligned(place) if flat.is_wide else place


@inline
def _aligned(address: Address) -> Address:
    return reinterpret(Address, align_up(int(address), WIDE))


@inline
def _move_piece(to: Address, source: Address, size: int) -> None:
    wide = machine().wide_atomics
    if wide is not None:
        if size == WIDE:
            wide.move(to, source)
            return
    write_bits(to, size, read_bits(source, size))


@no_safepoint
def _load_into(box: Ref, holder: Ref, offset: int, flat: Flat) -> Ref:
    if not flat.is_atomic:
        return _unpack(flat, _place_of(holder, offset, flat), box)
    buffer = _aligned(local_array(u8, 2 * WIDE))
    _move_piece(buffer, _place_of(holder, offset, flat), flat.size)
    return _unpack(flat, buffer, box)


def load_flat(holder: Ref, offset: int, flat: Flat) -> Ref:
    if flat.is_nullable and (_place_of(holder, offset, flat) + flat.form.marker).load_relaxed() == 0:
        return NULL
    box = new_object(flat.klass)
    value = _load_into(box, holder, offset, flat)
    acquire_fence()
    return value


@no_safepoint
def store_flat(holder: Ref, offset: int, flat: Flat, value: Ref) -> None:
    """The value is of the right class, and null only if that is allowed."""
    place = _place_of(holder, offset, flat)
    _before_store(flat, place)
    if flat.is_atomic:
        buffer = _aligned(local_array(u8, 2 * WIDE))
        _pack(flat, buffer, value)
        _move_piece(place, buffer, flat.size)
    else:
        _pack(flat, place, value)
    _after_store(flat, place)


@no_safepoint
def copy_flat_elements(flat: Flat, source: Ref, source_index: int, target: Ref, target_index: int, count: int) -> None:
    """The ranges may overlap. Each piece that is moved at once is an atomic element, or holds whole cells."""
    size, piece = flat.size, flat.alignment
    origins = _place_of(source, element_offset(flat, source_index), flat)
    places = _place_of(target, element_offset(flat, target_index), flat)
    is_backwards = target_index > source_index
    if flat.is_wide:
        for start in _starts(count, WIDE, is_backwards):
            _move_piece(places + start, origins + start, WIDE)
    elif _has_references(flat):
        for start in _starts(count, size, is_backwards):
            _before_store(flat, places + start)
            for offset in range(start, start + size, piece):
                _move_piece(places + offset, origins + offset, piece)
            _after_store(flat, places + start)
    elif flat.is_atomic:
        for start in _starts(count, size, is_backwards):
            _move_piece(places + start, origins + start, size)
    else:
        copy_bytes(places, origins, count * size)


def _starts(count: int, size: int, is_backwards: bool) -> Iterator[int]:
    for step in range(count):
        yield (count - 1 - step if is_backwards else step) * size


def store_flat_volatile(holder: Ref, offset: int, flat: Flat, value: Ref) -> None:
    with _exchanging:
        store_flat(holder, offset, flat, value)
    full_fence()


def compare_exchange_flat(holder: Ref, offset: int, flat: Flat, expected: Ref, value: Ref) -> Ref:
    """Gives `expected` itself if the store happened, and otherwise the value that was found."""
    box = new_object(flat.klass)
    return _compare_exchange(holder, offset, flat, expected, value, box)


@no_safepoint
def _compare_exchange(holder: Ref, offset: int, flat: Flat, expected: Ref, value: Ref, box: Ref) -> Ref:
    if not flat.is_atomic or flat.is_wide:
        with _exchanging:
            found = _load_into(box, holder, offset, flat)
            if not are_same(found, expected):
                return found
            store_flat(holder, offset, flat, value)
            return expected
    place = holder.address + offset
    old, new = reinterpret(Address, local_array(u64, 1)), reinterpret(Address, local_array(u64, 1))
    _pack(flat, new, value)
    while True:
        _move_piece(old, place, flat.size)
        found = _unpack(flat, old, box)
        if not are_same(found, expected):
            return found
        _before_store(flat, place)
        if replace_bits(place, flat.size, read_bits(old, flat.size), read_bits(new, flat.size)):
            _after_store(flat, place)
            return expected
