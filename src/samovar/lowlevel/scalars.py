"""Sized numbers, and the operations on numbers that Python lacks.

To mypy the sized types are `int` and `float`. In ordinary Python, calling one wraps its argument as compiled code does.
"""

from __future__ import annotations

import struct
from typing import TYPE_CHECKING, ClassVar, TypeAlias, TypeVar

from samovar.lowlevel.markers import inline, intrinsic

T = TypeVar("T")
WORD_BITS = 64
WORD_SIZE = 8


def wrap(value: int, bits: int, signed: bool) -> int:
    """Reduce a number to the range of a sized integer."""
    value &= (1 << bits) - 1
    return value - (1 << bits) if signed and value >> (bits - 1) else value


class SizedInteger(int):
    """The base of the sized integers. Only `u64` has instances, since the others widen to `int`."""

    bits: ClassVar[int]
    signed: ClassVar[bool]

    def __new__(cls, value: float = 0) -> int:  # type: ignore[misc]
        wrapped = wrap(int(value), cls.bits, cls.signed)
        return int.__new__(cls, wrapped) if cls.bits == WORD_BITS else wrapped


class SingleFloat(float):
    """A number rounded to IEEE single precision."""

    def __new__(cls, value: float = 0.0) -> SingleFloat:
        return float.__new__(cls, struct.unpack("f", struct.pack("f", value))[0])


def _sized(name: str) -> type:
    return type(name, (SizedInteger,), {"bits": int(name[1:]), "signed": name[0] == "i"})


i64: TypeAlias = int
f64: TypeAlias = float
if TYPE_CHECKING:
    from typing_extensions import TypeForm as TypeOf

    i8: TypeAlias = int
    u8: TypeAlias = int
    i16: TypeAlias = int
    u16: TypeAlias = int
    i32: TypeAlias = int
    u32: TypeAlias = int
    u64: TypeAlias = int
    f32: TypeAlias = float
else:
    TypeOf = type
    i8, u8, i16, u16, i32, u32, u64 = map(_sized, ("i8", "u8", "i16", "u16", "i32", "u32", "u64"))
    f32 = SingleFloat

__all__ = ["TypeOf"]


@intrinsic
def trunc_div(dividend: int, divisor: int) -> int:
    """Divide, rounding toward zero. The divisor must not be zero, nor the quotient overflow."""
    quotient = abs(dividend) // abs(divisor)
    return quotient if (dividend < 0) == (divisor < 0) else -quotient


@intrinsic
def trunc_rem(dividend: int, divisor: int) -> int:
    """Return the remainder of `trunc_div`, which has the dividend's sign."""
    return dividend - trunc_div(dividend, divisor) * divisor


@intrinsic
def align_up(value: T, alignment: int) -> T:
    """Round an integer or a pointer's address up to a multiple of a power of two."""
    return (value + alignment - 1) & -alignment  # type: ignore[return-value, operator]


@intrinsic
def align_down(value: T, alignment: int) -> T:
    """Round an integer or a pointer's address down to a multiple of a power of two."""
    return value & -alignment  # type: ignore[return-value, operator]


@intrinsic
def rotate_left(value: int, distance: int, bits: int = WORD_BITS) -> int:
    """Rotate the low `bits` bits. The result is zero-extended."""
    value, distance = wrap(value, bits, False), distance % bits
    return wrap(value << distance | value >> (bits - distance), bits, bits == WORD_BITS)


@intrinsic
def leading_zeros(value: int) -> int:
    """Count the zeros above the highest set bit, of 64."""
    return WORD_BITS - wrap(value, WORD_BITS, False).bit_length()


@intrinsic
def trailing_zeros(value: int) -> int:
    """Count the zeros below the lowest set bit; 64 for zero."""
    return (value & -value).bit_length() - 1 if value else WORD_BITS


@intrinsic
def bit_count(value: int) -> int:
    """Count the set bits, of 64."""
    return wrap(value, WORD_BITS, False).bit_count()


@intrinsic
def byte_swap(width: type[int], value: int) -> int:
    """Reverse the bytes of a value of the given integer type."""
    bits, signed = getattr(width, "bits", WORD_BITS), getattr(width, "signed", True)
    return width(int.from_bytes(wrap(value, bits, False).to_bytes(bits // 8, "little"), "big", signed=signed))


@intrinsic
def multiply_high(left: int, right: int) -> int:
    """Return the high 64 bits of the product, which is unsigned if an operand is a `u64`."""
    if isinstance(left, SizedInteger) or isinstance(right, SizedInteger):
        return u64(u64(left) * u64(right) >> WORD_BITS)
    return left * right >> WORD_BITS


@intrinsic
def likely(condition: object) -> bool:
    """Say that a condition is usually true."""
    return bool(condition)


@intrinsic
def unlikely(condition: object) -> bool:
    """Say that a condition is usually false."""
    return bool(condition)


@inline
def unsigned_shift_right(value: int, distance: int) -> int:
    """Shift zeros into a 64-bit value."""
    return int(u64(value) >> distance)
