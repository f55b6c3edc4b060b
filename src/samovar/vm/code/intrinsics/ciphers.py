"""AES and its modes, and GCM's hash, where the CPU has instructions for them. Otherwise their bytecode runs."""

from enum import Enum, auto
from typing import Any

from samovar.lowlevel import Address, Const, Ptr, Ref, build_time, i32, inline, snippet, u8, u64, vector
from samovar.spec.intrinsics import DECLINED
from samovar.targets.extensions import BLOCK, Halves, Tier
from samovar.vm.code.intrinsics.arrays import holds
from samovar.vm.code.intrinsics.blocks import (
    WAYS,
    Blocks,
    block_of,
    blocks_at,
    in_each_block,
    repeated,
    shuffled_bytes,
    store_blocks,
)
from samovar.vm.code.intrinsics.wide import NARROWEST, Kernel, indexes, wide_only
from samovar.vm.heap.access import array_length, elements
from samovar.vm.linking.classes import class_of
from samovar.vm.linking.known import KnownClass

PROVIDER = "com/sun/crypto/provider"
AES = KnownClass(f"{PROVIDER}/AESCrypt")
ROUND_KEYS = AES.field("K", "[I")
CIPHER = KnownClass(f"{PROVIDER}/FeedbackCipher").field("embeddedCipher", f"L{PROVIDER}/SymmetricCipher;")
CHAIN = KnownClass(f"{PROVIDER}/CipherBlockChaining").field("r", "[B")
COUNTER_MODE = KnownClass(f"{PROVIDER}/CounterMode")
COUNTER = COUNTER_MODE.field("counter", "[B")
KEY_STREAM = COUNTER_MODE.field("encryptedCounter", "[B")
USED = COUNTER_MODE.field("used", "I")

SWAP_BYTES_OF_WORDS = tuple(byte ^ 3 for byte in range(BLOCK))
REVERSE_BYTES = tuple(reversed(range(BLOCK)))
HASH_POLYNOMIAL = u64(0xC2 << 56)  # RFC 8452, appendix A, which shows how to hash without reversing any bits.


class Mode(Enum):
    ENCRYPT = auto()
    DECRYPT = auto()
    CHAIN = auto()
    UNCHAIN = auto()
    COUNT = auto()


@inline
def round_key(tier: Const[Tier], keys: Ref, index: int) -> Blocks:
    """Java keeps a key as big-endian words."""
    key = repeated(tier, blocks_at(NARROWEST, elements(u8, keys) + BLOCK * index))
    return shuffled_bytes(tier, key, SWAP_BYTES_OF_WORDS)


@inline
def through_rounds(tier: Const[Tier], keys: Ref, is_decrypting: Const[bool], inputs: Any) -> Any:
    """Each of several vectors. For decrypting, Java keeps the last key first."""
    first, rounds = int(is_decrypting), (array_length(keys) >> 2) - 1
    key = round_key(tier, keys, first)
    states = [blocks ^ key for blocks in inputs]
    for index in range(first + 1, first + rounds):
        key = round_key(tier, keys, index)
        states = [tier.aes_round(blocks, key, is_decrypting, False) for blocks in states]
    key = round_key(tier, keys, 0 if is_decrypting else rounds)
    return [tier.aes_round(blocks, key, is_decrypting, True) for blocks in states]


@build_time
def counter_steps(tier: Tier, way: int) -> tuple[int, ...]:
    return tuple(half for block in range(tier.blocks) for half in (way * tier.blocks + block, 0))


@inline
def crypt_steps(
    tier: Const[Tier],
    ways: Const[int],
    mode: Const[Mode],
    keys: Ref,
    state: Ptr[u64],
    source: Address,
    target: Address,
    count: int,
) -> int:
    """Give how many bytes were done. `state` is the counter, or the last block of cipher text."""
    size, step, position = BLOCK * tier.blocks, ways * tier.blocks, 0
    high = low = u64(0)
    if mode is Mode.COUNT:
        high, low = state.load_big_endian(), (state + 1).load_big_endian()
    elif mode in (Mode.CHAIN, Mode.UNCHAIN):
        last = repeated(tier, vector(u64, state[0], state[1]))
    # Only a single block is taken where the counter's low half wraps.
    while position + BLOCK * step <= count and low + u64(step - 1) >= low:
        texts = [blocks_at(tier, source + position + size * way) for way in indexes(ways)]
        if mode is Mode.COUNT:
            first = repeated(tier, vector(u64, low, high))
            counters = [
                shuffled_bytes(tier, first + vector(u64, *counter_steps(tier, way)), REVERSE_BYTES)
                for way in indexes(ways)
            ]
            results = [
                mask ^ text for mask, text in zip(through_rounds(tier, keys, False, counters), texts, strict=True)
            ]
            low += u64(step)
            high += u64(low == 0)
        elif mode is Mode.CHAIN:
            results = through_rounds(tier, keys, False, [texts[0] ^ last])
            last = results[0]
        elif mode is Mode.UNCHAIN:
            opened, lagging = through_rounds(tier, keys, True, texts), indexes(2 * tier.blocks, 2 * tier.blocks - 2)
            results = [
                opened[way] ^ (texts[way - 1] if way else last).shuffle(texts[way], lagging) for way in indexes(ways)
            ]
            last = texts[ways - 1]
        else:
            results = through_rounds(tier, keys, mode is Mode.DECRYPT, texts)
        for way, result in enumerate(results):
            store_blocks(tier, result, target + position + size * way)
        position += BLOCK * step
    if mode is Mode.COUNT:
        state.store_big_endian(high)
        (state + 1).store_big_endian(low)
    elif mode in (Mode.CHAIN, Mode.UNCHAIN):
        block_of(last, tier.blocks - 1).store(state)
    return position


@build_time
def crypter(mode: Mode) -> Kernel:
    def crypt(tier: Const[Tier], cipher: Ref, state: Ptr[u64], source: Address, target: Address, count: int) -> int:
        """Whole blocks alone. Where the target starts inside the source, the order of the bytecode's steps shows."""
        if (
            class_of(cipher) is not AES.peek()
            or not ROUND_KEYS.get(cipher)
            or (count > BLOCK and source < target < source + count)
        ):
            return DECLINED
        keys, done = ROUND_KEYS.get(cipher), 0
        if mode is not Mode.CHAIN and count >= BLOCK * tier.blocks:
            done = crypt_steps(tier, WAYS, mode, keys, state, source, target, count)
            if tier is not NARROWEST:
                done += crypt_steps(tier, 1, mode, keys, state, source + done, target + done, count - done)
        return done + crypt_steps(NARROWEST, 1, mode, keys, state, source + done, target + done, count - done)

    crypt.__qualname__ = f"aes_{mode.name.lower()}"
    return wide_only(crypt)


CRYPTERS = {mode: crypter(mode) for mode in Mode}


@inline
def crypt_range(
    mode: Const[Mode], cipher: Ref, state: Ptr[u64], source: Ref, start: int, count: int, target: Ref, at: int
) -> int:
    if not (holds(source, u8, start, count) and holds(target, u8, at, count)):
        return DECLINED
    return CRYPTERS[mode](cipher, state, elements(u8, source) + start, elements(u8, target) + at, count)


@snippet
def encrypt_block(cipher: Ref, source: Ref, start: i32, target: Ref, at: i32) -> int:
    return crypt_range(Mode.ENCRYPT, cipher, Ptr[u64].null(), source, start, BLOCK, target, at)


@snippet
def decrypt_block(cipher: Ref, source: Ref, start: i32, target: Ref, at: i32) -> int:
    return crypt_range(Mode.DECRYPT, cipher, Ptr[u64].null(), source, start, BLOCK, target, at)


@snippet
def encrypt_blocks(mode: Ref, source: Ref, start: i32, count: i32, target: Ref, at: i32) -> int:
    return crypt_range(Mode.ENCRYPT, CIPHER.get(mode), Ptr[u64].null(), source, start, count, target, at)


@snippet
def decrypt_blocks(mode: Ref, source: Ref, start: i32, count: i32, target: Ref, at: i32) -> int:
    return crypt_range(Mode.DECRYPT, CIPHER.get(mode), Ptr[u64].null(), source, start, count, target, at)


@snippet
def encrypt_chained(mode: Ref, source: Ref, start: i32, count: i32, target: Ref, at: i32) -> int:
    return crypt_range(Mode.CHAIN, CIPHER.get(mode), elements(u64, CHAIN.get(mode)), source, start, count, target, at)


@snippet
def decrypt_chained(mode: Ref, source: Ref, start: i32, count: i32, target: Ref, at: i32) -> int:
    return crypt_range(Mode.UNCHAIN, CIPHER.get(mode), elements(u64, CHAIN.get(mode)), source, start, count, target, at)


@inline
def mask_bytes(source: Address, masks: Address, target: Address, count: int) -> None:
    for position in range(count):
        target[position] = source[position] ^ masks[position]


@wide_only
def crypt_by_counter(mode: Ref, source: Address, target: Address, count: int) -> int:
    """The mode keeps the masks that a part of a block left over."""
    cipher, counter = CIPHER.get(mode), elements(u64, COUNTER.get(mode))
    if class_of(cipher) is not AES.peek() or not ROUND_KEYS.get(cipher) or source < target < source + count:
        return DECLINED
    masks, used = elements(u8, KEY_STREAM.get(mode)), USED.get(mode)
    done = min(BLOCK - used, count)
    mask_bytes(source, masks + used, target, done)
    used += done
    done += CRYPTERS[Mode.COUNT](cipher, counter, source + done, target + done, count - done)
    if done < count:
        store_blocks(NARROWEST, vector(u64, 0, 0), masks)
        CRYPTERS[Mode.COUNT](cipher, counter, masks, masks, BLOCK)
        used = count - done
        mask_bytes(source + done, masks, target + done, used)
    USED.set(mode, used)
    return count


@snippet
def crypt_counted(mode: Ref, source: Ref, start: i32, count: i32, target: Ref, at: i32) -> int:
    if not (holds(source, u8, start, count) and holds(target, u8, at, count)):
        return DECLINED
    return crypt_by_counter(mode, elements(u8, source) + start, elements(u8, target) + at, count)


@inline
def sum_of_products(tier: Const[Tier], lefts: Any, rights: Any) -> Blocks:
    """In the hash's field: carryless products, whose low half is cleared by two steps of Montgomery's reduction."""
    low = middle = high = zeros = repeated(tier, vector(u64, 0, 0))
    for left, right in zip(lefts, rights, strict=True):
        low ^= tier.carryless(left, right, 0, 0)
        middle ^= tier.carryless(left, right, 0, 1) ^ tier.carryless(left, right, 1, 0)
        high ^= tier.carryless(left, right, 1, 1)
    polynomial, swap = zeros ^ HASH_POLYNOMIAL, in_each_block(tier, (1, 0))
    middle ^= low.shuffle(0, swap) ^ tier.carryless(low, polynomial, 0, 0)
    return high ^ middle.shuffle(0, swap) ^ tier.carryless(middle, polynomial, 0, 0)


@inline
def field_product(left: Halves, right: Halves) -> Halves:
    return sum_of_products(NARROWEST, [left], [right])  # type: ignore[no-any-return]


@inline
def hashed_at(tier: Const[Tier], data: Address, index: int) -> Blocks:
    return shuffled_bytes(tier, blocks_at(tier, data + BLOCK * index), REVERSE_BYTES)


@inline
def hash_vectors(tier: Const[Tier], total: Halves, key: Halves, data: Address, count: int) -> Halves:
    """Horner's rule in each block of a vector, on at least one vector. Then each block takes the powers it lacks."""
    size, stride, lacking = tier.blocks, key, repeated(tier, key)
    for block in indexes(tier.blocks - 1):
        stride = field_product(stride, key)
        lacking = lacking.shuffle(repeated(tier, stride), replacing_block(tier, tier.blocks - 2 - block))
    once = repeated(tier, stride)
    twice = sum_of_products(tier, [once], [once])
    powers = [sum_of_products(tier, [twice], [twice]), sum_of_products(tier, [twice], [once]), twice, once]
    sums, index = hashed_at(tier, data, 0) ^ total.shuffle(0, (0, 1) + (2, 2) * (tier.blocks - 1)), size
    while index + WAYS * size <= count:
        earlier = [hashed_at(tier, data, index + size * (way - 1)) if way else sums for way in indexes(WAYS)]
        sums = sum_of_products(tier, earlier, powers) ^ hashed_at(tier, data, index + size * (WAYS - 1))
        index += WAYS * size
    while index < count:
        sums = sum_of_products(tier, [sums], [once]) ^ hashed_at(tier, data, index)
        index += size
    sums, total = sum_of_products(tier, [sums], [lacking]), vector(u64, 0, 0)
    for block in indexes(tier.blocks):
        total ^= block_of(sums, block)
    return total


@build_time
def replacing_block(tier: Tier, block: int) -> tuple[int, ...]:
    return tuple(lane + 2 * tier.blocks * (lane // 2 == block) for lane in range(2 * tier.blocks))


@wide_only
def hash_by_products(tier: Const[Tier], data: Address, count: int, state: Ptr[u64], key: Ptr[u64]) -> int:
    carry = key[0] >> 63
    doubled = vector(u64, key[1] << 1 | carry, (key[0] << 1 | key[1] >> 63) ^ carry * HASH_POLYNOMIAL)
    total, done = vector(u64, state[1], state[0]), 0
    if count >= 2 * WAYS:
        done = count & -tier.blocks
        total = hash_vectors(tier, total, doubled, data, done)
    for index in range(done, count):
        total = field_product(total ^ hashed_at(NARROWEST, data, index), doubled)
    state[0], state[1] = total.lane(1), total.lane(0)
    return 0


@snippet
def galois_hash(data: Ref, start: i32, blocks: i32, state: Ref, key: Ref) -> int:
    """Its caller has checked every length."""
    return hash_by_products(elements(u8, data) + start, blocks, elements(u64, state), elements(u64, key))
