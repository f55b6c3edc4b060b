"""Handlers that read and write fields and array elements."""

from __future__ import annotations

from typing import Any

from samovar.lowlevel import (
    BareFunction,
    Const,
    Ref,
    build_time,
    i8,
    i16,
    i32,
    i64,
    inline,
    reinterpret,
    u8,
    u16,
    u32,
    u64,
    unlikely,
)
from samovar.spec.layout import KIND_NAMES, VALUE_KINDS, Kind
from samovar.spec.opcodes import Op
from samovar.vm.classfile.bytecode import FAMILY_KINDS, pool_operand
from samovar.vm.classfile.members import Field, Trait
from samovar.vm.classfile.symbols import known_symbol
from samovar.vm.exceptions import java_error, null_pointer
from samovar.vm.heap.access import (
    array_length,
    elements,
    field_at,
    keep_alive,
    load_element,
    load_ref,
    load_ref_volatile,
    store_element,
    store_ref,
    store_ref_volatile,
)
from samovar.vm.interpreter.frames import Frame, Instruction
from samovar.vm.interpreter.handlers import Unusual, after, quick, quicken, resolver, slow
from samovar.vm.interpreter.instructions import FieldAccess, TypeCheck
from samovar.vm.linking.classes import class_of
from samovar.vm.linking.common import REFERENCE
from samovar.vm.linking.initialization import initialize
from samovar.vm.linking.resolution import resolve_field
from samovar.vm.linking.strict_statics import note_static_access
from samovar.vm.linking.subtypes import is_subtype
from samovar.vm.threads.thread import Thread
from samovar.vm.value_classes.access import check_storable
from samovar.vm.value_classes.flat import element_offset, load_flat, store_flat
from samovar.vm.value_classes.identity import is_value, needs_identity
from samovar.vm.values import as_int, as_ref, word_of

# Floats are moved as their bits.
STORAGE: dict[Kind, Any] = {
    Kind.BOOLEAN: u8,
    Kind.BYTE: i8,
    Kind.CHAR: u16,
    Kind.SHORT: i16,
    Kind.INT: i32,
    Kind.FLOAT: i32,
    Kind.LONG: i64,
    Kind.DOUBLE: i64,
    Kind.REFERENCE: u32,
}
KIND_COUNT = max(Kind) + 1
REFERENT = known_symbol("referent")


@slow(Instruction)
def throw_null_pointer(pc: Instruction, frame: Frame, thread: Thread) -> Instruction:
    raise null_pointer()


@inline
def subject(pc: Instruction, frame: Frame) -> Ref:
    """The object that the instruction works on."""
    ref = as_ref(frame.words[pc.left])
    if unlikely(not ref):
        raise Unusual()
    return ref


@inline
def _read(holder: Ref, offset: int, kind: Const[Kind], is_volatile: Const[bool]) -> u64:
    if kind == Kind.REFERENCE:
        return word_of(load_ref_volatile(holder, offset) if is_volatile else load_ref(holder, offset))
    field = field_at(STORAGE[kind], holder, offset)
    return u64(field.load_sequential() if is_volatile else field[0])


@inline
def _write(holder: Ref, offset: int, word: u64, kind: Const[Kind], is_volatile: Const[bool]) -> None:
    value = word & 1 if kind == Kind.BOOLEAN else word
    if kind == Kind.REFERENCE and is_volatile:
        store_ref_volatile(holder, offset, as_ref(word))
    elif kind == Kind.REFERENCE:
        store_ref(holder, offset, as_ref(word))
    elif is_volatile:
        field_at(STORAGE[kind], holder, offset).store_sequential(value)
    else:
        field_at(STORAGE[kind], holder, offset)[0] = value


@build_time
def _field_handler(op: Op, is_volatile: bool, kind: Kind) -> BareFunction:
    is_static = op in (Op.GETSTATIC, Op.PUTSTATIC)
    is_read = op in (Op.GETSTATIC, Op.GETFIELD)
    name = f"{op.name.lower()}{'_volatile' * is_volatile}_{KIND_NAMES[kind]}"

    @quick(FieldAccess, None if is_static else throw_null_pointer, name)
    def step(pc: FieldAccess, frame: Frame, thread: Thread) -> Instruction:
        holder = Ref.from_bits(pc.mirror_bits) if is_static else subject(pc, frame)
        if is_read:
            frame.words[pc.result] = _read(holder, pc.offset, kind, is_volatile)
        else:
            _write(holder, pc.offset, frame.words[pc.right], kind, is_volatile)
        return after(pc, FieldAccess)

    return step


_FIELD_HANDLERS = tuple(
    handlers.get(Kind(number) if number in VALUE_KINDS else Kind.VOID, throw_null_pointer)
    for op in (Op.GETSTATIC, Op.PUTSTATIC, Op.GETFIELD, Op.PUTFIELD)
    for is_volatile in (False, True)
    for handlers in [{kind: _field_handler(op, is_volatile, kind) for kind in VALUE_KINDS}]
    for number in range(KIND_COUNT)
)


@quick(FieldAccess, throw_null_pointer)
def _get_referent(pc: FieldAccess, frame: Frame, thread: Thread) -> Instruction:
    referent = load_ref(subject(pc, frame), pc.offset)
    keep_alive(thread.mutator, referent)
    frame.words[pc.result] = word_of(referent)
    return after(pc, FieldAccess)


@slow(FieldAccess)
def _refuse_referent(pc: FieldAccess, frame: Frame, thread: Thread) -> Instruction:
    if not as_ref(frame.words[pc.left]):
        raise null_pointer()
    raise needs_identity(as_ref(frame.words[pc.right]), "make a reference object for")


@quick(FieldAccess, _refuse_referent)
def _put_referent(pc: FieldAccess, frame: Frame, thread: Thread) -> Instruction:
    referent = as_ref(frame.words[pc.right])
    if unlikely(is_value(referent)):
        raise Unusual()
    store_ref(subject(pc, frame), pc.offset, referent)
    return after(pc, FieldAccess)


@slow(FieldAccess)
def _access_special_field(pc: FieldAccess, frame: Frame, thread: Thread) -> Instruction:
    """Reads a flat field, or writes one that is flat or null-restricted."""
    op = Op(frame.method.code[pc.bci])
    field = resolve_field(frame.method, pool_operand(frame.method.code, pc.bci), op)
    holder = field.holder.mirror if field.is_static else as_ref(frame.words[pc.left])
    if not holder:
        raise null_pointer()
    if op == Op.GETFIELD:
        assert field.flat is not None
        value = load_flat(holder, field.offset, field.flat)
        frame.words[pc.result] = word_of(value)
        return after(pc, FieldAccess)
    value = as_ref(frame.words[pc.right])
    check_storable(field, None, value)
    if field.flat is None:
        store_ref_volatile(holder, field.offset, value)
    else:
        store_flat(holder, field.offset, field.flat, value)
    return after(pc, FieldAccess)


def _handler_for(op: Op, field: Field) -> BareFunction:
    if field.name is REFERENT and field.holder is REFERENCE.peek():
        return _get_referent if op == Op.GETFIELD else _put_referent
    is_write = op == Op.PUTFIELD or op == Op.PUTSTATIC
    if field.flat is not None or (is_write and field.has(Trait.NULL_RESTRICTED) and field.kind == Kind.REFERENCE):
        return _access_special_field
    return _FIELD_HANDLERS[((op - Op.GETSTATIC) * 2 + field.is_volatile) * KIND_COUNT + field.kind]


@resolver(FieldAccess)
def resolve_field_access(pc: FieldAccess, frame: Frame) -> BareFunction:
    method = frame.method
    op = Op(method.code[pc.bci])
    field = resolve_field(method, pool_operand(method.code, pc.bci), op)
    if field.is_static:
        initialize(field.holder)
        note_static_access(field, op == Op.PUTSTATIC)
    pc.offset = field.offset
    pc.mirror_bits = field.holder.mirror.bits
    handler = _handler_for(op, field)
    # While this thread initializes the class, other threads must still come here and wait.
    if not field.is_static or field.holder.is_initialized:
        quicken(pc, handler)
    return handler


@quick(Instruction, throw_null_pointer)
def length_of_array(pc: Instruction, frame: Frame, thread: Thread) -> Instruction:
    frame.words[pc.result] = array_length(subject(pc, frame))
    return after(pc, Instruction)


@slow(Instruction)
def _unusual_element(pc: Instruction, frame: Frame, thread: Thread) -> Instruction:
    """In an element's instruction, `left` is the array, `right` the index, and `result` the value, even in a store."""
    array = as_ref(frame.words[pc.left])
    index = as_int(frame.words[pc.right])
    if not array:
        raise null_pointer()
    if not 0 <= index < array_length(array):
        message = f"Index {index} out of bounds for length {array_length(array)}"
        raise java_error("java/lang/ArrayIndexOutOfBoundsException", message)
    flat = class_of(array).flat
    if flat is not None and frame.method.code[pc.bci] == Op.AALOAD:
        reinterpret(TypeCheck, pc).types.record(class_of(array))
        element = load_flat(array, element_offset(flat, index), flat)
        frame.words[pc.result] = word_of(element)
        return after(pc, TypeCheck)
    value = as_ref(frame.words[pc.result])
    if flat is None or (value and class_of(value) is not flat.klass):
        raise java_error("java/lang/ArrayStoreException", f"{class_of(value)}")
    store_flat(array, element_offset(flat, index), flat, value)
    return after(pc, TypeCheck)


@inline
def _checked_index(pc: Instruction, frame: Frame, array: Ref) -> int:
    index = u32(frame.words[pc.right])
    if unlikely(index >= u32(array_length(array))):
        raise Unusual()
    return index


@build_time
def _element_load(kind: Kind) -> BareFunction:
    @quick(Instruction, _unusual_element, f"load_{KIND_NAMES[kind]}")
    def step(pc: Instruction, frame: Frame, thread: Thread) -> Instruction:
        array = subject(pc, frame)
        index = _checked_index(pc, frame, array)
        frame.words[pc.result] = elements(STORAGE[kind], array)[index]
        return after(pc, Instruction)

    return step


@build_time
def _element_store(kind: Kind) -> BareFunction:
    @quick(Instruction, _unusual_element, f"store_{KIND_NAMES[kind]}")
    def step(pc: Instruction, frame: Frame, thread: Thread) -> Instruction:
        array = subject(pc, frame)
        index = _checked_index(pc, frame, array)
        value = frame.words[pc.result]
        if kind == Kind.BYTE and class_of(array).element_kind == Kind.BOOLEAN:
            value &= 1
        elements(STORAGE[kind], array)[index] = value
        return after(pc, Instruction)

    return step


@quick(TypeCheck, _unusual_element)
def load_object(pc: TypeCheck, frame: Frame, thread: Thread) -> Instruction:
    """Its profile is of flat arrays alone."""
    array = subject(pc, frame)
    index = _checked_index(pc, frame, array)
    if unlikely(class_of(array).flat is not None):
        raise Unusual()
    frame.words[pc.result] = word_of(load_element(array, index))
    return after(pc, TypeCheck)


@quick(TypeCheck, _unusual_element)
def store_object(pc: TypeCheck, frame: Frame, thread: Thread) -> Instruction:
    array = subject(pc, frame)
    index = _checked_index(pc, frame, array)
    value = as_ref(frame.words[pc.result])
    if value:
        component = class_of(array).component
        pc.types.record(class_of(value))
        if unlikely(component is None or not is_subtype(class_of(value), component)):
            raise Unusual()
    else:
        pc.types.nulls += 1
    if unlikely(class_of(array).flat is not None):
        raise Unusual()
    store_element(array, index, value)
    return after(pc, TypeCheck)


ELEMENT_LOADS = tuple(load_object if kind == Kind.REFERENCE else _element_load(kind) for kind in FAMILY_KINDS)
ELEMENT_STORES = tuple(store_object if kind == Kind.REFERENCE else _element_store(kind) for kind in FAMILY_KINDS)
