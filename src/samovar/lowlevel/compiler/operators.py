"""Arithmetic, comparison and truth."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable, Iterable
from enum import IntFlag
from functools import reduce
from typing import Any

from samovar.lowlevel import scalars, strings
from samovar.lowlevel.compiler import attributes, calls, conversions, formatting, lanes, loops, places, types
from samovar.lowlevel.compiler.annotations import try_resolve
from samovar.lowlevel.compiler.builder import Builder
from samovar.lowlevel.compiler.conversions import as_scalar, materialize, operand_as, type_of
from samovar.lowlevel.compiler.data import zero_literal
from samovar.lowlevel.compiler.errors import SubsetError
from samovar.lowlevel.compiler.types import BOOL, F64, INT, STR, U64, Type
from samovar.lowlevel.compiler.values import Aggregate, Constant, Items, Scalar, Value

# Each operator's meaning in Python, and its instructions for integers and for floats.
_BINARY: dict[type, tuple[Callable[[Any, Any], Any], str, str]] = {
    ast.Add: (operator.add, "add", "fadd"),
    ast.Sub: (operator.sub, "sub", "fsub"),
    ast.Mult: (operator.mul, "mul", "fmul"),
    ast.Div: (operator.truediv, "", "fdiv"),
    ast.FloorDiv: (operator.floordiv, "udiv", ""),
    ast.Mod: (operator.mod, "urem", ""),
    ast.Pow: (operator.pow, "", ""),
    ast.LShift: (operator.lshift, "shl", ""),
    ast.RShift: (operator.rshift, "lshr", ""),
    ast.BitAnd: (operator.and_, "and", ""),
    ast.BitOr: (operator.or_, "or", ""),
    ast.BitXor: (operator.xor, "xor", ""),
}
_ORDERS: dict[type, tuple[Callable[[Any, Any], Any], str]] = {
    ast.Lt: (operator.lt, "lt"),
    ast.LtE: (operator.le, "le"),
    ast.Gt: (operator.gt, "gt"),
    ast.GtE: (operator.ge, "ge"),
}
_UNARY: dict[type, Callable[[Any], Any]] = {ast.USub: operator.neg, ast.UAdd: operator.pos, ast.Invert: operator.invert}
_BITWISE = (ast.BitAnd, ast.BitOr, ast.BitXor)
_NEGATED: dict[type, type] = {ast.NotEq: ast.Eq, ast.IsNot: ast.Is, ast.NotIn: ast.In}
TRUE, FALSE = Constant(True), Constant(False)


def _fold(function: Callable[..., Any], *operands: Any) -> Constant:
    result = calls.evaluate(function, *operands)
    if type(result) is int and any(isinstance(operand, scalars.SizedInteger) for operand in operands):
        return Constant(scalars.u64(result))
    return Constant(result)


def binary(code: Builder, operation: type, left: Value, right: Value) -> Value:
    function, _, float_instruction = _BINARY[operation]
    if isinstance(left, Constant) and isinstance(right, Constant):
        if not (attributes.is_address(left.python) or attributes.is_address(right.python)):
            return _fold(function, left.python, right.python)
    if operation is ast.Add and (isinstance(left, Items) or isinstance(right, Items)):
        return Items([*loops.items_of(left), *loops.items_of(right)])
    left, right = conversions.unwrapped(left), conversions.unwrapped(right)
    left_type, right_type = type_of(left), type_of(right)
    if isinstance(left_type, types.VectorType):
        return lanes.binary(code, operation, left_type, left, right)
    if left_type is STR and operation is ast.Add:
        return formatting.concatenate(code, [left, right])
    if left_type is STR and operation is ast.Mult:
        return calls.call_python(code, strings.repeat, left, right)
    if isinstance(left_type, types.PtrType) and operation in (ast.Add, ast.Sub):
        return _pointer_arithmetic(code, operation, as_scalar(code, left), right)
    if not (is_number(left_type) and is_number(right_type)):
        if method := attributes.method(code, left, f"__{function.__name__.rstrip('_')}__"):
            return calls.call(code, method, [right])
        raise SubsetError(f"cannot {function.__name__.rstrip('_')} {left_type} and {right_type}")
    kind = conversions.common_type_of([left, right])
    if isinstance(kind, types.FloatType) or operation is ast.Div:
        kind = kind if isinstance(kind, types.FloatType) else F64
        if not float_instruction:
            raise SubsetError(f"floats have no {function.__name__}: see math.floor and math.fmod")
        return instruction(code, float_instruction, kind, left, right)
    return _integer_arithmetic(code, operation, kind, left, right)


def is_number(kind: Type) -> bool:
    return isinstance(kind, types.IntegerType | types.FloatType) or kind is BOOL


def instruction(code: Builder, name: str, kind: Type, left: Value, right: Value) -> Scalar:
    return code.define(kind, f"{name} {kind.llvm} {operand_as(code, left, kind)}, {operand_as(code, right, kind)}")


def _integer_arithmetic(code: Builder, operation: type, kind: Type, left: Value, right: Value) -> Value:
    name = _BINARY[operation][1]
    if not name:
        raise SubsetError("** needs constants")
    keeps_type = operation in _BITWISE and (kind is BOOL or issubclass(kind.python_class or object, IntFlag))
    if kind is not U64 and not keeps_type:
        kind = INT
    if operation in (ast.LShift, ast.RShift):
        kind = U64 if type_of(left) is U64 else INT
        name = "ashr" if operation is ast.RShift and kind is INT else name
        right = binary(code, ast.BitAnd, right, Constant(scalars.WORD_BITS - 1))
    elif operation in (ast.FloorDiv, ast.Mod) and kind is INT:
        return _floor_division(code, operation, left, right)
    return instruction(code, name, kind, left, right)


def _floor_division(code: Builder, operation: type, left: Value, right: Value) -> Value:
    if isinstance(right, Constant) and right.python > 0 and right.python.bit_count() == 1:
        if operation is ast.Mod:
            return instruction(code, "and", INT, left, Constant(right.python - 1))
        return instruction(code, "ashr", INT, left, Constant(right.python.bit_length() - 1))
    remainder = instruction(code, "srem", INT, left, right)
    signs_differ = compare(code, ast.Lt, instruction(code, "xor", INT, remainder, right), Constant(0))
    rounded_up = instruction(code, "and", BOOL, signs_differ, truth(code, remainder))
    if operation is ast.Mod:
        return select(code, rounded_up, instruction(code, "add", INT, remainder, right), remainder)
    return instruction(code, "sub", INT, instruction(code, "sdiv", INT, left, right), rounded_up)


def _pointer_arithmetic(code: Builder, operation: type, pointer: Scalar, right: Value) -> Value:
    assert isinstance(pointer.type, types.PtrType)
    if operation is ast.Sub and isinstance(type_of(right), types.PointerType):
        words = [conversions.reinterpret(code, side, INT) for side in (pointer, right)]
        return instruction(
            code, "sdiv", INT, instruction(code, "sub", INT, *words), Constant(pointer.type.element.size)
        )
    return places.element_place(code, pointer, right if operation is ast.Add else unary(code, ast.USub, right)).address


def unary(code: Builder, operation: type, value: Value) -> Value:
    if operation is ast.Not:
        return negate(code, truth(code, value))
    if isinstance(value, Constant):
        return _fold(_UNARY[operation], value.python)
    scalar = as_scalar(code, value)
    if operation is ast.Invert:
        return binary(code, ast.BitXor, scalar, Constant(-1))
    if operation is ast.UAdd:
        return scalar
    if isinstance(scalar.type, types.FloatType):
        return code.define(scalar.type, f"fneg {code.typed(scalar)}")
    return binary(code, ast.Sub, Constant(0), scalar)


def select(code: Builder, condition: Value, if_true: Value, if_false: Value) -> Scalar:
    kind = conversions.common_type_of([if_true, if_false])
    arms = [code.typed(conversions.coerce_scalar(code, arm, kind)) for arm in (if_true, if_false)]
    return code.define(kind, f"select i1 {operand_as(code, condition, BOOL)}, {arms[0]}, {arms[1]}")


def negate(code: Builder, condition: Value) -> Value:
    if isinstance(condition, Constant):
        return Constant(not condition.python)
    return instruction(code, "xor", BOOL, condition, TRUE)


def truth(code: Builder, value: Value) -> Value:
    """Return a constant or run-time bool, as `bool(value)` would."""
    if isinstance(value, Constant):
        if not attributes.is_address(value.python) or not isinstance(type_of(value), types.StructType):
            return Constant(calls.evaluate(bool, value.python))
        value = materialize(code, value)
    if isinstance(value, Aggregate) and isinstance(value.type, types.OptionalType):
        return instruction(code, "and", BOOL, value.items[0], truth(code, value.items[1]))
    if isinstance(value, Scalar) and value.type is BOOL:
        return value
    if isinstance(value, Aggregate) and value.type is STR:
        return truth(code, value.items[1])
    if isinstance(value, Aggregate) or (isinstance(value, Scalar) and isinstance(value.type, types.StructType)):
        if method := attributes.method(code, value, "__bool__") or attributes.method(code, value, "__len__"):
            return _truth_by_method(code, value, method)
    if not isinstance(value, Scalar):
        return Constant(bool(value.items) if isinstance(value, Items | Aggregate) else True)
    return _is_nonzero(code, value)


def _is_nonzero(code: Builder, value: Scalar) -> Scalar:
    test = "fcmp une" if isinstance(value.type, types.FloatType) else "icmp ne"
    return code.define(BOOL, f"{test} {code.typed(value)}, {zero_literal(value.type)}")


def _truth_by_method(code: Builder, value: Value, method: Value) -> Value:
    merge = conversions.Merge(code)
    if isinstance(value, Scalar):
        present, null = code.new_block(), code.new_block()
        code.branch(_is_nonzero(code, value).text, present, null)
        code.enter(null)
        merge.add(FALSE)
        code.enter(present)
    merge.add(truth(code, calls.call(code, method, [])))
    return merge.finish()


def compare(code: Builder, operation: type, left: Value, right: Value) -> Value:
    if operation in _NEGATED:
        return negate(code, compare(code, _NEGATED[operation], left, right))
    if operation is ast.In:
        return _contains(code, right, left)
    if operation in (ast.Eq, ast.Is):
        return equal(code, left, right, by_identity=operation is ast.Is)
    function, order = _ORDERS[operation]
    if isinstance(left, Constant) and isinstance(right, Constant) and not attributes.is_address(left.python):
        return Constant(calls.evaluate(function, left.python, right.python))
    left, right = conversions.unwrapped(left), conversions.unwrapped(right)
    if type_of(left) is STR:
        return compare(code, operation, calls.call_python(code, strings.compare, left, right), Constant(0))
    return _compare_scalars(code, order, left, right)


def _compare_scalars(code: Builder, relation: str, left: Value, right: Value) -> Value:
    if isinstance(type_of(left), types.PointerType) and isinstance(type_of(right), types.PointerType):
        left, right = conversions.pointer_of(code, left), conversions.pointer_of(code, right)
    kind = conversions.common_type_of([left, right])
    if isinstance(kind, types.AggregateType):
        raise SubsetError(f"a {kind} has no order")
    if isinstance(kind, types.FloatType):
        test = f"fcmp o{relation}"
    elif relation == "eq":
        test = "icmp eq"
    else:
        test = f"icmp {'s' if isinstance(kind, types.IntegerType) and kind is not U64 else 'u'}{relation}"
    return code.define(BOOL, f"{test} {kind.llvm} {operand_as(code, left, kind)}, {operand_as(code, right, kind)}")


def _equal_constants(left: object, right: object, by_identity: bool) -> bool:
    if isinstance(left, Type) or isinstance(right, Type):
        return try_resolve(left) is try_resolve(right)
    if attributes.is_address(left) and (left is None or right is None):
        return not left
    return left is right or (not by_identity and bool(left == right))


def equal(code: Builder, left: Value, right: Value, by_identity: bool = False) -> Value:
    if isinstance(left, Constant):
        if isinstance(right, Constant):
            return Constant(_equal_constants(left.python, right.python, by_identity))
        left, right = right, left
    if isinstance(right, Constant) and right.python is None:
        return is_none(code, left)
    if isinstance(left, Aggregate) and isinstance(left.type, types.OptionalType):
        other = conversions.coerce(code, right, left.type)
        assert isinstance(other, Aggregate)
        return combine(code, "and", (equal(code, *pair) for pair in zip(left.items, other.items, strict=True)))
    right = conversions.unwrapped(right)
    kind = type_of(left)
    if kind is STR:
        return calls.call_python(code, strings.equal, left, right)
    if not by_identity and isinstance(kind, types.StructType) and (method := attributes.method(code, left, "__eq__")):
        return calls.call(code, method, [right])
    if isinstance(kind, types.AggregateType):
        pairs = zip(loops.items_of(left), loops.items_of(right), strict=True)
        return combine(code, "and", (equal(code, *pair) for pair in pairs))
    if isinstance(right, Constant) and isinstance(kind, types.FunctionType) and callable(right.python):
        right = conversions.coerce(code, right, kind)
    return _compare_scalars(code, "eq", left, right)


def is_none(code: Builder, value: Value) -> Value:
    if isinstance(value, Aggregate):
        if isinstance(value.type, types.OptionalType):
            return negate(code, value.items[0])
        return is_none(code, value.items[0]) if value.type is STR else Constant(value.type is types.VOID)
    if isinstance(value, Scalar) and not is_number(value.type):
        return negate(code, _is_nonzero(code, value))
    return FALSE


def combine(code: Builder, name: str, conditions: Iterable[Value]) -> Value:
    """Join bools with "and" or "or", evaluating them all."""
    neutral = name == "and"
    remaining = [each for each in conditions if not (isinstance(each, Constant) and each.python == neutral)]
    if any(isinstance(each, Constant) for each in remaining):
        return Constant(not neutral)
    return reduce(lambda a, b: instruction(code, name, BOOL, a, b), remaining) if remaining else Constant(neutral)


def _contains(code: Builder, collection: Value, item: Value) -> Value:
    if isinstance(collection, Constant) and not attributes.is_address(collection.python):
        python = collection.python
        if isinstance(item, Constant) and not isinstance(item.python, Type):
            return Constant(calls.evaluate(operator.contains, python, item.python))
        if isinstance(python, IntFlag):
            collection = materialize(code, collection)
        if isinstance(python, range) and python.step == 1:
            bounds = (ast.GtE, python.start), (ast.Lt, python.stop)
            return combine(code, "and", (compare(code, order, item, Constant(bound)) for order, bound in bounds))
    if isinstance(collection, Scalar) and isinstance(collection.type, types.EnumType):
        return equal(code, binary(code, ast.BitAnd, collection, item), item)
    if method := attributes.method(code, collection, "__contains__"):
        return calls.call(code, method, [item])
    if (choices := loops.known_items(collection)) is not None:
        return combine(code, "or", (equal(code, item, choice) for choice in choices))
    return loops.search(code, collection, lambda element: equal(code, item, element))
