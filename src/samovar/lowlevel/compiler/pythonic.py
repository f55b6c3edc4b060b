"""Python's built-in functions, and those of `operator` and `typing`, on run-time values."""

from __future__ import annotations

import ast
import operator
import typing
from functools import reduce

from samovar.lowlevel import containers, memory, pointers, scalars, strings
from samovar.lowlevel.compiler import (
    attributes,
    calls,
    conversions,
    loops,
    operators,
    types,
)
from samovar.lowlevel.compiler.annotations import try_resolve
from samovar.lowlevel.compiler.builder import Builder
from samovar.lowlevel.compiler.conversions import type_of
from samovar.lowlevel.compiler.operations import implements, primitive
from samovar.lowlevel.compiler.types import BOOL, INT, STR, U64
from samovar.lowlevel.compiler.values import NONE, Aggregate, Constant, Items, Scalar, Value, group

implements(len)(lambda code, value: attributes.length_of(code, value))
implements(range)(lambda code, *bounds: loops.counted(code, *bounds))
implements(chr)(lambda code, number: calls.call_python(code, strings.from_byte, number))
implements(tuple)(lambda _, items: Items(loops.items_of(items)))
implements(list)(lambda _, items: Items(loops.items_of(items)))
primitive(reversed)(lambda code, iterable: loops.reverse(code, iterable))
primitive(enumerate)(lambda code, iterable, start=None: loops.enumerated(code, iterable, start))
primitive(iter)(lambda _, iterable: iterable)
primitive(getattr)(lambda code, value, name: attributes.attribute(code, value, calls.constant_of(name)))
primitive(typing.assert_never)(lambda code, _: calls.call_python(code, memory.panic, Constant("an impossible case")))


@primitive(setattr)
def _set_attribute(code: Builder, target: Value, name: Value, value: Value) -> Value:
    attributes.set_attribute(code, target, calls.constant_of(name), value)
    return NONE


@primitive(typing.cast)
def _cast(code: Builder, kind: Value, value: Value) -> Value:
    """A cast changes the type of a pointer, and nothing else."""
    wanted = try_resolve(code.frame.namespace.evaluate(calls.constant_of(kind)), code.frame.bindings)
    is_pointer = isinstance(value, Scalar) and isinstance(value.type, types.PointerType)
    return (
        conversions.reinterpret(code, value, wanted) if is_pointer and isinstance(wanted, types.PointerType) else value
    )


@primitive(zip)
def _zip(code: Builder, *iterables: Value, strict: Value = NONE) -> Value:
    columns = [column for iterable in iterables if (column := loops.known_items(iterable)) is not None]
    if len(columns) < len(iterables):
        return loops.zipped(code, *iterables)
    rows = calls.evaluate(list, zip(*columns, strict=bool(calls.constant_of(strict))))
    return group([group(row) for row in rows])


@implements(any)
def _any(code: Builder, iterable: Value) -> Value:
    return loops.search(code, iterable, lambda item: operators.truth(code, item))


@implements(all)
def _all(code: Builder, iterable: Value) -> Value:
    return operators.negate(code, loops.search(code, iterable, lambda item: operators.unary(code, ast.Not, item)))


@implements(sum)
def _sum(code: Builder, iterable: Value, start: Value | None = None) -> Value:
    start = start or Constant(0)
    total = code.new_variable(type_of(start))
    conversions.assign(code, total, start)
    loops.iterate(
        code,
        iterable,
        lambda item: conversions.assign(code, total, operators.binary(code, ast.Add, code.read(total), item)),
    )
    return code.read(total)


@implements(min, ast.Lt)
@implements(max, ast.Gt)
def _extreme(order: type, code: Builder, *values: Value) -> Value:
    def better(best: Value, other: Value) -> Value:
        best, other = conversions.unwrapped(best), conversions.unwrapped(other)
        return operators.select(code, operators.compare(code, order, other, best), other, best)

    return reduce(better, values if len(values) > 1 else loops.items_of(values[0]))


@implements(divmod)
def _divide_with_remainder(code: Builder, left: Value, right: Value) -> Value:
    return Items([operators.binary(code, operation, left, right) for operation in (ast.FloorDiv, ast.Mod)])


@implements(ord)
def _ordinal(code: Builder, character: Value) -> Value:
    return attributes.subscript(
        code, conversions.pointer_of(code, conversions.coerce(code, character, STR)), Constant(0)
    )


@primitive(hash)
def _hash(code: Builder, value: Value) -> Value:
    value = conversions.materialize(code, value)
    if type_of(value) is STR:
        return calls.call_python(code, strings.hash_text, value)
    if isinstance(value, Aggregate):
        return reduce(
            lambda mixed, item: calls.call_python(code, containers.mix_hashes, mixed, _hash(code, item)),
            value.items,
            typing.cast(Value, Constant(0)),
        )
    if isinstance(type_of(value), types.StructType) and (method := attributes.method(code, value, "__hash__")):
        return calls.call(code, method, [])
    return Scalar(INT, conversions.to_word(code, value))


@implements(isinstance)
def _is_instance(code: Builder, value: Value, classes: Value) -> Value:
    kind = conversions.try_type_of(value)
    if kind is types.BOOL or kind is types.REF:
        python_class: type = bool if kind is BOOL else pointers.Ref
    elif isinstance(kind, types.FloatType):
        python_class = scalars.SingleFloat if kind is types.F32 else float
    elif isinstance(kind, types.IntegerType):
        python_class = kind.python_class or (scalars.u64 if kind is U64 else int)
    else:
        python_class = (
            pointers.Ptr if isinstance(kind, types.PtrType) else getattr(kind, "python_class", None) or object
        )
    return Constant(calls.evaluate(issubclass, python_class, calls.constant_of(classes)))


for _function, _operation in {
    operator.add: ast.Add, operator.sub: ast.Sub, operator.mul: ast.Mult, operator.truediv: ast.Div,
    operator.floordiv: ast.FloorDiv, operator.mod: ast.Mod, operator.and_: ast.BitAnd, operator.or_: ast.BitOr,
    operator.xor: ast.BitXor, operator.lshift: ast.LShift, operator.rshift: ast.RShift,
}.items():  # fmt: skip
    implements(_function, _operation)(lambda operation, code, *pair: operators.binary(code, operation, *pair))
for _function, _relation in {
    operator.eq: ast.Eq, operator.ne: ast.NotEq, operator.lt: ast.Lt, operator.le: ast.LtE, operator.gt: ast.Gt,
    operator.ge: ast.GtE,
}.items():  # fmt: skip
    implements(_function, _relation)(lambda relation, code, *pair: operators.compare(code, relation, *pair))
implements(operator.neg)(lambda code, value: operators.unary(code, ast.USub, value))
