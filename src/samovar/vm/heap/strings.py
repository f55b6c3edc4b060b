"""java.lang.String objects, to and from the VM's modified UTF-8 and from UTF-16, and the table of interned ones.

A string holds one byte for each character when they all fit (Latin-1), and otherwise UTF-16 in the machine's order.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from samovar.lowlevel import (
    Address,
    Inline,
    Mutex,
    Ptr,
    Ref,
    Span,
    Struct,
    bytes_of,
    copy_bytes,
    free,
    i8,
    inline,
    scratch_array,
    static,
    text_of,
    u8,
    u16,
    u32,
)
from samovar.lowlevel import new_array as new_native_array
from samovar.vm.heap.access import array_length, elements
from samovar.vm.heap.allocation import new_array, new_object
from samovar.vm.heap.roots import Root, weak_roots
from samovar.vm.launch.flags import flag
from samovar.vm.linking.common import STRING
from samovar.vm.linking.known import KnownClass

if TYPE_CHECKING:
    from collections.abc import Iterator

COMPACT = flag("CompactStrings", True, "Off, every string takes two bytes for each character.")

IS_COMPACT = STRING.field("COMPACT_STRINGS", "Z")
VALUE = STRING.field("value", "[B")
CODER = STRING.field("coder", "B")
BYTE_ARRAY = KnownClass("[B")

LATIN1 = 0  # Values of `String.coder`, which are also the shifts from characters to bytes.
UTF16 = 1
MAX_ASCII = 0x7F
MAX_LATIN1 = 0xFF
MAX_TWO_BYTES = 0x7FF
GOLDEN_RATIO = 0x1E3779B97F4A7C15  # An odd multiplier that spreads a hash over the high bits.
FIRST_TABLE_LENGTH = 4096


def start_strings() -> None:
    """String's initializer assumes that they are compact."""
    IS_COMPACT.set(STRING.initialized().mirror, COMPACT.value)


def _blank_string(length: int, is_wide: bool) -> Ref:
    coder = UTF16 if is_wide or not COMPACT.value else LATIN1
    value = new_array(BYTE_ARRAY.get(), length << coder)
    string = new_object(STRING.get())
    VALUE.set(string, value)
    CODER.set(string, coder)
    return string


@inline
def _set_char(string: Ref, index: int, char: int) -> None:
    if CODER.get(string) == LATIN1:
        elements(u8, VALUE.get(string))[index] = char
    else:
        elements(u16, VALUE.get(string))[index] = char


@inline
def string_length(string: Ref) -> int:
    return array_length(VALUE.get(string)) >> CODER.get(string)


@inline
def string_char(string: Ref, index: int) -> int:
    if CODER.get(string) == LATIN1:
        return elements(u8, VALUE.get(string))[index]
    return elements(u16, VALUE.get(string))[index]


def copy_string_chars(string: Ref, start: int, count: int, to: Ptr[u16]) -> None:
    """The range is not checked."""
    for index in range(count):
        to[index] = string_char(string, start + index)


def new_string_utf16(chars: Span[u16]) -> Ref:
    """`chars` must not lie in the heap."""
    string = _blank_string(len(chars), any(char > MAX_LATIN1 for char in chars))
    for index, char in enumerate(chars):
        _set_char(string, index, char)
    return string


def decoded(text: str) -> Iterator[int]:
    """The UTF-16 units of modified UTF-8. A byte that starts no such sequence stands for itself."""
    data = bytes_of(text)
    at = 0
    while at < len(text):
        char = data[at]
        following = 1 if char >> 5 == 0b110 else 2 if char >> 4 == 0b1110 else 0
        if following > 0 and at + following < len(text) and _all_continue(data + at + 1, following):
            char &= 0b111111 >> following
            for index in range(1, following + 1):
                char = char << 6 | data[at + index] & 0b111111
            at += following
        at += 1
        yield char


def _all_continue(data: Address, count: int) -> bool:
    return all(data[index] >> 6 == 0b10 for index in range(count))


def new_string(text: str) -> Ref:
    """From modified UTF-8."""
    data = bytes_of(text)
    bits = 0
    for index in range(len(text)):
        bits |= data[index]
    if bits > MAX_ASCII or not COMPACT.value:
        return _new_decoded_string(text)
    string = _blank_string(len(text), False)
    copy_bytes(elements(u8, VALUE.get(string)), data, len(text))
    return string


def _new_decoded_string(text: str) -> Ref:
    length = 0
    bits = 0
    for char in decoded(text):
        length += 1
        bits |= char
    string = _blank_string(length, bits > MAX_LATIN1)
    for index, char in enumerate(decoded(text)):
        _set_char(string, index, char)
    return string


@inline
def _encoded_size(char: int) -> int:
    if 0 < char <= MAX_ASCII:
        return 1
    return 2 if char <= MAX_TWO_BYTES else 3


@inline
def _is_own_encoding(string: Ref, start: int, count: int) -> bool:
    """Whether the range is ASCII with no zero."""
    data = elements(i8, VALUE.get(string))
    return CODER.get(string) == LATIN1 and all(data[index] > 0 for index in range(start, start + count))


def string_text_size(string: Ref, start: int, count: int) -> int:
    """How many bytes `encode_string` writes, apart from the final zero."""
    if _is_own_encoding(string, start, count):
        return count
    size = 0
    for index in range(start, start + count):
        size += _encoded_size(string_char(string, index))
    return size


def encode_string(string: Ref, start: int, count: int, to: Address) -> None:
    """Write a range of characters as modified UTF-8, then a zero."""
    if _is_own_encoding(string, start, count):
        copy_bytes(to, elements(u8, VALUE.get(string)) + start, count)
        to[count] = 0
        return
    for index in range(start, start + count):
        char = string_char(string, index)
        size = _encoded_size(char)
        for following in reversed(range(1, size)):
            to[following] = 0b10000000 | char & 0b111111
            char >>= 6
        to[0] = char if size == 1 else 0b1111_00000000 >> size | char
        to += size
    to[0] = 0


def string_text(string: Ref) -> str:
    """As modified UTF-8 in scratch memory, followed by a zero."""
    length = string_length(string)
    size = string_text_size(string, 0, length)
    text = scratch_array(u8, size + 1)
    encode_string(string, 0, length, text)
    return text_of(text, size)


class InternEntry(Struct):
    hash: u32
    root: Root | None  # Weak. An entry whose string died stays until the table is rebuilt.


class InternTable(Struct):
    """Open addressing, at most three quarters full."""

    lock: Inline[Mutex]
    entries: Ptr[Inline[InternEntry]]
    length: int  # A power of two, or zero.
    used: int


_interned = static(InternTable)


@inline
def _raw_text(string: Ref) -> str:
    value = VALUE.get(string)
    return text_of(elements(u8, value), array_length(value))


def _hash(string: Ref) -> int:
    value = VALUE.get(string)
    total = 0
    for byte in Span[u8](elements(u8, value), array_length(value)):
        total = total * 31 + byte
    return u32(total * GOLDEN_RATIO >> 32)


def intern_string(string: Ref) -> Ref:
    wanted = _hash(string)
    with _interned.lock:
        if _interned.used * 4 >= _interned.length * 3:
            _rebuild_table()
        index = wanted & (_interned.length - 1)
        while (root := (entry := _interned.entries[index]).root) is not None:
            if entry.hash == wanted and root.peek() and _are_equal(root.peek(), string):
                return root.get()
            index = (index + 1) & (_interned.length - 1)
        entry.hash = wanted
        entry.root = weak_roots.add(string)
        _interned.used += 1
    return string


def intern_text(text: str) -> Ref:
    return intern_string(new_string(text))


def _are_equal(first: Ref, second: Ref) -> bool:
    return CODER.get(first) == CODER.get(second) and _raw_text(first) == _raw_text(second)


def _rebuild_table() -> None:
    """Drop the dead entries, and leave the table at most half full."""
    entries = Span[Inline[InternEntry]](_interned.entries, _interned.length)
    for entry in entries:
        if (root := entry.root) is not None and not root.peek():
            root.release()
            entry.root = None
            _interned.used -= 1
    length = FIRST_TABLE_LENGTH
    while length < 2 * _interned.used:
        length *= 2
    _interned.length = length
    _interned.entries = new_native_array(Inline[InternEntry], length)
    for entry in entries:
        if entry.root is not None:
            index = entry.hash & (length - 1)
            while _interned.entries[index].root is not None:
                index = (index + 1) & (length - 1)
            _interned.entries[index].hash = entry.hash
            _interned.entries[index].root = entry.root
    free(entries.start)
