"""BigInteger's multiplications, on 64-bit limbs.

Java keeps a magnitude as ints, the most significant first. Each function turns its operands into limbs, the least
significant first, which quarters the number of products. It sums those by columns, so that none waits for a carry.
"""

from __future__ import annotations

from typing import NamedTuple

from samovar.lowlevel import (
    Ptr,
    Ref,
    i32,
    inline,
    multiply_high,
    scratch_array,
    scratch_scope,
    snippet,
    u32,
    u64,
)
from samovar.spec.intrinsics import DECLINED
from samovar.vm.code.intrinsics.montgomery import reduce_by_vectors
from samovar.vm.code.intrinsics.wide import kernel
from samovar.vm.heap.access import elements


@inline
def limbs_of(magnitude: Ref, length: int) -> Ptr[u64]:
    """A limb of zero follows them."""
    ints = elements(u32, magnitude)
    limbs = scratch_array(u64, length + 3 >> 1)
    for index in range(length >> 1):
        limbs[index] = u64(ints[length - 2 - 2 * index]) << 32 | u64(ints[length - 1 - 2 * index])
    if length & 1:
        limbs[length >> 1] = u64(ints[0])
    return limbs


@inline
def store_limbs(limbs: Ptr[u64], magnitude: Ref, length: int) -> None:
    ints = elements(u32, magnitude)
    for index in range(length >> 1):
        ints[length - 1 - 2 * index] = limbs[index]
        ints[length - 2 - 2 * index] = limbs[index] >> 32
    if length & 1:
        ints[0] = limbs[length >> 1]


@inline
def carried(left: u64, right: u64, high: u64) -> tuple[u64, u64]:
    """The sum, and `high` with its carry."""
    low = left + right
    return low, high + u64(low < right)


class Column(NamedTuple):
    """The sum of the products that have one weight, and of what earlier columns carried."""

    low: u64
    middle: u64
    high: u64

    @inline
    def plus_product(self, left: u64, right: u64) -> Column:
        low, upper = carried(self.low, left * right, multiply_high(left, right))
        middle, high = carried(self.middle, upper, self.high)
        return Column(low, middle, high)

    @inline
    def plus_products(self, left: Ptr[u64], right: Ptr[u64], place: int, start: int, end: int) -> Column:
        """Add left[index] * right[place - index] for each index in the range."""
        column = self
        for index in range(start, end):
            column = column.plus_product(left[index], right[place - index])
        return column

    @inline
    def plus_square(self, limbs: Ptr[u64], place: int, start: int) -> Column:
        """Each product off the diagonal comes twice."""
        half = empty_column().plus_products(limbs, limbs, place, start, place + 1 >> 1)
        low, carry = carried(self.low, half.low << 1, u64(0))
        middle, high = carried(self.middle, half.middle << 1 | half.low >> 63, half.high << 1 | half.middle >> 63)
        middle, high = carried(middle, carry, high + self.high)
        column = Column(low, middle, high)
        return column if place & 1 else column.plus_product(limbs[place >> 1], limbs[place >> 1])

    @inline
    def carry(self) -> Column:
        return Column(self.middle, self.high, u64(0))


@inline
def empty_column() -> Column:
    return Column(u64(0), u64(0), u64(0))


def is_less(left: Ptr[u64], right: Ptr[u64], count: int) -> bool:
    for index in reversed(range(count)):
        if left[index] != right[index]:
            return left[index] < right[index]
    return False


def subtract(left: Ptr[u64], right: Ptr[u64], count: int) -> u64:
    """left -= right. Give the borrow."""
    borrow = u64(0)
    for index in range(count):
        taken, borrow = carried(right[index], borrow, u64(0))
        borrow += u64(left[index] < taken)
        left[index] -= taken
    return borrow


@kernel
def multiply_into(left: Ref, left_length: int, right: Ref, right_length: int, result: Ref) -> Ref:
    with scratch_scope():
        left_limbs, left_count = limbs_of(left, left_length), left_length + 1 >> 1
        right_limbs, right_count = limbs_of(right, right_length), right_length + 1 >> 1
        is_square = left == right and left_length == right_length
        product = scratch_array(u64, left_count + right_count)
        column = empty_column()
        for place in range(left_count + right_count):
            start = max(0, place - right_count + 1)
            if is_square:
                column = column.plus_square(left_limbs, place, start)
            else:
                column = column.plus_products(left_limbs, right_limbs, place, start, min(place + 1, left_count))
            product[place] = column.low
            column = column.carry()
        store_limbs(product, result, left_length + right_length)
    return result


@inline
def reduce_by_columns(
    left: Ptr[u64], right: Ptr[u64], divisor: Ptr[u64], count: int, inverse: u64, limbs: Ptr[u64]
) -> None:
    """`limbs` takes the multiplier, and then the result."""
    column = empty_column()
    for place in range(2 * count):
        start = max(0, place - count + 1)
        if left == right:
            column = column.plus_square(left, place, start)
        else:
            column = column.plus_products(left, right, place, start, min(place + 1, count))
        column = column.plus_products(limbs, divisor, place, start, min(place, count))
        limbs[place] = column.low
        if place < count:
            limbs[place] *= inverse
            column = column.plus_product(limbs[place], divisor[0])
        column = column.carry()
    limbs[2 * count] = column.low


@kernel
def multiply_reduced(left: Ref, right: Ref, modulus: Ref, length: int, inverse: int, result: Ref) -> Ref:
    """Montgomery's product: add the multiple of the modulus that clears the low half, and keep the high half."""
    with scratch_scope():
        count, left_limbs, divisor = length >> 1, limbs_of(left, length), limbs_of(modulus, length)
        right_limbs = left_limbs if left == right else limbs_of(right, length)
        limbs = scratch_array(u64, 2 * count + 2)
        remainder = limbs + count
        if reduce_by_vectors(left_limbs, right_limbs, divisor, count, u64(inverse), remainder) == DECLINED:
            reduce_by_columns(left_limbs, right_limbs, divisor, count, u64(inverse), limbs)
        overflow = remainder[count]
        while overflow != 0 or not is_less(remainder, divisor, count):
            overflow -= subtract(remainder, divisor, count)
        store_limbs(remainder, result, length)
    return result


# The callers of these have checked every length.


@snippet
def multiply_magnitudes(left: Ref, left_length: i32, right: Ref, right_length: i32, result: Ref) -> Ref:
    return multiply_into(left, left_length, right, right_length, result)


@snippet
def square_magnitude(magnitude: Ref, length: i32, result: Ref, _result_length: i32) -> Ref:
    return multiply_into(magnitude, length, magnitude, length, result)


@snippet
def montgomery_multiply(left: Ref, right: Ref, modulus: Ref, length: i32, inverse: int, result: Ref) -> Ref:
    return multiply_reduced(left, right, modulus, length, inverse, result)


@snippet
def montgomery_square(magnitude: Ref, modulus: Ref, length: i32, inverse: int, result: Ref) -> Ref:
    return montgomery_multiply(magnitude, magnitude, modulus, length, inverse, result)
