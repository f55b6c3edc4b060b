"""The two steps of DualPivotQuicksort that it offers to the VM, done without a branch on the data.

Floats arrive with no NaN and no negative zero, so `<` orders them.
"""

import math
from typing import TypeVar

from samovar.lowlevel import Const, Ptr, Ref, f32, i32, inline, local_array, snippet, u8
from samovar.spec.intrinsics import DECLINED
from samovar.spec.layout import KIND_SHIFTS, Kind
from samovar.vm.code.intrinsics.wide import kernel
from samovar.vm.heap.access import array_length, elements
from samovar.vm.heap.allocation import try_new_array
from samovar.vm.linking.arrays import primitive_array_class
from samovar.vm.linking.classes import class_of
from samovar.vm.threads.thread import current_thread

T = TypeVar("T", bound=float)

# Each kind of element, with its type and its greatest value.
SORTED = (
    (Kind.INT, i32, 2**31 - 1),
    (Kind.LONG, int, 2**63 - 1),
    (Kind.FLOAT, f32, math.inf),
    (Kind.DOUBLE, float, math.inf),
)
LONGEST_RANKED = 192
RANKING_STEP = 16
LONGEST_PARTITIONED = 1 << 24  # Any longer would keep a safepoint waiting.


@inline
def sort_by_rank(kind: type[T], values: Ptr[T], count: int, greatest: Const[float]) -> None:
    """Put each value after those that are less, which vectors count. Equal values take the places that follow."""
    copy, taken = local_array(kind, LONGEST_RANKED), local_array(u8, LONGEST_RANKED)
    for position in range(count):
        copy[position] = values[position]
    padded = count + RANKING_STEP - 1 & -RANKING_STEP
    for position in range(count, padded):
        copy[position] = greatest  # type: ignore[assignment]
    for position in range(count):
        rank = 0
        for start in range(0, padded, RANKING_STEP):
            for lane in range(RANKING_STEP):
                rank += int(copy[start + lane] < copy[position])
        values[rank + taken[rank]] = copy[position]
        taken[rank] += 1


@kernel
def sort_range(array: Ref, low: int, high: int) -> int:
    for known, kind, greatest in SORTED:
        if class_of(array).element_kind == known and 0 <= low < high <= min(array_length(array), low + LONGEST_RANKED):
            sort_by_rank(kind, elements(kind, array) + low, high - low, greatest)
            return 0
    return 0 if low == high else DECLINED


@snippet
def sort_short(_element: Ref, array: Ref, _offset: int, low: i32, high: i32) -> int:
    return sort_range(array, low, high)


@inline
def gather_below(values: Ptr[T], low: int, high: int, pivot: T, takes_equal: bool) -> int:
    """Move the values below the pivot to the front, and give where the others start."""
    for position in range(low, high):
        value = values[position]
        values[position] = values[low]
        values[low] = value
        low += int(value <= pivot if takes_equal else value < pivot)
    return low


@inline
def swap(values: Ptr[T], first: int, second: int) -> None:
    values[first], values[second] = values[second], values[first]


@inline
def partition_values(values: Ptr[T], low: int, high: int, first: int, second: int) -> tuple[int, int]:
    """With two pivots, give where they end up. With one, give the range of the values that equal it."""
    lesser, greater = values[first], values[second]
    if first == second:
        lower = gather_below(values, low, high, lesser, False)
        return lower, gather_below(values, lower, high, lesser, True)
    swap(values, low, first)
    swap(values, high - 1, second)
    lower = gather_below(values, low + 1, high - 1, lesser, False) - 1
    upper = gather_below(values, lower + 1, high - 1, greater, True)
    swap(values, low, lower)
    swap(values, high - 1, upper)
    return lower, upper


@kernel
def partition_range(array: Ref, low: int, high: int, first: int, second: int) -> int:
    if not 0 <= low < first <= second < high - 1 < min(array_length(array), low + LONGEST_PARTITIONED):
        return DECLINED
    bounds = try_new_array(current_thread().mutator, primitive_array_class(Kind.INT), 2, KIND_SHIFTS[Kind.INT])
    for known, kind, _ in SORTED:
        if bounds and class_of(array).element_kind == known:
            lower, upper = partition_values(elements(kind, array), low, high, first, second)
            elements(i32, bounds)[0], elements(i32, bounds)[1] = lower, upper
            return bounds.bits
    return DECLINED


@snippet
def partition(_element: Ref, array: Ref, _offset: int, low: i32, high: i32, first: i32, second: i32) -> int:
    return partition_range(array, low, high, first, second)
