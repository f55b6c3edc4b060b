"""Turning parts of a class file into the objects that reflection returns."""

from __future__ import annotations

from samovar.lowlevel import NULL, Address, Ref, Span, copy_bytes, u8
from samovar.spec.layout import Kind
from samovar.vm.classfile import attributes
from samovar.vm.classfile.attributes import find_attribute
from samovar.vm.classfile.constants import u2_at
from samovar.vm.classfile.symbols import Symbol
from samovar.vm.classfile.versions import JAVA_5
from samovar.vm.heap.access import elements, store_element
from samovar.vm.heap.allocation import new_array
from samovar.vm.heap.strings import new_string
from samovar.vm.linking.arrays import array_class_of, primitive_array_class
from samovar.vm.linking.classes import Class
from samovar.vm.linking.common import CLASS

CLASS_TYPE = "Ljava/lang/Class;"
OBJECT_TYPE = "Ljava/lang/Object;"
STRING_TYPE = "Ljava/lang/String;"


def new_array_of(component: Class, length: int) -> Ref:
    return new_array(array_class_of(component), length)


def mirrors_of(classes: Span[Class]) -> Ref:
    mirrors = new_array_of(CLASS.get(), len(classes))
    for position, klass in enumerate(classes):
        store_element(mirrors, position, klass.mirror)
    return mirrors


def java_5_attribute(klass: Class, table: Address, name: Symbol) -> Span[u8]:
    """An attribute that an older class file cannot have, whatever its bytes say."""
    return find_attribute(klass.pool, table if klass.file.major_version >= JAVA_5 else Address.null(), name)


def annotation_bytes(klass: Class, table: Address, name: Symbol) -> Ref:
    """An attribute's body as a byte[], or null."""
    body = java_5_attribute(klass, table, name)
    if not body.start:
        return NULL
    array = new_array(primitive_array_class(Kind.BYTE), len(body))
    copy_bytes(elements(u8, array), body.start, len(body))
    return array


def generic_signature(klass: Class, table: Address) -> Ref:
    body = java_5_attribute(klass, table, attributes.SIGNATURE)
    return new_string(klass.pool.text_at(u2_at(body.start))) if body.start else NULL
