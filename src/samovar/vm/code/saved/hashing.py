"""A fast 64-bit hash. It tells apart what differs by accident: only its owner can write to the cache."""

from __future__ import annotations

from samovar.lowlevel import Address, Ptr, bytes_of, inline, multiply_high, reinterpret, u64

# The fractional parts of the golden ratio and of the square root of 3.
FIRST_MIXER = u64(0x9E3779B97F4A7C15)
SECOND_MIXER = u64(0xBB67AE8584CAA73B)
STRIDE = 16


@inline
def combine(seed: int, value: int) -> int:
    """Fold a full product. The operands are added back, so that a zero factor loses nothing."""
    left, right = u64(seed) ^ FIRST_MIXER, u64(value) ^ SECOND_MIXER
    return int((left * right ^ multiply_high(left, right)) + left - right)


def hash_bytes(seed: int, start: Address, size: int) -> int:
    other = size
    whole = size - size % STRIDE
    for offset in range(0, whole, STRIDE):
        words = reinterpret(Ptr[int], start + offset)
        seed = combine(seed, words.load_unaligned())
        other = combine(other, (words + 1).load_unaligned())
    tail = 0
    for offset in range(whole, size):
        tail = tail << 8 | start[offset]
        if offset - whole == STRIDE // 2 - 1:
            seed = combine(seed, tail)
    return combine(combine(seed, tail), other)


def hash_text(seed: int, text: str) -> int:
    return hash_bytes(seed, bytes_of(text), len(text))
