"""Reading field and method descriptors (JVMS 4.3) that are known to be well formed."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Annotated

from samovar.lowlevel import (
    Length,
    Ptr,
    Span,
    Struct,
    cold,
    i32,
    inline,
    reinterpret,
    release_fence,
    size_of,
)
from samovar.spec.layout import KIND_LETTERS, KIND_NAMES, KIND_SLOTS, PRIMITIVE_KINDS, Kind
from samovar.vm.classfile.symbols import Symbol, table

_KIND_BY_LETTER = {KIND_LETTERS[kind]: kind for kind in (*PRIMITIVE_KINDS, Kind.VOID)}
_KIND_BY_BYTE = tuple(int(_KIND_BY_LETTER.get(chr(byte), Kind.REFERENCE)) for byte in range(256))


class Signature(Struct):
    """A method descriptor, decoded once and kept with its symbol."""

    parameter_count: i32
    slot_count: i32  # A long or a double takes two.
    result_start: i32  # Where the result's descriptor begins.
    result_kind: Kind
    kinds: Annotated[Ptr[Kind], Length(0)]  # A receiver's, then each parameter's.

    def argument_kinds(self, with_receiver: bool) -> Span[Kind]:
        return Span[Kind](self.kinds, self.parameter_count + 1)[0 if with_receiver else 1 :]


@inline
def kind_of(descriptor: str) -> Kind:
    """The kind of a field descriptor, or of "V"."""
    return Kind(_KIND_BY_BYTE[ord(descriptor[0])])


def type_end(descriptor: str, start: int) -> int:
    """Where the field descriptor that begins at `start` ends."""
    position = start
    last = len(descriptor) - 1
    while position < last and descriptor[position] == "[":
        position += 1
    if descriptor[position] == "L":
        while position < last and descriptor[position] != ";":
            position += 1
    return position + 1


def parameters(descriptor: str) -> Iterator[str]:
    """The field descriptor of each parameter."""
    position = 1
    while position < len(descriptor) and descriptor[position] != ")":
        start = position
        position = type_end(descriptor, start)
        yield descriptor[start:position]


def result_of(descriptor: Symbol) -> str:
    """The field descriptor of a method's result, or "V"."""
    return descriptor.text[signature_of(descriptor).result_start :]


def class_name_of(descriptor: str) -> str:
    """The name by which a reference type is loaded: an array's is its descriptor."""
    return descriptor[1 : len(descriptor) - 1] if descriptor[0] == "L" else descriptor


def dimensions_of(descriptor: str) -> int:
    count = 0
    while count < len(descriptor) and descriptor[count] == "[":
        count += 1
    return count


@inline
def signature_of(descriptor: Symbol) -> Signature:
    signature = descriptor.signature
    return signature if signature is not None else _decode(descriptor)


@cold
def _decode(descriptor: Symbol) -> Signature:
    """Threads that race here each make an equal result, and any of them may stay."""
    text = descriptor.text
    count = 0
    for _ in parameters(text):
        count += 1
    signature = reinterpret(Signature, table.arena.allocate(size_of(Signature) + size_of(Kind) * (count + 1)))
    signature.kinds[0] = Kind.REFERENCE
    signature.result_start = len("()")
    for parameter in parameters(text):
        signature.parameter_count += 1
        signature.kinds[signature.parameter_count] = kind_of(parameter)
        signature.slot_count += KIND_SLOTS[kind_of(parameter)]
        signature.result_start += len(parameter)
    if signature.result_start < len(text):
        signature.result_kind = kind_of(text[signature.result_start :])
    release_fence()
    descriptor.signature = signature
    return signature


def source_type(descriptor: str) -> str:
    """A type as Java source spells it, in scratch: `java.lang.String[]`."""
    dimensions = dimensions_of(descriptor)
    element = descriptor[dimensions:]
    kind = kind_of(element)
    text = class_name_of(element).replace("/", ".") if kind == Kind.REFERENCE else KIND_NAMES[kind]
    for _ in range(dimensions):
        text += "[]"
    return text


def source_parameters(descriptor: str) -> str:
    """A method's parameter types as Java source spells them, in scratch: `int, java.lang.String`."""
    text = ""
    for parameter in parameters(descriptor):
        text = f"{text}, {source_type(parameter)}" if len(text) else source_type(parameter)
    return text


def source_method(class_name: str, name: Symbol, descriptor: Symbol) -> str:
    """A method as error messages name it, in scratch: `void java.lang.Object.wait(long, int)`."""
    holder = class_name.replace("/", ".")
    return f"{source_type(result_of(descriptor))} {holder}.{name.text}({source_parameters(descriptor.text)})"
