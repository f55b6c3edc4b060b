"""What java.lang.Class asks about a class as a whole."""

from __future__ import annotations

from samovar.lowlevel import NULL, List, Ref, i32, local
from samovar.vm.classfile import attributes
from samovar.vm.classfile.constants import u2_list
from samovar.vm.classfile.versions import NEWEST
from samovar.vm.exceptions import Thrown, exception_is, take_exception
from samovar.vm.heap.strings import intern_text
from samovar.vm.linking.classes import Class
from samovar.vm.linking.common import CLASS
from samovar.vm.linking.resolution import resolve_class
from samovar.vm.linking.subtypes import is_instance, is_subtype
from samovar.vm.natives.entry import jvm_entry, native
from samovar.vm.natives.reflection.results import (
    CLASS_TYPE,
    OBJECT_TYPE,
    STRING_TYPE,
    annotation_bytes,
    generic_signature,
    mirrors_of,
)

NAME = CLASS.field("name", STRING_TYPE)


@native(CLASS.name, "initClassName", f"(){STRING_TYPE}")
def init_class_name(klass: Class) -> Ref:
    name = intern_text(f"{klass}")
    NAME.set(klass.mirror, name)
    return name


@native(CLASS.name, "isInstance", f"({OBJECT_TYPE})Z")
def has_instance(klass: Class, candidate: Ref) -> bool:
    return not klass.is_primitive and is_instance(candidate, klass)


@native(CLASS.name, "isAssignableFrom", f"({CLASS_TYPE})Z")
def is_assignable_from(klass: Class, other: Class) -> bool:
    return klass is other or (not klass.is_primitive and not other.is_primitive and is_subtype(other, klass))


@native(CLASS.name, "getSuperclass", f"(){CLASS_TYPE}")
def superclass_of(klass: Class) -> Class | None:
    return None if klass.is_interface else klass.superclass


@native(CLASS.name, "getInterfaces0", f"()[{CLASS_TYPE}")
def interfaces_of(klass: Class) -> Ref:
    return mirrors_of(klass.interfaces)


@jvm_entry("JVM_IsInterface")
def is_interface(klass: Class) -> bool:
    return klass.is_interface


@native(CLASS.name, "isHidden", "()Z")
def is_hidden(klass: Class) -> bool:
    return klass.is_hidden


@native(CLASS.name, "getClassAccessFlagsRaw0", "()I")
@native("jdk/internal/reflect/Reflection", "getClassAccessFlags", f"({CLASS_TYPE})I")
def access_flags(klass: Class) -> i32:
    return klass.flags


@native(CLASS.name, "getClassFileVersion0", "()I")
def class_file_version(klass: Class) -> i32:
    return klass.file.minor_version << 16 | klass.file.major_version if klass.has_file else NEWEST


@native(CLASS.name, "getGenericSignature0", f"(){STRING_TYPE}")
def class_signature(klass: Class) -> Ref:
    return generic_signature(klass, klass.file.attributes) if klass.has_file else NULL


@native(CLASS.name, "getRawAnnotations", "()[B")
def class_annotations(klass: Class) -> Ref:
    return annotation_bytes(klass, klass.file.attributes, attributes.VISIBLE_ANNOTATIONS) if klass.has_file else NULL


@native(CLASS.name, "getRawTypeAnnotations", "()[B")
def class_type_annotations(klass: Class) -> Ref:
    if not klass.has_file:
        return NULL
    return annotation_bytes(klass, klass.file.attributes, attributes.VISIBLE_TYPE_ANNOTATIONS)


@native(CLASS.name, "getPermittedSubclasses0", f"()[{CLASS_TYPE}")
def permitted_subclasses(klass: Class) -> Ref:
    """Null unless the class is sealed. A subclass that cannot be loaded is left out."""
    if not klass.has_file or not klass.file.permitted_subclasses:
        return NULL
    with local(List[Class]) as subclasses:
        for index in u2_list(klass.file.permitted_subclasses):
            try:
                subclass = resolve_class(klass.pool, index)
                if subclass.has_file:
                    subclasses.append(subclass)
            except Thrown:
                if exception_is("java/lang/VirtualMachineError"):
                    raise
                take_exception()
        return mirrors_of(subclasses.span)
