"""Kernels that are compiled twice: for the target's baseline, and for the wider vectors of a newer CPU."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from samovar.lowlevel import build_time, inline, noinline, requires, signature
from samovar.spec.intrinsics import DECLINED
from samovar.targets import machine
from samovar.vm.natives.entry import named_after, types_of

F = TypeVar("F", bound=Callable[..., Any])

EXTENSIONS = machine().extensions


@build_time
def kernel(body: F) -> F:
    """Keep a function out of line, and have each call take the best version that the CPU can run."""
    return _with_fallback(body, body)


@build_time
def wide_only(body: F) -> F:
    """A kernel that needs the extensions. On any other CPU it gives DECLINED."""
    return _with_fallback(body, _decline)


@inline
def _decline(*_arguments: object) -> int:
    return DECLINED


@build_time
def _with_fallback(body: F, fallback: Callable[..., object]) -> F:
    typed = signature(*types_of(inline(body)))

    @noinline
    @typed
    def plain(*arguments: object) -> object:
        return fallback(*arguments)

    named_after(body, plain, "plain")
    if EXTENSIONS is None:
        return cast(F, plain)
    has_wide = EXTENSIONS.has_wide

    @requires(EXTENSIONS.wide_features)
    @typed
    def wide(*arguments: object) -> object:
        return body(*arguments)

    @noinline
    @typed
    def choose(*arguments: object) -> object:
        return wide(*arguments) if has_wide() else plain(*arguments)

    named_after(body, wide, "wide")
    return cast(F, named_after(body, choose, "chosen"))
