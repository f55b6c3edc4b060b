"""A digest of a class file's bytes, which names a class from one run to the next. It is SHA-256, cut to 128 bits."""

from __future__ import annotations

from itertools import count, islice
from math import isqrt

from samovar.lowlevel import (
    Address,
    Ptr,
    build_time,
    copy_bytes,
    inline,
    local_array,
    reinterpret,
    rotate_left,
    u8,
    u32,
    u64,
)
from samovar.vm.classfile.constants import u4_at
from samovar.vm.classfile.file import ClassFile

BLOCK_SIZE = 64
ROUNDS = 64
LENGTH_SIZE = 8
END_MARK = 0x80


@build_time
def _cube_root(number: int) -> int:
    root = 0
    for bit in reversed(range(number.bit_length() // 3 + 1)):
        if (root | 1 << bit) ** 3 <= number:
            root |= 1 << bit
    return root


# FIPS 180-4 takes its constants from the fractional parts of the roots of the first primes.
_PRIMES = tuple(islice((n for n in count(2) if all(n % d for d in range(2, n))), ROUNDS))
_INITIAL_STATE = tuple(isqrt(prime << 64) & 0xFFFFFFFF for prime in _PRIMES[:8])
_ROUND_CONSTANTS = tuple(_cube_root(prime << 96) & 0xFFFFFFFF for prime in _PRIMES)


def content_digest(file: ClassFile) -> tuple[u64, u64]:
    """The high and low words. They are computed on first use, and neither is ever zero."""
    if not file.digest_high or not file.digest_low:
        state = local_array(u32, 8)
        _sha256(file.content.start, len(file.content), state)
        file.digest_high = u64(state[0]) << 32 | state[1] | 1
        file.digest_low = u64(state[2]) << 32 | state[3] | 1
    return file.digest_high, file.digest_low


def _sha256(start: Address, length: int, state: Ptr[u32]) -> None:
    for index in range(8):
        state[index] = _INITIAL_STATE[index]
    whole = length - length % BLOCK_SIZE
    for offset in range(0, whole, BLOCK_SIZE):
        _absorb(state, start + offset)
    padding = local_array(u8, 2 * BLOCK_SIZE)
    copy_bytes(padding, start + whole, length - whole)
    padding[length - whole] = END_MARK
    padded = BLOCK_SIZE if length - whole + LENGTH_SIZE < BLOCK_SIZE else 2 * BLOCK_SIZE
    reinterpret(Ptr[int], padding + (padded - LENGTH_SIZE)).store_big_endian(8 * length)
    for offset in range(0, padded, BLOCK_SIZE):
        _absorb(state, padding + offset)


@inline
def _rotate(word: int, distance: int) -> int:
    return rotate_left(word, 32 - distance, 32)


def _absorb(state: Ptr[u32], block: Address) -> None:
    schedule = local_array(u32, ROUNDS)
    for index in range(16):
        schedule[index] = u4_at(block + 4 * index)
    for index in range(16, ROUNDS):
        far, near = schedule[index - 15], schedule[index - 2]
        mixed_far = _rotate(far, 7) ^ _rotate(far, 18) ^ far >> 3
        mixed_near = _rotate(near, 17) ^ _rotate(near, 19) ^ near >> 10
        schedule[index] = schedule[index - 16] + mixed_far + schedule[index - 7] + mixed_near
    a, b, c, d, e, f, g, h = state[0], state[1], state[2], state[3], state[4], state[5], state[6], state[7]
    for index in range(ROUNDS):
        choice = h + (_rotate(e, 6) ^ _rotate(e, 11) ^ _rotate(e, 25)) + (e & f ^ ~e & g)
        choice += _ROUND_CONSTANTS[index] + schedule[index]
        majority = (_rotate(a, 2) ^ _rotate(a, 13) ^ _rotate(a, 22)) + (a & b ^ a & c ^ b & c)
        a, b, c, d, e, f, g, h = u32(choice + majority), a, b, c, u32(d + choice), e, f, g
    state[0] += a
    state[1] += b
    state[2] += c
    state[3] += d
    state[4] += e
    state[5] += f
    state[6] += g
    state[7] += h
