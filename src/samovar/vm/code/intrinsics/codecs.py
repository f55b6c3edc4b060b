"""Digests and encodings. These are inlined whole, so that they are compiled for the CPU that runs them."""

import string
from typing import Annotated

from samovar.lowlevel import Length, Ref, Vector, i8, i32, inline, load_vector, reinterpret, snippet, splat, u8, u32
from samovar.spec.intrinsics import DECLINED
from samovar.targets import code_generation
from samovar.vm.code.intrinsics.strings import holds
from samovar.vm.heap.access import elements
from samovar.vm.linking.known import KnownClass

SHA2_STATE = KnownClass("sun/security/provider/SHA2").field("state", "[I")
SHA256_BLOCK = 64
SHA256_INSTRUCTIONS = code_generation().sha256_block

LANES = 32
Bytes = Annotated[Vector[i8], Length(LANES)]
Groups = Annotated[Vector[u32], Length(LANES // 4)]
# Each group of three bytes, as a little-endian 24-bit number in a lane of its own.
SPREAD_GROUPS = tuple(3 * group + byte for group in range(LANES // 4) for byte in (2, 1, 0, 0))
COMMON_DIGITS = tuple((string.ascii_uppercase + string.ascii_lowercase + string.digits).encode())
DIGIT_MASK = 0x3F


@snippet
def sha256_block(digest: Ref, data: Ref, start: i32) -> int:
    if SHA256_INSTRUCTIONS is None:
        return DECLINED
    if not holds(data, u8, start, SHA256_BLOCK):
        return DECLINED
    SHA256_INSTRUCTIONS(elements(u32, SHA2_STATE.get(digest)), elements(u8, data) + start)
    return 0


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


@snippet
def encode_base64(_encoder: Ref, source: Ref, start: i32, end: i32, destination: Ref, at: i32, is_url: bool) -> int:
    groups = (end - start + 2) // 3
    if not (holds(source, u8, start, 3 * groups) and holds(destination, u8, at, 4 * groups)):
        return DECLINED
    digit_62, digit_63 = (ord("-"), ord("_")) if is_url else (ord("+"), ord("/"))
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
