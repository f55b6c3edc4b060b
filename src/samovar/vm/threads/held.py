"""The monitors that a Java thread holds, as a stack. An object says only that it is locked; this says by whom.

Each entry is a reference's bits. Entering a monitor again pushes it again, marked NESTED.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from samovar.lowlevel import Ptr, Ref, Struct, copy_bytes, free, new_array, size_of, u64
from samovar.vm.values import ref_in

if TYPE_CHECKING:
    from samovar.vm.threads.queues import Waiter

NESTED = 1 << 32
FIRST_CAPACITY = 16


class HeldLocks(Struct):
    top: Ptr[u64]  # The newest entry.
    last: Ptr[u64]  # The last that the fast path may fill.
    bottom: Ptr[u64]  # An entry of zero, so that `top` can always be read.
    capacity: int
    waiter: Waiter | None  # A virtual thread's place in a queue, from before it unmounts until it has the lock.

    def open(self) -> None:
        self.bottom = new_array(u64, FIRST_CAPACITY)
        self.top = self.bottom
        self.capacity = FIRST_CAPACITY
        self.set_waiter(None)

    def set_waiter(self, waiter: Waiter | None) -> None:
        """While there is one the stack looks full, so that the retry takes the slow path, which leaves the queue."""
        self.waiter = waiter
        self.last = self.bottom + (self.capacity - 1 if waiter is None else 0)

    def close(self) -> None:
        free(self.bottom)

    @property
    def count(self) -> int:
        return self.top - self.bottom

    def push(self, entry: u64) -> None:
        count = self.count
        if count + 1 == self.capacity:
            self.capacity *= 2
            grown = new_array(u64, self.capacity)
            copy_bytes(grown, self.bottom, (count + 1) * size_of(u64))
            free(self.bottom)
            self.bottom = grown
            self.top = grown + count
            self.set_waiter(self.waiter)
        self.top += 1
        self.top[0] = entry

    def newest(self, obj: Ref) -> Ptr[u64]:
        """The newest entry for the object, or null."""
        entry = self.top
        while entry != self.bottom:
            if ref_in(entry)[0] == obj:
                return entry
            entry -= 1
        return Ptr[u64].null()

    def remove(self, entry: Ptr[u64]) -> None:
        copy_bytes(entry, entry + 1, (self.top - entry) * size_of(u64))
        self.top -= 1

    def slots(self) -> Iterator[Ptr[Ref]]:
        for position in range(1, self.count + 1):
            yield ref_in(self.bottom + position)
