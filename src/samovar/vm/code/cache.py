"""The code cache: memory for compiled methods, and roots for the objects that they embed.

Both lie in the library's own zeroed data, so compiled code reaches the roots and the VM's functions by short relative
addresses. A blob never moves. One byte says what each unit of the memory is used for, which leads from an address to
its blob without a lock.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Annotated

from samovar.lowlevel import (
    NULL,
    Address,
    Inline,
    Length,
    List,
    Mutex,
    Ptr,
    Ref,
    Struct,
    align_up,
    fill_bytes,
    inline,
    leading_zeros,
    libc,
    reinterpret,
    size_of,
    static,
    static_array,
    u8,
    u32,
    u64,
)
from samovar.spec.blob import CODE_HEADER_SIZE, IMAGE_ALIGNMENT
from samovar.vm.code.compilations import CompiledCode
from samovar.vm.launch.flags import flag

CAPACITY = 96 << 20  # Within reach of a direct call on every target.
HUGE_PAGE = 2 << 20
SMALL_PAGES = 512 << 10  # Past this much code, huge pages are worth their memory.
MAX_OBJECTS = 1 << 20
UNIT = IMAGE_ALIGNMENT
FREE, HEAD, TAIL = range(3)  # A blob's first unit is its head.
SIZE_CLASSES = 64

RESERVED = flag("ReservedCodeCacheSize", CAPACITY, "The room for compiled code. It cannot be more than the default.")

memory = static_array(u8, CAPACITY + HUGE_PAGE)
uses = static_array(u8, CAPACITY // UNIT)
object_roots = static_array(Ref, MAX_OBJECTS)


class CodeCache(Struct):
    lock: Inline[Mutex]  # Guards what follows, and each method's Compilations.
    start: Address  # Null until the cache is opened.
    used: int  # In bytes.
    high: int  # No unit from here on has been used.
    cursors: Annotated[Ptr[int], Length(SIZE_CLASSES)]  # For each power of two, where the search for room goes on.
    is_full: bool  # An allocation has failed, and not much has been freed since.
    object_count: int
    free_objects: Inline[List[u32]]

    def open(self) -> bool:
        """Make the memory executable. A system may refuse."""
        start = reinterpret(Address, align_up(int(memory) + SMALL_PAGES, HUGE_PAGE) - SMALL_PAGES)
        if libc.mprotect(start, CAPACITY, libc.PROT_READ | libc.PROT_WRITE | libc.PROT_EXEC) != 0:
            return False
        libc.madvise(start + SMALL_PAGES, CAPACITY - SMALL_PAGES, libc.MADV_HUGEPAGE)
        self.start = start
        return True

    def allocate(self, size: int, objects: int = 0) -> Address:
        """Null unless there is room for the bytes, and for that many more objects."""
        count = align_up(size, UNIT) // UNIT
        size_class = leading_zeros(count)
        first = self._free_run(self.cursors[size_class], count)
        has_roots = self.object_count - len(self.free_objects) + objects <= MAX_OBJECTS
        if not has_roots or (first + count) * UNIT > reserved():
            self.is_full = True
            return Address.null()
        fill_bytes(uses + first, TAIL, count)
        self.cursors[size_class] = first + count
        self.high = max(self.high, first + count)
        self.used += count * UNIT
        return self.start + first * UNIT

    def _free_run(self, first: int, count: int) -> int:
        if self.used == self.high * UNIT:
            return self.high
        for unit in range(first, self.high):
            if uses[unit] != FREE:
                first = unit + 1
            elif unit + 1 - first == count:
                break
        return first

    def new_blob(self, image_size: int, objects: int) -> CompiledCode | None:
        start = self.allocate(CODE_HEADER_SIZE + image_size, objects)
        if not start:
            return None
        fill_bytes(start, 0, CODE_HEADER_SIZE)
        uses[(start - self.start) // UNIT] = HEAD
        return reinterpret(CompiledCode, start)

    def free_blob(self, code: CompiledCode) -> None:
        unit = (reinterpret(Address, code) - self.start) // UNIT
        count = align_up(CODE_HEADER_SIZE + code.tenancy.image_size, UNIT) // UNIT
        fill_bytes(uses + unit, FREE, count)
        fill_bytes(self.cursors, 0, SIZE_CLASSES * size_of(int))
        self.used -= count * UNIT
        self.is_full = self.is_full and self.used > reserved() - reserved() // 8

    def blob_around(self, address: Address) -> CompiledCode:
        unit = (address - self.start) // UNIT
        while uses[unit] != HEAD:
            unit -= 1
        return reinterpret(CompiledCode, self.start + unit * UNIT)

    def blobs(self) -> Iterator[CompiledCode]:
        for unit in range(self.high):
            if uses[unit] == HEAD:
                yield reinterpret(CompiledCode, self.start + unit * UNIT)

    def add_object(self, ref: Ref) -> int:
        """Give an object's place in `object_roots`."""
        if len(self.free_objects) == 0:
            self.free_objects.append(self.object_count)
            self.object_count += 1
        place = self.free_objects.pop()
        object_roots[place] = ref
        return place

    def free_object(self, place: int) -> None:
        object_roots[place] = NULL
        self.free_objects.append(place)


cache = static(CodeCache)


@inline
def is_compiled(address: Address) -> bool:
    return u64(address - memory) < CAPACITY + HUGE_PAGE


def reserved() -> int:
    return min(RESERVED.value, CAPACITY)


def code_roots() -> Iterator[Ptr[Ref]]:
    for index in range(cache.object_count):
        yield object_roots + index
