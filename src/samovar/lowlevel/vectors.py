"""SIMD values. LLVM splits or widens them to fit the target's registers.

Where the count of lanes must be declared, the type is `Annotated[Vector[T], Length(lanes)]`.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Generic, TypeVar

from samovar.lowlevel.markers import CompiledOnlyError, intrinsic
from samovar.lowlevel.pointers import Ptr
from samovar.lowlevel.scalars import TypeOf

T = TypeVar("T")
U = TypeVar("U")


class Vector(Generic[T]):
    """Lanes of one integer type, whose count is a build-time value. A number as an operand fills every lane."""

    def __add__(self, other: Vector[T] | int) -> Vector[T]:
        raise CompiledOnlyError

    __sub__ = __mul__ = __and__ = __or__ = __xor__ = __lshift__ = __rshift__ = __add__

    def equal_lanes(self, other: Vector[T] | int) -> int:
        """Return a mask in which bit i is set if lane i passes the test."""
        raise CompiledOnlyError

    unequal_lanes = less_lanes = greater_lanes = equal_lanes

    def convert(self, kind: TypeOf[U]) -> Vector[U]:
        """Extend or truncate each lane."""
        raise CompiledOnlyError

    def lane(self, index: int) -> T:
        raise CompiledOnlyError

    def shuffle(self, other: Vector[T] | int, indexes: Sequence[int]) -> Vector[T]:
        """Pick lanes by constant indexes, which count through this vector and then the other."""
        raise CompiledOnlyError

    def sum(self) -> T:
        """Add the lanes, wrapping to their type."""
        raise CompiledOnlyError

    def store(self, destination: Ptr[T]) -> None:
        raise CompiledOnlyError


@intrinsic
def load_vector(source: Ptr[T], lanes: int) -> Vector[T]:
    """Load a constant number of elements, at most 64, from any address."""
    raise CompiledOnlyError


@intrinsic
def splat(kind: TypeOf[T], lanes: int, value: T) -> Vector[T]:
    """Make a vector with one value in every lane."""
    raise CompiledOnlyError


@intrinsic
def vector(kind: TypeOf[T], *values: T) -> Vector[T]:
    """Make a vector with a lane for each value."""
    raise CompiledOnlyError
