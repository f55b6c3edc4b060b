"""Inner, local and anonymous classes, from the InnerClasses and EnclosingMethod attributes."""

from __future__ import annotations

from samovar.lowlevel import NULL, Address, List, Ref, local
from samovar.vm.classfile import attributes
from samovar.vm.classfile.constants import u2_at
from samovar.vm.classfile.file import InnerClass
from samovar.vm.exceptions import java_error
from samovar.vm.heap.access import store_element
from samovar.vm.heap.strings import intern_text, new_string
from samovar.vm.linking.classes import Class
from samovar.vm.linking.common import CLASS, OBJECT
from samovar.vm.linking.resolution import resolve_class
from samovar.vm.natives.entry import native
from samovar.vm.natives.reflection.results import (
    CLASS_TYPE,
    OBJECT_TYPE,
    STRING_TYPE,
    java_5_attribute,
    mirrors_of,
    new_array_of,
)


@native(CLASS.name, "getDeclaredClasses0", f"()[{CLASS_TYPE}")
def declared_classes(klass: Class) -> Ref:
    with local(List[Class]) as members:
        if klass.has_file:
            for entry in klass.file.inner_classes():
                if _refers_to(klass, entry.outer_index, klass):
                    members.append(resolve_class(klass.pool, entry.inner_index))
        return mirrors_of(members.span)


@native(CLASS.name, "getDeclaringClass0", f"(){CLASS_TYPE}")
def declaring_class(klass: Class) -> Class | None:
    """The class of which this one is a member. A local class has none, but its encloser must still acknowledge it."""
    entry = _own_entry(klass)
    if not entry.inner_index:
        return None
    is_member = entry.outer_index != 0
    enclosing = _enclosing_method(klass)
    if not is_member and not enclosing:
        return None
    outer = resolve_class(klass.pool, entry.outer_index if is_member else u2_at(enclosing))
    if not outer.has_file or not _acknowledges(outer, klass, is_member):
        message = f"{outer} and {klass} disagree on InnerClasses attribute"
        raise java_error("java/lang/IncompatibleClassChangeError", message)
    return outer if is_member else None


@native(CLASS.name, "getSimpleBinaryName0", f"(){STRING_TYPE}")
def simple_binary_name(klass: Class) -> Ref:
    name_index = _own_entry(klass).name_index
    return intern_text(klass.pool.text_at(name_index)) if name_index else NULL


@native(CLASS.name, "getEnclosingMethod0", f"()[{OBJECT_TYPE}")
def enclosing_method_info(klass: Class) -> Ref:
    """The enclosing class, and the name and descriptor of the enclosing method if there is one."""
    enclosing = _enclosing_method(klass)
    if not enclosing:
        return NULL
    outer = resolve_class(klass.pool, u2_at(enclosing))
    info = new_array_of(OBJECT.get(), 3)
    store_element(info, 0, outer.mirror)
    if method_index := u2_at(enclosing + 2):
        store_element(info, 1, new_string(klass.pool.text_at(klass.pool.first_index(method_index))))
        store_element(info, 2, new_string(klass.pool.text_at(klass.pool.second_index(method_index))))
    return info


def _enclosing_method(klass: Class) -> Address:
    if not klass.has_file:
        return Address.null()
    return java_5_attribute(klass, klass.file.attributes, attributes.ENCLOSING_METHOD).start


def _own_entry(klass: Class) -> InnerClass:
    """The entry that describes the class itself; all zeros for a top-level class."""
    if klass.has_file:
        for entry in klass.file.inner_classes():
            if _refers_to(klass, entry.inner_index, klass):
                return entry
    return InnerClass(0, 0, 0, 0)


def _acknowledges(outer: Class, inner: Class, is_member: bool) -> bool:
    for entry in outer.file.inner_classes():
        placed = _refers_to(outer, entry.outer_index, outer) if is_member else entry.outer_index == 0
        if placed and _refers_to(outer, entry.inner_index, inner):
            return True
    return False


def _refers_to(holder: Class, index: int, wanted: Class) -> bool:
    """Names are compared first, so that no other class is loaded."""
    return (
        index != 0 and holder.file.class_name_at(index) is wanted.name and resolve_class(holder.pool, index) is wanted
    )
