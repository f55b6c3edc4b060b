"""An asymmetric fence: the rare side of a handshake makes every processor fence, so that the common side never does."""

from __future__ import annotations

from samovar.lowlevel import Address, Atomic, Inline, Mutex, Ptr, Struct, full_fence, libc, reinterpret, static, u32
from samovar.targets import machine

PRIVATE_EXPEDITED = 8
REGISTER_PRIVATE_EXPEDITED = 16
LARGEST_PAGE = 1 << 16


class Fallback(Struct):
    lock: Inline[Mutex]
    page: Ptr[u32]
    is_needed: Atomic[u32]


fallback = static(Fallback)


def membarrier(command: int) -> bool:
    return libc.syscall(machine().membarrier_syscall, command, 0, 0) == 0


def prepare_fences() -> bool:
    """Optional, but it costs nothing while the process has one thread, and milliseconds later."""
    return membarrier(REGISTER_PRIVATE_EXPEDITED)


def fence_all_threads() -> None:
    """Act as if each other thread ran a full fence, wherever it is. It pairs with their `compiler_fence()`."""
    if not fallback.is_needed.load_relaxed():
        if membarrier(PRIVATE_EXPEDITED) or (prepare_fences() and membarrier(PRIVATE_EXPEDITED)):
            return
        fallback.is_needed.store_relaxed(1)
    interrupt_all_processors()


def interrupt_all_processors() -> None:
    """Without membarrier: revoking access to a dirty page makes the kernel flush it from every processor."""
    with fallback.lock:
        if not fallback.page:
            flags = libc.MAP_PRIVATE | libc.MAP_ANONYMOUS
            fallback.page = reinterpret(Ptr[u32], libc.mmap(Address.null(), LARGEST_PAGE, 0, flags, -1, 0))
        page = reinterpret(Address, fallback.page)
        libc.mprotect(page, LARGEST_PAGE, libc.PROT_READ | libc.PROT_WRITE)
        fallback.page.fetch_add(1)
        libc.mprotect(page, LARGEST_PAGE, libc.PROT_NONE)
        full_fence()
