"""Loads, stores and address arithmetic."""

from __future__ import annotations

from samovar.lowlevel.compiler import conversions, types
from samovar.lowlevel.compiler.builder import Builder
from samovar.lowlevel.compiler.data import Global
from samovar.lowlevel.compiler.errors import SubsetError
from samovar.lowlevel.compiler.types import INT, Type
from samovar.lowlevel.compiler.values import Aggregate, Constant, Items, Place, Scalar, Value


def displaced(code: Builder, address: Scalar, offset: int) -> Scalar:
    if offset == 0:
        return address
    return code.define(address.type, f"getelementptr i8, ptr {address.text}, i64 {offset}", address.slot)


def field_place(code: Builder, address: Scalar, field: types.Field) -> Place:
    return Place(displaced(code, address, field.offset), field.type)


def element_place(code: Builder, pointer: Scalar, index: Value) -> Place:
    assert isinstance(pointer.type, types.PtrType)
    element = pointer.type.element
    if isinstance(index, Constant) and isinstance(index.python, int):
        return Place(displaced(code, pointer, index.python * element.size), element)
    position = conversions.operand_as(code, index, INT)
    instruction = f"getelementptr [{element.size} x i8], ptr {pointer.text}, i64 {position}"
    return Place(code.define(pointer.type, instruction, pointer.slot), element)


def global_place(code: Builder, variable: Global) -> Place:
    if variable.is_thread_local and code.target.caches_thread_pointer:
        return Place(code.define(types.ADDRESS, thread_local_fetch(variable)), variable.type)
    return Place(Scalar(types.ADDRESS, variable.symbol), variable.type)


def thread_local_fetch(variable: Global) -> str:
    """Return a call that gives a thread-local's address, and that LLVM cannot reuse after another call."""
    return f'call ptr @"{variable.name}.address"()'


def load(code: Builder, place: Place, suffix: str = "") -> Value:
    address, kind = place
    if isinstance(kind, types.EmbeddedType):
        return Scalar(kind.value_type, address.text, address.slot)
    if isinstance(kind, types.AggregateType):
        fields = kind.layout.fields.values()
        return Aggregate(kind, [load(code, field_place(code, address, field), suffix) for field in fields])
    return conversions.from_stored(code, kind, code.compute(f"load {kind.stored}, ptr {code.operand(address)}{suffix}"))


def store(code: Builder, place: Place, value: Value, suffix: str = "") -> None:
    address, kind = place
    if isinstance(kind, types.InlineType):
        copy(code, address, conversions.coerce_scalar(code, value, kind), str(kind.size))
    elif isinstance(kind, types.ArrayType):
        raise SubsetError("an Atomic or an embedded array cannot be assigned: store through it")
    elif isinstance(kind, types.AggregateType):
        aggregate = conversions.coerce(code, value, kind)
        assert isinstance(aggregate, Aggregate)
        for field, item in zip(kind.layout.fields.values(), aggregate.items, strict=True):
            store(code, field_place(code, address, field), item, suffix)
    else:
        stored = conversions.to_stored(code, value, kind)
        code.emit(f"store {kind.stored} {stored}, ptr {code.operand(address)}{suffix}")


def initialize(code: Builder, place: Place, value: Value) -> None:
    """Store to a new struct's field, which may be an Atomic or an embedded array."""
    if not isinstance(place.type, types.ArrayType):
        store(code, place, value)
        return
    if isinstance(value, Constant) and isinstance(value.python, tuple | list):
        value = Items([Constant(element) for element in value.python])
    for index, element in enumerate(value.items if isinstance(value, Items) else [value]):
        address = displaced(code, place.address, index * place.type.element.size)
        store(code, Place(address, place.type.element), element)


def copy(code: Builder, destination: Scalar, source: Scalar, count: str) -> None:
    operands = code.typed(destination), code.typed(source), f"i64 {count}", "i1 false"
    code.call_llvm("void", "llvm.memmove.p0.p0.i64", *operands)


def fill(code: Builder, destination: Scalar, byte: str, count: str) -> None:
    code.call_llvm("void", "llvm.memset.p0.i64", code.typed(destination), f"i8 {byte}", f"i64 {count}", "i1 false")


def frame_array(code: Builder, element: Type, count: int) -> Scalar:
    """Reserve elements in the native frame, without zeroing them."""
    return Scalar(types.pointer_to(element), code.allocate(element.size * count, max(element.alignment, INT.alignment)))
