"""The two steps of DualPivotQuicksort that it offers to the VM, done without a branch on the data.

Floats arrive with no NaN and no negative zero, so their bits order them, once a negative one's are flipped.
"""

from typing import Any, TypeVar

from samovar.lowlevel import (
    Const,
    Ptr,
    Ref,
    bit_count,
    build_time,
    i32,
    inline,
    load_vector,
    local_array,
    size_of,
    snippet,
    splat,
)
from samovar.spec.intrinsics import DECLINED
from samovar.spec.layout import KIND_SHIFTS, Kind
from samovar.targets.extensions import Tier, absent
from samovar.vm.code.intrinsics.wide import kernel
from samovar.vm.heap.access import array_length, elements
from samovar.vm.heap.allocation import try_new_array
from samovar.vm.linking.arrays import primitive_array_class
from samovar.vm.linking.classes import class_of
from samovar.vm.threads.thread import current_thread

T = TypeVar("T", bound=int)

SORTED = ((Kind.INT, i32, False), (Kind.LONG, int, False), (Kind.FLOAT, i32, True), (Kind.DOUBLE, int, True))
LONGEST_RANKED = 192
RANKING_STEP = 32
HELD = 3  # Vectors that partitioning keeps in registers.
LONGEST_PARTITIONED = 1 << 24  # Any longer would keep a safepoint waiting.


@inline
def key_of(kind: type[T], is_float: Const[bool], bits: Any) -> Any:
    """Of one value or of a vector. It is its own inverse."""
    return bits ^ bits >> 8 * size_of(kind) - 1 & greatest(kind) if is_float else bits


@build_time
def greatest(kind: type[int]) -> int:
    return (1 << 8 * size_of(kind) - 1) - 1


@inline
def sort_by_rank(kind: type[T], is_float: Const[bool], values: Ptr[T], count: int) -> None:
    """Put each value after those that are less, which vectors count. Equal values leave gaps, which are then filled."""
    keys = local_array(kind, LONGEST_RANKED + RANKING_STEP)
    for position in range(count):
        keys[position] = key_of(kind, is_float, values[position])
        values[position] = ~greatest(kind)  # type: ignore[assignment]
    splat(kind, RANKING_STEP, greatest(kind)).store(keys + count)  # type: ignore[arg-type]
    for position in range(count):
        rank, start = 0, 0
        while start < count:
            rank += bit_count(load_vector(keys + start, RANKING_STEP).less_lanes(keys[position]))
            start += RANKING_STEP
        values[rank] = keys[position]
    key = values[0]
    for position in range(count):
        key = max(key, values[position])
        values[position] = key_of(kind, is_float, key)


@kernel
def sort_range(_tier: Const[Tier], array: Ref, low: int, high: int) -> int:
    for known, kind, is_float in SORTED:
        if class_of(array).element_kind == known and 0 <= low < high <= min(array_length(array), low + LONGEST_RANKED):
            sort_by_rank(kind, is_float, elements(kind, array) + low, high - low)
            return 0
    return 0 if low == high else DECLINED


@snippet
def sort_short(_element: Ref, array: Ref, _offset: int, low: i32, high: i32) -> int:
    return sort_range(array, low, high)


@inline
def gather_vectors(
    tier: Const[Tier], kind: type[T], is_float: Const[bool], values: Ptr[T], count: int, last: int
) -> int:
    """As `gather_through`, for HELD vectors or more. Each is parted, and stored at both ends.

    A few are read ahead to make room, and the next is read at the end that has less of it, so both have enough.
    """
    size = tier.size // size_of(kind)
    front, back, unread, unread_end = 0, count, 2 * size, count - size
    held = [load_vector(values + start, tier.size // size_of(kind)) for start in (front, unread_end)]
    current = load_vector(values + size, tier.size // size_of(kind))

    def place(vector: Any, front: int, back: int) -> tuple[int, int]:
        greater = key_of(kind, is_float, vector).greater_lanes(last)
        parted = tier.part_lanes(kind, vector, ~greater & (1 << size) - 1)
        parted.store(values + front)
        parted.store(values + back - size)
        return front + size - bit_count(greater), back - bit_count(greater)

    while unread < unread_end:
        step = size * int(2 * (unread - front) <= HELD * size)
        unread_end -= size - step
        following = load_vector(values + (unread if step else unread_end), tier.size // size_of(kind))
        unread += step
        front, back = place(current, front, back)
        current = following
    for vector in (current, *held):
        front, back = place(vector, front, back)
    return front


@inline
def gather_through(
    tier: Const[Tier], kind: type[T], is_float: Const[bool], values: Ptr[T], low: int, high: int, last: int
) -> int:
    """Move the values whose keys are at most `last` to the front, and give where the others start."""
    start = low
    if tier.part_lanes is not absent and high - low >= HELD * tier.size // size_of(kind):
        start += high - low & -(tier.size // size_of(kind))
        low += gather_vectors(tier, kind, is_float, values + low, start - low, last)
    for position in range(start, high):
        value = values[position]
        values[position] = values[low]
        values[low] = value
        low += int(key_of(kind, is_float, value) <= last)
    return low


@inline
def swap(values: Ptr[T], first: int, second: int) -> None:
    values[first], values[second] = values[second], values[first]


@inline
def partition_values(
    tier: Const[Tier],
    kind: type[T],
    is_float: Const[bool],
    values: Ptr[T],
    low: int,
    high: int,
    first: int,
    second: int,
) -> tuple[int, int]:
    """With two pivots, give where they end up. With one, give the range of the values that equal it."""
    lesser, greater = key_of(kind, is_float, values[first]), key_of(kind, is_float, values[second])
    ends = int(first != second)
    if ends:
        swap(values, low, first)
        swap(values, high - 1, second)
    lower = low + ends
    if lesser > ~greatest(kind):
        lower = gather_through(tier, kind, is_float, values, lower, high - ends, lesser - 1)
    upper = gather_through(tier, kind, is_float, values, lower, high - ends, greater)
    if ends:
        swap(values, low, lower - 1)
        swap(values, high - 1, upper)
    return lower - ends, upper


@kernel
def partition_range(tier: Const[Tier], array: Ref, low: int, high: int, first: int, second: int) -> int:
    if not 0 <= low < first <= second < high - 1 < min(array_length(array), low + LONGEST_PARTITIONED):
        return DECLINED
    bounds = try_new_array(current_thread().mutator, primitive_array_class(Kind.INT), 2, KIND_SHIFTS[Kind.INT])
    for known, kind, is_float in SORTED:
        if bounds and class_of(array).element_kind == known:
            lower, upper = partition_values(tier, kind, is_float, elements(kind, array), low, high, first, second)
            elements(i32, bounds)[0], elements(i32, bounds)[1] = lower, upper
            return bounds.bits
    return DECLINED


@snippet
def partition(_element: Ref, array: Ref, _offset: int, low: i32, high: i32, first: i32, second: i32) -> int:
    return partition_range(array, low, high, first, second)
