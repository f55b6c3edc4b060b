"""Comparing, searching, hashing and recoding the arrays inside strings.

An array's elements start at a multiple of 8, and it is padded with zeros to the next, so it can be read by words.
Ranges are checked again here, because a StringBuilder that threads race on can pass any range.
"""

from typing import TypeVar

from samovar.lowlevel import (
    Address,
    Ptr,
    Ref,
    i8,
    i16,
    i32,
    inline,
    libc,
    load_vector,
    noinline,
    reinterpret,
    size_of,
    snippet,
    trailing_zeros,
    u8,
    u16,
    u64,
    vector,
)
from samovar.spec.intrinsics import ASCII_MAX, DECLINED
from samovar.spec.layout import Kind
from samovar.vm.heap.access import array_length, elements
from samovar.vm.linking.classes import class_of

T = TypeVar("T", bound=int)

WORD = 8
HIGH_BITS = u64(0x8080_8080_8080_8080)
BLOCK = 16  # Elements that a loop takes at once.
HASH_FACTOR = 31
HASH_WEIGHTS = tuple(pow(HASH_FACTOR, power, 1 << 32) for power in reversed(range(BLOCK)))
HASH_STEP = pow(HASH_FACTOR, BLOCK, 1 << 32)


@inline
def holds(array: Ref, kind: type[T], start: int, count: int) -> bool:
    """Whether the array's bytes have that range of this kind of element."""
    size = array_length(array) << class_of(array).shape.element_shift
    return start | count >= 0 and (start + count) * size_of(kind) <= size


@inline
def word_at(address: Address) -> u64:
    return reinterpret(Ptr[u64], address).load_little_endian()


@snippet
def equal_bytes(left: Ref, right: Ref) -> bool:
    length = array_length(left)
    if length != array_length(right):
        return False
    position = 0
    while position < length:
        if word_at(elements(u8, left) + position) != word_at(elements(u8, right) + position):
            return False
        position += WORD
    return True


@snippet
def compare_latin1(left: Ref, right: Ref) -> int:
    common = min(array_length(left), array_length(right))
    position = 0
    while position < common:
        difference = word_at(elements(u8, left) + position) ^ word_at(elements(u8, right) + position)
        if difference != 0:
            position += trailing_zeros(difference) >> 3
            if position < common:
                return elements(u8, left)[position] - elements(u8, right)[position]
        position += WORD
    return array_length(left) - array_length(right)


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


@noinline
def find_bytes(text: Address, start: int, last: int, pattern: Address, length: int) -> int:
    """The first place from `start` to `last` where the pattern lies."""
    while start <= last:
        found = libc.memchr(text + start, pattern[0], last + 1 - start)
        if not found:
            break
        if found[length - 1] == pattern[length - 1] and libc.memcmp(found, pattern, length) == 0:
            return found - text
        start = found - text + 1
    return -1


@snippet
def index_of_latin1(value: Ref, count: i32, pattern: Ref, length: i32, start: i32) -> int:
    if not (holds(value, u8, start, count - start) and length > 0 and holds(pattern, u8, 0, length)):
        return DECLINED
    return find_bytes(elements(u8, value), start, count - length, elements(u8, pattern), length)


@noinline
def leading_ascii(start: Address, count: int) -> int:
    position = 0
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


@noinline
def hash_elements(start: Ptr[T], count: int, code: int) -> int:
    """Horner's rule, with the products of a block independent of each other."""
    position = 0
    while position + BLOCK <= count:
        block = load_vector(start + position, BLOCK).convert(i32) * vector(i32, *HASH_WEIGHTS)
        code = code * HASH_STEP + block.sum()
        position += BLOCK
    while position < count:
        code = code * HASH_FACTOR + start[position]
        position += 1
    return i32(code)


@snippet
def hash_array(array: Ref, start: i32, count: i32, initial: i32, kind: i32) -> int:
    """Booleans stand for unsigned bytes, and chars may lie in an array of bytes."""
    for known, element in ((Kind.BOOLEAN, u8), (Kind.BYTE, i8), (Kind.CHAR, u16), (Kind.SHORT, i16), (Kind.INT, i32)):
        if kind == known and holds(array, element, start, count):
            return hash_elements(elements(element, array) + start, count, initial)
    return DECLINED
