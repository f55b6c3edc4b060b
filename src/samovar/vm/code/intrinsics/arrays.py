"""Comparing, hashing and copying ranges of arrays.

Ranges are checked again here, because a StringBuilder that threads race on can pass any range.
"""

from collections.abc import Callable
from typing import TypeVar

from samovar.lowlevel import (
    Address,
    Const,
    Ptr,
    Ref,
    build_time,
    copy_bytes,
    fill_bytes,
    i8,
    i16,
    i32,
    inline,
    load_vector,
    noinline,
    reinterpret,
    size_of,
    snippet,
    splat,
    trailing_zeros,
    u8,
    u16,
    u64,
    vector,
)
from samovar.spec.intrinsics import DECLINED
from samovar.spec.layout import Kind
from samovar.targets.extensions import Tier
from samovar.vm.code.intrinsics.wide import kernel
from samovar.vm.heap.access import array_length, elements
from samovar.vm.linking.classes import class_of

T = TypeVar("T", bound=int)

WORD = 8
LONG_RUN = 64  # Bytes or elements, from which a kernel repays its call.
LONGEST_COPY = 1 << 20  # A longer one takes long enough for the real method's overhead not to matter.
HASH_FACTOR = 31
HASH_LANES = 32
HASH_WEIGHTS = tuple(pow(HASH_FACTOR, power, 1 << 32) for power in reversed(range(HASH_LANES)))
HASH_STEP = pow(HASH_FACTOR, HASH_LANES, 1 << 32)


@inline
def holds(array: Ref, kind: type[T], start: int, count: int) -> bool:
    """Whether the array's bytes have that range of this kind of element."""
    size = array_length(array) << class_of(array).shape.element_shift
    return start | count >= 0 and (start + count) * size_of(kind) <= size


@inline
def word_at(address: Address) -> u64:
    return reinterpret(Ptr[u64], address).load_little_endian()


@kernel
def equal_run(_tier: Const[Tier], left: Address, right: Address, size: int) -> int:
    """How many bytes agree before the first that does not. There are at least LONG_RUN."""
    position = 0
    while True:
        unequal = load_vector(left + position, LONG_RUN).unequal_lanes(load_vector(right + position, LONG_RUN))
        if unequal != 0:
            return position + trailing_zeros(unequal)
        if position == size - LONG_RUN:
            return size
        position = min(position + LONG_RUN, size - LONG_RUN)


@inline
def equal_words(left: Address, right: Address, size: int) -> int:
    """Like `equal_run`, for any size. It reads, and may count, up to the next multiple of a word."""
    if size >= LONG_RUN:
        return equal_run(left, right, size)
    position = 0
    while position < size:
        difference = word_at(left + position) ^ word_at(right + position)
        if difference != 0:
            return position + (trailing_zeros(difference) >> 3)
        position += WORD
    return position


@snippet
def find_mismatch(left: Ref, left_offset: int, right: Ref, right_offset: int, length: i32, shift: i32) -> int:
    """The index of the first difference, or else the complement of how many elements are left to the caller."""
    size = length << shift & -WORD
    same = equal_words(left.address + left_offset, right.address + right_offset, size)
    return same >> shift if same < size else ~(length - (size >> shift))


@build_time
def hasher(kind: type[int]) -> Callable[[Ref, int, int, int], int]:
    def hash_blocks(array: Ref, start: int, end: int, code: int) -> int:
        """Horner's rule in each lane, on a whole number of blocks."""
        sums = splat(i32, HASH_LANES, 0)
        for position in range(start, end, HASH_LANES):
            sums = sums * HASH_STEP + load_vector(elements(kind, array) + position, HASH_LANES).convert(i32)
            code *= HASH_STEP
        return code + (sums * vector(i32, *HASH_WEIGHTS)).sum()

    @noinline
    def hash_range(array: Ref, start: int, count: int, code: int) -> int:
        if not holds(array, kind, start, count):
            return DECLINED
        values, end = elements(kind, array), start + count
        if count >= LONG_RUN:
            code = hash_long(array, start, end - count % HASH_LANES, code)
            start = end - count % HASH_LANES
        while start + 4 <= end:  # Only the last sum waits for the step before.
            pairs = values[start] * HASH_FACTOR + values[start + 1], values[start + 2] * HASH_FACTOR + values[start + 3]
            code = code * HASH_FACTOR**4 + (pairs[0] * HASH_FACTOR**2 + pairs[1])
            start += 4
        while start < end:
            code = code * HASH_FACTOR + values[start]
            start += 1
        return i32(code)

    hash_blocks.__qualname__, hash_range.__qualname__ = f"hash_{kind.__name__}_blocks", f"hash_{kind.__name__}_range"
    hash_long = kernel(hash_blocks)
    return hash_range


# Booleans stand for unsigned bytes, and chars may lie in an array of bytes.
HASHED = ((Kind.BOOLEAN, u8), (Kind.BYTE, i8), (Kind.CHAR, u16), (Kind.SHORT, i16), (Kind.INT, i32))
HASHERS = tuple((kind, hasher(element)) for kind, element in HASHED)


@snippet
def hash_array(array: Ref, start: i32, count: i32, initial: i32, kind: i32) -> int:
    for known, hash_range in HASHERS:
        if kind == known:
            return hash_range(array, start, count, initial)
    return DECLINED


@snippet
def copy_memory(_unsafe: Ref, source: Ref, source_offset: int, target: Ref, target_offset: int, size: int) -> int:
    if size > LONGEST_COPY:
        return DECLINED
    copy_bytes(target.address + target_offset, source.address + source_offset, size)
    return 0


@snippet
def set_memory(_unsafe: Ref, target: Ref, offset: int, size: int, byte: i32) -> int:
    if size > LONGEST_COPY:
        return DECLINED
    fill_bytes(target.address + offset, byte, size)
    return 0
