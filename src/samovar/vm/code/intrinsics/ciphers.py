"""AES, its counter mode and GCM's hash, where the CPU has instructions for them. Otherwise their bytecode runs."""

from typing import Annotated

from samovar.lowlevel import (
    Address,
    Const,
    Length,
    Ptr,
    Ref,
    Vector,
    i32,
    inline,
    load_vector,
    reinterpret,
    snippet,
    u8,
    u64,
    vector,
)
from samovar.spec.intrinsics import DECLINED
from samovar.targets.description import Halves
from samovar.vm.code.intrinsics.arrays import holds
from samovar.vm.code.intrinsics.wide import EXTENSIONS, wide_only
from samovar.vm.heap.access import array_length, elements
from samovar.vm.linking.classes import class_of
from samovar.vm.linking.known import KnownClass

AES = KnownClass("com/sun/crypto/provider/AESCrypt")
ROUND_KEYS = AES.field("K", "[I")
COUNTER_MODE = KnownClass("com/sun/crypto/provider/CounterMode")
CIPHER = COUNTER_MODE.field("embeddedCipher", "Lcom/sun/crypto/provider/SymmetricCipher;")
COUNTER = COUNTER_MODE.field("counter", "[B")
KEY_STREAM = COUNTER_MODE.field("encryptedCounter", "[B")
USED = COUNTER_MODE.field("used", "I")

BLOCK = 16
Bytes = Annotated[Vector[u8], Length(BLOCK)]
SWAP_BYTES_OF_WORDS = tuple(byte ^ 3 for byte in range(BLOCK))
REVERSE_BYTES = tuple(reversed(range(BLOCK)))
HASH_POLYNOMIAL = u64(0xC2 << 56)  # RFC 8452, appendix A, which shows how to hash without reversing any bits.


@inline
def block_at(data: Address) -> Halves:
    return reinterpret(Halves, load_vector(data, BLOCK))


@inline
def reversed_block(block: Halves) -> Halves:
    return reinterpret(Halves, reinterpret(Bytes, block).shuffle(0, REVERSE_BYTES))


@inline
def round_key(keys: Ref, index: int) -> Halves:
    """Java keeps a key as big-endian words."""
    return reinterpret(Halves, load_vector(elements(u8, keys) + BLOCK * index, BLOCK).shuffle(0, SWAP_BYTES_OF_WORDS))


@inline
def through_rounds(block: Halves, keys: Ref, is_decrypting: Const[bool]) -> Halves:
    """For decrypting, Java keeps the last key first."""
    assert EXTENSIONS is not None
    first, rounds = int(is_decrypting), (array_length(keys) >> 2) - 1
    block ^= round_key(keys, first)
    for index in range(first + 1, first + rounds):
        block = EXTENSIONS.aes_round(block, round_key(keys, index), is_decrypting, False)
    return EXTENSIONS.aes_round(block, round_key(keys, 0 if is_decrypting else rounds), is_decrypting, True)


@wide_only
def crypt_block(cipher: Ref, source: Ref, start: int, target: Ref, at: int, is_decrypting: bool) -> int:
    keys = ROUND_KEYS.get(cipher)
    if not (keys and holds(source, u8, start, BLOCK) and holds(target, u8, at, BLOCK)):
        return DECLINED
    block = block_at(elements(u8, source) + start)
    block = through_rounds(block, keys, True) if is_decrypting else through_rounds(block, keys, False)
    reinterpret(Bytes, block).store(elements(u8, target) + at)
    return 0


@snippet
def encrypt_block(cipher: Ref, source: Ref, start: i32, target: Ref, at: i32) -> int:
    return crypt_block(cipher, source, start, target, at, False)


@snippet
def decrypt_block(cipher: Ref, source: Ref, start: i32, target: Ref, at: i32) -> int:
    return crypt_block(cipher, source, start, target, at, True)


@wide_only
def crypt_by_counter(mode: Ref, source: Address, target: Address, count: int) -> int:
    cipher = CIPHER.get(mode)
    if class_of(cipher) is not AES.peek() or not ROUND_KEYS.get(cipher):
        return DECLINED
    keys, stream, used = ROUND_KEYS.get(cipher), elements(u8, KEY_STREAM.get(mode)), USED.get(mode)
    counter = elements(u64, COUNTER.get(mode))
    high, low = counter.load_big_endian(), (counter + 1).load_big_endian()
    position = 0
    while position < count:
        if used < BLOCK:
            target[position] = source[position] ^ stream[used]
            position, used = position + 1, used + 1
            continue
        mask = through_rounds(reversed_block(vector(u64, low, high)), keys, False)
        low += 1
        high += u64(low == 0)
        if position + BLOCK <= count:
            reinterpret(Bytes, block_at(source + position) ^ mask).store(target + position)
            position += BLOCK
        else:
            reinterpret(Bytes, mask).store(stream)
            used = 0
    counter.store_big_endian(high)
    (counter + 1).store_big_endian(low)
    USED.set(mode, used)
    return count


@snippet
def crypt_counted(mode: Ref, source: Ref, start: i32, count: i32, target: Ref, at: i32) -> int:
    if not (holds(source, u8, start, count) and holds(target, u8, at, count)):
        return DECLINED
    return crypt_by_counter(mode, elements(u8, source) + start, elements(u8, target) + at, count)


@inline
def field_product(left: Halves, right: Halves) -> Halves:
    """The carryless product, with its low half cleared by two steps of Montgomery's reduction."""
    assert EXTENSIONS is not None
    middle = EXTENSIONS.carryless(left, right, 0, 1) ^ EXTENSIONS.carryless(left, right, 1, 0)
    low = EXTENSIONS.carryless(left, right, 0, 0) ^ middle.shuffle(0, (2, 0))
    high = EXTENSIONS.carryless(left, right, 1, 1) ^ middle.shuffle(0, (1, 2))
    for _ in range(2):
        low = low.shuffle(0, (1, 0)) ^ EXTENSIONS.carryless(low, vector(u64, HASH_POLYNOMIAL, 0), 0, 0)
    return high ^ low


@wide_only
def hash_by_products(data: Address, blocks: int, state: Ptr[u64], key: Ptr[u64]) -> int:
    carry = key[0] >> 63
    doubled = vector(u64, key[1] << 1 | carry, (key[0] << 1 | key[1] >> 63) ^ carry * HASH_POLYNOMIAL)
    total = vector(u64, state[1], state[0])
    for block in range(blocks):
        total = field_product(total ^ reversed_block(block_at(data + BLOCK * block)), doubled)
    state[0], state[1] = total.lane(1), total.lane(0)
    return 0


@snippet
def galois_hash(data: Ref, start: i32, blocks: i32, state: Ref, key: Ref) -> int:
    """Its caller has checked every length."""
    return hash_by_products(elements(u8, data) + start, blocks, elements(u64, state), elements(u64, key))
