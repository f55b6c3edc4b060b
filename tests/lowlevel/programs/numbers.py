from __future__ import annotations

import math
from enum import IntEnum, IntFlag

from samovar.lowlevel import (
    align_down,
    align_up,
    bit_count,
    byte_swap,
    cold,
    f32,
    i8,
    i16,
    i32,
    leading_zeros,
    multiply_high,
    reinterpret,
    rotate_left,
    trailing_zeros,
    trunc_div,
    trunc_rem,
    u8,
    u16,
    u32,
    u64,
)


@cold
def opaque(value: int) -> int:
    """Hide a constant from the build-time evaluation."""
    return value


@cold
def real(value: float) -> float:
    return value


class Color(IntEnum):
    RED = 0
    GREEN = 5

    @property
    def is_warm(self) -> bool:
        return self == Color.RED


class Access(IntFlag):
    READ = 1
    WRITE = 2


def truncating(value: i8) -> u16:
    return value


def check_sized_integers() -> None:
    wide = opaque(0x1_8000_80FF)
    assert (i8(wide), u8(wide), i16(wide), u16(wide)) == (-1, 255, -32513, 0x80FF)
    assert (i32(wide), u32(wide)) == (-0x7FFF7F01, 0x800080FF)
    assert truncating(wide) == 0xFFFF
    counter: u8 = 250
    counter += 10
    assert counter == 4


def check_unsigned() -> None:
    ones = u64(opaque(-1))
    assert ones > 0 and ones >> 60 == 15 and ones // 2 == (1 << 63) - 1 and ones % 10 == 5
    assert int(ones) >> 60 == -1
    assert multiply_high(ones, 4) == 3 and multiply_high(opaque(-1), 4) == -1
    assert max(ones, 1) == ones and float(ones) == 2.0**64


def check_division() -> None:
    seven = opaque(7)
    assert (-seven // 2, -seven % 2, seven // -2, seven % -2, -seven // 3, -seven % 3) == (-4, 1, -4, -1, -3, 2)
    assert (trunc_div(-seven, 2), trunc_rem(-seven, 2)) == (-3, -1)
    assert seven / 2 == 3.5 and divmod(seven, 4) == (1, 3)


def check_bits() -> None:
    value = opaque(0x80000010)
    assert (leading_zeros(value), trailing_zeros(value), bit_count(value), value.bit_length()) == (32, 4, 2, 32)
    assert trailing_zeros(opaque(0)) == 64
    assert rotate_left(value, 1, 32) == 0x21 and byte_swap(u32, value) == 0x10000080
    assert byte_swap(i16, opaque(0x80)) == -0x8000
    assert align_up(opaque(17), 8) == 24 and align_down(opaque(17), 8) == 16


def check_floats() -> None:
    assert int(real(1e300)) == (1 << 63) - 1 and int(real(math.nan)) == 0 and int(real(-2.9)) == -2
    assert i32(real(-1e20)) == -(1 << 31)
    third = f32(real(1.0)) / 3
    assert third != 1 / real(3.0) and reinterpret(u32, third) == 0x3EAAAAAB
    assert reinterpret(float, opaque(0x4000 << 48)) == 2.0
    assert math.isnan(real(math.inf) - math.inf) and real(math.nan) != real(math.nan)
    assert math.sqrt(real(9.0)) == 3 and math.floor(real(-0.5)) == -1 and math.fmod(real(-7.0), 2) == -1


def check_enums() -> None:
    color = Color(opaque(5))
    assert color is Color.GREEN and not color.is_warm and color.name == "GREEN" and color.value == 5
    access = Access(opaque(1)) | Access.WRITE
    assert access & Access.WRITE and Access.READ in access and not access & ~(Access.READ | Access.WRITE)


def check_comparisons() -> None:
    five = opaque(5)
    assert 1 < five <= 5 and not 1 < five < 3
    assert five in (1, 5) and five not in {2, 3} and five in range(6)
    assert (opaque(0) or five) == 5 and (five and opaque(6)) == 6
