"""JNI's access to fields. A static's holder is the mirror of the class that declares it, whichever class is given."""

from __future__ import annotations

from samovar.lowlevel import Ref, f32, inline, u8, u64
from samovar.spec.jni import INTEGER_TYPES, each
from samovar.spec.layout import Kind
from samovar.vm.classfile.members import Field
from samovar.vm.heap.access import field_at
from samovar.vm.natives.boxing import load_primitive, store_primitive
from samovar.vm.natives.entry import required
from samovar.vm.natives.jni.registry import jni, jni_family
from samovar.vm.value_classes.access import load_any, store_any
from samovar.vm.values import word_of


@inline
def holder_of(obj: Ref, field: Field) -> Ref:
    return field.holder.mirror if field.is_static else required(obj)


@jni_family("Get{}Field")
@jni_family("GetStatic{}Field")
@inline
def get_field(obj: Ref, field: Field) -> u64:
    holder = holder_of(obj, field)
    if field.kind != Kind.REFERENCE:
        return load_primitive(field.kind, field_at(u8, holder, field.offset))
    return word_of(load_any(holder, field.offset))


@jni("SetObjectField", "SetStaticObjectField")
def set_reference(obj: Ref, field: Field, value: Ref) -> None:
    store_any(holder_of(obj, field), field.offset, value)


@jni(*each("Set{}Field", INTEGER_TYPES), *each("SetStatic{}Field", INTEGER_TYPES))
def set_integer(obj: Ref, field: Field, value: int) -> None:
    store_primitive(field.kind, field_at(u8, holder_of(obj, field), field.offset), u64(value))


@jni("SetFloatField", "SetStaticFloatField")
def set_float(obj: Ref, field: Field, value: f32) -> None:
    field_at(f32, holder_of(obj, field), field.offset)[0] = value


@jni("SetDoubleField", "SetStaticDoubleField")
def set_double(obj: Ref, field: Field, value: float) -> None:
    field_at(float, holder_of(obj, field), field.offset)[0] = value
