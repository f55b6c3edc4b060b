"""java.lang.reflect.Array."""

from __future__ import annotations

from samovar.lowlevel import Address, Ref, build_time, copy_bytes, i32, local_array, size_of, u8, u64
from samovar.spec.layout import KIND_LETTERS, KIND_NAMES, KIND_SHIFTS, PRIMITIVE_KINDS, Kind
from samovar.vm.classfile.descriptors import dimensions_of
from samovar.vm.classfile.format.grammar import MOST_DIMENSIONS
from samovar.vm.exceptions import Thrown, java_error, null_pointer
from samovar.vm.heap.access import array_length, elements
from samovar.vm.heap.allocation import new_array, new_multi_array
from samovar.vm.linking.arrays import array_class_of
from samovar.vm.linking.classes import Class, class_of
from samovar.vm.linking.subtypes import is_instance
from samovar.vm.natives.boxing import box, load_primitive, store_primitive, unbox_widening, widen
from samovar.vm.natives.entry import native
from samovar.vm.natives.reflection.results import CLASS_TYPE, OBJECT_TYPE
from samovar.vm.value_classes.access import load_any_element, store_any_element

ARRAY = "java/lang/reflect/Array"


@native(ARRAY, "newArray", f"({CLASS_TYPE}I){OBJECT_TYPE}")
def new_instance(component: Class, length: i32) -> Ref:
    _check_length(length)
    return new_array(_array_class(component, 1), length)


@native(ARRAY, "multiNewArray", f"({CLASS_TYPE}[I){OBJECT_TYPE}")
def new_nested_instance(component: Class, dimensions: Ref) -> Ref:
    count = length_of(dimensions)
    if not 0 < count <= MOST_DIMENSIONS:
        raise _illegal("")
    lengths = local_array(i32, MOST_DIMENSIONS)
    copy_bytes(lengths, elements(i32, dimensions), count * size_of(i32))
    for position in range(count):
        _check_length(lengths[position])
    return new_multi_array(_array_class(component, count), lengths, count)


@native(ARRAY, "getLength", f"({OBJECT_TYPE})I")
def length_of(array: Ref) -> i32:
    _component_of(array)
    return array_length(array)


@native(ARRAY, "get", f"({OBJECT_TYPE}I){OBJECT_TYPE}")
def get_element(array: Ref, index: i32) -> Ref:
    component = _component_of(array)
    _check_index(array, index)
    if not component.is_primitive:
        return load_any_element(array, index)
    kind = component.element_kind
    return box(kind, load_primitive(kind, _element(array, kind, index)))


@native(ARRAY, "set", f"({OBJECT_TYPE}I{OBJECT_TYPE})V")
def set_element(array: Ref, index: i32, value: Ref) -> None:
    component = _component_of(array)
    if component.is_primitive and not value:
        raise _illegal("")
    _check_index(array, index)
    if component.is_primitive:
        word = unbox_widening(value, component.element_kind)
        store_primitive(component.element_kind, _element(array, component.element_kind, index), word)
    elif not value or is_instance(value, component):
        store_any_element(array, index, value)
    else:
        raise _illegal("array element type mismatch")


@build_time
def _define_accessors(kind: Kind) -> None:
    """Array.getInt and Array.setInt, and the like. Their values pass as plain words."""
    name, letter = KIND_NAMES[kind].title(), KIND_LETTERS[kind]

    @native(ARRAY, f"get{name}", f"({OBJECT_TYPE}I){letter}")
    def get_primitive(array: Ref, index: i32) -> u64:
        stored = _checked_primitive_kind(array, index)
        return widen(load_primitive(stored, _element(array, stored, index)), stored, kind)

    @native(ARRAY, f"set{name}", f"({OBJECT_TYPE}I{letter})V")
    def set_primitive(array: Ref, index: i32, value: u64) -> None:
        stored = _checked_primitive_kind(array, index)
        word = widen(value, kind, stored)
        store_primitive(stored, _element(array, stored, index), word)


for _kind in PRIMITIVE_KINDS:
    _define_accessors(_kind)


def _illegal(message: str) -> Thrown:
    return java_error("java/lang/IllegalArgumentException", message)


def _check_length(length: int) -> None:
    if length < 0:
        raise java_error("java/lang/NegativeArraySizeException", f"{length}")


def _check_index(array: Ref, index: int) -> None:
    if not 0 <= index < array_length(array):
        raise java_error("java/lang/ArrayIndexOutOfBoundsException")


def _array_class(component: Class, dimensions: int) -> Class:
    is_void = component.is_primitive and component.element_kind == Kind.VOID
    if is_void or dimensions_of(component.name.text) + dimensions > MOST_DIMENSIONS:
        raise _illegal("")
    for _ in range(dimensions):
        component = array_class_of(component)
    return component


def _component_of(array: Ref) -> Class:
    if not array:
        raise null_pointer()
    component = class_of(array).component
    if component is None:
        raise _illegal("Argument is not an array")
    return component


def _checked_primitive_kind(array: Ref, index: int) -> Kind:
    component = _component_of(array)
    if not component.is_primitive:
        raise _illegal("Argument is not an array of primitive type")
    _check_index(array, index)
    return component.element_kind


def _element(array: Ref, kind: Kind, index: int) -> Address:
    return elements(u8, array) + (index << KIND_SHIFTS[kind])
