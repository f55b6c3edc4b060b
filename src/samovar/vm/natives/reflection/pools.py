"""jdk.internal.reflect.ConstantPool, through which annotations are decoded. Its opaque handle is the class's mirror."""

from __future__ import annotations

from samovar.lowlevel import NULL, Ref, f32, i8, i32, reinterpret, u32
from samovar.vm.classfile.constants import Tag
from samovar.vm.exceptions import java_error
from samovar.vm.heap.access import store_element
from samovar.vm.heap.allocation import new_object
from samovar.vm.heap.strings import intern_text, new_string
from samovar.vm.linking.classes import Class
from samovar.vm.linking.common import CLASS, STRING
from samovar.vm.linking.known import KnownClass
from samovar.vm.linking.loading import find_loaded
from samovar.vm.linking.lookup import find_field, find_method
from samovar.vm.linking.resolution import resolve_class
from samovar.vm.natives.entry import native
from samovar.vm.natives.reflection.members import FIELD, checked_index, checked_tag, reflect_field, reflect_method
from samovar.vm.natives.reflection.results import CLASS_TYPE, OBJECT_TYPE, STRING_TYPE, new_array_of

POOL = KnownClass("jdk/internal/reflect/ConstantPool")
HANDLE = POOL.field("constantPoolOop", OBJECT_TYPE)

AT = f"({OBJECT_TYPE}I)"
MEMBER_TYPE = "Ljava/lang/reflect/Member;"


@native(CLASS.name, "getConstantPool", f"()L{POOL.name};")
def reflect_pool(klass: Class) -> Ref:
    if not klass.has_file:
        return NULL
    pool = new_object(POOL.initialized())
    HANDLE.set(pool, klass.mirror)
    return pool


@native(POOL.name, "getSize0", f"({OBJECT_TYPE})I")
def size(_pool: Ref, klass: Class) -> i32:
    return klass.pool.count


@native(POOL.name, "getTagAt0", f"{AT}B")
def tag_at(_pool: Ref, klass: Class, index: i32) -> i8:
    return int(checked_tag(klass, index))


@native(POOL.name, "getIntAt0", f"{AT}I")
def int_at(_pool: Ref, klass: Class, index: i32) -> i32:
    return klass.pool.int_at(checked_index(klass, index, Tag.INTEGER))


@native(POOL.name, "getLongAt0", f"{AT}J")
def long_at(_pool: Ref, klass: Class, index: i32) -> int:
    return klass.pool.long_at(checked_index(klass, index, Tag.LONG))


@native(POOL.name, "getFloatAt0", f"{AT}F")
def float_at(_pool: Ref, klass: Class, index: i32) -> f32:
    return reinterpret(f32, u32(klass.pool.int_at(checked_index(klass, index, Tag.FLOAT))))


@native(POOL.name, "getDoubleAt0", f"{AT}D")
def double_at(_pool: Ref, klass: Class, index: i32) -> float:
    return reinterpret(float, klass.pool.long_at(checked_index(klass, index, Tag.DOUBLE)))


@native(POOL.name, "getStringAt0", f"{AT}{STRING_TYPE}")
def string_at(_pool: Ref, klass: Class, index: i32) -> Ref:
    return intern_text(klass.pool.string_text_at(checked_index(klass, index, Tag.STRING)))


@native(POOL.name, "getUTF8At0", f"{AT}{STRING_TYPE}")
def text_at(_pool: Ref, klass: Class, index: i32) -> Ref:
    return new_string(klass.pool.text_at(checked_index(klass, index, Tag.UTF8)))


@native(POOL.name, "getClassAt0", f"{AT}{CLASS_TYPE}")
def class_at(_pool: Ref, klass: Class, index: i32) -> Class:
    return resolve_class(klass.pool, checked_index(klass, index, Tag.CLASS))


@native(POOL.name, "getClassAtIfLoaded0", f"{AT}{CLASS_TYPE}")
def loaded_class_at(_pool: Ref, klass: Class, index: i32) -> Class | None:
    return _loaded(klass, checked_index(klass, index, Tag.CLASS))


@native(POOL.name, "getClassRefIndexAt0", f"{AT}I")
def class_index_at(_pool: Ref, klass: Class, index: i32) -> i32:
    return klass.pool.member_class_index(_member_index(klass, index))


@native(POOL.name, "getNameAndTypeRefIndexAt0", f"{AT}I")
def name_and_type_index_at(_pool: Ref, klass: Class, index: i32) -> i32:
    is_call_site = checked_tag(klass, index) == Tag.INVOKE_DYNAMIC
    return klass.pool.second_index(index if is_call_site else _member_index(klass, index))


@native(POOL.name, "getNameAndTypeRefInfoAt0", f"{AT}[{STRING_TYPE}")
def name_and_type_at(_pool: Ref, klass: Class, index: i32) -> Ref:
    return _ending_with_name_and_type(klass, checked_index(klass, index, Tag.NAME_AND_TYPE), 2)


@native(POOL.name, "getMemberRefInfoAt0", f"{AT}[{STRING_TYPE}")
def member_info_at(_pool: Ref, klass: Class, index: i32) -> Ref:
    info = _ending_with_name_and_type(klass, klass.pool.second_index(_member_index(klass, index)), 3)
    store_element(info, 0, new_string(klass.file.class_name_at(klass.pool.member_class_index(index)).text))
    return info


@native(POOL.name, "getFieldAt0", f"{AT}L{FIELD.name};")
def field_at(_pool: Ref, klass: Class, index: i32) -> Ref:
    owner = resolve_class(klass.pool, klass.pool.member_class_index(checked_index(klass, index, Tag.FIELD)))
    field = find_field(owner, klass.pool.member_name_at(index), klass.pool.member_descriptor_at(index))
    if field is None:
        raise java_error("java/lang/RuntimeException", "Unable to look up field in target class")
    return reflect_field(field)


@native(POOL.name, "getFieldAtIfLoaded0", f"{AT}L{FIELD.name};")
def loaded_field_at(pool: Ref, klass: Class, index: i32) -> Ref:
    owner = _loaded(klass, klass.pool.member_class_index(checked_index(klass, index, Tag.FIELD)))
    return NULL if owner is None else field_at(pool, klass, index)


@native(POOL.name, "getMethodAt0", f"{AT}{MEMBER_TYPE}")
def method_at(_pool: Ref, klass: Class, index: i32) -> Ref:
    owner = resolve_class(klass.pool, klass.pool.member_class_index(_method_index(klass, index)))
    method = find_method(owner, klass.pool.member_name_at(index), klass.pool.member_descriptor_at(index))
    if method is None:
        raise java_error("java/lang/RuntimeException", "Unable to look up method in target class")
    return reflect_method(method)


@native(POOL.name, "getMethodAtIfLoaded0", f"{AT}{MEMBER_TYPE}")
def loaded_method_at(pool: Ref, klass: Class, index: i32) -> Ref:
    owner = _loaded(klass, klass.pool.member_class_index(_method_index(klass, index)))
    return NULL if owner is None else method_at(pool, klass, index)


def _loaded(klass: Class, index: int) -> Class | None:
    return klass if index == klass.file.this_index else find_loaded(klass.pool.class_name_at(index), klass.loader)


def _method_index(klass: Class, index: int) -> int:
    return index if checked_tag(klass, index) == Tag.METHOD else checked_index(klass, index, Tag.INTERFACE_METHOD)


def _member_index(klass: Class, index: int) -> int:
    return index if checked_tag(klass, index) == Tag.FIELD else _method_index(klass, index)


def _ending_with_name_and_type(klass: Class, index: int, length: int) -> Ref:
    strings = new_array_of(STRING.get(), length)
    store_element(strings, length - 2, new_string(klass.pool.text_at(klass.pool.first_index(index))))
    store_element(strings, length - 1, new_string(klass.pool.text_at(klass.pool.second_index(index))))
    return strings
