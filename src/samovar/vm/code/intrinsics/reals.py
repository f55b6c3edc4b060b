"""Math's transcendental functions, from the C library.

Math lets a VM use any implementation that is within an ulp. StrictMath is left to its own bytecode.
"""

# mypy: disable-error-code="empty-body"
import math
from collections.abc import Callable

from samovar.lowlevel import build_time, extern, f32, noinline, snippet

Function = Callable[[float], float]


@extern
def fma(left: float, right: float, addend: float) -> float: ...


@extern
def fmaf(left: f32, right: f32, addend: f32) -> f32: ...


@extern("pow")
def c_power(base: float, exponent: float) -> float: ...


@build_time
def from_c(name: str) -> Function:
    """The C library is out of a direct call's reach from compiled code, so the snippet calls a relay."""

    def declaration(argument: float) -> float: ...

    def relay(argument: float) -> float:
        return declaration(argument)

    def call(argument: float) -> float:
        return relay(argument)

    for function, prefix in ((declaration, "c"), (relay, "relay"), (call, "math")):
        function.__name__ = function.__qualname__ = f"{prefix}_{name}"
    extern(name)(declaration)
    noinline(relay)
    return snippet(call)


math_sin, math_cos, math_tan, math_exp, math_log = map(from_c, ("sin", "cos", "tan", "exp", "log"))


@noinline
def power(base: float, exponent: float) -> float:
    """C makes any power of 1 be 1, and also an infinite power of -1. Java leaves those with no real exponent as NaN."""
    if math.isnan(exponent - exponent) and (base == 1.0 or base == -1.0):
        return math.nan
    return c_power(base, exponent)


@snippet
def math_pow(base: float, exponent: float) -> float:
    return base * base if exponent == 2.0 else power(base, exponent)
