"""A growable list and a hash table. Both are empty when zeroed, and neither is thread-safe."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Generic, Self, TypeVar

from samovar.lowlevel import libc
from samovar.lowlevel.markers import CompiledOnlyError, c_callable, cold, inline, intrinsic
from samovar.lowlevel.memory import free, new_array, panic
from samovar.lowlevel.pointers import Address, Ptr, Span, copy_bytes, fill_bytes, reinterpret
from samovar.lowlevel.scalars import TypeOf, i32, u8, u64, unlikely
from samovar.lowlevel.structs import Inline, Struct, size_of

T = TypeVar("T")
K = TypeVar("K")
V = TypeVar("V")

SMALLEST_CAPACITY = 8
GOLDEN_RATIO_MULTIPLIER = 0x9E3779B97F4A7C15
OCCUPIED = 1 << 32


@intrinsic
def stride_of(kind: TypeOf[T]) -> int:
    """Return the distance between the elements of a `Ptr[kind]`."""
    raise CompiledOnlyError


@inline
def mix_hashes(first: int, second: int) -> int:
    return (first ^ (first >> 32)) * GOLDEN_RATIO_MULTIPLIER + second


class Rank(Struct):
    key: int
    index: int


@c_callable
def _compare_ranks(first: Address, second: Address) -> i32:
    left, right = reinterpret(Rank, first).key, reinterpret(Rank, second).key
    return int(left > right) - int(left < right)


def _arrange(elements: Address, stride: int, ranks: Span[Inline[Rank]]) -> None:
    libc.qsort(reinterpret(Address, ranks.start), len(ranks), size_of(Rank), _compare_ranks)
    unsorted = new_array(u8, len(ranks) * stride)
    copy_bytes(unsorted, elements, len(ranks) * stride)
    for position, rank in enumerate(ranks):
        copy_bytes(elements + position * stride, unsorted + rank.index * stride, stride)
    free(unsorted)


class List(Struct, Generic[T]):
    """Elements in one block, which moves as it grows. Indexes are not checked."""

    elements: Ptr[T]
    length: int
    capacity: int

    @inline
    def __len__(self) -> int:
        return self.length

    @inline
    def __getitem__(self, index: int) -> T:
        return self.elements[index]

    @inline
    def __setitem__(self, index: int, value: T) -> None:
        self.elements[index] = value

    def __delitem__(self, index: int) -> None:
        self.length -= 1
        copy_bytes(self.elements + index, self.elements + index + 1, (self.length - index) * stride_of(T))  # type: ignore[misc]

    def __iter__(self) -> Iterator[T]:
        index = 0
        while index < self.length:
            yield self.elements[index]
            index += 1

    def __reversed__(self) -> Iterator[T]:
        yield from reversed(self.span)

    def __contains__(self, value: T) -> bool:
        return self.find(value) >= 0

    @inline
    def __enter__(self) -> Self:
        return self

    @inline
    def __exit__(self, *details: object) -> None:
        self.release()

    @property
    @inline
    def span(self) -> Span[T]:
        return Span(self.elements, self.length)

    @inline
    def append(self, value: T) -> None:
        if unlikely(self.length == self.capacity):
            self.reserve(self.length + 1)
        self.elements[self.length] = value
        self.length += 1

    def append_zeroed(self) -> T:
        """Add a zeroed element and return it, which is how to fill a list of `Inline` structs."""
        if unlikely(self.length == self.capacity):
            self.reserve(self.length + 1)
        fill_bytes(self.elements + self.length, 0, stride_of(T))  # type: ignore[misc]
        self.length += 1
        return self.elements[self.length - 1]

    def insert(self, index: int, value: T) -> None:
        self.append(value)
        copy_bytes(self.elements + index + 1, self.elements + index, (self.length - 1 - index) * stride_of(T))  # type: ignore[misc]
        self.elements[index] = value

    @inline
    def pop(self, index: int = -1) -> T:
        if index == -1:
            self.length -= 1
            return self.elements[self.length]
        value = self.elements[index]
        del self[index]
        return value

    def find(self, value: T) -> int:
        """Return the index of the first equal element, or -1."""
        for index, element in enumerate(self):
            if element == value:
                return index
        return -1

    def remove(self, value: T) -> None:
        """Remove the first equal element, if there is one."""
        if (index := self.find(value)) >= 0:
            del self[index]

    @inline
    def sort(self, key: Callable[[T], int]) -> None:
        ranks = new_array(Inline[Rank], self.length)
        for index, element in enumerate(self):
            ranks[index].key, ranks[index].index = key(element), index
        _arrange(reinterpret(Address, self.elements), stride_of(T), Span(ranks, self.length))  # type: ignore[misc]
        free(ranks)

    @inline
    def clear(self) -> None:
        self.length = 0

    @cold
    def reserve(self, capacity: int) -> None:
        if capacity <= self.capacity:
            return
        self.capacity = max(capacity, 2 * self.capacity, SMALLEST_CAPACITY)
        old = self.elements
        self.elements = new_array(T, self.capacity)  # type: ignore[misc]
        copy_bytes(self.elements, old, self.length * stride_of(T))  # type: ignore[misc]
        free(old)

    def release(self) -> None:
        """Free the storage, leaving the list empty."""
        free(self.elements)
        self.elements = self.elements.null()
        self.length = self.capacity = 0


class Dict(Struct, Generic[K, V]):
    """An open-addressed table with linear probing, at most half full. It iterates in no particular order."""

    codes: Ptr[int]  # Each slot's hash with OCCUPIED set, or zero if the slot is empty.
    stored_keys: Ptr[K]
    stored_values: Ptr[V]
    length: int
    capacity: int

    @inline
    def __len__(self) -> int:
        return self.length

    def __contains__(self, key: K) -> bool:
        return self._find(key) >= 0

    def __getitem__(self, key: K) -> V:
        slot = self._find(key)
        if slot < 0:
            panic("a Dict has no such key")
        return self.stored_values[slot]

    def __setitem__(self, key: K, value: V) -> None:
        slot = self._find(key)
        if slot >= 0:
            self.stored_values[slot] = value
            return
        if 2 * self.length >= self.capacity:
            self._grow()
        self._add(self._code(key), key, value)

    def __delitem__(self, key: K) -> None:
        self.pop(key)

    def __iter__(self) -> Iterator[K]:
        for key, _ in self.items():
            yield key

    @inline
    def __enter__(self) -> Self:
        return self

    @inline
    def __exit__(self, *details: object) -> None:
        self.release()

    def get(self, key: K) -> V | None:
        """Return the key's value, or None if it has none."""
        slot = self._find(key)
        return self.stored_values[slot] if slot >= 0 else None

    def get_or(self, key: K, default: V) -> V:
        slot = self._find(key)
        return self.stored_values[slot] if slot >= 0 else default

    def pop(self, key: K) -> V | None:
        """Remove a key, and return what `get` would have."""
        hole = self._find(key)
        if hole < 0:
            return None
        value = self.stored_values[hole]
        mask = self.capacity - 1
        slot = (hole + 1) & mask
        while code := self.codes[slot]:
            if (slot - code) & mask >= (slot - hole) & mask:  # Its probe passed through the hole.
                self._fill(hole, code, self.stored_keys[slot], self.stored_values[slot])
                hole = slot
            slot = (slot + 1) & mask
        self.codes[hole] = 0
        self.length -= 1
        return value

    def items(self) -> Iterator[tuple[K, V]]:
        for slot in range(self.capacity):
            if self.codes[slot]:
                yield self.stored_keys[slot], self.stored_values[slot]

    def keys(self) -> Iterator[K]:
        yield from self

    def values(self) -> Iterator[V]:
        for _, value in self.items():
            yield value

    def clear(self) -> None:
        fill_bytes(self.codes, 0, self.capacity * stride_of(int))
        self.length = 0

    def release(self) -> None:
        """Free the storage, leaving the table empty."""
        free(self.codes)
        free(self.stored_keys)
        free(self.stored_values)
        self.codes = self.codes.null()
        self.stored_keys = self.stored_keys.null()
        self.stored_values = self.stored_values.null()
        self.length = self.capacity = 0

    def _code(self, key: K) -> int:
        return int(u64(hash(key) * GOLDEN_RATIO_MULTIPLIER) >> 32) | OCCUPIED

    def _find(self, key: K) -> int:
        if not self.length:
            return -1
        code = self._code(key)
        slot = code & (self.capacity - 1)
        while self.codes[slot]:
            if self.codes[slot] == code and self.stored_keys[slot] == key:
                return slot
            slot = (slot + 1) & (self.capacity - 1)
        return -1

    def _fill(self, slot: int, code: int, key: K, value: V) -> None:
        self.codes[slot] = code
        self.stored_keys[slot] = key
        self.stored_values[slot] = value

    def _add(self, code: int, key: K, value: V) -> None:
        slot = code & (self.capacity - 1)
        while self.codes[slot]:
            slot = (slot + 1) & (self.capacity - 1)
        self._fill(slot, code, key, value)
        self.length += 1

    @cold
    def _grow(self) -> None:
        codes, keys, values, old_capacity = self.codes, self.stored_keys, self.stored_values, self.capacity
        self.capacity = max(2 * old_capacity, SMALLEST_CAPACITY)
        self.codes = new_array(int, self.capacity)
        self.stored_keys = new_array(K, self.capacity)  # type: ignore[misc]
        self.stored_values = new_array(V, self.capacity)  # type: ignore[misc]
        self.length = 0
        for slot in range(old_capacity):
            if codes[slot]:
                self._add(codes[slot], keys[slot], values[slot])
        free(codes)
        free(keys)
        free(values)
