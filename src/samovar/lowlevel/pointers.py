"""Pointers to data and to functions, spans, and tracked references."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Generic, ParamSpec, Protocol, TypeAlias, TypeVar, overload

from samovar.lowlevel.markers import CompiledOnlyError, inline, intrinsic
from samovar.lowlevel.scalars import TypeOf, u8

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])
P = ParamSpec("P")
R_co = TypeVar("R_co", covariant=True)

REFERENCE_SHIFT = 3


class Ptr(Generic[T]):
    """The address of a `T`. Arithmetic counts in elements. In ordinary Python it is only a constant address."""

    def __init__(self, address: int = 0) -> None:
        self._address = address

    @classmethod
    def null(cls) -> Ptr[T]:
        return cls()

    def __int__(self) -> int:
        return self._address

    def __bool__(self) -> bool:
        return self._address != 0

    def __getitem__(self, index: int) -> T:
        raise CompiledOnlyError

    def __setitem__(self, index: int, value: T) -> None:
        raise CompiledOnlyError

    def __add__(self, count: int) -> Ptr[T]:
        raise CompiledOnlyError

    @overload
    def __sub__(self, other: int) -> Ptr[T]: ...
    @overload
    def __sub__(self, other: Ptr[T]) -> int: ...
    def __sub__(self, other: int | Ptr[T]) -> int | Ptr[T]:
        raise CompiledOnlyError

    def __lt__(self, other: Ptr[T]) -> bool:
        raise CompiledOnlyError

    __le__ = __gt__ = __ge__ = __lt__

    def load_relaxed(self) -> T:
        raise CompiledOnlyError

    load_acquire = load_sequential = load_unaligned = load_big_endian = load_little_endian = load_relaxed

    def store_relaxed(self, value: T) -> None:
        raise CompiledOnlyError

    store_release = store_sequential = store_unaligned = store_big_endian = store_little_endian = store_relaxed

    def compare_exchange(self, expected: T, new: T) -> T:
        """Store `new` if the old value is `expected`, and return the old value."""
        raise CompiledOnlyError

    def exchange(self, value: T) -> T:
        raise CompiledOnlyError

    fetch_add = fetch_or = fetch_and = exchange


Address: TypeAlias = Ptr[u8]


class Record:
    """The base of the library's immutable values, whose annotated fields travel in registers as a NamedTuple's do."""


@dataclass(frozen=True)
class Span(Record, Generic[T]):
    """Some adjacent elements. Indexes are not checked."""

    start: Ptr[T]
    length: int

    @inline
    def __len__(self) -> int:
        return self.length

    @overload
    def __getitem__(self, index: int) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> Span[T]: ...
    @intrinsic
    def __getitem__(self, index: int | slice) -> T | Span[T]:
        raise CompiledOnlyError

    @intrinsic
    def __setitem__(self, index: int, value: T) -> None:
        raise CompiledOnlyError

    def __iter__(self) -> Iterator[T]:
        for index in range(self.length):
            yield self.start[index]

    def __reversed__(self) -> Iterator[T]:
        for index in reversed(range(self.length)):
            yield self.start[index]


@dataclass(frozen=True)
class Ref:
    """A reference to a collected object, which the collector updates while it is in a variable."""

    bits: int

    @property
    def address(self) -> Address:
        raise CompiledOnlyError

    @property
    def pinned_address(self) -> Address:
        """The address of an object that never moves, which may be kept across a collection."""
        raise CompiledOnlyError

    @staticmethod
    @intrinsic
    def from_bits(bits: int) -> Ref:
        return Ref(bits)

    @staticmethod
    @intrinsic
    def at(address: Address) -> Ref:
        raise CompiledOnlyError

    def __bool__(self) -> bool:
        return self.bits != 0


NULL = Ref(0)


class CFunction(Protocol[P, R_co]):
    """A pointer to a C function."""

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R_co: ...


class BareFunction(Protocol):
    """A pointer to a `@bare` function. The arguments that a call leaves out are undefined."""

    def __call__(self, *args: Any, **kwargs: Any) -> int: ...


class VaList:
    """The arguments of a C `va_list`. Passing one to a C function passes the `va_list`."""

    def next(self, kind: TypeOf[T]) -> T:
        raise CompiledOnlyError


class Variadic(VaList):
    """The type of a last parameter that stands for C's `...`."""


@intrinsic
def reinterpret(kind: TypeOf[T], value: object) -> T:
    """View the same bits as another type."""
    raise CompiledOnlyError


@intrinsic
def zero(kind: TypeOf[T]) -> T:
    """Return the value of a type whose bits are all zero."""
    raise CompiledOnlyError


@intrinsic
def address_of(place: T) -> Ptr[T]:
    """Return the address of a field, an element or a thread-local's `value`."""
    raise CompiledOnlyError


@intrinsic
def copy_bytes(destination: object, source: object, count: int) -> None:
    """Copy bytes between places that may overlap."""
    raise CompiledOnlyError


@intrinsic
def fill_bytes(destination: object, byte: int, count: int) -> None:
    """Set every byte of a range."""
    raise CompiledOnlyError


@intrinsic
def prefetch(address: object, for_writing: bool = False) -> None:
    """Ask for a cache line ahead of its use."""
    raise CompiledOnlyError


@intrinsic
def acquire_fence() -> None:
    """Keep later accesses after earlier loads."""
    raise CompiledOnlyError


@intrinsic
def release_fence() -> None:
    """Keep earlier accesses before later stores."""
    raise CompiledOnlyError


@intrinsic
def full_fence() -> None:
    """Keep all earlier accesses before all later ones."""
    raise CompiledOnlyError


@intrinsic
def compiler_fence() -> None:
    """Keep the compiler, but not the processor, from moving accesses across this point."""
    raise CompiledOnlyError


@intrinsic
def spin_hint() -> None:
    """Tell the processor that this thread is waiting in a loop."""
    raise CompiledOnlyError


@intrinsic
def tail(function: F) -> F:
    """In `return tail(f)(...)`, jump from one `@bare` function to another."""
    raise CompiledOnlyError


@intrinsic
def caller_stack_pointer() -> Address:
    """Return the stack pointer that this `@bare` function's caller will have once it returns."""
    raise CompiledOnlyError


@intrinsic
def stack_pointer() -> Address:
    """Return the current stack pointer."""
    raise CompiledOnlyError


@intrinsic
def return_address() -> Address:
    """Return the address that this `@bare` function will return to."""
    raise CompiledOnlyError
