"""The constant pool: an index into the class file's bytes, which are decoded on demand.

Accessors trust their index and its tag. The parser has checked the pool's own references, and the verifier those in
bytecode.
"""

from __future__ import annotations

from collections.abc import Iterator
from enum import IntEnum
from typing import TYPE_CHECKING, NamedTuple

from samovar.lowlevel import Address, Ptr, Struct, cold, i32, inline, reinterpret, text_of, u8, u16, u32, u64
from samovar.vm.classfile.symbols import Symbol, intern

if TYPE_CHECKING:
    from samovar.vm.linking.classes import Class


class Tag(IntEnum):
    UNUSABLE = 0  # Entry 0, and the entry after a long or a double.
    UTF8 = 1
    INTEGER = 3
    FLOAT = 4
    LONG = 5
    DOUBLE = 6
    CLASS = 7
    STRING = 8
    FIELD = 9
    METHOD = 10
    INTERFACE_METHOD = 11
    NAME_AND_TYPE = 12
    METHOD_HANDLE = 15
    METHOD_TYPE = 16
    DYNAMIC = 17
    INVOKE_DYNAMIC = 18
    MODULE = 19
    PACKAGE = 20


class ReferenceKind(IntEnum):
    """What a method handle does with its member (JVMS 5.4.3.5)."""

    GET_FIELD = 1
    GET_STATIC = 2
    PUT_FIELD = 3
    PUT_STATIC = 4
    INVOKE_VIRTUAL = 5
    INVOKE_STATIC = 6
    INVOKE_SPECIAL = 7
    NEW_INVOKE_SPECIAL = 8
    INVOKE_INTERFACE = 9


@inline
def u2_at(position: Address) -> int:
    return reinterpret(Ptr[u16], position).load_big_endian()


@inline
def u4_at(position: Address) -> int:
    return reinterpret(Ptr[u32], position).load_big_endian()


def u2_list(table: Address) -> Iterator[int]:
    """The items of a counted list of two-byte numbers. A null table is empty."""
    for index in range(u2_at(table) if table else 0):
        yield u2_at(table + 2 + 2 * index)


class Bootstrap(NamedTuple):
    """An entry of the BootstrapMethods attribute."""

    handle_index: int
    argument_count: int
    arguments: Address


@inline
def bootstrap_argument(bootstrap: Bootstrap, position: int) -> int:
    """The pool index of a static argument."""
    return u2_at(bootstrap.arguments + 2 * position)


class ConstantPool(Struct):
    holder: Class  # Set when the class is defined.
    base: Address  # The class file's first byte.
    count: i32
    bootstrap_count: i32
    tags: Ptr[u8]
    offsets: Ptr[u32]  # From `base` to the byte after each entry's tag.
    resolved: Ptr[u64]  # One word per entry. A UTF8 entry's holds its Symbol; the others belong to resolution.
    bootstrap_offsets: Ptr[u32]

    @inline
    def tag_at(self, index: int) -> Tag:
        return Tag(self.tags[index])

    @inline
    def has(self, index: int, tag: Tag) -> bool:
        """Whether an untrusted, non-negative index names an entry of this kind."""
        return index < self.count and self.tags[index] == tag

    @inline
    def entry(self, index: int) -> Address:
        return self.base + self.offsets[index]

    @inline
    def first_index(self, index: int) -> int:
        """An entry's first two-byte operand."""
        return u2_at(self.entry(index))

    @inline
    def second_index(self, index: int) -> int:
        return u2_at(self.entry(index) + 2)

    @inline
    def text_at(self, index: int) -> str:
        """A UTF8 entry, without interning it."""
        entry = self.entry(index)
        return text_of(entry + 2, u2_at(entry))

    @inline
    def symbol_at(self, index: int) -> Symbol:
        """A UTF8 entry, interned on first use."""
        word = (self.resolved + index).load_acquire()
        return reinterpret(Symbol, word) if word else self._intern(index)

    @cold
    def _intern(self, index: int) -> Symbol:
        symbol = intern(self.text_at(index))
        (self.resolved + index).store_release(reinterpret(u64, symbol))
        return symbol

    def int_at(self, index: int) -> int:
        """An INTEGER's value, or a FLOAT's bits."""
        return i32(u4_at(self.entry(index)))

    def long_at(self, index: int) -> int:
        """A LONG's value, or a DOUBLE's bits."""
        return reinterpret(Ptr[int], self.entry(index)).load_big_endian()

    def class_name_at(self, index: int) -> Symbol:
        return self.symbol_at(self.first_index(index))

    def string_text_at(self, index: int) -> str:
        return self.text_at(self.first_index(index))

    def method_type_at(self, index: int) -> Symbol:
        return self.symbol_at(self.first_index(index))

    def member_class_index(self, index: int) -> int:
        """The CLASS entry of a FIELD, METHOD or INTERFACE_METHOD."""
        return self.first_index(index)

    def member_name_at(self, index: int) -> Symbol:
        """The name of a FIELD, METHOD, INTERFACE_METHOD, DYNAMIC or INVOKE_DYNAMIC."""
        return self.symbol_at(self.first_index(self.second_index(index)))

    def member_descriptor_at(self, index: int) -> Symbol:
        return self.symbol_at(self.second_index(self.second_index(index)))

    def handle_kind_at(self, index: int) -> ReferenceKind:
        return ReferenceKind(self.entry(index)[0])

    def handle_member_index(self, index: int) -> int:
        return u2_at(self.entry(index) + 1)

    def bootstrap_at(self, index: int) -> Bootstrap:
        """The bootstrap method of a DYNAMIC or INVOKE_DYNAMIC."""
        entry = self.base + self.bootstrap_offsets[self.first_index(index)]
        return Bootstrap(u2_at(entry), u2_at(entry + 2), entry + 4)
