"""Memory for class metadata: zeroed, owned by one home, and below 2 GiB so that an address fits 32 bits.

The process maps segments on demand. An arena takes chunks of growing size from them and bumps a pointer through each.
A chunk's size is a power of two, and one that an unloaded arena gives back is used again at the same size.
"""

from __future__ import annotations

from typing import Annotated, TypeVar

from samovar.lowlevel import (
    Address,
    Inline,
    Length,
    Mutex,
    Ptr,
    Struct,
    align_up,
    bytes_of,
    cold,
    copy_bytes,
    fill_bytes,
    libc,
    panic,
    reinterpret,
    size_of,
    static,
    text_of,
    trailing_zeros,
)
from samovar.targets import machine
from samovar.vm.launch.flags import flag

T = TypeVar("T")
S = TypeVar("S", bound=Struct)

ALIGNMENT = 8
POINTER_SIZE = 8
SMALLEST_CHUNK = 4 << 10
LARGEST_CHUNK = 256 << 10
SEGMENT_SIZE = 16 << 20
LOWEST_ADDRESS = 512 << 20  # Leaves room below for the program break of a host process.
ADDRESS_BITS = 31
ADDRESS_LIMIT = 1 << ADDRESS_BITS

LIMIT = flag("MetadataLimit", 1 << 30, "Defining a class throws OutOfMemoryError once metadata takes this much.")


class Chunk(Struct):
    """The header of a chunk."""

    previous: Chunk | None
    size: int


class Space(Struct):
    """The part of the newest segment that no arena has taken."""

    lock: Inline[Mutex]
    top: int
    end: int
    used: int
    unused: Annotated[Ptr[Chunk | None], Length(ADDRESS_BITS)]  # A chain for each power of two.


space = static(Space, top=LOWEST_ADDRESS, end=LOWEST_ADDRESS)


class Arena(Struct):
    """Works when zeroed, from any thread."""

    lock: Inline[Mutex]
    chunk: Chunk | None
    size: int  # Of all its chunks.
    top: int
    end: int

    def allocate(self, size: int) -> Address:
        size = align_up(size, ALIGNMENT)
        with self.lock:
            if self.top + size > self.end:
                self.grow(size)
            start = self.top
            self.top = start + size
        return reinterpret(Address, start)

    def new(self, struct: type[S]) -> S:
        return reinterpret(struct, self.allocate(size_of(struct)))

    def structs(self, struct: type[S], count: int) -> Ptr[Inline[S]]:
        """An array of embedded structs."""
        return reinterpret(Ptr[Inline[struct]], self.allocate(count * size_of(struct)))  # type: ignore[valid-type]

    def pointers(self, struct: type[S], count: int) -> Ptr[S]:
        """An array of null pointers to structs."""
        return reinterpret(Ptr[struct], self.allocate(count * POINTER_SIZE))  # type: ignore[valid-type]

    def array(self, number: type[T], count: int) -> Ptr[T]:
        """An array of numbers."""
        return reinterpret(Ptr[number], self.allocate(count * size_of(number)))  # type: ignore[valid-type]

    def text(self, text: str) -> str:
        """A copy of the text, followed by a zero byte."""
        copy = self.allocate(len(text) + 1)
        copy_bytes(copy, bytes_of(text), len(text))
        return text_of(copy, len(text))

    def confine(self, start: int, size: int) -> None:
        """Allocate from memory that the caller has mapped, in order and with no gaps."""
        self.top = start
        self.end = start + size

    @cold
    def grow(self, needed: int) -> None:
        previous = self.chunk
        size = SMALLEST_CHUNK if previous is None else min(2 * previous.size, LARGEST_CHUNK)
        while size < needed + size_of(Chunk):
            size *= 2
        self.size += size
        start = take_space(size)
        chunk = reinterpret(Chunk, start)
        chunk.previous = previous
        chunk.size = size
        self.chunk = chunk
        self.top = start + size_of(Chunk)
        self.end = start + size

    def release(self) -> None:
        with space.lock:
            while (chunk := self.chunk) is not None:
                self.chunk = chunk.previous
                chunk.previous = space.unused[trailing_zeros(chunk.size)]
                space.unused[trailing_zeros(chunk.size)] = chunk
                space.used -= chunk.size


def has_spare_space(size: int) -> bool:
    """Whether a new class may take that much, and still leave room for what the loaded ones will need as they run."""
    needed = size + SEGMENT_SIZE // 2
    with space.lock:
        is_mapped = space.top + needed <= space.end
        return space.used + size <= LIMIT.value and (is_mapped or map_segment(align_up(needed, SEGMENT_SIZE)))


def take_space(size: int) -> int:
    with space.lock:
        space.used += size
        if (chunk := space.unused[trailing_zeros(size)]) is not None:
            space.unused[trailing_zeros(size)] = chunk.previous
            fill_bytes(reinterpret(Address, chunk), 0, size)
            return reinterpret(int, chunk)
        if space.top + size > space.end and not map_segment(align_up(size, SEGMENT_SIZE)):
            panic("no room for class metadata below 2 GiB")
        start = space.top
        space.top = start + size
    return start


def map_segment(size: int) -> bool:
    """Map the next free range. The address is only a hint, so no mapping is ever replaced."""
    protection = libc.PROT_READ | libc.PROT_WRITE
    flags = libc.MAP_PRIVATE | libc.MAP_ANONYMOUS | machine().map_no_reserve
    for start in range(space.end, ADDRESS_LIMIT - size, SEGMENT_SIZE):
        mapped = libc.mmap(reinterpret(Address, start), size, protection, flags, -1, 0)
        if int(mapped) == start:
            space.top = space.top if start == space.end else start
            space.end = start + size
            return True
        libc.munmap(mapped, size)
    return False
