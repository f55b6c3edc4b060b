"""The functions that the compiler implements itself: Python's built-ins, `math`, and the subset's primitives."""

from __future__ import annotations

import ast
import math
import operator
import typing
from collections.abc import Callable
from functools import partial, reduce
from types import FunctionType
from typing import Any, NamedTuple, TypeVar

from samovar.lowlevel import containers, libc, memory, pointers, scalars, strings, structs
from samovar.lowlevel.compiler import (
    accesses,
    attributes,
    calls,
    conventions,
    conversions,
    loops,
    operators,
    places,
    types,
)
from samovar.lowlevel.compiler.annotations import try_resolve
from samovar.lowlevel.compiler.builder import Builder
from samovar.lowlevel.compiler.conversions import as_scalar, operand_as, pointer_of, type_of
from samovar.lowlevel.compiler.errors import SubsetError
from samovar.lowlevel.compiler.signatures import signature_of
from samovar.lowlevel.compiler.types import ADDRESS, BOOL, F64, INT, STR, U64, Type
from samovar.lowlevel.compiler.values import NONE, Aggregate, Constant, Invocable, Items, Scalar, Value, group

Emitter = TypeVar("Emitter", bound=Callable[..., Value])


class Operation(NamedTuple):
    emit: Callable[..., Value]
    folds: bool  # Python evaluates it when its arguments are constants.


OPERATIONS: dict[Any, Operation] = {}


def implements(function: object, *leading: object, folds: bool = True) -> Callable[[Emitter], Emitter]:
    def register(emit: Emitter) -> Emitter:
        OPERATIONS[function] = Operation(partial(emit, *leading), folds)
        return emit

    return register


primitive = partial(implements, folds=False)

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


@implements(abs)
def _absolute(code: Builder, value: Value) -> Value:
    kind = type_of(value)
    if isinstance(kind, types.FloatType):
        return _float_function("fabs", code, value)
    return value if kind is U64 else _integer_function("abs", code, value, "i1 false")


@implements(ord)
def _ordinal(code: Builder, character: Value) -> Value:
    return attributes.subscript(code, _bytes_of(code, character), Constant(0))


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


@primitive(pointers.reinterpret)
def _reinterpret(code: Builder, kind: Value, value: Value) -> Value:
    wanted = attributes.type_argument(code, kind)
    if isinstance(value, Constant) and isinstance(value.python, FunctionType):
        value = Scalar(ADDRESS, code.program.function_address(code.needs, value.python, None))
    return conversions.reinterpret(code, value, wanted)


primitive(pointers.zero)(lambda code, kind: conversions.zero_of(attributes.type_argument(code, kind)))
primitive(containers.stride_of)(lambda code, kind: Constant(attributes.type_argument(code, kind).size))
primitive(structs.size_of)(lambda code, kind: Constant(structs.size_of(attributes.type_argument(code, kind))))
implements(structs.offset_of)(lambda _, *arguments: Constant(structs.offset_of(*map(calls.constant_of, arguments))))
implements(pointers.Ref.from_bits)(
    lambda code, bits: conversions.from_word(code, types.REF, operand_as(code, bits, INT))
)
primitive(memory.free)(lambda code, block: calls.call_python(code, libc.free, pointer_of(code, block)))


@primitive(pointers.Ref.at)
def _reference_at(code: Builder, address: Value) -> Value:
    word = Scalar(U64, conversions.to_word(code, address))
    return conversions.reinterpret(
        code, operators.binary(code, ast.RShift, word, Constant(pointers.REFERENCE_SHIFT)), types.REF
    )


@primitive(memory.bytes_of)
def _bytes_of(code: Builder, text: Value) -> Value:
    return pointer_of(code, conversions.coerce(code, text, STR))


@primitive(memory.text_of)
def _text_of(code: Builder, start: Value, length: Value) -> Value:
    return conversions.aggregate_of(code, STR, [pointer_of(code, start), length])


@primitive(pointers.copy_bytes)
def _copy_bytes(code: Builder, destination: Value, source: Value, count: Value) -> Value:
    places.copy(code, pointer_of(code, destination), pointer_of(code, source), operand_as(code, count, INT))
    return NONE


@primitive(pointers.fill_bytes)
def _fill_bytes(code: Builder, destination: Value, byte: Value, count: Value) -> Value:
    filler = conversions.to_stored(code, byte, types.U8)
    places.fill(code, pointer_of(code, destination), filler, operand_as(code, count, INT))
    return NONE


@primitive(pointers.prefetch)
def _prefetch(code: Builder, address: Value, for_writing: Value = NONE) -> Value:
    intent, keep_in_all_caches, data_cache = f"i32 {int(bool(calls.constant_of(for_writing)))}", "i32 3", "i32 1"
    code.call_llvm(
        "void", "llvm.prefetch.p0", code.typed(pointer_of(code, address)), intent, keep_in_all_caches, data_cache
    )
    return NONE


@primitive(pointers.acquire_fence, "acquire")
@primitive(pointers.release_fence, "release")
@primitive(pointers.full_fence, "seq_cst")
@primitive(pointers.compiler_fence, 'syncscope("singlethread") seq_cst')
def _fence(ordering: str, code: Builder) -> Value:
    code.emit(f"fence {ordering}")
    return NONE


@primitive(pointers.spin_hint)
def _spin_hint(code: Builder) -> Value:
    if code.target.spin_intrinsic:
        code.call_llvm("void", code.target.spin_intrinsic)
    return NONE


def _allocate(allocator: object, code: Builder, element: Type, count: Value) -> Scalar:
    """Return zeroed elements from an allocator, or from the frame if there is none."""
    if allocator is not None:
        size = operators.binary(code, ast.Mult, count, Constant(element.size))
        return conversions.reinterpret(code, calls.call_python(code, allocator, size), types.pointer_to(element))
    array = places.frame_array(code, element, calls.constant_of(count))
    places.fill(code, array, "0", str(element.size * calls.constant_of(count)))
    return array


@primitive(memory.new_array, memory.allocate_zeroed)
@primitive(memory.scratch_array, memory.allocate_scratch)
@primitive(memory.local_array, None)
def _allocate_array(allocator: object, code: Builder, kind: Value, count: Value) -> Value:
    return _allocate(allocator, code, attributes.type_argument(code, kind), count)


@primitive(memory.new, memory.allocate_zeroed)
@primitive(memory.scratch, memory.allocate_scratch)
@primitive(memory.local, None)
def _allocate_struct(allocator: object, code: Builder, kind: Value, /, **fields: Value) -> Value:
    struct = attributes.type_argument(code, kind).value_type
    if not isinstance(struct, types.StructType):
        raise SubsetError(f"{struct} is not a Struct: allocate an array of one")
    instance = Scalar(struct, _allocate(allocator, code, types.inline_type(struct), Constant(1)).text)
    for name, value in fields.items():
        try:
            places.initialize(code, places.field_place(code, instance, types.field_of(struct, name)), value)
        except SubsetError as error:
            raise SubsetError(f"the field {name}: {error}") from error
    return instance


def _require_bare(code: Builder, what: str) -> None:
    if not code.function.traits.bare:
        raise SubsetError(f"only a @bare function can use {what}")


@primitive(pointers.tail)
def _tail(code: Builder, destination: Value) -> Value:
    def jump(positional: list[Value], keywords: dict[str, Value]) -> Value:
        _require_bare(code, "tail")
        if not code.is_tail_call:
            raise SubsetError("a tail call must be what the @bare function returns, outside any try or with")
        code.is_tail_call = False
        pointer = conversions.coerce_scalar(code, destination, types.BARE_FUNCTION)
        if not isinstance(destination, Constant):
            return conventions.call_pointer(code, pointer, positional, is_tail=True)
        callee = code.program.only_function(destination.python)
        arguments = signature_of(destination.python).arrange(positional, keywords)
        kinds = [kind for kind in callee.parameters if isinstance(kind, Type)]
        coerced = [conversions.coerce(code, *pair) for pair in zip(arguments, kinds, strict=True)]
        return conventions.call_function(code, callee, coerced, is_tail=True)

    return Invocable(jump)


@primitive(pointers.caller_stack_pointer)
def _caller_stack_pointer(code: Builder) -> Value:
    _require_bare(code, "caller_stack_pointer")
    name = code.target.caller_frame_intrinsic
    address = code.call_llvm("ptr", name, *(["i32 0"] if "frameaddress" in name else []))
    return places.displaced(code, Scalar(ADDRESS, address), code.target.caller_frame_offset)


@primitive(pointers.return_address)
def _return_address(code: Builder) -> Value:
    _require_bare(code, "return_address")
    return Scalar(ADDRESS, code.call_llvm("ptr", "llvm.returnaddress", "i32 0"))


@primitive(pointers.stack_pointer)
def _stack_pointer(code: Builder) -> Value:
    return Scalar(ADDRESS, code.call_llvm("ptr", "llvm.stacksave.p0"))
