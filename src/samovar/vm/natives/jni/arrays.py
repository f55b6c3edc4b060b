"""JNI's arrays and direct buffers. An array knows its element size, so one function serves every primitive type."""

from __future__ import annotations

from samovar.lowlevel import Address, Ptr, Ref, build_time, cold, copy_bytes, i32, inline, libc, reinterpret, u8
from samovar.spec.jni import PRIMITIVE_TYPES, each
from samovar.spec.layout import Kind
from samovar.vm.exceptions import java_error
from samovar.vm.heap.access import array_length, elements
from samovar.vm.heap.allocation import new_array
from samovar.vm.heap.critical import enter_critical, leave_critical
from samovar.vm.interpreter.calls import construct
from samovar.vm.linking.arrays import array_class_of, primitive_array_class
from samovar.vm.linking.classes import Class, class_of
from samovar.vm.linking.initialization import initialize
from samovar.vm.linking.known import KnownClass
from samovar.vm.linking.messages import type_text
from samovar.vm.linking.subtypes import is_subtype
from samovar.vm.natives.entry import required
from samovar.vm.natives.jni.registry import jni, report_copy, room_for_copy
from samovar.vm.value_classes.access import load_any_element, store_any_element

JNI_COMMIT = 1
JNI_ABORT = 2
OUT_OF_BOUNDS = "java/lang/ArrayIndexOutOfBoundsException"

DIRECT_BUFFER = KnownClass("sun/nio/ch/DirectBuffer")
DIRECT_BYTE_BUFFER = KnownClass("java/nio/DirectByteBuffer")
BUFFER = KnownClass("java/nio/Buffer")
ADDRESS = BUFFER.field("address", "J")
CAPACITY = BUFFER.field("capacity", "I")


@jni("GetArrayLength")
def length_of(array: Ref) -> i32:
    return array_length(required(array))


@jni("NewObjectArray")
def new_object_array(length: i32, component: Class, initial: Ref) -> Ref:
    initialize(component.innermost)
    array = new_array(array_class_of(component), length)
    if initial:
        for index in range(length):
            store_any_element(array, index, initial)
    return array


def check_index(array: Ref, index: int) -> None:
    if not 0 <= index < length_of(array):
        raise java_error(OUT_OF_BOUNDS, f"Index {index} out of bounds for length {array_length(array)}")


@jni("GetObjectArrayElement")
def get_element(array: Ref, index: i32) -> Ref:
    check_index(array, index)
    return load_any_element(array, index)


@jni("SetObjectArrayElement")
def set_element(array: Ref, index: i32, value: Ref) -> None:
    check_index(array, index)
    component = class_of(array).component
    if value and component is not None and not is_subtype(class_of(value), component):
        place = type_text(class_of(array)).partition("[]")
        message = f"type mismatch: can not store {class_of(value)} to {place[0]}[{index}]{place[2]}"
        raise java_error("java/lang/ArrayStoreException", message)
    store_any_element(array, index, value)


@build_time
def define_array_maker(type_name: str) -> None:
    kind = Kind[type_name.upper()]

    @jni(f"New{type_name}Array")
    def new_primitive_array(length: i32) -> Ref:
        return new_array(primitive_array_class(kind), length)


for primitive_type in PRIMITIVE_TYPES:
    define_array_maker(primitive_type)


def size_in_bytes(array: Ref, count: int) -> int:
    return count << class_of(array).shape.element_shift


@jni(*each("Get{}ArrayElements"))
def copy_elements(array: Ref, is_copy: Ptr[u8]) -> Address:
    size = size_in_bytes(array, length_of(array))
    copy = room_for_copy(size, is_copy)
    copy_bytes(copy, elements(u8, array), size)
    return copy


@jni(*each("Release{}ArrayElements"))
def release_elements(array: Ref, copy: Address, mode: i32) -> None:
    if mode != JNI_ABORT:
        size = size_in_bytes(array, length_of(array))
        copy_bytes(elements(u8, array), copy, size)
    if mode != JNI_COMMIT:
        libc.free(copy)


@inline
def check_region(array: Ref, start: int, count: int) -> None:
    if start | count < 0 or start + count > length_of(array):
        refuse_region(array, start, count)


@cold
def refuse_region(array: Ref, start: int, count: int) -> None:
    length = length_of(array)
    if count < 0:
        raise java_error(OUT_OF_BOUNDS, f"Length {count} is negative")
    raise java_error(OUT_OF_BOUNDS, f"Array region {start}..{start + count} out of bounds for length {length}")


@jni(*each("Get{}ArrayRegion"))
def get_region(array: Ref, start: i32, count: i32, to: Address) -> None:
    check_region(array, start, count)
    copy_bytes(to, elements(u8, array) + size_in_bytes(array, start), size_in_bytes(array, count))


@jni(*each("Set{}ArrayRegion"))
def set_region(array: Ref, start: i32, count: i32, source: Address) -> None:
    check_region(array, start, count)
    copy_bytes(elements(u8, array) + size_in_bytes(array, start), source, size_in_bytes(array, count))


@jni("GetPrimitiveArrayCritical")
def pin(array: Ref, is_copy: Ptr[u8]) -> int:
    """An integer, because this address into the heap outlives safepoints."""
    report_copy(is_copy, False)
    return int(enter_critical(required(array)))


@jni("ReleasePrimitiveArrayCritical")
def unpin(array: Ref) -> None:
    leave_critical(array)


@jni("NewDirectByteBuffer")
def new_direct_buffer(address: int, capacity: int) -> Ref:
    return construct(DIRECT_BYTE_BUFFER.get(), "(JJ)V", address, capacity)


def is_direct_buffer(buffer: Ref) -> bool:
    direct = DIRECT_BUFFER.peek()
    return bool(buffer) and direct is not None and is_subtype(class_of(buffer), direct)


@jni("GetDirectBufferAddress")
def buffer_address(buffer: Ref) -> Address:
    return reinterpret(Address, ADDRESS.get(buffer) if is_direct_buffer(buffer) else 0)


@jni("GetDirectBufferCapacity")
def buffer_capacity(buffer: Ref) -> int:
    return CAPACITY.get(buffer) if is_direct_buffer(buffer) else -1
