"""Comparing, searching and recoding the arrays inside strings.

An array's elements start at a multiple of 8, and it is padded with zeros to the next, so it can be read by words.
"""

from typing import TypeVar

from samovar.lowlevel import (
    Address,
    Ptr,
    Ref,
    i32,
    inline,
    libc,
    load_vector,
    noinline,
    size_of,
    snippet,
    trailing_zeros,
    u8,
    u16,
    u64,
)
from samovar.spec.intrinsics import ASCII_MAX, DECLINED
from samovar.vm.code.intrinsics.arrays import WORD, equal_words, holds, word_at
from samovar.vm.heap.access import array_length, elements

T = TypeVar("T", bound=int)

HIGH_BITS = u64(0x8080_8080_8080_8080)
BLOCK = 16  # Elements that a loop takes at once.


@snippet
def equal_bytes(left: Ref, right: Ref) -> bool:
    length = array_length(left)
    return length == array_length(right) and equal_words(elements(u8, left), elements(u8, right), length) >= length


@inline
def compare_as(kind: type[T], left: Ref, right: Ref) -> int:
    size = min(array_length(left), array_length(right))
    same = equal_words(elements(u8, left), elements(u8, right), size)
    if same >= size:
        return (array_length(left) - array_length(right)) // size_of(kind)
    return elements(kind, left)[same // size_of(kind)] - elements(kind, right)[same // size_of(kind)]


@snippet
def compare_latin1(left: Ref, right: Ref) -> int:
    return compare_as(u8, left, right)


@snippet
def compare_utf16(left: Ref, right: Ref) -> int:
    return compare_as(u16, left, right)


@noinline
def find_char(chars: Ptr[u16], char: int, start: int, end: int) -> int:
    while start + BLOCK <= end:
        found = load_vector(chars + start, BLOCK).equal_lanes(char)
        if found != 0:
            return start + trailing_zeros(found)
        start += BLOCK
    for position in range(start, end):
        if chars[position] == char:
            return position
    return -1


@snippet
def index_of_utf16_char(value: Ref, char: i32, start: i32, end: i32) -> int:
    if char != u16(char) or not holds(value, u16, start, end - start):
        return DECLINED
    return find_char(elements(u16, value), char, start, end)


@noinline
def find_byte(start: Address, byte: int, count: int) -> int:
    found = libc.memchr(start, byte, count)
    return found - start if found else -1


@snippet
def index_of_latin1_char(value: Ref, char: i32, start: i32, end: i32) -> int:
    if not holds(value, u8, start, end - start):
        return DECLINED
    found = find_byte(elements(u8, value) + start, char, end - start)
    return found if found < 0 else start + found


@inline
def lies_at(text: Address, pattern: Address, length: int) -> bool:
    return all(text[position] == pattern[position] for position in range(length))


@noinline
def find_bytes(text: Address, start: int, last: int, pattern: Address, length: int) -> int:
    """The first place from `start` to `last` where the pattern lies. Only where its ends match is it compared."""
    while start + BLOCK <= last + 1:
        candidates = load_vector(text + start, BLOCK).equal_lanes(pattern[0])
        candidates &= load_vector(text + start + length - 1, BLOCK).equal_lanes(pattern[length - 1])
        while candidates != 0:
            if lies_at(text + start + trailing_zeros(candidates), pattern, length):
                return start + trailing_zeros(candidates)
            candidates &= candidates - 1
        start += BLOCK
    for position in range(start, last + 1):
        if lies_at(text + position, pattern, length):
            return position
    return -1


@snippet
def index_of_latin1(value: Ref, count: i32, pattern: Ref, length: i32, start: i32) -> int:
    if not (holds(value, u8, start, count - start) and length > 0 and holds(pattern, u8, 0, length)):
        return DECLINED
    return find_bytes(elements(u8, value), start, count - length, elements(u8, pattern), length)


@noinline
def leading_ascii(start: Address, count: int) -> int:
    position = 0
    while position + 2 * BLOCK <= count and load_vector(start + position, 2 * BLOCK).greater_lanes(ASCII_MAX) == 0:
        position += 2 * BLOCK
    while position + WORD <= count and word_at(start + position) & HIGH_BITS == 0:
        position += WORD
    while position < count and start[position] <= ASCII_MAX:
        position += 1
    return position


@snippet
def count_positives(array: Ref, start: i32, count: i32) -> int:
    return leading_ascii(elements(u8, array) + start, count) if holds(array, u8, start, count) else DECLINED


@noinline
def widen(source: Address, destination: Ptr[u16], count: int) -> None:
    for position in range(count):
        destination[position] = source[position]


@snippet
def inflate(source: Ref, start: i32, destination: Ref, destination_start: i32, count: i32) -> int:
    if not (holds(source, u8, start, count) and holds(destination, u16, destination_start, count)):
        return DECLINED
    widen(elements(u8, source) + start, elements(u16, destination) + destination_start, count)
    return 0


@noinline
def narrow(source: Ptr[u16], destination: Address, count: int, largest: int) -> int:
    """Copy up to the first char that is too large, and say how many that was."""
    position = 0
    while position + BLOCK <= count:
        chars = load_vector(source + position, BLOCK)
        if chars.greater_lanes(largest) != 0:
            break
        chars.convert(u8).store(destination + position)
        position += BLOCK
    while position < count and source[position] <= largest:
        destination[position] = source[position]
        position += 1
    return position


@snippet
def compress(source: Ref, start: i32, destination: Ref, destination_start: i32, count: i32, largest: i32) -> int:
    if not (holds(source, u16, start, count) and holds(destination, u8, destination_start, count)):
        return DECLINED
    return narrow(elements(u16, source) + start, elements(u8, destination) + destination_start, count, largest)


@snippet
def utf16_char(value: Ref, index: i32) -> int:
    """Its callers check the index."""
    return elements(u16, value)[index]


@snippet
def put_utf16_char(value: Ref, index: i32, char: i32) -> None:
    elements(u16, value)[index] = char
