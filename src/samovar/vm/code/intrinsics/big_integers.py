"""BigInteger's multiplications, on 64-bit limbs.

Java keeps a magnitude as ints, the most significant first. Each function turns its operands into limbs, the least
significant first, which quarters the number of products.
"""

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
from samovar.vm.code.intrinsics.wide import kernel
from samovar.vm.heap.access import elements


@inline
def limbs_of(magnitude: Ref, length: int) -> Ptr[u64]:
    ints = elements(u32, magnitude)
    limbs = scratch_array(u64, length + 1 >> 1)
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
    return low, high + u64(low < left)


@inline
def add_row(total: Ptr[u64], limbs: Ptr[u64], count: int, factor: u64) -> u64:
    """total += limbs * factor. Give the limb that is carried out."""
    carry = u64(0)
    for index in range(count):
        low, high = carried(limbs[index] * factor, total[index], multiply_high(limbs[index], factor))
        total[index], carry = carried(low, carry, high)
    return carry


@inline
def product_of(left: Ptr[u64], left_count: int, right: Ptr[u64], right_count: int) -> Ptr[u64]:
    product = scratch_array(u64, left_count + right_count)
    for row in range(right_count):
        product[row + left_count] = add_row(product + row, left, left_count, right[row])
    return product


@inline
def square_of(limbs: Ptr[u64], count: int) -> Ptr[u64]:
    """Sum the products above the diagonal, double that, and add the diagonal."""
    square = scratch_array(u64, 2 * count)
    for row in range(count):
        square[row + count] = add_row(square + 2 * row + 1, limbs + row + 1, count - row - 1, limbs[row])
    shifted_out, carry = u64(0), u64(0)
    for index in range(count):
        first, second = square[2 * index], square[2 * index + 1]
        low, high = carried(limbs[index] * limbs[index], carry, multiply_high(limbs[index], limbs[index]))
        square[2 * index], high = carried(low, first << 1 | shifted_out, high)
        square[2 * index + 1], carry = carried(high, second << 1 | first >> 63, u64(0))
        shifted_out = second >> 63
    return square


@inline
def reduce_into(product: Ptr[u64], modulus: Ref, length: int, inverse: int, result: Ref) -> None:
    """Montgomery's reduction: add the multiple of the modulus that clears the low half, and keep the high half."""
    count = length >> 1
    divisor = limbs_of(modulus, length)
    overflow = u64(0)
    for row in range(count):
        carry = add_row(product + row, divisor, count, product[row] * u64(inverse))
        top, overflow = carried(carry, overflow, u64(0))
        product[row + count], overflow = carried(top, product[row + count], overflow)
    remainder = product + count
    while overflow != 0 or not is_less(remainder, divisor, count):
        overflow -= subtract(remainder, divisor, count)
    store_limbs(remainder, result, length)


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
        left_limbs, right_limbs = limbs_of(left, left_length), limbs_of(right, right_length)
        if left_length >= right_length:
            product = product_of(left_limbs, left_length + 1 >> 1, right_limbs, right_length + 1 >> 1)
        else:
            product = product_of(right_limbs, right_length + 1 >> 1, left_limbs, left_length + 1 >> 1)
        store_limbs(product, result, left_length + right_length)
    return result


@kernel
def square_into(magnitude: Ref, length: int, result: Ref) -> Ref:
    with scratch_scope():
        store_limbs(square_of(limbs_of(magnitude, length), length + 1 >> 1), result, 2 * length)
    return result


@kernel
def multiply_reduced(left: Ref, right: Ref, modulus: Ref, length: int, inverse: int, result: Ref) -> Ref:
    with scratch_scope():
        limbs, count = limbs_of(left, length), length >> 1
        product = square_of(limbs, count) if left == right else product_of(limbs, count, limbs_of(right, length), count)
        reduce_into(product, modulus, length, inverse, result)
    return result


# The callers of these have checked every length.


@snippet
def multiply_magnitudes(left: Ref, left_length: i32, right: Ref, right_length: i32, result: Ref) -> Ref:
    return multiply_into(left, left_length, right, right_length, result)


@snippet
def square_magnitude(magnitude: Ref, length: i32, result: Ref, _result_length: i32) -> Ref:
    return square_into(magnitude, length, result)


@snippet
def montgomery_multiply(left: Ref, right: Ref, modulus: Ref, length: i32, inverse: int, result: Ref) -> Ref:
    return multiply_reduced(left, right, modulus, length, inverse, result)


@snippet
def montgomery_square(magnitude: Ref, modulus: Ref, length: i32, inverse: int, result: Ref) -> Ref:
    return montgomery_multiply(magnitude, magnitude, modulus, length, inverse, result)
