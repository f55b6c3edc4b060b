"""Montgomery's product in digits of 52 bits, for a tier that multiplies a vector of those at once.

Each step adds one digit's product and the multiple of the modulus that clears the lowest digit, and drops that digit.
The lanes have bits to spare, so carries wait until the end. The lowest is worked out apart, since each step needs it.
"""

from samovar.lowlevel import (
    Address,
    Const,
    Ptr,
    inline,
    load_vector,
    multiply_high,
    reinterpret,
    scratch_array,
    splat,
    u64,
)
from samovar.spec.intrinsics import DECLINED
from samovar.targets.extensions import Tier
from samovar.vm.code.intrinsics.arrays import word_at
from samovar.vm.code.intrinsics.wide import indexes, widest_only

DIGIT_BITS, LIMB_BITS, LANES = 52, 64, 8
DIGIT_MASK = u64((1 << DIGIT_BITS) - 1)
WIDTHS = (3, 4, 5, 8, 10)  # In vectors: what moduli of 1,024, 1,536, 2,048, 3,072 and 4,096 bits need.
FEWEST_LIMBS = 12


@inline
def digits_of(limbs: Ptr[u64], shift: int, count: int, digits: Ptr[u64]) -> None:
    """Of the number moved up by less than a digit. A limb of zero follows its last."""
    digits[0] = limbs[0] << shift & DIGIT_MASK
    for digit in range(1, count):
        start = DIGIT_BITS * digit - shift
        digits[digit] = word_at(reinterpret(Address, limbs) + (start >> 3)) >> (start & 7) & DIGIT_MASK


@inline
def carry_into(digits: Ptr[u64], count: int, limbs: Ptr[u64]) -> None:
    carry, unwritten, start = u64(0), u64(0), 0
    for digit in range(count):
        total = digits[digit] + carry
        carry, total = total >> DIGIT_BITS, total & DIGIT_MASK
        limbs[start >> 6] = unwritten = unwritten | total << start
        if (start & 63) + DIGIT_BITS >= LIMB_BITS:
            unwritten = total >> LIMB_BITS - (start & 63)
        start += DIGIT_BITS
    limbs[start >> 6] = unwritten


@inline
def high_digit(left: u64, right: u64) -> u64:
    return multiply_high(left << LIMB_BITS - DIGIT_BITS, right)


@inline
def reduce_digits(
    tier: Const[Tier], width: Const[int], left: Ptr[u64], count: int, right: Ptr[u64], modulus: Ptr[u64], inverse: u64
) -> None:
    """The result replaces `left`, whose digits a zero follows."""
    zeros = splat(u64, LANES, u64(0))
    rights = [load_vector(right + LANES * part, LANES) for part in indexes(width)]
    moduli = [load_vector(modulus + LANES * part, LANES) for part in indexes(width)]
    sums = [tier.add_product(zeros, digits, zeros + left[0], False) for digits in rights]
    lowest = right[0] * left[0] & DIGIT_MASK
    for step in range(count):
        digit, following, multiple = left[step], left[step + 1], lowest * inverse & DIGIT_MASK
        known = sums[0].lane(1) + high_digit(right[0], digit) + (right[0] * following & DIGIT_MASK)
        known += lowest + DIGIT_MASK >> DIGIT_BITS
        lowest = known + high_digit(modulus[0], multiple) + (modulus[1] * multiple & DIGIT_MASK)
        cleared = [tier.add_product(sums[part], moduli[part], zeros + multiple, False) for part in indexes(width)]
        added = [tier.add_product(zeros, digits, zeros + following, False) for digits in rights]
        added = [tier.add_product(added[part], rights[part], zeros + digit, True) for part in indexes(width)]
        sums = [
            cleared[part].shuffle(cleared[part + 1] if part + 1 < width else zeros, indexes(LANES, 1))
            + tier.add_product(added[part], moduli[part], zeros + multiple, True)
            for part in indexes(width)
        ]
    for part, digits in enumerate(sums):
        digits.store(left + LANES * part)
    left[0] = lowest


@widest_only
def reduce_by_vectors(
    tier: Const[Tier], left: Ptr[u64], right: Ptr[u64], modulus: Ptr[u64], count: int, inverse: u64, result: Ptr[u64]
) -> int:
    """Each number is `count` limbs and a zero. The result, which may exceed the modulus, needs room for two more."""
    digits = (LIMB_BITS * count + DIGIT_BITS - 1) // DIGIT_BITS
    for width in WIDTHS:
        if count >= FEWEST_LIMBS and digits <= LANES * width:
            size = LANES * width + 1
            room = scratch_array(u64, 3 * size)
            digits_of(left, DIGIT_BITS * digits - LIMB_BITS * count, digits, room)
            digits_of(right, 0, digits, room + size)
            digits_of(modulus, 0, digits, room + 2 * size)
            reduce_digits(tier, width, room, digits, room + size, room + 2 * size, inverse)
            carry_into(room, digits + 1, result)
            return 0
    return DECLINED
