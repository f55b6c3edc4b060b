"""References from native memory into the heap.

A `Root` is a slot with a fixed address, which the collector updates. Those that point at young objects are listed, so a
young collection never scans the rest. Only a running thread may use a root.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from samovar.lowlevel import (
    NULL,
    Inline,
    List,
    Mutex,
    Ptr,
    Ref,
    Span,
    Struct,
    address_of,
    free,
    inline,
    new_array,
    release_fence,
    static,
    unlikely,
)
from samovar.vm.heap.regions import is_young
from samovar.vm.heap.snapshot import log_shared, snapshot

if TYPE_CHECKING:
    from collections.abc import Iterator

FIRST_BLOCK_LENGTH = 4
BLOCK_DOUBLINGS = 8


class Root(Struct):
    value: Ref  # First, so that a root's address is its slot's.
    is_weak: bool  # It is cleared once its object is unreachable, even by finalizers.
    is_listed: bool  # It is in `registry.young`.
    home: RootSet

    @property
    def slot(self) -> Ptr[Ref]:
        return address_of(self.value)

    @inline
    def get(self) -> Ref:
        if unlikely(self.is_weak and snapshot.marking):
            log_shared(self.value)
        return self.value

    @inline
    def peek(self) -> Ref:
        """Read without keeping the object alive: compare the result, but never let it escape."""
        return self.value

    def set(self, ref: Ref) -> None:
        if not self.is_weak:
            log_shared(self.value)
        if is_young(ref) and not self.is_listed:
            with registry.lock:
                self.list_as_young()
        release_fence()
        self.value = ref

    def release(self) -> None:
        self.set(NULL)
        with registry.lock:
            self.home.unused.append(self)

    def list_as_young(self) -> None:
        if not self.is_listed:
            self.is_listed = True
            registry.young.append(self)


class RootSet(Struct):
    """Roots that live and die together. It works when zeroed."""

    is_weak: bool
    owner: Root | None  # A weak root. If there is one, the set keeps its objects alive only while that object lives.
    is_traced: bool  # The current marking has followed its roots.
    is_abandoned: bool  # It is about to be freed.
    blocks: Inline[List[Ptr[Inline[Root]]]]
    last_block_used: int
    unused: Inline[List[Root]]

    def add(self, ref: Ref) -> Root:
        with registry.lock:
            root = self.unused.pop() if len(self.unused) > 0 else self._fresh_root()
            root.value = ref
            if is_young(ref):
                root.list_as_young()
        return root

    def _fresh_root(self) -> Root:
        count = len(self.blocks)
        if count == 0:
            registry.sets.append(self)
        if count == 0 or self.last_block_used == _block_length(count - 1):
            self.blocks.append(new_array(Inline[Root], _block_length(count)))
            self.last_block_used = 0
        root = self.blocks[len(self.blocks) - 1][self.last_block_used]
        self.last_block_used += 1
        root.is_weak = self.is_weak
        root.home = self
        return root

    def roots(self) -> Iterator[Root]:
        """Unused ones too, which hold null."""
        for index, block in enumerate(self.blocks):
            length = self.last_block_used if index == len(self.blocks) - 1 else _block_length(index)
            yield from Span[Inline[Root]](block, length)

    def free_roots(self) -> None:
        for block in self.blocks:
            free(block)
        self.blocks.release()
        self.unused.release()


def _block_length(index: int) -> int:
    return FIRST_BLOCK_LENGTH << min(index, BLOCK_DOUBLINGS)


class Registry(Struct):
    lock: Inline[Mutex]  # Guards the lists here, and those of every set.
    sets: Inline[List[RootSet]]
    young: Inline[List[Root]]  # Every root that may point at a young object.

    def forget_young(self) -> None:
        """No young object is left."""
        for root in self.young:
            root.is_listed = False
        self.young.clear()

    def forget_abandoned_sets(self) -> None:
        """The world is stopped."""
        kept = 0
        for root_set in self.sets:
            self.sets[kept] = root_set
            kept += 0 if root_set.is_abandoned else 1
        self.sets.length = kept
        kept = 0
        for root in self.young:
            self.young[kept] = root
            kept += 0 if root.home.is_abandoned else 1
        self.young.length = kept


registry = static(Registry)
global_roots = static(RootSet)
weak_roots = static(RootSet, is_weak=True)
