"""Deciding what lies flat. linking/layout.py then finds it a place."""

from __future__ import annotations

from collections.abc import Iterator

from samovar.lowlevel import (
    Address,
    Inline,
    Span,
    align_down,
    align_up,
    fill_bytes,
    local_array,
    reinterpret,
    scratch_array,
    u64,
)
from samovar.spec.layout import HEADER_SIZE, KIND_SHIFTS, Kind
from samovar.spec.modifiers import ACC_STRICT
from samovar.targets import machine
from samovar.vm.classfile.members import Field, Trait
from samovar.vm.launch.flags import flag
from samovar.vm.linking.classes import Class
from samovar.vm.value_classes.forms import WIDE, WORD, Cell, Flat, ValueForm

FLAT_FIELDS = flag("UseFieldFlattening", True, "Lay out values flat in the fields that hold them.")
FLAT_ARRAYS = flag("UseArrayFlattening", True, "Lay out values flat in arrays.")

MOST_CELLS = 256  # Nesting could otherwise double a value's size at each level.


def cells_of(flat: Flat) -> Iterator[tuple[int, Kind]]:
    for cell in flat.form.cells:
        yield cell.offset, cell.kind
    if flat.is_nullable:
        yield flat.form.marker, Kind.BOOLEAN


def reference_offsets_in(flat: Flat) -> Iterator[int]:
    for cell in flat.form.cells:
        if cell.kind == Kind.REFERENCE:
            yield cell.offset


def _own_cells(klass: Class) -> Iterator[tuple[int, Kind]]:
    for ancestor in klass.lineage():
        for field in ancestor.fields:
            if field.is_static:
                continue
            if field.flat is None:
                yield field.offset - HEADER_SIZE, field.kind
            else:
                for offset, kind in cells_of(field.flat):
                    yield field.offset - HEADER_SIZE + offset, kind


def describe_value(klass: Class, form: ValueForm) -> None:
    """Fill in the form of a class whose fields have their offsets."""
    count = 0
    for _ in _own_cells(klass):
        count += 1
    form.cells = Span[Inline[Cell]](klass.home.arena.structs(Cell, count), count)
    form.alignment = 1
    is_used = scratch_array(bool, klass.instance_size)
    count = 0
    for offset, kind in _own_cells(klass):
        form.cells[count].offset = offset
        form.cells[count].kind = kind
        count += 1
        size = 1 << KIND_SHIFTS[kind]
        form.size = max(form.size, offset + size)
        form.alignment = max(form.alignment, size)
        for byte in range(offset, offset + size):
            is_used[byte] = True
    while is_used[form.marker]:
        form.marker += 1
    _choose_telling_word(form)


def _choose_telling_word(form: ValueForm) -> None:
    """The first that holds a primitive. With none, no bit of the header tells anything."""
    mask = local_array(u64, 1)
    form.is_told_by_word = True
    for cell in form.cells:
        word = HEADER_SIZE + align_down(cell.offset, WORD)
        if cell.kind != Kind.REFERENCE and form.telling_offset in (0, word):
            form.telling_offset = word
            fill_bytes(reinterpret(Address, mask) + cell.offset % WORD, 0xFF, 1 << KIND_SHIFTS[cell.kind])
        else:
            form.is_told_by_word = False
    form.telling_bits = mask[0]


def _flat(owner: Class, klass: Class, is_nullable: bool, is_racy: bool, largest_atomic: int = WORD) -> Flat | None:
    form = klass.value
    if form is None or klass.is_abstract or len(form.cells) > MOST_CELLS:
        return None
    size = max(form.size, form.marker + 1 if is_nullable else 1)
    alignment = form.alignment
    is_atomic = is_racy and not form.is_loose and len(form.cells) + is_nullable > 1
    if is_atomic:
        if size > largest_atomic:
            return None
        while alignment < size:
            alignment *= 2
    flat = owner.home.arena.new(Flat)
    flat.klass = klass
    flat.form = form
    flat.size = align_up(size, alignment)
    flat.alignment = alignment
    flat.is_nullable = is_nullable
    flat.is_atomic = is_atomic
    return flat


def flat_field(field: Field, klass: Class) -> Flat | None:
    """How a field of this class lies, if flat. Nothing races with the one store to a value's own field."""
    if not FLAT_FIELDS.value or field.is_volatile:
        return None
    is_nullable = not field.has(Trait.NULL_RESTRICTED)
    form = field.holder.value
    if form is None:
        return _flat(field.holder, klass, is_nullable, not (field.is_final and field.flags & ACC_STRICT != 0))
    flat = _flat(field.holder, klass, is_nullable, form.is_loose)
    # A loose holder is copied cell by cell, which would tear a value that must be atomic.
    return None if flat is not None and flat.is_atomic else flat


def flat_element(component: Class) -> Flat | None:
    if not FLAT_ARRAYS.value:
        return None
    largest_atomic = WORD
    wide = machine().wide_atomics
    if wide is not None:
        if component.value is not None and len(component.reference_offsets) == 0 and wide.are_promised():
            largest_atomic = WIDE
    return _flat(component, component, True, True, largest_atomic)
