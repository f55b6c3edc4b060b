"""The one place that decides where fields lie.

Fields are placed in the order of their declaration by splitting eight-byte words, as a buddy allocator does. That
leaves at most one hole of each size, and a subclass fills the holes of its superclass.
"""

from __future__ import annotations

from samovar.lowlevel import Address, List, Span, align_up, copy_bytes, local, reinterpret, size_of, u32
from samovar.spec.layout import HEADER_SIZE, KIND_SHIFTS, OBJECT_ALIGNMENT, REFERENCE_SIZE, Kind
from samovar.vm.classfile.descriptors import kind_of
from samovar.vm.classfile.members import Field, Trait
from samovar.vm.classfile.symbols import known_symbol
from samovar.vm.heap.shapes import Form
from samovar.vm.linking.classes import MIRROR_CLASS_OFFSET, Class, Packing
from samovar.vm.linking.known import known_slot
from samovar.vm.value_classes.declarations import value_class_of
from samovar.vm.value_classes.printing import PRINT_LAYOUT, print_layout
from samovar.vm.value_classes.shapes import describe_value, flat_element, flat_field, reference_offsets_in

WORD_SHIFT = 3
CONTENDED_PADDING = 128  # Two cache lines, because processors fetch them in pairs.

FORMS = (
    (known_symbol("java/lang/Class"), Form.MIRROR),
    (known_symbol("java/lang/ref/SoftReference"), Form.SOFT),
    (known_symbol("java/lang/ref/WeakReference"), Form.WEAK),
    (known_symbol("java/lang/ref/FinalReference"), Form.FINAL),
    (known_symbol("java/lang/ref/PhantomReference"), Form.PHANTOM),
    (known_symbol("jdk/internal/vm/StackChunk"), Form.STACK_CHUNK),
)


def take(packing: Packing, shift: int) -> int:
    """The offset of `1 << shift` free bytes, aligned to their size."""
    if shift == WORD_SHIFT:
        packing.end += 1 << WORD_SHIFT
        return packing.end - (1 << WORD_SHIFT)
    offset: int = packing.holes[shift]
    if offset != 0:
        packing.holes[shift] = 0
        return offset
    offset = take(packing, shift + 1)
    packing.holes[shift] = offset + (1 << shift)
    return offset


def pad(packing: Packing) -> None:
    """Keep the fields that follow off the cache lines of those that came before."""
    packing.end += CONTENDED_PADDING
    for shift in range(WORD_SHIFT):
        packing.holes[shift] = 0


def form_of(klass: Class) -> Form:
    if klass.loader.is_boot:
        for name, form in FORMS:
            if klass.name is name:
                return form
    superclass = klass.superclass
    return Form.PLAIN if superclass is None else superclass.shape.form


def lay_out_instances(klass: Class) -> None:
    form = form_of(klass)
    superclass = klass.superclass
    inherited = Span[u32](klass.reference_offsets.start, 0)
    if superclass is None:
        klass.packing.end = HEADER_SIZE
    else:
        copy_bytes(reinterpret(Address, klass.packing), reinterpret(Address, superclass.packing), size_of(Packing))
        inherited = superclass.reference_offsets
        klass.has_special_places = superclass.has_special_places
    if form == Form.MIRROR:
        class_offset = take(klass.packing, KIND_SHIFTS[Kind.INT])
        assert class_offset == MIRROR_CLASS_OFFSET
    with local(List[u32]) as references:
        place_own_fields(klass, references)
        klass.reference_offsets = inherited if len(references) == 0 else joined(klass, inherited, references.span)
    klass.instance_size = klass.packing.end
    klass.shape.describe_instances(form, klass.instance_size, klass.reference_offsets)
    if klass.value is not None:
        describe_value(klass, klass.value)
    if PRINT_LAYOUT.value and not klass.loader.is_privileged:
        print_layout(klass)


def place_own_fields(klass: Class, references: List[u32]) -> None:
    is_contended = klass.file.traits & Trait.CONTENDED != 0
    if is_contended:
        pad(klass.packing)
    for field in klass.fields:
        if not field.is_static and not field.has(Trait.CONTENDED):
            place_field(klass, field, references)
    slot = known_slot(klass)
    if slot is not None:
        for known in slot.fields():
            if known.is_injected:
                known.offset = place(klass, kind_of(known.descriptor.text), references)
    for field in klass.fields:
        if not field.is_static and field.has(Trait.CONTENDED):
            is_contended = True
            pad(klass.packing)
            place_field(klass, field, references)
    if is_contended:
        pad(klass.packing)


def place_field(klass: Class, field: Field, references: List[u32]) -> None:
    value_class = value_class_of(field)
    flat = flat_field(field, value_class) if value_class is not None else None
    klass.has_special_places |= flat is not None or field.has(Trait.NULL_RESTRICTED)
    if flat is None:
        field.offset = place(klass, field.kind, references)
        return
    field.flat = flat
    shift = 0
    while shift < WORD_SHIFT and 1 << shift < flat.size:
        shift += 1
    field.offset = take(klass.packing, shift)
    klass.packing.end += align_up(flat.size, 1 << WORD_SHIFT) - (1 << WORD_SHIFT)
    for offset in reference_offsets_in(flat):
        references.append(u32(field.offset + offset))


def place(klass: Class, kind: Kind, references: List[u32]) -> int:
    offset = take(klass.packing, KIND_SHIFTS[kind])
    if kind == Kind.REFERENCE:
        references.append(u32(offset))
    return offset


def joined(klass: Class, first: Span[u32], second: Span[u32]) -> Span[u32]:
    offsets = klass.home.arena.array(u32, len(first) + len(second))
    copy_bytes(offsets, first.start, len(first) * size_of(u32))
    copy_bytes(offsets + len(first), second.start, len(second) * size_of(u32))
    return Span[u32](offsets, len(first) + len(second))


def lay_out_statics(klass: Class, start: int) -> tuple[int, int]:
    """Place the statics in the mirror, references first. Returns how many references there are, and the end."""
    count = 0
    for field in klass.fields:
        if field.is_static and field.kind == Kind.REFERENCE:
            field.offset = start + count * REFERENCE_SIZE
            count += 1
    packing = local(Packing, end=align_up(start + count * REFERENCE_SIZE, OBJECT_ALIGNMENT))
    for field in klass.fields:
        if field.is_static and field.kind != Kind.REFERENCE:
            field.offset = take(packing, KIND_SHIFTS[field.kind])
    return count, packing.end


def lay_out_elements(array: Class, component: Class) -> None:
    array.element_kind = component.element_kind if component.is_primitive else Kind.REFERENCE
    array.element_shift = KIND_SHIFTS[array.element_kind]
    flat = flat_element(component)
    if flat is None:
        array.shape.describe_arrays(array.element_shift, not component.is_primitive)
        return
    array.flat = flat
    array.has_special_places = True
    with local(List[u32]) as references:
        for offset in reference_offsets_in(flat):
            references.append(u32(offset))
        array.shape.describe_flat_arrays(flat.size, joined(array, references.span, references.span[:0]), flat.is_wide)
