"""The types of values, and the conversions between them: implicit ones, constructors and reinterpretation."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

from samovar.lowlevel import pointers
from samovar.lowlevel.compiler import data, types
from samovar.lowlevel.compiler.annotations import NoRunTimeTypeError
from samovar.lowlevel.compiler.builder import Builder, Variable, assemble
from samovar.lowlevel.compiler.errors import SubsetError
from samovar.lowlevel.compiler.ir import Block
from samovar.lowlevel.compiler.types import BOOL, F32, F64, INT, U64, Type
from samovar.lowlevel.compiler.values import NONE, Aggregate, Constant, Items, Scalar, Value


class MismatchError(SubsetError):
    def __init__(self, expected: object, actual: object) -> None:
        super().__init__(f"expected {expected}, but this is {actual}")


def type_of(value: Value) -> Type:
    if isinstance(value, Scalar | Aggregate):
        return value.type
    if isinstance(value, Constant):
        return data.type_of_constant(value.python)
    if isinstance(value, Items):
        return types.tuple_type(tuple(map(type_of, value.items)))
    raise NoRunTimeTypeError("a generator, context manager or bound function cannot be stored")


def try_type_of(value: Value) -> Type | None:
    try:
        return type_of(value)
    except NoRunTimeTypeError:
        return None


def unwrapped(value: Value) -> Value:
    """Use an optional as its content. mypy has checked that it is present."""
    return value.items[1] if isinstance(value, Aggregate) and isinstance(value.type, types.OptionalType) else value


def materialize(code: Builder, value: Value) -> Value:
    """Return a value as a Scalar or Aggregate of its own type, without its optional wrapping."""
    return value if isinstance(value, Scalar) else unwrapped(coerce(code, value, type_of(value)))


def as_scalar(code: Builder, value: Value) -> Scalar:
    value = materialize(code, value)
    if not isinstance(value, Scalar):
        raise MismatchError("a number or a pointer", type_of(value))
    return value


def coerce_scalar(code: Builder, value: Value, kind: Type) -> Scalar:
    result = coerce(code, value, kind)
    assert isinstance(result, Scalar)
    return result


def operand_as(code: Builder, value: Value, kind: Type) -> str:
    return code.operand(coerce_scalar(code, value, kind))


def leaves_of(value: Value) -> list[Scalar]:
    """Return the scalars of a value that has been coerced."""
    if isinstance(value, Scalar):
        return [value]
    assert isinstance(value, Aggregate)
    return [leaf for item in value.items for leaf in leaves_of(item)]


def zero_of(kind: Type) -> Value:
    kind = kind.value_type
    return assemble(kind, (Scalar(leaf, data.zero_literal(leaf)) for leaf in kind.leaves))


def assign(code: Builder, variable: Variable, value: Value) -> None:
    code.write(variable, leaves_of(coerce(code, value, variable.type)))


def coerce(code: Builder, value: Value, kind: Type) -> Value:
    """Convert implicitly, as an argument or an assignment does. The result has `kind.value_type`."""
    if isinstance(kind, types.EmbeddedType):
        kind = kind.value_type
    if isinstance(value, Scalar | Aggregate) and value.type is kind:
        return value
    if not code.is_reachable:
        return zero_of(kind)
    if isinstance(value, Constant):
        return _coerce_constant(code, value.python, kind)
    if isinstance(kind, types.AggregateType):
        return _coerce_aggregate(code, value, kind)
    value = unwrapped(value)
    if isinstance(value, Scalar):
        return _coerce_scalar(code, value, kind)
    raise MismatchError(kind, type_of(value))


def _coerce_constant(code: Builder, python: object, kind: Type) -> Value:
    if python is data.ZERO:
        return zero_of(kind)
    if isinstance(kind, types.AggregateType):
        members = zip(kind.members, data.members_of(kind, python), strict=True)
        return Aggregate(kind, [_coerce_constant(code, content, member) for member, content in members])
    return Scalar(kind.value_type, data.literal(code.program, code.needs, kind, python))


def _coerce_aggregate(code: Builder, value: Value, kind: types.AggregateType) -> Value:
    if isinstance(value, Scalar) and value.type is types.NULL_POINTER:
        return _coerce_constant(code, None, kind)
    if isinstance(kind, types.OptionalType):
        present = (
            value.items[0] if isinstance(value, Aggregate) and unwrapped(value) is not value else Scalar(BOOL, "true")
        )
        return Aggregate(kind, [present, coerce(code, unwrapped(value), kind.content)])
    value = unwrapped(value)
    source_class = value.type.python_class if isinstance(value, Aggregate) else tuple
    if isinstance(value, Aggregate | Items) and len(value.items) == len(kind.members):
        if issubclass(source_class, kind.python_class):
            return aggregate_of(code, kind, value.items)
    raise MismatchError(kind, type_of(value))


def _coerce_scalar(code: Builder, value: Scalar, kind: Type) -> Scalar:
    source = value.type
    if source is kind:
        return value
    is_integer = isinstance(source, types.IntegerType) or source is BOOL
    if isinstance(kind, types.IntegerType) and is_integer:
        return _to_integer(code, value, kind)
    if isinstance(kind, types.FloatType) and (is_integer or isinstance(source, types.FloatType)):
        if is_integer:
            instruction = "uitofp" if source in (U64, BOOL) else "sitofp"
        else:
            instruction = "fpext" if kind is F64 else "fptrunc"
        return code.define(kind, f"{instruction} {code.typed(value)} to {kind.llvm}")
    if isinstance(kind, types.PointerType) and data.converts_freely(source, kind):
        return Scalar(kind, value.text, value.slot)
    if isinstance(kind, types.ErrorType) and isinstance(source, types.ErrorType):
        if issubclass(source.python_class, kind.python_class):
            return Scalar(kind, value.text)
    raise MismatchError(kind, source)


def _to_integer(code: Builder, value: Scalar, kind: types.IntegerType) -> Scalar:
    if value.type is BOOL:
        return code.define(kind.value_type, f"zext i1 {value.text} to i64")
    if kind.value_type is kind:
        return Scalar(kind, value.text)
    return from_stored(code, kind, code.compute(f"trunc i64 {value.text} to {kind.stored}"))


def from_stored(code: Builder, kind: Type, text: str) -> Scalar:
    """Widen a scalar from its form in memory."""
    if kind.stored == kind.llvm:
        return code.scalar(kind.value_type, text)
    if isinstance(kind, types.IntegerType):
        return code.define(kind.value_type, f"{'sext' if kind.signed else 'zext'} {kind.stored} {text} to i64")
    return code.define(BOOL, f"icmp ne i8 {text}, 0")


def to_stored(code: Builder, value: Value, kind: Type) -> str:
    """Return the operand that is a value's form in memory."""
    if kind.stored == kind.llvm:
        return operand_as(code, value, kind)
    if kind is BOOL:
        return code.compute(f"zext i1 {operand_as(code, value, BOOL)} to i8")
    wide = operand_as(code, value, INT)
    is_small_constant = wide.isdigit() and int(wide) < 1 << 8 * kind.size - 1  # Some intrinsics take only literals.
    return wide if is_small_constant else code.compute(f"trunc i64 {wide} to {kind.stored}")


def to_word(code: Builder, value: Value) -> str:
    """Return the bits of a scalar, zero-extended to 64."""
    scalar = as_scalar(code, value)
    llvm, text = scalar.type.llvm, code.operand(scalar)
    if isinstance(scalar.type, types.FloatType):
        llvm = f"i{scalar.type.size * 8}"
        text = code.compute(f"bitcast {scalar.type.llvm} {text} to {llvm}")
    return text if llvm == "i64" else code.compute(f"{'ptrtoint' if llvm == 'ptr' else 'zext'} {llvm} {text} to i64")


def from_word(code: Builder, kind: Type, word: str) -> Scalar:
    """View the low bits of a word as a scalar."""
    if isinstance(kind, types.AggregateType):
        raise SubsetError(f"a {kind} does not fit in a word")
    if kind.llvm == "ptr":
        return code.define(kind.value_type, f"inttoptr i64 {word} to ptr")
    if isinstance(kind, types.EnumType):
        return Scalar(kind, from_word(code, types.SIZED_INTEGERS["i32" if kind.signed else "u32"], word).text)
    bits = f"i{kind.size * 8}"
    text = word if bits == "i64" else code.compute(f"trunc i64 {word} to {bits}")
    if isinstance(kind, types.FloatType):
        return code.define(kind, f"bitcast {bits} {text} to {kind.llvm}")
    return from_stored(code, kind, text)


def _in_little_endian(code: Builder, kind: Type, text: str) -> str:
    """Swap each lane's bytes on a big-endian target, so that lanes are regrouped alike on every target."""
    lane = kind.element if isinstance(kind, types.VectorType) else kind
    if not code.target.is_big_endian or lane.size == 1:
        return text
    suffix = f"v{kind.lanes}{lane.stored}" if isinstance(kind, types.VectorType) else kind.stored
    return code.call_llvm(kind.stored, f"llvm.bswap.{suffix}", f"{kind.stored} {text}")


def reinterpret(code: Builder, value: Value, kind: Type) -> Scalar:
    scalar = as_scalar(code, value)
    if scalar.type.llvm == kind.llvm == "ptr":
        return Scalar(kind.value_type, scalar.text, scalar.slot)
    if isinstance(kind, types.VectorType) or isinstance(scalar.type, types.VectorType):
        if scalar.type.size != kind.size:
            raise SubsetError(f"{scalar.type} and {kind} differ in size")
        bits = _in_little_endian(code, scalar.type, code.operand(scalar))
        cast = code.compute(f"bitcast {scalar.type.llvm} {bits} to {kind.stored}")
        return from_stored(code, kind, _in_little_endian(code, kind, cast))
    if isinstance(scalar.type, types.FloatType) and scalar.type.size > kind.size:
        raise SubsetError(f"the bits of a {scalar.type} do not fit in {kind}")
    return from_word(code, kind, to_word(code, scalar))


def to_number(code: Builder, value: Value, kind: Type) -> Value:
    """Convert explicitly, as `int(x)`, `i32(x)` and `float(x)` do."""
    scalar = as_scalar(code, value)
    if isinstance(kind, types.IntegerType) and isinstance(scalar.type, types.FloatType):
        name = f"llvm.fpto{'s' if kind.signed else 'u'}i.sat.{kind.stored}.f{scalar.type.size * 8}"
        return from_stored(code, kind, code.call_llvm(kind.stored, name, code.typed(scalar)))
    if isinstance(scalar.type, types.PointerType):
        scalar = Scalar(INT, to_word(code, scalar))
    return coerce(code, scalar, kind)


def pointer_of(code: Builder, value: Value) -> Scalar:
    """Return any pointer, or the start of a string or span, as an address."""
    value = materialize(code, value)
    if isinstance(value, Aggregate) and value.type.python_class in (str, pointers.Span):
        value = value.items[0]
    if isinstance(value, Scalar) and isinstance(value.type, types.PointerType):
        return Scalar(types.ADDRESS, value.text, value.slot)
    raise MismatchError("a pointer", type_of(value))


def common_type(first: Type, second: Type) -> Type:
    """Return the type that can hold the values of two others."""
    if first is second:
        return first
    pair = {first, second}
    if types.NULL_POINTER in pair:
        return types.or_none(second if first is types.NULL_POINTER else first)
    if all(isinstance(kind, types.IntegerType | types.FloatType) or kind is BOOL for kind in pair):
        return next((widest for widest in (F64, F32, U64) if widest in pair), INT)
    for optional, other in ((first, second), (second, first)):
        if isinstance(optional, types.OptionalType):
            return types.or_none(common_type(optional.content.value_type, other))
    if isinstance(first, types.AggregateType) and isinstance(second, types.AggregateType):
        if first.python_class is second.python_class is tuple and len(first.members) == len(second.members):
            return types.tuple_type(tuple(map(common_type, first.members, second.members)))
    if isinstance(first, types.ErrorType) and isinstance(second, types.ErrorType):
        return types.error_type(
            next(base for base in first.python_class.mro() if issubclass(second.python_class, base))
        )
    ancestor: Type | None = first
    while isinstance(ancestor, types.PointerType):
        if data.converts_freely(second, ancestor):
            return ancestor
        ancestor = ancestor.base if isinstance(ancestor, types.StructType) else None
    raise SubsetError(f"{first} and {second} have no common type")


def common_type_of(values: Sequence[Value]) -> Type:
    """Return the type for several values, in which a float literal yields to an f32."""
    kinds = [type_of(value) for value in values]
    if F32 in kinds:
        kinds = [
            F32 if kind is F64 and isinstance(value, Constant) else kind
            for value, kind in zip(values, kinds, strict=True)
        ]
    return reduce(common_type, kinds)


class Merge:
    """Joins paths that each bring a value. Their blocks stay open until the type of the result is known."""

    def __init__(self, code: Builder) -> None:
        self.code = code
        self.arms: list[tuple[Block, Value]] = []

    def add(self, value: Value) -> None:
        """End the current path with a value."""
        if self.code.is_reachable:
            self.arms.append((self.code.block, value))
        self.code.block = Block("unreachable")

    def finish(self) -> Value:
        code = self.code
        if len(self.arms) <= 1:
            code.block, value = self.arms[0] if self.arms else (code.block, NONE)
            return value
        values = [value for _, value in self.arms]
        is_void = all(isinstance(value, Constant) and value.python is None for value in values)
        result = code.new_variable(types.VOID if is_void else common_type_of(values))
        end = code.new_block()
        for code.block, value in self.arms:
            assign(code, result, value)
            code.goto(end)
        code.enter(end)
        return NONE if is_void else code.read(result)


def aggregate_of(code: Builder, kind: types.AggregateType, items: Sequence[Value]) -> Aggregate:
    return Aggregate(kind, [coerce(code, *pair) for pair in zip(items, kind.members, strict=True)])
