"""System.arraycopy and Object.clone."""

from __future__ import annotations

from samovar.lowlevel import Address, Ptr, Ref, cold, copy_bytes, i32, reinterpret, u8, unlikely
from samovar.spec.layout import HEADER_SIZE, KIND_NAMES, REFERENCE_SIZE, Kind
from samovar.vm.exceptions import Thrown, java_error, null_pointer
from samovar.vm.heap.access import array_length, elements, store_in_slot
from samovar.vm.heap.allocation import new_sized, register_finalizer
from samovar.vm.heap.cards import dirty_cards
from samovar.vm.heap.objects import size_of_object
from samovar.vm.heap.regions import YOUNG, region_at
from samovar.vm.heap.shapes import Form
from samovar.vm.heap.snapshot import log_reference
from samovar.vm.linking.classes import Class, class_of
from samovar.vm.linking.subtypes import is_subtype
from samovar.vm.natives.entry import native
from samovar.vm.threads.thread import current_thread
from samovar.vm.value_classes.access import load_any_element, store_any_element
from samovar.vm.value_classes.flat import copy_flat_elements

STORE_ERROR = "java/lang/ArrayStoreException"
INDEX_ERROR = "java/lang/ArrayIndexOutOfBoundsException"


def copy_references(to: Ptr[Ref], source: Ptr[Ref], count: int) -> None:
    """Copy elements, which may overlap, with the barriers but with no check."""
    start = reinterpret(Address, to)
    size = count * REFERENCE_SIZE
    if count > 0 and region_at(start).head.state < YOUNG:
        mutator = current_thread().mutator
        if unlikely(mutator.marking):
            for index in range(count):
                log_reference(mutator, to[index])
        dirty_cards(start, start + size)
    copy_bytes(to, source, size)


@native("java/lang/System", "arraycopy", "(Ljava/lang/Object;ILjava/lang/Object;II)V")
def array_copy(source: Ref, source_index: i32, target: Ref, target_index: i32, count: i32) -> None:
    if unlikely(not source or not target):
        raise null_pointer()
    source_class = class_of(source)
    target_class = class_of(target)
    source_component = source_class.component
    target_component = target_class.component
    if source_component is None or target_component is None or source_class.element_kind != target_class.element_kind:
        raise _type_error(source_class, target_class)
    if unlikely(
        (source_index | target_index | count) < 0
        or source_index + count > array_length(source)
        or target_index + count > array_length(target)
    ):
        raise _range_error(source, source_index, target, target_index, count)
    if source_class.element_kind != Kind.REFERENCE:
        shift = source_class.element_shift
        to = elements(u8, target) + (target_index << shift)
        copy_bytes(to, elements(u8, source) + (source_index << shift), count << shift)
    elif source_class is target_class and source_class.flat is not None:
        copy_flat_elements(source_class.flat, source, source_index, target, target_index, count)
    elif source_class.flat is None and target_class.flat is None and is_subtype(source_component, target_component):
        copy_references(elements(Ref, target) + target_index, elements(Ref, source) + source_index, count)
    elif source_class.flat is None and target_class.flat is None:
        first = elements(Ref, source) + source_index
        to_slots = elements(Ref, target) + target_index
        for index in range(count):
            element = first[index]
            if element and unlikely(not is_subtype(class_of(element), target_component)):
                raise _element_error(source_component, target_component)
            store_in_slot(to_slots + index, element)
    else:
        for index in range(count):
            element = load_any_element(source, source_index + index)
            if element and not is_subtype(class_of(element), target_component):
                raise _element_error(source_component, target_component)
            store_any_element(target, target_index + index, element)


def _contents(array_class: Class) -> str:
    return "object array" if array_class.element_kind == Kind.REFERENCE else KIND_NAMES[array_class.element_kind]


@cold
def _type_error(source: Class, target: Class) -> Thrown:
    if not source.is_array:
        return java_error(STORE_ERROR, f"arraycopy: source type {source} is not an array")
    if not target.is_array:
        return java_error(STORE_ERROR, f"arraycopy: destination type {target} is not an array")
    return _mismatch(_contents(source), _contents(target))


def _mismatch(source: str, target: str) -> Thrown:
    return java_error(STORE_ERROR, f"arraycopy: type mismatch: can not copy {source}[] into {target}[]")


@cold
def _element_error(source: Class, target: Class) -> Thrown:
    if not is_subtype(target, source):
        return _mismatch(f"{source}", f"{target}")
    problem = f"can not cast one of the elements of {source}[] to the type of the destination array, {target}"
    return java_error(STORE_ERROR, f"arraycopy: element type mismatch: {problem}")


@cold
def _range_error(source: Ref, source_index: int, target: Ref, target_index: int, count: int) -> Thrown:
    if source_index < 0:
        return _out_of_bounds("source", source_index, source)
    if target_index < 0:
        return _out_of_bounds("destination", target_index, target)
    if count < 0:
        return java_error(INDEX_ERROR, f"arraycopy: length {count} is negative")
    if source_index + count > array_length(source):
        return _out_of_bounds("last source", source_index + count, source)
    return _out_of_bounds("last destination", target_index + count, target)


def _out_of_bounds(which: str, index: int, array: Ref) -> Thrown:
    bounds = f"{_contents(class_of(array))}[{array_length(array)}]"
    return java_error(INDEX_ERROR, f"arraycopy: {which} index {index} out of bounds for {bounds}")


@native("java/lang/Object", "clone", "()Ljava/lang/Object;")
def clone(original: Ref) -> Ref:
    """The copy is young, so it needs no barrier."""
    klass = class_of(original)
    if not klass.is_array and (not klass.is_cloneable or klass.shape.form != Form.PLAIN):
        raise java_error("java/lang/CloneNotSupportedException", f"{klass}")
    size = size_of_object(original)
    copy = new_sized(klass, size)
    copy_bytes(copy.address + HEADER_SIZE, original.address + HEADER_SIZE, size - HEADER_SIZE)
    if klass.flat is not None:
        copy_flat_elements(klass.flat, original, 0, copy, 0, array_length(original))  # No element may be torn.
    if unlikely(klass.has_finalizer):
        register_finalizer(copy)
    return copy
