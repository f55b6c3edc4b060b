"""The monitors that a Java thread holds, as a stack. An object says only that it is locked; this says by whom.

Each entry is a reference's bits. Entering a monitor again pushes it again, marked NESTED.
"""

from __future__ import annotations

from collections.abc import Iterator

from samovar.lowlevel import Ptr, Ref, Struct, copy_bytes, free, new_array, size_of, u64
from samovar.vm.values import ref_in

NESTED = 1 << 32
FIRST_CAPACITY = 16


class HeldLocks(Struct):
    top: Ptr[u64]  # The newest entry.
    last: Ptr[u64]  # The last that there is room for.
    bottom: Ptr[u64]  # An entry of zero, so that `top` can always be read.

    def open(self) -> None:
        self.bottom = new_array(u64, FIRST_CAPACITY)
        self.top = self.bottom
        self.last = self.bottom + (FIRST_CAPACITY - 1)

    def close(self) -> None:
        free(self.bottom)

    @property
    def count(self) -> int:
        return self.top - self.bottom

    def push(self, entry: u64) -> None:
        if self.top == self.last:
            count = self.count
            grown = new_array(u64, 2 * count + 1)
            copy_bytes(grown, self.bottom, (count + 1) * size_of(u64))
            free(self.bottom)
            self.bottom = grown
            self.top = grown + count
            self.last = grown + 2 * count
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
