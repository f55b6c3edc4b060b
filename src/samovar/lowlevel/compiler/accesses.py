"""The built-in methods of `Ptr`, `Ref`, `VaList` and integers: atomic, unaligned and byte-swapped accesses."""

from __future__ import annotations

import ast
from collections.abc import Callable
from functools import partial

from samovar.lowlevel import pointers, scalars
from samovar.lowlevel.compiler import attributes, calls, conversions, lanes, operators, places, types
from samovar.lowlevel.compiler.builder import Builder
from samovar.lowlevel.compiler.errors import SubsetError
from samovar.lowlevel.compiler.types import INT, Type
from samovar.lowlevel.compiler.values import NONE, Constant, Invocable, Place, Scalar, Value

_UNALIGNED = ", align 1"


def _atomic_type(place: Place) -> Type:
    if isinstance(place.type, types.AggregateType | types.EmbeddedType):
        raise SubsetError(f"{place.type} cannot be accessed atomically")
    return place.type


def _load_atomic(ordering: str, code: Builder, place: Place) -> Value:
    kind = _atomic_type(place)
    loaded = code.compute(f"load atomic {kind.stored}, {code.typed(place.address)} {ordering}, align {kind.size}")
    return conversions.from_stored(code, kind, loaded)


def _store_atomic(ordering: str, code: Builder, place: Place, value: Value) -> Value:
    kind = _atomic_type(place)
    stored = conversions.to_stored(code, value, kind)
    code.emit(f"store atomic {kind.stored} {stored}, {code.typed(place.address)} {ordering}, align {kind.size}")
    return NONE


def _read_modify_write(operation: str, code: Builder, place: Place, value: Value) -> Value:
    kind = _atomic_type(place)
    stored = conversions.to_stored(code, value, kind)
    old = code.compute(f"atomicrmw {operation} {code.typed(place.address)}, {kind.stored} {stored} seq_cst")
    return conversions.from_stored(code, kind, old)


def _compare_exchange(code: Builder, place: Place, expected: Value, new: Value) -> Value:
    kind = _atomic_type(place)
    if isinstance(kind, types.FloatType):
        raise SubsetError("compare_exchange needs a float's bits, not the float")
    operands = ", ".join(f"{kind.stored} {conversions.to_stored(code, value, kind)}" for value in (expected, new))
    outcome = code.compute(f"cmpxchg {code.typed(place.address)}, {operands} seq_cst seq_cst")
    return conversions.from_stored(code, kind, code.compute(f"extractvalue {{{kind.stored}, i1}} {outcome}, 0"))


def _store_unaligned(code: Builder, place: Place, value: Value) -> Value:
    places.store(code, place, value, _UNALIGNED)
    return NONE


def swap_bytes(code: Builder, kind: Type, value: Value) -> Value:
    """Reverse the bytes of a number of the given type."""
    value = conversions.coerce(code, value, kind)
    if kind.size == 1:
        return value
    bits, word = f"i{kind.size * 8}", conversions.to_word(code, value)
    if bits == "i64":
        return conversions.from_word(code, kind, code.call_llvm(bits, "llvm.bswap.i64", f"i64 {word}"))
    swapped = code.call_llvm(bits, f"llvm.bswap.{bits}", f"{bits} {code.compute(f'trunc i64 {word} to {bits}')}")
    return conversions.from_word(code, kind, code.compute(f"zext {bits} {swapped} to i64"))


def _load_ordered(order: str, code: Builder, place: Place) -> Value:
    value = places.load(code, place, _UNALIGNED)
    return value if order == code.target.byte_order else swap_bytes(code, place.type, value)


def _store_ordered(order: str, code: Builder, place: Place, value: Value) -> Value:
    return _store_unaligned(
        code, place, value if order == code.target.byte_order else swap_bytes(code, place.type, value)
    )


_POINTER_METHODS: dict[str, Callable[..., Value]] = {
    "load_relaxed": partial(_load_atomic, "monotonic"),
    "load_acquire": partial(_load_atomic, "acquire"),
    "load_sequential": partial(_load_atomic, "seq_cst"),
    "store_relaxed": partial(_store_atomic, "monotonic"),
    "store_release": partial(_store_atomic, "release"),
    "store_sequential": partial(_store_atomic, "seq_cst"),
    "exchange": partial(_read_modify_write, "xchg"),
    "fetch_add": partial(_read_modify_write, "add"),
    "fetch_or": partial(_read_modify_write, "or"),
    "fetch_and": partial(_read_modify_write, "and"),
    "compare_exchange": _compare_exchange,
    "load_unaligned": partial(places.load, suffix=_UNALIGNED),
    "store_unaligned": _store_unaligned,
    "load_big_endian": partial(_load_ordered, "big"),
    "load_little_endian": partial(_load_ordered, "little"),
    "store_big_endian": partial(_store_ordered, "big"),
    "store_little_endian": partial(_store_ordered, "little"),
    "null": lambda _, place: conversions.zero_of(place.address.type),
}


def _reference_attribute(code: Builder, reference: Scalar, name: str) -> Value | None:
    if name not in ("bits", "address", "pinned_address"):
        return None
    bits = Scalar(INT, conversions.to_word(code, reference))
    if name == "bits":
        return bits
    word = operators.instruction(code, "shl nuw", INT, bits, Constant(pointers.REFERENCE_SHIFT))
    origin = code.new_origin("a temporary", types.ADDRESS, None) if name == "address" else None
    return code.define(types.ADDRESS, f"inttoptr i64 {word.text} to ptr", origin)


def _next_argument(code: Builder, va_list: Scalar, kind_name: Value) -> Value:
    """Take a C argument, which was promoted to a double or to at least an int and lies in an 8-byte slot."""
    kind = attributes.type_argument(code, kind_name)
    is_float = isinstance(kind, types.FloatType)
    advance = code.target.next_float_argument if is_float else code.target.next_integer_argument
    slot = conversions.as_scalar(code, calls.call_python(code, advance, Scalar(types.ADDRESS, va_list.text)))
    if is_float:
        return conversions.coerce(code, places.load(code, Place(slot, types.F64)), kind)
    return conversions.from_word(code, kind, code.compute(f"load i64, ptr {slot.text}"))


def _bit_length(code: Builder, number: Value) -> Value:
    zeros = calls.call_python(code, scalars.leading_zeros, calls.call_python(code, abs, number))
    return operators.binary(code, ast.Sub, Constant(scalars.WORD_BITS), zeros)


def built_in_attribute(code: Builder, value: Scalar, name: str) -> Value | None:
    kind = value.type
    if isinstance(kind, types.PtrType) and name in _POINTER_METHODS:
        return calls.built_in(name, _POINTER_METHODS[name], code, Place(value, kind.element))
    if isinstance(kind, types.VectorType) and name in lanes.METHODS:
        return calls.built_in(name, lanes.METHODS[name], code, kind, value)
    if kind is types.REF:
        return _reference_attribute(code, value, name)
    if kind in (types.VA_LIST, types.VARIADIC) and name == "next":
        return calls.built_in(name, _next_argument, code, value)
    if isinstance(kind, types.IntegerType) and name == "bit_length":
        return calls.built_in(name, _bit_length, code, value)
    if isinstance(kind, types.IntegerType) and name == "bit_count":
        return Invocable(lambda *_: calls.call_python(code, scalars.bit_count, calls.call_python(code, abs, value)))
    return None
