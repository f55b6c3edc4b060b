"""The classes that have no class file: primitives and arrays (JVMS 5.3.3)."""

from __future__ import annotations

from typing import Annotated

from samovar.lowlevel import (
    NULL,
    Length,
    List,
    Ptr,
    Span,
    Struct,
    cold,
    inline,
    local,
    release_fence,
    scratch_scope,
    static,
)
from samovar.spec.layout import KIND_LETTERS, KIND_NAMES, PRIMITIVE_KINDS, Kind
from samovar.spec.modifiers import ACC_ABSTRACT, ACC_FINAL, ACC_PUBLIC
from samovar.vm.classfile.descriptors import dimensions_of
from samovar.vm.classfile.symbols import intern
from samovar.vm.exceptions import java_error
from samovar.vm.linking.classes import SECONDARY, Category, Class, State, boot_loader
from samovar.vm.linking.common import OBJECT
from samovar.vm.linking.creation import allocate_class, kept_classes
from samovar.vm.linking.failures import ILLEGAL_ARGUMENT, stop_if_peeking
from samovar.vm.linking.known import KnownClass
from samovar.vm.linking.layout import lay_out_elements
from samovar.vm.linking.mirrors import PROTECTION_DOMAIN, create_mirror, list_defined_class
from samovar.vm.linking.subtypes import record_supertypes, secondary_supertypes

MAX_DIMENSIONS = 255

CLONEABLE = KnownClass("java/lang/Cloneable")
SERIALIZABLE = KnownClass("java/io/Serializable")


class Primitives(Struct):
    classes: Annotated[Ptr[Class], Length(len(KIND_NAMES))]
    arrays: Annotated[Ptr[Class], Length(len(KIND_NAMES))]


primitives = static(Primitives)


@inline
def primitive_class(kind: Kind) -> Class:
    """Void has one too."""
    return primitives.classes[kind]


@inline
def primitive_array_class(kind: Kind) -> Class:
    return primitives.arrays[kind]


@inline
def array_class_of(component: Class) -> Class:
    array = component.array_class
    return array if array is not None else create_array_class(component)


def descriptor_of(klass: Class) -> str:
    """Its field descriptor, perhaps in scratch."""
    if klass.is_primitive:
        return KIND_LETTERS[klass.element_kind]
    return klass.name.text if klass.is_array else f"L{klass.name};"


def create_primitives() -> None:
    create_primitive(Kind.VOID)
    for kind in PRIMITIVE_KINDS:
        primitives.arrays[kind] = array_class_of(create_primitive(kind))


def create_primitive(kind: Kind) -> Class:
    klass = allocate_class(
        intern(KIND_NAMES[kind]), OBJECT.get().package, boot_loader, ACC_PUBLIC | ACC_ABSTRACT | ACC_FINAL, 0
    )
    klass.category = Category.PRIMITIVE
    klass.state = State.INITIALIZED
    klass.element_kind = kind
    record_supertypes(klass, None, Span[Class](Ptr[Class].null(), 0), True)
    create_mirror(klass, NULL)
    list_defined_class(klass)
    primitives.classes[kind] = klass
    return klass


@cold
def create_array_class(component: Class) -> Class:
    """Threads may race here. The first to finish wins."""
    stop_if_peeking()
    if component is primitive_class(Kind.VOID) or dimensions_of(component.name.text) >= MAX_DIMENSIONS:
        raise java_error(ILLEGAL_ARGUMENT, "")
    with scratch_scope():
        name = intern(f"[{descriptor_of(component)}")
    root = OBJECT.get()
    flags = component.flags & ACC_PUBLIC | ACC_ABSTRACT | ACC_FINAL
    array = allocate_class(name, component.package, component.home, flags, root.vtable_length)
    array.category = Category.ARRAY
    array.state = State.INITIALIZED
    array.component = component
    array.superclass = root
    array.is_cloneable = True
    for index in range(root.vtable_length):
        array.vtable[index] = root.vtable[index]
    lay_out_elements(array, component)
    record_array_supertypes(array, component)
    create_mirror(array, PROTECTION_DOMAIN.get(component.mirror))
    with component.loader.lock:
        if (winner := component.array_class) is not None:
            return winner
        release_fence()
        component.array_class = array
    list_defined_class(array)
    return array


def record_array_supertypes(array: Class, component: Class) -> None:
    """Arrays are covariant: an array is a subtype of the array of each supertype of its component."""
    with local(List[Class]) as others:
        others.append(CLONEABLE.get())
        others.append(SERIALIZABLE.get())
        array.interfaces = kept_classes(array, others.span)
        array.all_interfaces = array.interfaces
        for supertype in secondary_supertypes(component):
            if supertype is not component:
                others.append(array_class_of(supertype))
        above = display_parent(component)
        parent = OBJECT.get() if above is None else array_class_of(above)
        record_supertypes(array, parent, others.span, component.depth != SECONDARY)


def display_parent(klass: Class) -> Class | None:
    """The supertype whose display the class extends."""
    component = klass.component
    if component is None:
        return klass.superclass
    above = display_parent(component)
    return klass.superclass if above is None else array_class_of(above)
