"""Record classes and their components."""

from __future__ import annotations

from samovar.lowlevel import NULL, Address, Ref
from samovar.vm.classfile import attributes
from samovar.vm.classfile.attributes import end_of_attributes
from samovar.vm.classfile.constants import u2_at
from samovar.vm.classfile.symbols import intern
from samovar.vm.heap.access import store_element
from samovar.vm.heap.allocation import new_object
from samovar.vm.heap.strings import intern_text
from samovar.vm.linking.classes import Class
from samovar.vm.linking.common import CLASS
from samovar.vm.linking.known import KnownClass
from samovar.vm.linking.loading import class_for_descriptor
from samovar.vm.linking.lookup import find_method
from samovar.vm.natives.entry import native
from samovar.vm.natives.reflection.members import METHOD, is_record, reflect_method
from samovar.vm.natives.reflection.results import (
    CLASS_TYPE,
    STRING_TYPE,
    annotation_bytes,
    generic_signature,
    new_array_of,
)

COMPONENT = KnownClass("java/lang/reflect/RecordComponent")
HOLDER = COMPONENT.field("clazz", CLASS_TYPE)
NAME = COMPONENT.field("name", STRING_TYPE)
TYPE = COMPONENT.field("type", CLASS_TYPE)
ACCESSOR = COMPONENT.field("accessor", f"L{METHOD.name};")
SIGNATURE = COMPONENT.field("signature", STRING_TYPE)
ANNOTATIONS = COMPONENT.field("annotations", "[B")
TYPE_ANNOTATIONS = COMPONENT.field("typeAnnotations", "[B")

COMPONENT_HEADER_SIZE = 4

native(CLASS.name, "isRecord0", "()Z")(is_record)


@native(CLASS.name, "getRecordComponents0", f"()[L{COMPONENT.name};")
def record_components(klass: Class) -> Ref:
    if not klass.has_file or not klass.file.record_components:
        return NULL
    count = u2_at(klass.file.record_components)
    components = new_array_of(COMPONENT.get(), count)
    entry = klass.file.record_components + 2
    for position in range(count):
        store_element(components, position, _reflect_component(klass, entry))
        entry = end_of_attributes(entry + COMPONENT_HEADER_SIZE)
    return components


def _reflect_component(klass: Class, entry: Address) -> Ref:
    name = klass.pool.symbol_at(u2_at(entry))
    descriptor = klass.pool.text_at(u2_at(entry + 2))
    table = entry + COMPONENT_HEADER_SIZE
    component = new_object(COMPONENT.initialized())
    HOLDER.set(component, klass.mirror)
    NAME.set(component, intern_text(name.text))
    TYPE.set(component, class_for_descriptor(descriptor, klass.loader).mirror)
    accessor = find_method(klass, name, intern(f"(){descriptor}"))
    if accessor is not None:
        ACCESSOR.set(component, reflect_method(accessor))
    SIGNATURE.set(component, generic_signature(klass, table))
    ANNOTATIONS.set(component, annotation_bytes(klass, table, attributes.VISIBLE_ANNOTATIONS))
    TYPE_ANNOTATIONS.set(component, annotation_bytes(klass, table, attributes.VISIBLE_TYPE_ANNOTATIONS))
    return component
