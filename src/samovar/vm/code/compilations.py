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
    Ref,
    Span,
    Struct,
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


class Mortality(Struct):
    """What is known about code that depends on classes that can be unloaded (unloading.py)."""

    code: CompiledCode
    homes: Inline[List[Home]]
    objects: Span[Ref]  # Its part of the cache's roots.
    marked_in: int  # The last marking that reached it.
    may_run_unseen: bool  # It was entrant at some time since the current marking began.


class CompiledCode(Struct):
    """A blob's header in the code cache. Its tables are those of `spec/blob.py`. It is never freed."""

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
    mortality: Mortality | None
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


class DirectCall(Struct):
    at: Address
    next: DirectCall | None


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

    def loop_entry(self, bci: int) -> BareFunction | None:
        """Code that takes over a running frame at a loop's header. It takes the method and the frame's words."""
        for code in self.loops():
            if code.entry_bci == bci and code.is_entrant:
                return code.entry
        return None
