"""Installed code, and each method's record of it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from samovar.lowlevel import (
    Address,
    Atomic,
    BareFunction,
    Inline,
    List,
    Ptr,
    Span,
    Struct,
    address_of,
    inline,
    reinterpret,
    u16,
    u32,
    u64,
)
from samovar.spec.blob import CODE_HEADER_SIZE, Scope, Site, VirtualObject

if TYPE_CHECKING:
    from samovar.vm.classfile.members import Method
    from samovar.vm.linking.classes import Home

WHOLE_METHOD = -1  # The `entry_bci` of code that is not entered in a loop.


class DirectCall(Struct):
    at: Address
    next: DirectCall | None  # Of the same callee.
    link: Ptr[DirectCall | None]  # What points to it.


class Tenancy(Struct):
    """What a blob holds beyond its tables, and what decides when it must go (unloading.py)."""

    image_size: int
    objects: Span[u16]  # The names that stand for objects.
    calls: Span[Inline[DirectCall]]
    homes: Inline[List[Home]]  # The mortal ones that it depends on.
    marked_in: int  # The last marking that reached it.
    retired_in: int  # The last marking that had begun when it stopped being entrant.


class CompiledCode(Struct):
    """A blob's header in the code cache. Its tables are those of `spec/blob.py`."""

    frame_size: int
    sites: Span[Inline[Site]]
    cells: Ptr[u16]
    scopes: Ptr[Inline[Scope]]
    names: Ptr[u32]  # The address of a class or a method, or an object's place among the cache's roots.
    virtuals: Ptr[Inline[VirtualObject]]
    constants: Ptr[u64]
    method: Method
    next_loop: CompiledCode | None  # Of the same method.
    entry_bci: int
    code_size: int
    tenancy: Tenancy
    is_entrant: bool  # New calls may come here.
    is_valid: bool  # Its assumptions hold. Otherwise its frames deoptimize when they are returned to.

    @property
    @inline
    def image(self) -> Address:
        return reinterpret(Address, self) + CODE_HEADER_SIZE

    @property
    @inline
    def entry(self) -> BareFunction:
        return reinterpret(BareFunction, self.image)

    def cell_list(self, start: int) -> Span[u16]:
        """The cells that follow a count."""
        return Span[u16](self.cells + start + 1, self.cells[start])


class Compilations(Struct):
    """The code that a method can enter. It changes under the cache's lock, and is read without."""

    whole: CompiledCode | None
    first_loop: Atomic[CompiledCode | None]
    direct_calls: DirectCall | None  # They go where its entry does.

    def loops(self) -> Iterator[CompiledCode]:
        code = self.first_loop.load_acquire()
        while code is not None:
            yield code
            code = code.next_loop

    def remove_loop(self, code: CompiledCode) -> None:
        """The world is stopped."""
        link = self.first_loop
        while (other := link[0]) is not code and other is not None:
            link = address_of(other.next_loop)
        link[0] = code.next_loop

    def loop_entry(self, bci: int) -> BareFunction | None:
        """Code that takes over a running frame at a loop's header. It takes the method and the frame's words."""
        for code in self.loops():
            if code.entry_bci == bci and code.is_entrant:
                return code.entry
        return None
