"""The code cache: memory for compiled methods, and roots for the objects that they embed.

Both lie in the library's own zeroed data, so compiled code reaches the roots and the VM's functions by short relative
addresses. Blobs are appended and never moved, so their list is sorted, and is searched without a lock.
"""

from __future__ import annotations

from collections.abc import Iterator

from samovar.lowlevel import (
    Address,
    Atomic,
    Inline,
    Mutex,
    Ptr,
    Ref,
    Struct,
    align_up,
    inline,
    libc,
    reinterpret,
    static,
    static_array,
    u8,
    u32,
    u64,
)
from samovar.spec.blob import CODE_HEADER_SIZE, IMAGE_ALIGNMENT
from samovar.vm.code.compilations import CompiledCode

CAPACITY = 96 << 20  # Within reach of a direct call on every target.
HUGE_PAGE = 2 << 20
SMALL_PAGES = 512 << 10  # Past this much code, huge pages are worth their memory.
MAX_BLOBS = CAPACITY // (CODE_HEADER_SIZE + IMAGE_ALIGNMENT)
MAX_OBJECTS = 1 << 20

memory = static_array(u8, CAPACITY + HUGE_PAGE)
blob_offsets = static_array(u32, MAX_BLOBS)
object_roots = static_array(Ref, MAX_OBJECTS)


class CodeCache(Struct):
    lock: Inline[Mutex]  # Guards what follows, and each method's Compilations.
    top: Address  # Null until the cache is opened.
    blob_count: Atomic[int]
    object_count: int

    def open(self) -> bool:
        """Make the memory executable. A system may refuse."""
        start = reinterpret(Address, align_up(int(memory) + SMALL_PAGES, HUGE_PAGE) - SMALL_PAGES)
        if libc.mprotect(start, CAPACITY, libc.PROT_READ | libc.PROT_WRITE | libc.PROT_EXEC) != 0:
            return False
        libc.madvise(start + SMALL_PAGES, CAPACITY - SMALL_PAGES, libc.MADV_HUGEPAGE)
        self.top = start
        return True

    def allocate(self, size: int) -> Address:
        """Null when the cache is full."""
        start = self.top
        if start + size > memory + CAPACITY:
            return Address.null()
        self.top = start + align_up(size, IMAGE_ALIGNMENT)
        return start

    def list_blob(self, code: CompiledCode) -> None:
        count = self.blob_count.load_relaxed()
        blob_offsets[count] = reinterpret(Address, code) - memory
        self.blob_count.store_release(count + 1)

    def blob_around(self, address: Address) -> CompiledCode:
        low = 0
        high = self.blob_count.load_acquire()
        while high - low > 1:
            middle = low + high >> 1
            if memory + blob_offsets[middle] <= address:
                low = middle
            else:
                high = middle
        return reinterpret(CompiledCode, memory + blob_offsets[low])

    def add_object(self, ref: Ref) -> int:
        """Give an object's place in `object_roots`."""
        object_roots[self.object_count] = ref
        self.object_count += 1
        return self.object_count - 1


cache = static(CodeCache)


@inline
def is_compiled(address: Address) -> bool:
    return u64(address - memory) < CAPACITY


def code_roots() -> Iterator[Ptr[Ref]]:
    for index in range(cache.object_count):
        yield object_roots + index
