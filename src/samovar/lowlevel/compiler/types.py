"""The subset's types. Each is made once, so they compare by identity.

A type has a form in registers (`llvm`) and one in memory (`stored`), and loading it gives its `value_type`.
An aggregate has neither form: it is taken apart into scalar `leaves`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from enum import Enum, IntFlag
from functools import cache, cached_property
from typing import Any, NamedTuple, TypeAlias, TypeVar, Union

from samovar.lowlevel.compiler.errors import SubsetError
from samovar.lowlevel.scalars import WORD_BITS, WORD_SIZE, align_up

Bindings: TypeAlias = "dict[Any, Type]"


class Type:
    llvm = "ptr"
    stored = "ptr"
    size = WORD_SIZE
    alignment = WORD_SIZE
    python_class: Any = None  # Where its methods are.

    def __init__(self, name: str) -> None:
        self.name = name
        self.value_type: Type = self
        self.bindings: Bindings = {}

    def __repr__(self) -> str:
        return self.name

    def __or__(self, other: object) -> object:
        return Union[self, other]  # noqa: UP007

    @property
    def leaves(self) -> tuple[Type, ...]:
        return (self,)


class NumberType(Type):
    def __init__(self, name: str, llvm: str, stored: str, size: int) -> None:
        super().__init__(name)
        self.llvm, self.stored, self.size, self.alignment = llvm, stored, size, size


class IntegerType(NumberType):
    def __init__(self, name: str, bits: int, signed: bool, widened: Type | None = None) -> None:
        super().__init__(name, "i64", f"i{bits}", bits // 8)
        self.bits, self.signed = bits, signed
        self.value_type = widened or self


class EnumType(IntegerType):
    def __init__(self, enumeration: type[Enum]) -> None:
        super().__init__(enumeration.__name__, 32, not issubclass(enumeration, IntFlag))
        self.python_class = enumeration


class FloatType(NumberType):
    pass


class VectorType(NumberType):
    def __init__(self, element: IntegerType, lanes: int) -> None:
        llvm = f"<{lanes} x {element.stored}>"
        super().__init__(f"Vector[{element}] of {lanes}", llvm, llvm, element.size * lanes)
        self.element, self.lanes = element, lanes


class ErrorType(NumberType):
    """An exception of a class or of a subclass, as its tag."""

    def __init__(self, error: type) -> None:
        super().__init__(error.__name__, "i32", "i32", 4)
        self.python_class = error


class PointerType(Type):
    """Any type whose values are addresses."""


class PtrType(PointerType):
    def __init__(self, element: Type) -> None:
        super().__init__(f"Ptr[{element}]")
        self.element = element


class Convention(Enum):
    SUBSET = "Callable"
    C = "CFunction"
    BARE = "BareFunction"


class FunctionType(PointerType):
    def __init__(self, convention: Convention, parameters: tuple[Type, ...], result: Type) -> None:
        super().__init__(convention.value + ("" if convention is Convention.BARE else f"[{[*parameters]}, {result}]"))
        self.convention, self.parameters, self.result = convention, parameters, result


class Field(NamedTuple):
    name: str
    type: Type
    offset: int


class Layout(NamedTuple):
    fields: dict[str, Field]
    size: int
    alignment: int


def lay_out(members: Iterable[tuple[str, Type]], base: Layout | None = None) -> Layout:
    """Place fields as C does, after those of a base."""
    fields, end, alignment = (dict(base.fields), base.size, base.alignment) if base else ({}, 0, 1)
    for name, member in members:
        fields[name] = Field(name, member, align_up(end, member.alignment))
        end = fields[name].offset + member.size
        alignment = max(alignment, member.alignment)
    return Layout(fields, align_up(end, alignment), alignment)


def _generic_name(python_class: type, arguments: tuple[Type, ...]) -> str:
    return python_class.__name__ + (str([*arguments]) if arguments else "")


class StructType(PointerType):
    """A pointer to a struct. The layout waits until it is needed, since structs refer to each other."""

    def __init__(self, python_class: type, arguments: tuple[Type, ...]) -> None:
        from samovar.lowlevel.compiler.annotations import base_struct

        super().__init__(_generic_name(python_class, arguments))
        self.python_class, self.arguments = python_class, arguments
        own = dict(zip(getattr(python_class, "__parameters__", ()), arguments, strict=True))
        self.base = base_struct(python_class, own)
        self.bindings = (self.base.bindings if self.base else {}) | own

    @cached_property
    def layout(self) -> Layout:
        from samovar.lowlevel.compiler.annotations import declared_fields

        return lay_out(declared_fields(self.python_class, self.bindings), self.base.layout if self.base else None)

    def extends(self, other: Type) -> bool:
        return self is other or (self.base is not None and self.base.extends(other))


class AggregateType(Type):
    """A tuple, a NamedTuple, a Record or a string."""

    arguments: tuple[Type, ...] = ()

    def __init__(self, name: str, members: Iterable[tuple[str, Type]], python_class: type = tuple) -> None:
        super().__init__(name)
        self.python_class = python_class
        self.layout = lay_out(members)
        self.size, self.alignment = self.layout.size, self.layout.alignment
        self.members = [field.type for field in self.layout.fields.values()]
        self.positions = {name: position for position, name in enumerate(self.layout.fields)}

    @cached_property
    def leaves(self) -> tuple[Type, ...]:
        return tuple(leaf for member in self.members for leaf in member.value_type.leaves)


class OptionalType(AggregateType):
    """`T | None` for a `T` that has no null. When absent, the value is zero."""

    def __init__(self, content: Type) -> None:
        super().__init__(f"{content} | None", [("present", BOOL), ("content", content)], object)
        self.content = content


class EmbeddedType(Type):
    """Storage whose value is its own address."""


class InlineType(EmbeddedType):
    def __init__(self, struct: StructType) -> None:
        super().__init__(f"Inline[{struct}]")
        self.value_type = self.struct = struct

    @property
    def size(self) -> int:  # type: ignore[override]
        return self.struct.layout.size

    @property
    def alignment(self) -> int:  # type: ignore[override]
        return self.struct.layout.alignment


class ArrayType(EmbeddedType):
    """An embedded array. An `Atomic` is one of a single element."""

    def __init__(self, element: Type, count: int) -> None:
        super().__init__(f"{element}[{count}]")
        self.element, self.count = element, count
        self.value_type = pointer_to(element)
        self.size, self.alignment = element.size * count, element.alignment


pointer_to = cache(PtrType)
struct_type: Callable[[type, tuple[Type, ...]], StructType] = cache(StructType)
enum_type = cache(EnumType)
error_type: Callable[[type], ErrorType] = cache(ErrorType)
function_type = cache(FunctionType)
inline_type = cache(InlineType)
array_type = cache(ArrayType)
_vector_type = cache(VectorType)
_optional_type = cache(OptionalType)

INT = IntegerType("int", 64, True)
U64 = IntegerType("u64", 64, False)
SIZED_INTEGERS = {"u64": U64} | {
    f"{prefix}{bits}": IntegerType(f"{prefix}{bits}", bits, prefix == "i", INT)
    for prefix in "iu"
    for bits in (8, 16, 32)
}
U8, U32 = SIZED_INTEGERS["u8"], SIZED_INTEGERS["u32"]
BOOL = NumberType("bool", "i1", "i8", 1)
F64 = FloatType("float", "double", "double", 8)
F32 = FloatType("f32", "float", "float", 4)
REF = NumberType("Ref", "i32", "i32", 4)
ADDRESS = pointer_to(U8)
NULL_POINTER = PointerType("None")  # The type of None, until it meets a pointer that says more.
VA_LIST = PointerType("VaList")
VARIADIC = PointerType("Variadic")
STR = AggregateType("str", [("start", ADDRESS), ("length", INT)], str)
VOID = AggregateType("None", [], type(None))
NEVER = AggregateType("NoReturn", [], type(None))
BARE_FUNCTION = function_type(Convention.BARE, (), INT)


@cache
def tuple_type(members: tuple[Type, ...]) -> AggregateType:
    return AggregateType(f"tuple{[*members]}", ((str(position), member) for position, member in enumerate(members)))


def _make_record_type(python_class: type, arguments: tuple[Type, ...]) -> AggregateType:
    from samovar.lowlevel.compiler.annotations import declared_fields

    variables: tuple[TypeVar, ...] = getattr(python_class, "__parameters__", ())
    bindings = dict(zip(variables, arguments, strict=True))
    record = AggregateType(
        _generic_name(python_class, arguments), declared_fields(python_class, bindings), python_class
    )
    record.bindings, record.arguments = bindings, arguments
    return record


record_type: Callable[[type, tuple[Type, ...]], AggregateType] = cache(_make_record_type)


def vector_of(element: Type, lanes: int) -> VectorType:
    if not isinstance(element, IntegerType) or not 0 < lanes <= WORD_BITS:
        raise SubsetError(f"a Vector cannot hold {lanes} of {element}")
    return _vector_type(element, lanes)


def or_none(content: Type) -> Type:
    """Return the type of `content | None`. Pointers, references, exceptions and strings have a null of their own."""
    if isinstance(content, EmbeddedType):
        return content.value_type
    if isinstance(content, PointerType | OptionalType | ErrorType) or content in (REF, STR):
        return content
    return _optional_type(content)


def allocated_type(kind: Type) -> Type:
    """Return what lies in memory when a `kind` is allocated: a struct's fields, not a pointer to them."""
    return inline_type(kind) if isinstance(kind, StructType) else kind


def field_of(kind: Type, name: str) -> Field:
    kind = kind.value_type
    if isinstance(kind, StructType | AggregateType) and name in kind.layout.fields:
        return kind.layout.fields[name]
    raise SubsetError(f"{kind} has no field {name}")
