"""Verification types (JVMS 4.10.1.2), each an integer.

A class or array type is the address of its name's `Symbol`, so it is a multiple of 4 and needs no class to be loaded.
A long or a double takes two words, and the second has a type of its own.
"""

from __future__ import annotations

from typing import TypeAlias

from samovar.lowlevel import inline, reinterpret
from samovar.spec.layout import KIND_LETTERS, Kind
from samovar.vm.classfile.descriptors import class_name_of, kind_of
from samovar.vm.classfile.symbols import Symbol, intern

Type: TypeAlias = int

TAG_BITS = 2
TAG_MASK = 3
NAMED = 0
SIMPLE = 1
UNINITIALIZED = 2  # Above the tag lies the position of the `new` instruction.

VOID, TOP, INT, FLOAT, LONG, LONG_HALF, DOUBLE, DOUBLE_HALF, NULL_TYPE = (n << TAG_BITS | SIMPLE for n in range(9))
UNINITIALIZED_THIS = -1 << TAG_BITS | UNINITIALIZED
SIMPLE_NAMES = ("void", "top", "integer", "float", "long", "long_2nd", "double", "double_2nd", "null")

_TYPE_BY_LETTER = {"V": VOID, "F": FLOAT, "J": LONG, "D": DOUBLE}
PRIMITIVE_TYPES = tuple(_TYPE_BY_LETTER.get(letter, INT) for letter in KIND_LETTERS)  # By Kind.


@inline
def named(name: Symbol) -> Type:
    return reinterpret(int, name)


@inline
def name_of(value: Type) -> Symbol:
    return reinterpret(Symbol, value)


@inline
def uninitialized(bci: int) -> Type:
    return bci << TAG_BITS | UNINITIALIZED


@inline
def creation_of(value: Type) -> int:
    return value >> TAG_BITS


@inline
def is_named(value: Type) -> bool:
    return value & TAG_MASK == NAMED


@inline
def is_uninitialized(value: Type) -> bool:
    return value & TAG_MASK == UNINITIALIZED


@inline
def is_reference(value: Type) -> bool:
    """Initialized or not."""
    return value & TAG_MASK != SIMPLE or value == NULL_TYPE


@inline
def is_array(value: Type) -> bool:
    return is_named(value) and name_of(value).text.startswith("[")


@inline
def is_wide(value: Type) -> bool:
    return value == LONG or value == DOUBLE


@inline
def is_second_half(value: Type) -> bool:
    return value == LONG_HALF or value == DOUBLE_HALF


@inline
def second_half(value: Type) -> Type:
    return value + (LONG_HALF - LONG)


@inline
def is_narrow(value: Type) -> bool:
    return value == INT or value == FLOAT or is_reference(value)


def type_of(descriptor: str) -> Type:
    """The type of a field descriptor, or of "V"."""
    kind = kind_of(descriptor)
    return named(intern(class_name_of(descriptor))) if kind == Kind.REFERENCE else PRIMITIVE_TYPES[kind]


def component_descriptor(array: Type) -> str:
    return name_of(array).text[1:]


def array_of(component: Type) -> Type:
    name = name_of(component).text
    return named(intern(f"[{name}" if is_array(component) else f"[L{name};"))


def describe(value: Type) -> str:
    if is_named(value):
        return f"'{name_of(value).text}'"
    if value == UNINITIALIZED_THIS:
        return "uninitializedThis"
    return f"uninitialized {creation_of(value)}" if is_uninitialized(value) else SIMPLE_NAMES[value >> TAG_BITS]
