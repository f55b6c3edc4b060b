"""Math's transcendental functions, from the C library; remainders; and floats of 16 bits.

Math lets a VM use any implementation that is within an ulp. StrictMath is left to its own bytecode.
"""

# mypy: disable-error-code="empty-body"
import math
from collections.abc import Callable

from samovar.lowlevel import build_time, extern, f32, i16, i32, noinline, reinterpret, snippet, u32
from samovar.spec.intrinsics import DECLINED

Function = Callable[[float], float]

LARGEST_ANGLE = 1e8  # Past this, the C library can be many ulps out near a multiple of a right angle.

EXACT_INTEGERS = 2.0**52

FLOAT_SIGN, FLOAT_INFINITY = 1 << 31, 0xFF << 23
HALF_SIZE_MASK, HALF_INFINITY, LEAST_NORMAL_HALF, QUIET_HALF = 0x7FFF, 0x7C00, 0x400, 0x200
LEAST_HALF = 2.0**-24
EXTRA_BITS = 13  # Of a float's fraction, beyond a half's.
REBIAS = 127 - 15 << 23


@extern
def fma(left: float, right: float, addend: float) -> float: ...


@extern
def fmaf(left: f32, right: f32, addend: f32) -> f32: ...


@extern("pow")
def c_power(base: float, exponent: float) -> float: ...


@build_time
def from_c(name: str) -> Function:
    """The C library is out of a direct call's reach from compiled code, so a snippet calls this relay."""

    def declaration(argument: float) -> float: ...

    def relay(argument: float) -> float:
        return declaration(argument)

    declaration.__qualname__, relay.__qualname__ = f"c_{name}", f"relay_{name}"
    extern(name)(declaration)
    return noinline(relay)


sine, cosine, tangent, exponential, logarithm = map(from_c, ("sin", "cos", "tan", "exp", "log"))


@snippet
def math_sin(angle: float) -> int:
    return reinterpret(int, sine(angle)) if abs(angle) < LARGEST_ANGLE else DECLINED


@snippet
def math_cos(angle: float) -> int:
    return reinterpret(int, cosine(angle)) if abs(angle) < LARGEST_ANGLE else DECLINED


@snippet
def math_tan(angle: float) -> int:
    return reinterpret(int, tangent(angle)) if abs(angle) < LARGEST_ANGLE else DECLINED


@snippet
def math_exp(exponent: float) -> float:
    return exponential(exponent)


@snippet
def math_log(number: float) -> float:
    return logarithm(number)


@noinline
def power(base: float, exponent: float) -> float:
    """C makes any power of 1 be 1, and also an infinite power of -1. Java leaves those with no real exponent as NaN."""
    if math.isnan(exponent - exponent) and (base == 1.0 or base == -1.0):
        return math.nan
    return c_power(base, exponent)


@snippet
def math_pow(base: float, exponent: float) -> float:
    if exponent == 0.5 and base > 0.0:
        return math.sqrt(base)
    return base * base if exponent == 2.0 else power(base, exponent)


def remainder(dividend: float, divisor: float) -> float:
    """Java's `%`, which is C's fmod. That works bit by bit, and one fused step does for any quotient that is exact."""
    size, unit = abs(dividend), abs(divisor)
    quotient = size / unit
    if quotient < 1.0:
        return dividend
    if not quotient < EXACT_INTEGERS:
        return math.fmod(dividend, divisor)
    rest = fma(-float(math.floor(quotient)), unit, size)
    if rest < 0.0:
        rest += unit  # The division rounded up to a whole number.
    return rest if dividend > 0.0 else -rest


@snippet
def widen_half(half: i32) -> f32:
    """With no branch, so that a loop can use vectors. A NaN keeps its payload."""
    size = half & HALF_SIZE_MASK
    bits = (size << EXTRA_BITS) + (REBIAS if size < HALF_INFINITY else 2 * REBIAS)
    tiny = reinterpret(u32, f32(f32(i32(size)) * f32(LEAST_HALF)))
    return reinterpret(f32, u32(half << 16 & FLOAT_SIGN | (tiny if size < LEAST_NORMAL_HALF else bits)))


@snippet
def narrow_to_half(value: f32) -> i32:
    """To nearest, and ties to even. Beside 0.5, a float's last place is the least half, so adding that rounds."""
    size = reinterpret(u32, value) & ~FLOAT_SIGN
    rounded = u32(size - REBIAS + (1 << EXTRA_BITS - 1) - 1 + (size >> EXTRA_BITS & 1)) >> EXTRA_BITS
    tiny = reinterpret(u32, f32(reinterpret(f32, u32(size)) + f32(0.5))) & HALF_SIZE_MASK
    half = tiny if size < REBIAS + (LEAST_NORMAL_HALF << EXTRA_BITS) else min(rounded, HALF_INFINITY)
    half = size >> EXTRA_BITS & HALF_SIZE_MASK | QUIET_HALF if size > FLOAT_INFINITY else half
    return i16(reinterpret(u32, value) >> 16 & ~HALF_SIZE_MASK | half)
