"""Kernels that are compiled twice: for the target's baseline, and for the wider vectors of a newer CPU."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from samovar.lowlevel import build_time, inline, noinline, requires, signature
from samovar.targets import machine
from samovar.vm.natives.entry import named_after, types_of

F = TypeVar("F", bound=Callable[..., Any])

EXTENSIONS = machine().extensions


@build_time
def kernel(body: F) -> F:
    """Keep a function out of line, and have each call take the best version that the CPU can run."""
    if EXTENSIONS is None:
        return noinline(body)
    has_wide, typed = EXTENSIONS.has_wide, signature(*types_of(inline(body)))

    @requires(EXTENSIONS.wide_features)
    @typed
    def wide(*arguments: object) -> object:
        return body(*arguments)

    @noinline
    @typed
    def plain(*arguments: object) -> object:
        return body(*arguments)

    @noinline
    @typed
    def choose(*arguments: object) -> object:
        if has_wide():
            return wide(*arguments)
        return plain(*arguments)

    named_after(body, wide, "wide")
    named_after(body, plain, "plain")
    return cast(F, named_after(body, choose, "chosen"))
