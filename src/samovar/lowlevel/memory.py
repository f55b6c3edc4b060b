"""Zeroed memory with three lifetimes: until it is freed, until the function returns, or until a scratch scope ends.

Scratch memory is a per-thread stack of chunks. A mark is the address of the next free byte.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn, TypeVar

from samovar.lowlevel import libc
from samovar.lowlevel.markers import CompiledOnlyError, cold, inline, intrinsic
from samovar.lowlevel.pointers import Address, Ptr, address_of, fill_bytes, reinterpret
from samovar.lowlevel.scalars import WORD_SIZE, TypeOf, align_up, unlikely
from samovar.lowlevel.structs import Struct, size_of, thread_local, variable

T = TypeVar("T")

SCRATCH_CHUNK_SIZE = 32 * 1024
SPARE_SIZE = 32 << 20  # It is never touched.


@intrinsic
def new(kind: TypeOf[T], /, **fields: object) -> T:
    """Allocate a struct that lasts until `free`."""
    raise CompiledOnlyError


@intrinsic
def local(kind: TypeOf[T], /, **fields: object) -> T:
    """Allocate a struct in the function's frame. Each evaluation zeroes the same memory."""
    raise CompiledOnlyError


@intrinsic
def scratch(kind: TypeOf[T], /, **fields: object) -> T:
    """Allocate a struct that lasts until the innermost scratch scope ends."""
    raise CompiledOnlyError


@intrinsic
def new_array(kind: TypeOf[T], count: int) -> Ptr[T]:
    """Allocate elements that last until `free`."""
    raise CompiledOnlyError


@intrinsic
def local_array(kind: TypeOf[T], count: int) -> Ptr[T]:
    """Allocate a constant number of elements in the function's frame."""
    raise CompiledOnlyError


@intrinsic
def scratch_array(kind: TypeOf[T], count: int) -> Ptr[T]:
    """Allocate elements that last until the innermost scratch scope ends."""
    raise CompiledOnlyError


@intrinsic
def free(block: object) -> None:
    """Release what `new`, `new_array` or `keep` returned."""
    raise CompiledOnlyError


@intrinsic
def bytes_of(text: str) -> Address:
    """Return the address of a string's first byte."""
    raise CompiledOnlyError


@intrinsic
def text_of(start: Address, length: int) -> str:
    """View bytes as a string."""
    raise CompiledOnlyError


def write_text(descriptor: int, text: str) -> None:
    """Write all of a string to a file, or as much as it will take."""
    while text:
        written = libc.write(descriptor, bytes_of(text), len(text))
        if written >= 0:
            text = text[written:]
        elif libc.errno() != libc.EINTR:
            return


@cold
def panic(message: str) -> NoReturn:
    """End the process because of a condition that should be impossible."""
    write_text(libc.STDERR, "fatal error: ")
    write_text(libc.STDERR, message)
    write_text(libc.STDERR, "\n")
    libc.abort()


_spare = variable(Address)


def has_spare_memory() -> bool:
    """Set a block aside, unless one is. Whoever can report a shortage asks first, so that others do not meet it."""
    slot = address_of(_spare.value)
    if not slot.load_relaxed():
        libc.free(slot.exchange(libc.malloc(SPARE_SIZE)))
    return bool(slot.load_relaxed())


@cold
def _allocate_from_spare(size: int) -> Address:
    libc.free(address_of(_spare.value).exchange(Address.null()))
    block = libc.calloc(1, size)
    if not block:
        panic("out of native memory")
    return block


def allocate_zeroed(size: int) -> Address:
    return libc.calloc(1, max(size, 1)) or _allocate_from_spare(max(size, 1))


class ScratchChunk(Struct):
    """The header of a block of scratch memory."""

    previous: ScratchChunk | None
    end: Address


_chunk = thread_local(ScratchChunk | None)
_top = thread_local(Address)
_end = thread_local(Address)


def allocate_scratch(size: int) -> Address:
    size = align_up(size, WORD_SIZE)
    if unlikely(_end.value - _top.value <= size):
        _add_chunk(size)
    block = _top.value
    _top.value = block + size
    fill_bytes(block, 0, size)
    return block


@cold
def _add_chunk(size: int) -> None:
    size = max(size + size_of(ScratchChunk) + WORD_SIZE, SCRATCH_CHUNK_SIZE)
    start = libc.malloc(size) or _allocate_from_spare(size)
    chunk = reinterpret(ScratchChunk, start)
    chunk.previous = _chunk.value
    chunk.end = start + size
    _chunk.value = chunk
    _top.value = start + size_of(ScratchChunk)
    _end.value = chunk.end


@inline
def scratch_mark() -> Address:
    """Return the current position in this thread's scratch memory."""
    return _top.value


@inline
def scratch_release(mark: Address) -> None:
    """Release the scratch memory that was allocated since a mark."""
    if _top.value != mark:
        _release_to(mark)


def _release_to(mark: Address) -> None:
    while (chunk := _chunk.value) is not None:
        start = reinterpret(Address, chunk)
        _end.value = chunk.end
        if start < mark <= chunk.end:
            _top.value = mark
            return
        if chunk.previous is None:  # The first chunk is kept for the next scope.
            _top.value = start + size_of(ScratchChunk)
            return
        _chunk.value = chunk.previous
        free(chunk)


def free_thread_scratch() -> None:
    """Give back all of this thread's scratch memory, as it exits."""
    _release_to(Address.null())
    free(_chunk.value)
    _chunk.value = None
    _top.value = _end.value = Address.null()


@contextmanager
def scratch_scope() -> Iterator[None]:
    """Release, on exit, the scratch memory that was allocated inside."""
    mark = scratch_mark()
    try:
        yield
    finally:
        scratch_release(mark)
