"""How the compiler reports what it cannot compile."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple


class SubsetError(Exception):
    """Something is wrong at the place being compiled. Whoever catches it knows where that is."""


class Location(NamedTuple):
    path: str
    line: int

    def __str__(self) -> str:
        return f"{self.path}:{self.line}"


@dataclass(frozen=True)
class Diagnostic:
    """An error, its place, and the places that led there, innermost first."""

    message: str
    location: Location
    trail: tuple[Location, ...] = ()

    def __str__(self) -> str:
        return f"{self.location}: {self.message}" + "".join(f"\n    from {place}" for place in self.trail)


class CompileError(Exception):
    """All the errors of a compilation."""

    def __init__(self, diagnostics: Sequence[Diagnostic]) -> None:
        super().__init__("\n".join(map(str, diagnostics)))
        self.diagnostics = diagnostics
