"""ChaCha20 and Poly1305 (RFC 8439). Each lane of a vector works on a block of its own."""

from typing import Any

from samovar.lowlevel import (
    Address,
    Const,
    Ptr,
    Ref,
    build_time,
    i32,
    inline,
    load_vector,
    local_array,
    reinterpret,
    snippet,
    splat,
    u8,
    u32,
    u64,
    vector,
)
from samovar.spec.intrinsics import DECLINED
from samovar.targets.extensions import BLOCK, Tier
from samovar.vm.code.intrinsics.arrays import holds, word_at
from samovar.vm.code.intrinsics.wide import V, indexes, kernel, lanes_of
from samovar.vm.heap.access import elements

WORDS = 16
COUNTER_WORD = 12
DOUBLE_ROUNDS = 10
ROTATIONS = (16, 12, 8, 7)

LIMBS = 5
LIMB_BITS = 26
LIMB_MASK = (1 << LIMB_BITS) - 1
HALF_MASK = (1 << 32) - 1
WRAP = 5  # 2 ** 130, in the field.
# Eight times the modulus, in limbs that are larger than any that Java leaves negative.
ZERO = (8 * (LIMB_MASK + 1 - WRAP), *[8 * LIMB_MASK] * (LIMBS - 1))
FEWEST_VECTORS = 3  # That repay the powers of the key.


@inline
def mixed(total: V, addend: V, other: V, rotation: Const[int]) -> tuple[V, V]:
    changed: Any = other ^ total + addend
    return total + addend, changed << rotation | changed >> 32 - rotation  # type: ignore[return-value]


@inline
def quarter_round(a: V, b: V, c: V, d: V) -> tuple[V, V, V, V]:
    a, d = mixed(a, b, d, ROTATIONS[0])
    c, b = mixed(c, d, b, ROTATIONS[1])
    a, d = mixed(a, b, d, ROTATIONS[2])
    c, b = mixed(c, d, b, ROTATIONS[3])
    return a, b, c, d


@inline
def column_round(state: Any, slant: Const[int]) -> Any:
    """The state is four rows of four. With a slant of 1, the columns are its diagonals."""
    columns = [
        quarter_round(*[state[4 * row + (column + slant * row) % 4] for row in indexes(4)]) for column in indexes(4)
    ]
    return [columns[(word - slant * (word // 4)) % 4][word // 4] for word in indexes(WORDS)]


@build_time
def interleaving(lanes: int, half: int) -> tuple[int, ...]:
    return tuple(half * lanes // 2 + lane // 2 + lanes * (lane % 2) for lane in range(lanes))


@kernel
def key_stream(tier: Const[Tier], start: Ptr[u32], stream: Address) -> int:
    """As many blocks as a vector has words."""
    initial = [
        splat(u32, tier.size // 4, start[word]) + (vector(u32, *indexes(tier.size // 4)) if word == COUNTER_WORD else 0)
        for word in indexes(WORDS)
    ]
    state = [words for words in initial]
    for _ in range(DOUBLE_ROUNDS):
        state = column_round(column_round(state, 0), 1)
    state = [words + first for words, first in zip(state, initial, strict=True)]
    for _ in indexes(4):  # Four perfect shuffles put each block's words together.
        state = [
            state[word // 2].shuffle(state[word // 2 + WORDS // 2], interleaving(tier.size // 4, word % 2))
            for word in indexes(WORDS)
        ]
    for position, words in enumerate(state):
        reinterpret(lanes_of(u8, tier.size), words).store(stream + tier.size * position)
    return WORDS * tier.size


@snippet
def chacha_blocks(start: Ref, stream: Ref) -> int:
    """Its caller has checked that there is room for 16 blocks, and takes as many bytes as this gives."""
    return key_stream(elements(u32, start), elements(u8, stream))


@inline
def limbs_of(low: Any, high: Any) -> Any:
    """Of a block, with the bit that follows it."""
    return [
        low & LIMB_MASK,
        low >> 26 & LIMB_MASK,
        (low >> 52 | high << 12) & LIMB_MASK,
        high >> 14 & LIMB_MASK,
        high >> 40 | 1 << 24,
    ]


@inline
def carried(a: Any, b: Any, c: Any, d: Any, e: Any) -> Any:
    """The same number, with limbs of at most 27 bits. Two chains of carries run side by side."""
    a, b, d, e = a & LIMB_MASK, b + (a >> LIMB_BITS), d & LIMB_MASK, e + (d >> LIMB_BITS)
    b, c, e, a = b & LIMB_MASK, c + (b >> LIMB_BITS), e & LIMB_MASK, a + (e >> LIMB_BITS) + (e >> LIMB_BITS << 2)
    c, d, a, b = c & LIMB_MASK, d + (c >> LIMB_BITS), a & LIMB_MASK, b + (a >> LIMB_BITS)
    return [a, b, c, d & LIMB_MASK, e + (d >> LIMB_BITS)]


@inline
def product_limb(left: Any, right: Any, limb: Const[int]) -> Any:
    """The masks tell LLVM that the factors are short."""
    total = (left[0] & HALF_MASK) * (right[limb] & HALF_MASK)
    for index in indexes(LIMBS - 1, 1):
        factor = right[limb - index] if index <= limb else right[LIMBS + limb - index] * WRAP
        total += (left[index] & HALF_MASK) * (factor & HALF_MASK)
    return total


@inline
def times(left: Any, right: Any) -> Any:
    return carried(*[product_limb(left, right, limb) for limb in indexes(LIMBS)])


@inline
def plus(left: Any, right: Any) -> Any:
    return [first + second for first, second in zip(left, right, strict=True)]


@inline
def limbs_at(lanes: Const[int], data: Address) -> Any:
    first, second = [
        reinterpret(lanes_of(u64, lanes), load_vector(data + 8 * lanes * half, 8 * lanes)) for half in (0, 1)
    ]
    return limbs_of(first.shuffle(second, every_other(lanes, 0)), first.shuffle(second, every_other(lanes, 1)))


@build_time
def every_other(lanes: int, first: int) -> tuple[int, ...]:
    return tuple(range(first, 2 * lanes, 2))


@inline
def absorb_vectors(lanes: Const[int], total: Any, key: Any, data: Address, count: int) -> Any:
    """Horner's rule in each lane, on at least one vector. Then each lane takes the powers that it lacks."""
    lacking, power = local_array(u64, LIMBS * lanes), plus(key, [0] * LIMBS)
    for lane in reversed(range(lanes)):
        for limb in indexes(LIMBS):
            lacking[limb * lanes + lane] = power[limb]
        if lane > 0:
            power = times(power, key)
    stride = [splat(u64, lanes, limb) for limb in power]
    sums = plus(limbs_at(lanes, data), [vector(u64, limb, *[0] * (lanes - 1)) for limb in total])
    for index in range(lanes, count, lanes):
        sums = plus(times(sums, stride), limbs_at(lanes, data + BLOCK * index))
    sums = times(sums, [load_vector(lacking + limb * lanes, lanes) for limb in indexes(LIMBS)])
    return carried(*[limb.sum() for limb in sums])


@inline
def unsigned_limbs(limbs: Ptr[u64]) -> Any:
    return carried(*[limbs[limb] + u64(ZERO[limb]) for limb in indexes(LIMBS)])


@kernel
def absorb(tier: Const[Tier], data: Address, count: int, total_limbs: Ptr[u64], key_limbs: Ptr[u64]) -> int:
    total, key, done = unsigned_limbs(total_limbs), unsigned_limbs(key_limbs), 0
    if count >= FEWEST_VECTORS * tier.size // 8:
        done = count & -(tier.size // 8)
        total = absorb_vectors(tier.size // 8, total, key, data, done)
    for index in range(done, count):
        total = times(plus(total, limbs_of(word_at(data + BLOCK * index), word_at(data + BLOCK * index + 8))), key)
    for limb in indexes(LIMBS):
        total_limbs[limb] = total[limb]
    return 0


@snippet
def poly1305_blocks(_mac: Ref, data: Ref, start: i32, size: i32, total: Ref, key: Ref) -> int:
    """Its caller has checked that both numbers have five limbs."""
    if not holds(data, u8, start, size):
        return DECLINED
    return absorb(elements(u8, data) + start, size // BLOCK, elements(u64, total), elements(u64, key))
