"""Math's transcendental functions, from the C library.

Math lets a VM use any implementation that is within an ulp. StrictMath is left to its own bytecode.
"""

# mypy: disable-error-code="empty-body"
import math
from collections.abc import Callable

from samovar.lowlevel import build_time, extern, f32, noinline, reinterpret, snippet
from samovar.spec.intrinsics import DECLINED

Function = Callable[[float], float]

LARGEST_ANGLE = 1e8  # Past this, the C library can be many ulps out near a multiple of a right angle.

EXACT_INTEGERS = 2.0**52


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
