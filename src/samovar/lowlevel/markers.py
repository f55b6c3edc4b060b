"""Decorators that tell the compiler how to treat a function. Each records a fact and returns the function."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from types import FrameType
from typing import Any, TypeVar, overload

F = TypeVar("F", bound=Callable[..., Any])


@dataclass
class Traits:
    """What the decorators have said about one function."""

    inline: bool = False
    noinline: bool = False
    cold: bool = False
    detour: bool = False
    features: str = ""
    c_callable: bool = False
    bare: bool = False
    safepoint: bool = False
    no_safepoint: bool = False
    snippet: bool = False
    build_time: bool = False
    intrinsic: bool = False
    export: str | None = None
    extern: str | None = None
    machine_code: bytes | None = None
    signature: tuple[tuple[object, ...], object] | None = None


NO_TRAITS = Traits()

# Every function that a library starts from, including those that no module names.
entry_points: list[Callable[..., Any]] = []


def traits_of(function: object) -> Traits:
    """Return what is known about a function."""
    return getattr(function, "__dict__", {}).get("__traits__", NO_TRAITS)  # type: ignore[no-any-return]


def remember_enclosing_names(definition: Any) -> None:
    """Keep the variables around a nested definition: Python captures none that only annotations name."""
    enclosing, nested, _ = definition.__qualname__.rpartition(".<locals>.")
    frame: FrameType | None = sys._getframe()
    while nested and frame is not None:
        if frame.f_code.co_qualname == enclosing:
            definition.__enclosing__ = dict(frame.f_locals)
            return
        frame = frame.f_back


def _mark(function: F, **facts: object) -> F:
    if "__traits__" not in function.__dict__:
        remember_enclosing_names(function)
    traits = function.__dict__.setdefault("__traits__", Traits())
    for name, fact in facts.items():
        setattr(traits, name, fact)
    return function


def inline(function: F) -> F:
    """Inline the function into every caller, in any module."""
    return _mark(function, inline=True)


def noinline(function: F) -> F:
    """Never inline the function."""
    return _mark(function, noinline=True)


def cold(function: F) -> F:
    """Never inline the function, and treat calls to it as unlikely."""
    return _mark(function, noinline=True, cold=True)


def detour(function: F) -> F:
    """Like `cold`, and the function also preserves its caller's registers, so a fast path spills nothing for it."""
    return _mark(cold(function), detour=True)


def requires(features: str) -> Callable[[F], F]:
    """Compile the function for a CPU that also has these of LLVM's features. Its callers must make sure of them."""
    return lambda function: _mark(function, noinline=True, features=features)


def c_callable(function: F) -> F:
    """Give the function C's convention, so that it can be used as a `CFunction`."""
    return _mark(function, c_callable=True)


def bare(function: F) -> F:
    """Pass words in registers and preserve none, so that the function can be the source or target of `tail`."""
    return _mark(function, bare=True)


def safepoint(function: F) -> F:
    """Declare that the collector can run during the function."""
    return _mark(function, safepoint=True)


def no_safepoint(function: F) -> F:
    """Have the compiler check that the collector cannot run during the function."""
    return _mark(function, no_safepoint=True)


def snippet(function: F) -> F:
    """Inline the function, forbid safepoints in it, and export its LLVM IR."""
    entry_points.append(function)
    return _mark(function, snippet=True, inline=True, no_safepoint=True)


def build_time(function: F) -> F:
    """Mark ordinary Python, which is never compiled. Compiled code may call it with constants."""
    return _mark(function, build_time=True)


def intrinsic(function: F) -> F:
    """Mark a function that the compiler implements itself. Its body, if any, serves ordinary Python."""
    return _mark(function, intrinsic=True)


def machine_code(code: bytes) -> Callable[[F], F]:
    """Declare a `@bare` function whose body is the given instructions."""
    return lambda function: _mark(function, bare=True, machine_code=code)


def signature(parameter_types: Sequence[object], result_type: object) -> Callable[[F], F]:
    """Give types to the `*args` and the result of a function, which may have ordinary parameters before them."""
    return lambda function: _mark(function, signature=(tuple(parameter_types), result_type))


@overload
def export(name: str, /) -> Callable[[F], F]: ...
@overload
def export(function: F, /) -> F: ...
def export(subject: Any, /) -> Any:
    """Export the function from the library as a C function, under its own name or the one given."""

    def decorate(function: F) -> F:
        entry_points.append(function)
        return _mark(function, c_callable=True, export=subject if isinstance(subject, str) else function.__name__)

    return decorate if isinstance(subject, str) else decorate(subject)


@overload
def extern(name: str, /) -> Callable[[F], F]: ...
@overload
def extern(function: F, /) -> F: ...
def extern(subject: Any, /) -> Any:
    """Declare a C function, under its own name or the one given."""

    def decorate(function: F) -> F:
        return _mark(function, extern=subject if isinstance(subject, str) else function.__name__)

    return decorate if isinstance(subject, str) else decorate(subject)


class CompiledOnlyError(RuntimeError):
    """Ordinary Python used an operation that exists only in compiled code."""

    def __init__(self) -> None:
        super().__init__("this operation exists only in compiled code")
