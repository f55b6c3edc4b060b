"""Structs, the ways to embed things in them, and storage that lasts as long as the library or a thread."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Generic, TypeAlias, TypeVar, cast

from samovar.lowlevel.markers import build_time, intrinsic, remember_enclosing_names
from samovar.lowlevel.pointers import Ptr
from samovar.lowlevel.scalars import TypeOf

T = TypeVar("T")

Inline: TypeAlias = Annotated[T, "inline"]
Const: TypeAlias = Annotated[T, "const"]
Atomic: TypeAlias = Annotated[Ptr[T], "atomic"]


@dataclass(frozen=True)
class Length:
    """In `Annotated[Ptr[T], Length(n)]`, makes a field an embedded array."""

    count: int


class Struct:
    """A class whose annotated fields lie in memory as C lays them out. Its values are pointers to that memory."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        remember_enclosing_names(cls)


class Error(Exception):
    """The base of the exceptions that compiled code raises. They carry no data."""


class UncheckedError(Error):
    """An exception that only some callers can provoke. That it escapes from no C function is checked at run time."""


_storage_counts: Counter[str] = Counter()


@dataclass(frozen=True, eq=False)
class Definition:
    """Memory that the library defines. It is named by the module that made it and its order there."""

    kind: object
    initial: Any
    count: int | None
    module: str
    ordinal: int


class Storage:
    """What stands for such memory in ordinary Python, where its contents do not exist."""

    def __init__(self, kind: object, initial: object = None, count: int | None = None) -> None:
        frame = sys._getframe()
        while frame.f_code.co_name != "<module>" and frame.f_back is not None:
            frame = frame.f_back
        module = frame.f_globals["__name__"]
        self._definition = Definition(kind, initial, count, module, _storage_counts[module])
        _storage_counts[module] += 1


class Variable(Storage, Generic[T]):
    """One global, read and written as `.value`."""

    value: T


class ThreadLocal(Variable[T]):
    """A variable of which each thread has its own, zero at first."""


class ThreadStruct(ThreadLocal[T]):
    """A thread-local whose name stands for its value."""


@build_time
def static(kind: TypeOf[T], /, **fields: object) -> T:
    """Define a global struct, zeroed but for the fields given."""
    return cast(T, Storage(kind, fields))


@build_time
def static_array(kind: TypeOf[T], contents: int | Sequence[Any]) -> Ptr[T]:
    """Define a writable global array, from a count of zeroed elements or from the elements."""
    if isinstance(contents, int):
        return cast(Ptr[T], Storage(kind, (), contents))
    return cast(Ptr[T], Storage(kind, tuple(contents), len(contents)))


@build_time
def variable(kind: TypeOf[T], initial: T | None = None) -> Variable[T]:
    """Define a global variable."""
    return Variable(kind, initial)


@build_time
def thread_local(kind: TypeOf[T]) -> ThreadLocal[T]:
    """Define a variable that each thread has its own copy of."""
    return ThreadLocal(kind)


@build_time
def thread_static(kind: type[T]) -> T:
    """Define a zeroed struct that each thread has its own copy of."""
    return cast(T, ThreadStruct(Inline[kind]))  # type: ignore[misc, valid-type]


@intrinsic
def size_of(kind: object) -> int:
    """Return the bytes that a struct's fields, or a value of another type, take."""
    from samovar.lowlevel.compiler.annotations import resolve_type
    from samovar.lowlevel.compiler.types import allocated_type

    return allocated_type(resolve_type(kind)).size


@intrinsic
def offset_of(kind: object, field: str) -> int:
    """Return the position of a field in its struct."""
    from samovar.lowlevel.compiler.annotations import resolve_type
    from samovar.lowlevel.compiler.types import field_of

    return field_of(resolve_type(kind), field).offset
