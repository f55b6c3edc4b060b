"""Base64, a vector at a time."""

import string
from typing import Annotated

from samovar.lowlevel import Length, Ref, Vector, i8, i32, inline, load_vector, reinterpret, snippet, splat, u8, u32
from samovar.spec.intrinsics import DECLINED
from samovar.vm.code.intrinsics.arrays import holds
from samovar.vm.code.intrinsics.wide import kernel
from samovar.vm.heap.access import elements

LANES = 32
Bytes = Annotated[Vector[i8], Length(LANES)]
Groups = Annotated[Vector[u32], Length(LANES // 4)]
# Each group of three bytes, as a little-endian 24-bit number in a lane of its own.
SPREAD_GROUPS = tuple(3 * group + byte for group in range(LANES // 4) for byte in (2, 1, 0, 0))
GATHER_GROUPS = tuple(4 * group + byte for group in range(LANES // 4) for byte in (2, 1, 0))
DECODED = len(GATHER_GROUPS)
COMMON_DIGITS = tuple((string.ascii_uppercase + string.ascii_lowercase + string.digits).encode())
DIGIT_MASK = 0x3F


@inline
def past(digits: Bytes, last: int, step: int) -> Bytes:
    """`step` in each lane whose digit is greater than `last`."""
    return splat(i8, LANES, last) - digits >> 7 & step


@inline
def base64_letters(source: Bytes, digit_62: int, digit_63: int) -> Bytes:
    bits = reinterpret(Groups, source.shuffle(source, SPREAD_GROUPS))
    parted = bits >> 18 & 0x3F | bits >> 4 & 0x3F00 | bits << 10 & 0x3F_0000 | bits << 24 & 0x3F00_0000
    digits = reinterpret(Bytes, parted)
    letters = digits + ord("A") + past(digits, 25, ord("a") - ord("Z") - 1) + past(digits, 51, ord("0") - ord("z") - 1)
    return letters + past(digits, 61, digit_62 - ord("9") - 1) + past(digits, 62, digit_63 - digit_62 - 1)


@inline
def last_digits(is_url: bool) -> tuple[int, int]:
    return (ord("-"), ord("_")) if is_url else (ord("+"), ord("/"))


@kernel
def encode_range(source: Ref, start: int, end: int, destination: Ref, at: int, is_url: bool) -> int:
    groups = (end - start + 2) // 3
    if not (holds(source, u8, start, 3 * groups) and holds(destination, u8, at, 4 * groups)):
        return DECLINED
    digit_62, digit_63 = last_digits(is_url)
    letters = elements(i8, destination) + at
    while start + LANES <= end:
        base64_letters(load_vector(elements(i8, source) + start, LANES), digit_62, digit_63).store(letters)
        start += LANES // 4 * 3
        letters += LANES
    for position in range(start, end, 3):
        group = elements(u8, source) + position
        bits = group[0] << 16 | group[1] << 8 | group[2]
        for place in range(4):
            digit = bits >> 18 - 6 * place & DIGIT_MASK
            is_common = digit < len(COMMON_DIGITS)
            letters[place] = COMMON_DIGITS[digit] if is_common else digit_63 if digit == DIGIT_MASK else digit_62
        letters += 4
    return 0


@snippet
def encode_base64(_encoder: Ref, source: Ref, start: i32, end: i32, destination: Ref, at: i32, is_url: bool) -> int:
    return encode_range(source, start, end, destination, at, is_url)


@inline
def within(letters: Bytes, first: int, last: int) -> Bytes:
    """All ones in each lane whose ASCII letter is in the range."""
    return past(letters, first - 1, -1) ^ past(letters, last, -1)


@kernel
def decode_range(source: Ref, start: int, end: int, destination: Ref, at: int, is_url: bool) -> int:
    """Decode whole vectors, up to one that has anything but digits. Give the number of bytes made."""
    digit_62, digit_63 = last_digits(is_url)
    made = 0
    while start + LANES <= end and holds(source, u8, start, LANES) and holds(destination, u8, at + made, DECODED):
        letters = load_vector(elements(i8, source) + start, LANES)
        upper, lower = within(letters, ord("A"), ord("Z")), within(letters, ord("a"), ord("z"))
        number = within(letters, ord("0"), ord("9"))
        is_62, is_63 = within(letters, digit_62, digit_62), within(letters, digit_63, digit_63)
        if ((upper | lower | number | is_62 | is_63) ^ -1 | letters).less_lanes(0) != 0:
            break
        digits = letters + (upper & -ord("A") | lower & 26 - ord("a") | number & 52 - ord("0"))
        groups = reinterpret(Groups, digits + (is_62 & 62 - digit_62 | is_63 & 63 - digit_63))
        bits = groups << 18 & 0xFC_0000 | groups << 4 & 0x3_F000 | groups >> 10 & 0xFC0 | groups >> 24
        reinterpret(Bytes, bits).shuffle(0, GATHER_GROUPS).store(elements(i8, destination) + at + made)
        start += LANES
        made += DECODED
    return made


@snippet
def decode_base64(_decoder: Ref, source: Ref, start: i32, end: i32, destination: Ref, at: i32, is_url: bool) -> int:
    """Its caller decodes whatever it leaves."""
    return decode_range(source, start, end, destination, at, is_url)
