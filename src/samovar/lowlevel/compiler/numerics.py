"""The functions on numbers that the compiler implements: `math`, and the subset's integer helpers."""

from __future__ import annotations

import ast
import math

from samovar.lowlevel import scalars
from samovar.lowlevel.compiler import (
    accesses,
    attributes,
    calls,
    conversions,
    operators,
    types,
)
from samovar.lowlevel.compiler.builder import Builder
from samovar.lowlevel.compiler.conversions import as_scalar, operand_as, type_of
from samovar.lowlevel.compiler.operations import implements, primitive
from samovar.lowlevel.compiler.types import BOOL, F64, INT, U64, Type
from samovar.lowlevel.compiler.values import Constant, Scalar, Value


@implements(abs)
def _absolute(code: Builder, value: Value) -> Value:
    kind = type_of(value)
    if isinstance(kind, types.FloatType):
        return _float_function("fabs", code, value)
    return value if kind is U64 else _integer_function("abs", code, value, "i1 false")


def _float_type(values: tuple[Value, ...]) -> Type:
    kind = conversions.common_type_of(values)
    return kind if isinstance(kind, types.FloatType) else F64


@implements(math.sqrt, "sqrt")
@implements(math.fabs, "fabs")
@implements(math.copysign, "copysign")
@implements(math.floor, "floor")
@implements(math.ceil, "ceil")
@implements(math.trunc, "trunc")
def _float_function(name: str, code: Builder, *values: Value) -> Value:
    kind = _float_type(values)
    operands = [f"{kind.llvm} {operand_as(code, value, kind)}" for value in values]
    return Scalar(kind, code.call_llvm(kind.llvm, f"llvm.{name}.f{kind.size * 8}", *operands))


@implements(math.fmod)
def _float_remainder(code: Builder, left: Value, right: Value) -> Value:
    return operators.instruction(code, "frem", _float_type((left, right)), left, right)


@implements(math.isnan)
def _is_nan(code: Builder, value: Value) -> Value:
    return operators.compare(code, ast.NotEq, value, value)


@implements(math.isinf, ast.Eq)
@implements(math.isfinite, ast.Lt)
def _compare_with_infinity(relation: type, code: Builder, value: Value) -> Value:
    return operators.compare(code, relation, _absolute(code, value), Constant(math.inf))


def _integer_function(name: str, code: Builder, value: Value, *flags: str) -> Value:
    return Scalar(INT, code.call_llvm("i64", f"llvm.{name}.i64", f"i64 {operand_as(code, value, INT)}", *flags))


implements(scalars.leading_zeros)(lambda code, value: _integer_function("ctlz", code, value, "i1 false"))
implements(scalars.trailing_zeros)(lambda code, value: _integer_function("cttz", code, value, "i1 false"))
implements(scalars.bit_count)(lambda code, value: _integer_function("ctpop", code, value))
primitive(scalars.byte_swap)(
    lambda code, kind, value: accesses.swap_bytes(code, attributes.type_argument(code, kind), value)
)


def _integer_type(*values: Value) -> Type:
    return U64 if U64 in map(type_of, values) else INT


@implements(scalars.trunc_div, "div")
@implements(scalars.trunc_rem, "rem")
def _truncating(name: str, code: Builder, left: Value, right: Value) -> Value:
    kind = _integer_type(left, right)
    return operators.instruction(code, ("u" if kind is U64 else "s") + name, kind, left, right)


@implements(scalars.align_up, True)
@implements(scalars.align_down, False)
def _align(upward: bool, code: Builder, value: Value, alignment: Value) -> Value:
    scalar = as_scalar(code, value)
    number: Value = scalar if operators.is_number(scalar.type) else conversions.reinterpret(code, scalar, INT)
    if upward:
        number = operators.binary(code, ast.Add, number, operators.binary(code, ast.Sub, alignment, Constant(1)))
    number = operators.binary(code, ast.BitAnd, number, operators.unary(code, ast.USub, alignment))
    if operators.is_number(scalar.type):
        return number
    return Scalar(scalar.type, conversions.reinterpret(code, number, scalar.type).text, scalar.slot)


@implements(scalars.rotate_left)
def _rotate_left(code: Builder, value: Value, distance: Value, bits: Value | None = None) -> Value:
    width = calls.constant_of(bits) if bits else scalars.WORD_BITS
    kind = _integer_type(value) if width == scalars.WORD_BITS else types.SIZED_INTEGERS[f"u{width}"]
    number, amount = (f"{kind.stored} {conversions.to_stored(code, each, kind)}" for each in (value, distance))
    rotated = code.call_llvm(kind.stored, f"llvm.fshl.{kind.stored}", number, number, amount)
    return conversions.from_stored(code, kind, rotated)


@implements(scalars.multiply_high)
def _multiply_high(code: Builder, left: Value, right: Value) -> Value:
    kind = _integer_type(left, right)
    extend = "zext" if kind is U64 else "sext"
    wide = [code.compute(f"{extend} i64 {operand_as(code, each, kind)} to i128") for each in (left, right)]
    high = code.compute(f"lshr i128 {code.compute(f'mul i128 {wide[0]}, {wide[1]}')}, 64")
    return code.define(kind, f"trunc i128 {high} to i64")


@implements(scalars.likely, "true")
@implements(scalars.unlikely, "false")
def _expect(expected: str, code: Builder, condition: Value) -> Value:
    test = operand_as(code, operators.truth(code, condition), BOOL)
    return Scalar(BOOL, code.call_llvm("i1", "llvm.expect.i1", f"i1 {test}", f"i1 {expected}"))
