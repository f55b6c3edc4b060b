"""A thread's JNI local references: a stack of slots that the collector updates, named by index, in nested frames."""

from __future__ import annotations

from collections.abc import Iterator

from samovar.lowlevel import NULL, Inline, List, Ptr, Ref, Struct, cold, copy_bytes, free, inline, new_array, size_of

FIRST_CAPACITY = 64


class LocalHandles(Struct):
    table: Ptr[Ref]
    count: int
    capacity: int
    floors: Inline[List[int]]  # Where each frame that PushLocalFrame made starts.

    @inline
    def add(self, ref: Ref) -> int:
        index = self.count
        if index == self.capacity:
            self.grow()
        self.table[index] = ref
        self.count = index + 1
        return index

    @cold
    def grow(self) -> None:
        self.capacity = max(FIRST_CAPACITY, 2 * self.capacity)
        grown = new_array(Ref, self.capacity)
        copy_bytes(grown, self.table, self.count * size_of(Ref))
        free(self.table)
        self.table = grown

    def delete(self, index: int) -> None:
        if index < self.count:
            self.table[index] = NULL
        floor = self.floors[len(self.floors) - 1] if len(self.floors) > 0 else 0
        while self.count > floor and not self.table[self.count - 1]:
            self.count -= 1

    @inline
    def push_frame(self) -> None:
        self.floors.append(self.count)

    @inline
    def pop_frame(self) -> None:
        if len(self.floors) > 0:
            self.count = min(self.count, self.floors.pop())

    @cold
    def forget_frames(self, kept: int) -> None:
        while len(self.floors) > kept:
            self.floors.pop()

    def close(self) -> None:
        free(self.table)
        self.floors.release()

    def slots(self) -> Iterator[Ptr[Ref]]:
        for index in range(self.count):
            yield self.table + index
