"""Constants as the machine sees them: their types, their literals, and the globals that hold them."""

from __future__ import annotations

import hashlib
import struct
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum
from types import FunctionType
from typing import TYPE_CHECKING, Any

from samovar.lowlevel import pointers, scalars, structs
from samovar.lowlevel.compiler import types
from samovar.lowlevel.compiler.annotations import NoRunTimeTypeError, is_record, resolve_type
from samovar.lowlevel.compiler.errors import SubsetError
from samovar.lowlevel.compiler.ir import Needs, convention_of
from samovar.lowlevel.compiler.signatures import signature_of
from samovar.lowlevel.compiler.types import Convention, Type
from samovar.lowlevel.markers import traits_of

if TYPE_CHECKING:
    from samovar.lowlevel.compiler.program import Program

_ESCAPES = [chr(byte) if 32 <= byte < 127 and byte not in b'"\\' else f"\\{byte:02X}" for byte in range(256)]
_ZEROS = {"ptr": "null", "float": "0.0", "double": "0.0", "i1": "false"}


@dataclass(eq=False)
class Global:
    """Memory that the library defines once."""

    name: str
    type: Type
    initial: Any
    is_thread_local: bool = False
    is_constant: bool = False
    needs: Needs = field(default_factory=Needs)
    initializer: str = ""

    @property
    def symbol(self) -> str:
        return f'@"{self.name}"'

    @property
    def qualifiers(self) -> str:
        thread_local = "thread_local(initialexec) " if self.is_thread_local else ""
        return f"hidden {thread_local}{'constant' if self.is_constant else 'global'}"


def stored_type_of(storage: structs.Storage) -> Type:
    definition = storage._definition
    kind = resolve_type(definition.kind)
    if definition.count is not None:
        return types.array_type(kind, definition.count)
    if isinstance(storage, structs.Variable):
        return kind
    return types.inline_type(kind) if isinstance(kind, types.StructType) else kind


def type_of_constant(python: object) -> Type:
    """Return the type that a constant has when nothing asks for another."""
    if isinstance(python, int) and not isinstance(python, bool | Enum):
        return types.U64 if isinstance(python, scalars.SizedInteger) or python >= 1 << 63 else types.INT
    if python is None:
        return types.NULL_POINTER
    if isinstance(python, structs.Storage) and not isinstance(python, structs.Variable):
        return stored_type_of(python).value_type
    if isinstance(python, pointers.Ptr):
        return resolve_type(getattr(python, "__orig_class__", pointers.Address)) if python else types.NULL_POINTER
    if isinstance(python, bytes):
        return types.record_type(pointers.Span, (types.U8,))
    if isinstance(python, FunctionType):
        return _type_of_function(python)
    if type(python) is tuple:
        return types.tuple_type(tuple(map(type_of_constant, python)))
    return resolve_type(type(python))


def _type_of_function(function: FunctionType) -> Type:
    convention = convention_of(traits_of(function))
    if convention is Convention.BARE:
        return types.BARE_FUNCTION
    signature = signature_of(function)
    parameters = signature.fixed_types()
    if parameters is None or signature.fixed_result is None:
        raise NoRunTimeTypeError(f"{function.__qualname__} has no single type")
    return types.function_type(convention, parameters, signature.fixed_result)


def error_tag(error: type) -> int:
    """Return the nonzero number that stands for an exception class, which is the same in every build."""
    return zlib.crc32(f"{error.__module__}.{error.__qualname__}".encode()) >> 1 | 1


def zero_literal(kind: Type) -> str:
    return "zeroinitializer" if isinstance(kind, types.VectorType) else _ZEROS.get(kind.llvm, "0")


def digest_of(content: bytes) -> str:
    return hashlib.blake2b(content, digest_size=6).hexdigest()


def bytes_symbol(needs: Needs, content: bytes) -> str:
    """Return the address of constant bytes, which a zero follows."""
    symbol = f"@.bytes.{digest_of(content)}"
    if symbol not in needs.declarations:
        text = "".join([_ESCAPES[byte] for byte in content])
        needs.declarations[symbol] = f'{symbol} = private unnamed_addr constant [{len(content) + 1} x i8] c"{text}\\00"'
    return symbol


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


def literal(program: Program, needs: Needs, kind: Type, python: Any) -> str:
    """Return the LLVM text of a constant as a scalar type."""
    if isinstance(kind, types.IntegerType) and isinstance(python, int):
        return str(scalars.wrap(python, kind.bits, kind.signed or kind.bits == scalars.WORD_BITS))
    if kind is types.BOOL and isinstance(python, int):
        return "true" if python else "false"
    if isinstance(kind, types.FloatType) and isinstance(python, int | float):
        return "0x" + struct.pack(">d", scalars.f32(python) if kind is types.F32 else python).hex()
    if kind is types.REF and isinstance(python, pointers.Ref | None):
        return str(python.bits if python else 0)
    if isinstance(kind, types.ErrorType) and isinstance(python, kind.python_class | None):
        return str(error_tag(type(python))) if python is not None else "0"
    if isinstance(kind, types.PointerType) and (text := _pointer_literal(program, needs, kind, python)):
        return text
    raise SubsetError(f"expected {kind}, but this is the constant {describe(python)}")


def describe(python: object) -> str:
    if isinstance(python, structs.Storage):
        return f"a global {stored_type_of(python).value_type}"
    return getattr(python, "__qualname__", None) or f"{python!r:.60}"


def _pointer_literal(program: Program, needs: Needs, kind: Type, python: object) -> str | None:
    if python is None or isinstance(python, pointers.Ptr):
        return f"inttoptr (i64 {int(python)} to ptr)" if python else "null"
    if isinstance(python, FunctionType) and isinstance(kind, types.FunctionType):
        return program.function_address(needs, python, kind)
    if isinstance(python, bytes) and kind is types.ADDRESS:
        return bytes_symbol(needs, python)
    if isinstance(python, structs.Storage) and converts_freely(type_of_constant(python), kind):
        return program.storage_global(needs, python).symbol
    if isinstance(python, tuple | list) and isinstance(kind, types.PtrType):
        return program.table(needs, kind.element, python)
    return None


def converts_freely(source: Type, destination: Type) -> bool:
    """Tell whether one pointer type is accepted where another is expected."""
    if source is destination or source is types.NULL_POINTER:
        return True
    if isinstance(source, types.StructType):
        return source.extends(destination)
    if isinstance(source, types.PtrType) and isinstance(destination, types.PtrType):
        first, second = source.element, destination.element
        both_integers = isinstance(first, types.IntegerType) and isinstance(second, types.IntegerType)
        return both_integers and first.size == second.size == scalars.WORD_SIZE
    if isinstance(source, types.FunctionType) and isinstance(destination, types.FunctionType):
        return source.convention is destination.convention and shape_of(source) == shape_of(destination)
    return source is types.VARIADIC and destination is types.VA_LIST


def shape_of(function: types.FunctionType) -> list[list[str]]:
    """Return what two function types must share to be called alike."""
    kinds = (*function.parameters, function.result)
    if function.convention is Convention.C:
        return [[leaf.stored for leaf in kind.leaves] for kind in kinds]
    return [[leaf.llvm for leaf in kind.leaves] for kind in kinds]


def members_of(kind: types.AggregateType, python: Any) -> Sequence[object]:
    """Take a constant apart into the members of an aggregate type."""
    if isinstance(kind, types.OptionalType):
        return (python is not None, ZERO if python is None else python)
    if python is None and kind in (types.STR, types.VOID):
        return (ZERO,) * len(kind.members)
    if kind is types.STR and isinstance(python, str):
        return (encode(python), len(encode(python)))
    if kind.python_class is pointers.Span and isinstance(python, bytes | tuple | list):
        return (python, len(python))
    if isinstance(python, kind.python_class) and is_record(kind.python_class):
        return [getattr(python, name) for name in kind.positions]
    if kind.python_class is tuple and isinstance(python, tuple | list) and len(python) == len(kind.members):
        return python
    raise SubsetError(f"expected {kind}, but this is the constant {describe(python)}")


ZERO = object()  # Stands for the zero of any type.


def _pieces(program: Program, needs: Needs, kind: Type, python: Any, offset: int) -> Iterator[tuple[int, Type, str]]:
    """List the scalars of a constant in memory, each with its offset."""
    if python is ZERO:
        return
    if isinstance(kind, types.ArrayType):
        elements = python if isinstance(python, tuple | list | bytes) else (python,)
        if len(elements) > kind.count:
            raise SubsetError(f"{len(elements)} elements do not fit in {kind}")
        for index, element in enumerate(elements):
            yield from _pieces(program, needs, kind.element, element, offset + index * kind.element.size)
    elif isinstance(kind, types.InlineType):
        fields = python._definition.initial if isinstance(python, structs.Storage) else python
        for name, content in fields.items():
            member = types.field_of(kind, name)
            yield from _pieces(program, needs, member.type, content, offset + member.offset)
    elif isinstance(kind, types.AggregateType):
        for member, content in zip(kind.layout.fields.values(), members_of(kind, python), strict=True):
            yield from _pieces(program, needs, member.type, content, offset + member.offset)
    else:
        yield offset, kind, literal(program, needs, types.U8 if kind is types.BOOL else kind, python)


def initializer(program: Program, needs: Needs, kind: Type, python: object) -> str:
    """Return the LLVM type and value of memory that holds a constant."""
    pieces = sorted(_pieces(program, needs, kind, python, 0), key=lambda piece: piece[0])
    if not pieces:
        return f"[{kind.size} x i8] zeroinitializer"
    parts, end = [], 0
    for offset, scalar, text in pieces:
        if offset > end:
            parts.append((f"[{offset - end} x i8]", "zeroinitializer"))
        parts.append((scalar.stored, text))
        end = offset + scalar.size
    parts.append((f"[{kind.size - end} x i8]", "zeroinitializer"))
    return f"<{{{', '.join(stored for stored, _ in parts)}}}> <{{{', '.join(map(' '.join, parts))}}}>"
