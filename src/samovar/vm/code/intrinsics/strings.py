"""Comparing, searching and recoding the arrays inside strings.

An array's elements start at a multiple of 8, and it is padded with zeros to the next, so it can be read by words.
"""

from typing import Any, TypeVar

from samovar.lowlevel import (
    Address,
    Const,
    Ptr,
    Ref,
    build_time,
    i32,
    inline,
    libc,
    load_vector,
    local_array,
    noinline,
    reinterpret,
    size_of,
    snippet,
    trailing_zeros,
    u8,
    u16,
    u64,
    unlikely,
)
from samovar.spec.intrinsics import ASCII_MAX, DECLINED
from samovar.targets.extensions import Tier
from samovar.vm.code.intrinsics.arrays import LONG_RUN, WORD, equal_words, holds, word_at
from samovar.vm.code.intrinsics.wide import Kernel, kernel
from samovar.vm.heap.access import array_length, elements

T = TypeVar("T", bound=int)
U = TypeVar("U", bound=int)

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


@kernel
def compare_narrow_to_wide(_tier: Const[Tier], left: Ref, right: Ref) -> int:
    narrow, wide = elements(u8, left), elements(u16, right)
    position, count = 0, min(array_length(left), array_length(right) // size_of(u16))
    for lanes in (2 * BLOCK, WORD):
        while position + lanes <= count:
            if load_vector(narrow + position, lanes).convert(u16).unequal_lanes(load_vector(wide + position, lanes)):
                break
            position += lanes
    for rest in range(position, count):
        if narrow[rest] != wide[rest]:
            return narrow[rest] - wide[rest]
    return array_length(left) - array_length(right) // size_of(u16)


@snippet
def compare_mixed(left: Ref, right: Ref) -> int:
    return compare_narrow_to_wide(left, right)


@snippet
def index_of_utf16_char(value: Ref, char: i32, start: i32, end: i32) -> int:
    if char != u16(char) or not holds(value, u16, start, end - start):
        return DECLINED
    return find_char(elements(u8, value), char, start, end)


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
def lies_at(text: Ptr[T], pattern: Ptr[U], length: int) -> bool:
    return all(text[position] == pattern[position] for position in range(length))


@inline
def find_by_vectors(lanes: Const[int], text: Any, start: int, last: int, pattern: Ptr[U], length: int) -> int:
    """There is at least one vector of places. Only where the pattern's ends match is it compared."""
    while True:
        candidates = load_vector(text + start, lanes).equal_lanes(pattern[0])
        candidates &= load_vector(text + start + length - 1, lanes).equal_lanes(pattern[length - 1])
        while candidates != 0:
            if lies_at(text + start + trailing_zeros(candidates), pattern, length):
                return start + trailing_zeros(candidates)
            candidates &= candidates - 1
        start += lanes
        if unlikely(start + lanes > last + 1):
            if start > last:
                return -1
            start = last + 1 - lanes


@build_time
def finder(text_kind: Any, pattern_kind: Any) -> Kernel:
    """The function gives the first place from `start` to `last` where the pattern lies, or -1."""

    def find_far(tier: Const[Tier], text: Address, start: int, last: int, pattern: Address, length: int) -> int:
        chars, wanted = reinterpret(Ptr[text_kind], text), reinterpret(Ptr[pattern_kind], pattern)
        return find_by_vectors(tier.size // size_of(text_kind), chars, start, last, wanted, length)

    @noinline
    def find(text: Address, start: int, last: int, pattern: Address, length: int) -> int:
        chars, wanted = reinterpret(Ptr[text_kind], text), reinterpret(Ptr[pattern_kind], pattern)
        if last - start >= LONG_RUN:
            return far(text, start, last, pattern, length)
        if last - start >= BLOCK:
            return find_by_vectors(BLOCK, chars, start, last, wanted, length)
        for position in range(start, last + 1):
            if chars[position] == wanted[0] and lies_at(chars + position, wanted, length):
                return position
        return -1

    find.__qualname__ = f"find_{pattern_kind.__name__}_in_{text_kind.__name__}"
    find_far.__qualname__ = f"{find.__qualname__}_far"
    far = kernel(find_far)
    return find


FINDERS = {kinds: finder(*kinds) for kinds in ((u8, u8), (u16, u8), (u16, u16))}


@inline
def index_of(
    kind: type[T], value: Ref, count: int, pattern_kind: type[U], pattern: Ref, length: int, start: int
) -> int:
    if not (holds(value, kind, start, count - start) and length > 0 and holds(pattern, pattern_kind, 0, length)):
        return DECLINED
    return FINDERS[kind, pattern_kind](elements(u8, value), start, count - length, elements(u8, pattern), length)


@snippet
def index_of_latin1(value: Ref, count: i32, pattern: Ref, length: i32, start: i32) -> int:
    return index_of(u8, value, count, u8, pattern, length, start)


@snippet
def index_of_latin1_in_utf16(value: Ref, count: i32, pattern: Ref, length: i32, start: i32) -> int:
    return index_of(u16, value, count, u8, pattern, length, start)


@snippet
def index_of_utf16(value: Ref, count: i32, pattern: Ref, length: i32, start: i32) -> int:
    return index_of(u16, value, count, u16, pattern, length, start)


@noinline
def find_char(chars: Address, char: int, start: int, end: int) -> int:
    pattern = local_array(u16, 1)
    pattern[0] = char
    return FINDERS[u16, u16](chars, start, end - 1, reinterpret(Address, pattern), 1)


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
