"""Base64, a vector at a time. The last vector overlaps the one before, so only short texts take the scalar loop."""

import string
from typing import Any

from samovar.lowlevel import (
    Const,
    Ptr,
    Ref,
    build_time,
    i8,
    i32,
    inline,
    load_vector,
    reinterpret,
    snippet,
    splat,
    static_array,
    u8,
    u32,
)
from samovar.spec.intrinsics import DECLINED
from samovar.targets.extensions import Tier, absent
from samovar.vm.code.intrinsics.arrays import holds
from samovar.vm.code.intrinsics.wide import indexes, kernel, lanes_of
from samovar.vm.heap.access import array_length, elements

DIGITS, BYTE_VALUES = 64, 256
DIGIT_MASK = DIGITS - 1
# The plain alphabet, and then the one for URLs.
ALPHABETS = [(string.ascii_uppercase + string.ascii_lowercase + string.digits + last).encode() for last in ("+/", "-_")]
letters_of_digits = static_array(i8, list(b"".join(ALPHABETS)))
digits_of_letters = static_array(i8, [alphabet.find(letter) for alphabet in ALPHABETS for letter in range(BYTE_VALUES)])
GATHER = (2, 1, 0)
# In memory, because LLVM makes poor code of a shuffle whose result is stored in pieces.
gathering = static_array(i8, [4 * (byte // 3) + GATHER[byte % 3] for byte in range(DIGITS)])


@build_time
def in_groups(tier: Tier, size: int, order: tuple[int, ...]) -> tuple[int, ...]:
    """A shuffle between groups of three bytes, and little-endian 24-bit numbers in lanes of four."""
    return tuple(size * group + byte for group in range(tier.size // 4) for byte in order)


@inline
def past(tier: Const[Tier], values: Any, last: int, step: int) -> Any:
    """`step` in each lane that is greater than `last`."""
    return splat(i8, tier.size, last) - values >> 7 & step


@inline
def letters_for(tier: Const[Tier], digits: Any, alphabet: Ptr[i8]) -> Any:
    if tier.look_up is not absent:
        return tier.look_up(load_vector(alphabet, DIGITS), load_vector(alphabet, DIGITS), digits)
    letters = digits + alphabet[0]
    for last in (25, 51, 61, 62):
        letters += past(tier, digits, last, alphabet[last + 1] - alphabet[last] - 1)
    return letters


@inline
def encode_vector(tier: Const[Tier], source: Ptr[i8], letters: Ptr[i8], alphabet: Ptr[i8]) -> None:
    half, third = load_vector(source, tier.size // 2), load_vector(source + tier.size // 4, tier.size // 2)
    data = half.shuffle(third, indexes(tier.size // 2) + indexes(tier.size // 4, tier.size // 4 * 3))
    bits = reinterpret(lanes_of(u32, tier.size // 4), data.shuffle(0, in_groups(tier, 3, (2, 1, 0, 0))))
    parted = bits >> 18 & 0x3F | bits >> 4 & 0x3F00 | bits << 10 & 0x3F_0000 | bits << 24 & 0x3F00_0000
    letters_for(tier, reinterpret(lanes_of(i8, tier.size), parted), alphabet).store(letters)


@kernel
def encode_groups(tier: Const[Tier], source: Ptr[i8], letters: Ptr[i8], groups: int, is_url: bool) -> int:
    alphabet, step = letters_of_digits + DIGITS * int(is_url), tier.size // 4
    if groups >= step:
        for group in range(0, groups - step, step):
            encode_vector(tier, source + 3 * group, letters + 4 * group, alphabet)
        encode_vector(tier, source + 3 * (groups - step), letters + 4 * (groups - step), alphabet)
        return 0
    for group in range(groups):
        bits = u8(source[3 * group]) << 16 | u8(source[3 * group + 1]) << 8 | u8(source[3 * group + 2])
        for place in range(4):
            letters[4 * group + place] = alphabet[bits >> 18 - 6 * place & DIGIT_MASK]
    return 0


@snippet
def encode_base64(_encoder: Ref, source: Ref, start: i32, end: i32, destination: Ref, at: i32, is_url: bool) -> int:
    groups = (end - start + 2) // 3
    if source == destination or not (holds(source, u8, start, 3 * groups) and holds(destination, u8, at, 4 * groups)):
        return DECLINED
    return encode_groups(elements(i8, source) + start, elements(i8, destination) + at, groups, is_url)


@inline
def digits_for(tier: Const[Tier], letters: Any, is_url: bool) -> Any:
    """A lane is negative for an ASCII letter that is no digit."""
    if tier.look_up is not absent:
        table = digits_of_letters + BYTE_VALUES * int(is_url)
        return tier.look_up(load_vector(table, tier.size), load_vector(table + tier.size, tier.size), letters)
    alphabet, digits = letters_of_digits + DIGITS * int(is_url), splat(i8, tier.size, -1)
    for first, last in ((0, 25), (26, 51), (52, 61), (62, 62), (63, 63)):
        is_within = past(tier, letters, alphabet[first] - 1, -1) ^ past(tier, letters, alphabet[last], -1)
        digits += is_within & letters + (first + 1 - alphabet[first])
    return digits


@inline
def decode_vector(tier: Const[Tier], source: Ptr[i8], destination: Ptr[i8], is_url: bool) -> bool:
    letters = load_vector(source, tier.size)
    digits = digits_for(tier, letters, is_url)
    if (digits | letters).less_lanes(0) != 0:
        return False
    groups = reinterpret(lanes_of(u32, tier.size // 4), digits)
    bits = groups << 18 & 0xFC_0000 | groups << 4 & 0x3_F000 | groups >> 10 & 0xFC0 | groups >> 24
    data = reinterpret(lanes_of(i8, tier.size), bits)
    if tier.look_up is absent:
        data.shuffle(0, in_groups(tier, 4, GATHER)).store(destination)
    else:
        data = tier.look_up(data, data, load_vector(gathering, tier.size))
        data.shuffle(0, indexes(tier.size // 2)).store(destination)
        data.shuffle(0, indexes(tier.size // 4, tier.size // 2)).store(destination + tier.size // 2)
    return True


@kernel
def decode_groups(tier: Const[Tier], source: Ptr[i8], destination: Ptr[i8], groups: int, is_url: bool) -> int:
    """Up to the first group that has anything but digits. Give the number of bytes made."""
    done, step = 0, tier.size // 4
    while done + step <= groups and decode_vector(tier, source + 4 * done, destination + 3 * done, is_url):
        done += step
    last = groups - step - int(groups > 0 and source[4 * groups - 1] == ord("="))
    if 0 <= last <= done and decode_vector(tier, source + 4 * last, destination + 3 * last, is_url):
        return 3 * (last + step)
    table = digits_of_letters + BYTE_VALUES * int(is_url)
    for group in range(done, groups):
        bits = 0
        for place in range(4):
            bits |= table[u8(source[4 * group + place])] << 18 - 6 * place
        if bits < 0:
            return 3 * group
        for place in range(3):
            destination[3 * group + place] = bits >> 16 - 8 * place
    return 3 * groups


@snippet
def decode_base64(_decoder: Ref, source: Ref, start: i32, end: i32, destination: Ref, at: i32, is_url: bool) -> int:
    """Its caller decodes whatever it leaves."""
    groups = min((end - start) // 4, (array_length(destination) - at) // 3)
    if source == destination or not (holds(source, u8, start, 4 * groups) and holds(destination, u8, at, 3 * groups)):
        return DECLINED
    return decode_groups(elements(i8, source) + start, elements(i8, destination) + at, groups, is_url)
