"""The operations of `Vector`."""

from __future__ import annotations

import ast
from collections.abc import Callable
from functools import partial

from samovar.lowlevel.compiler import attributes, calls, conversions, types
from samovar.lowlevel.compiler.builder import Builder
from samovar.lowlevel.compiler.errors import SubsetError
from samovar.lowlevel.compiler.types import VectorType
from samovar.lowlevel.compiler.values import NONE, Scalar, Value

_INSTRUCTIONS: dict[type, str] = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.BitAnd: "and",
    ast.BitOr: "or",
    ast.BitXor: "xor",
    ast.LShift: "shl",
    ast.RShift: "lshr",
}


def _operand(code: Builder, kind: VectorType, value: Value) -> str:
    if isinstance(conversions.type_of(value), VectorType):
        return conversions.operand_as(code, value, kind)
    number = f"{kind.element.stored} {conversions.to_stored(code, value, kind.element)}"
    first = code.compute(f"insertelement {kind.llvm} poison, {number}, i32 0")
    return code.compute(f"shufflevector {kind.llvm} {first}, {kind.llvm} poison, <{kind.lanes} x i32> zeroinitializer")


def splat(code: Builder, element: Value, lanes: Value, value: Value) -> Value:
    kind = types.vector_of(attributes.type_argument(code, element), calls.constant_of(lanes))
    return Scalar(kind, _operand(code, kind, value))


def build(code: Builder, element: Value, *values: Value) -> Value:
    kind, vector = types.vector_of(attributes.type_argument(code, element), len(values)), "poison"
    for lane, value in enumerate(values):
        number = f"{kind.element.stored} {conversions.to_stored(code, value, kind.element)}"
        vector = code.compute(f"insertelement {kind.llvm} {vector}, {number}, i32 {lane}")
    return Scalar(kind, vector)


def _lane(code: Builder, kind: VectorType, vector: Scalar, index: Value) -> Value:
    position = conversions.operand_as(code, index, types.INT)
    return conversions.from_stored(
        code, kind.element, code.compute(f"extractelement {code.typed(vector)}, i64 {position}")
    )


def _shuffle(code: Builder, kind: VectorType, vector: Scalar, other: Value, indexes: Value) -> Value:
    chosen = [f"i32 {index}" for index in calls.constant_of(indexes)]
    operands = f"{code.typed(vector)}, {kind.llvm} {_operand(code, kind, other)}"
    return code.define(
        types.vector_of(kind.element, len(chosen)),
        f"shufflevector {operands}, <{len(chosen)} x i32> <{', '.join(chosen)}>",
    )


def load(code: Builder, source: Value, lanes: Value) -> Value:
    pointer = conversions.as_scalar(code, source)
    if not isinstance(pointer.type, types.PtrType):
        raise conversions.MismatchError("a Ptr", pointer.type)
    kind = types.vector_of(pointer.type.element, calls.constant_of(lanes))
    return code.define(kind, f"load {kind.llvm}, {code.typed(pointer)}, align 1")


def binary(code: Builder, operation: type, kind: VectorType, left: Value, right: Value) -> Value:
    if operation not in _INSTRUCTIONS:
        raise SubsetError(f"a Vector has no {operation.__name__}")
    name = "ashr" if operation is ast.RShift and kind.element.signed else _INSTRUCTIONS[operation]
    return code.define(kind, f"{name} {kind.llvm} {_operand(code, kind, left)}, {_operand(code, kind, right)}")


def _store(code: Builder, kind: VectorType, vector: Scalar, destination: Value) -> Value:
    address = conversions.coerce_scalar(code, destination, types.pointer_to(kind.element))
    code.emit(f"store {code.typed(vector)}, {code.typed(address)}, align 1")
    return NONE


def _mask(relation: str, code: Builder, kind: VectorType, vector: Scalar, other: Value) -> Value:
    test = relation if relation in ("eq", "ne") else ("s" if kind.element.signed else "u") + relation
    passed, bits = code.compute(f"icmp {test} {code.typed(vector)}, {_operand(code, kind, other)}"), f"i{kind.lanes}"
    mask = code.compute(f"bitcast <{kind.lanes} x i1> {passed} to {bits}")
    if code.target.is_big_endian:  # There the first lane is the highest bit.
        mask = code.call_llvm(bits, f"llvm.bitreverse.{bits}", f"{bits} {mask}")
    return Scalar(types.INT, mask if bits == "i64" else code.compute(f"zext {bits} {mask} to i64"))


def _convert(code: Builder, kind: VectorType, vector: Scalar, element: Value) -> Value:
    result = types.vector_of(attributes.type_argument(code, element), kind.lanes)
    if result.size == kind.size:
        return Scalar(result, vector.text)
    instruction = "trunc" if result.size < kind.size else "sext" if kind.element.signed else "zext"
    return code.define(result, f"{instruction} {code.typed(vector)} to {result.llvm}")


def _sum(code: Builder, kind: VectorType, vector: Scalar) -> Value:
    lane = kind.element.stored
    total = code.call_llvm(lane, f"llvm.vector.reduce.add.v{kind.lanes}{lane}", code.typed(vector))
    return conversions.from_stored(code, kind.element, total)


METHODS: dict[str, Callable[..., Value]] = {
    "store": _store,
    "equal_lanes": partial(_mask, "eq"),
    "unequal_lanes": partial(_mask, "ne"),
    "less_lanes": partial(_mask, "lt"),
    "greater_lanes": partial(_mask, "gt"),
    "convert": _convert,
    "sum": _sum,
    "lane": _lane,
    "shuffle": _shuffle,
}
