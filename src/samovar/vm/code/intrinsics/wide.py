"""Kernels that are compiled several times: for the target's baseline, and for each tier of newer CPUs.

A kernel whose first parameter is a `Const[Tier]` gets every tier, and its callers leave that argument out. Any other
gets the narrowest.
"""

from collections.abc import Callable
from functools import cache
from typing import Annotated, Any, TypeVar

from samovar.lowlevel import Const, Length, Vector, build_time, inline, noinline, requires, signature
from samovar.spec.intrinsics import DECLINED
from samovar.targets import machine
from samovar.targets.extensions import BASELINE, Tier
from samovar.vm.launch.flags import flag
from samovar.vm.natives.entry import named_after, types_of

V = TypeVar("V", bound=Vector[Any])
R = TypeVar("R")
Kernel = Callable[..., int]

MAX_VECTOR_SIZE = flag("MaxVectorSize", 64, "The widest vectors, in bytes, that the library's intrinsics may use.")

EXTENSIONS = machine().extensions
TIERS = EXTENSIONS.tiers if EXTENSIONS else ()
NARROWEST = TIERS[0] if TIERS else BASELINE


@build_time
@cache
def lanes_of(kind: type, count: int) -> Any:
    return Annotated[Vector[kind], Length(count)]  # type: ignore[valid-type]


@build_time
def indexes(count: int, first: int = 0) -> tuple[int, ...]:
    """A range whose loop is unrolled."""
    return tuple(range(first, first + count))


@build_time
def kernel(body: Callable[..., R]) -> Callable[..., R]:
    """Keep a function out of line, and have each call take the best version that the CPU can run."""
    return _choosing(body, (BASELINE, *TIERS))


@build_time
def wide_only(body: Kernel) -> Kernel:
    """A kernel that needs the extensions. On any other CPU it gives DECLINED."""
    return _choosing(body, TIERS)


@build_time
def widest_only(body: Kernel) -> Kernel:
    """A kernel that beats the method's bytecode only with the last tier."""
    return _choosing(body, TIERS[1:])


@build_time
def _choosing(body: Callable[..., Any], tiers: tuple[Tier, ...]) -> Callable[..., Any]:
    parameters, result = types_of(inline(body))
    takes_tier = parameters[0] == Const[Tier]
    typed = signature(parameters[takes_tier:], result)

    def version(tier: Tier) -> Callable[..., Any]:
        context = (tier,) if takes_tier else ()

        @(noinline if tier is BASELINE else requires(tier.features))
        @typed
        def for_tier(*arguments: object) -> object:
            return body(*context, *arguments)

        return named_after(body, for_tier, f"in_{tier.size}_bytes")

    wanted = [tier for tier in reversed(tiers) if takes_tier or tier in (BASELINE, NARROWEST)]
    versions = tuple((tier, version(tier)) for tier in wanted)

    @noinline
    @typed
    def choose(*arguments: object) -> object:
        for tier, run in versions:
            if tier is BASELINE or (MAX_VECTOR_SIZE.value >= tier.size and tier.is_present()):
                return run(*arguments)
        return DECLINED

    return named_after(body, choose, "chosen")
