"""One block of each common digest. SHA-1 and SHA-256 are left to their bytecode unless the CPU has them."""

import math

from samovar.lowlevel import (
    Ptr,
    Ref,
    i32,
    inline,
    local_array,
    noinline,
    reinterpret,
    rotate_left,
    snippet,
    static_array,
    u8,
    u32,
    u64,
)
from samovar.spec.intrinsics import DECLINED
from samovar.targets.sha256 import cube_root_fractions
from samovar.vm.code.intrinsics.arrays import holds
from samovar.vm.code.intrinsics.wide import EXTENSIONS, kernel
from samovar.vm.heap.access import elements
from samovar.vm.linking.known import KnownClass

MD5_STATE = KnownClass("sun/security/provider/MD5").field("state", "[I")
SHA1_STATE = KnownClass("sun/security/provider/SHA").field("state", "[I")
SHA256_STATE = KnownClass("sun/security/provider/SHA2").field("state", "[I")
SHA512_STATE = KnownClass("sun/security/provider/SHA5").field("state", "[J")
BLOCK = 64
BLOCK_WORDS = 16

# RFC 1321: for each step, its round, the word that it takes, and its rotation.
MD5_ROUNDS = ((0, 1, (7, 12, 17, 22)), (1, 5, (5, 9, 14, 20)), (5, 3, (4, 11, 16, 23)), (0, 7, (6, 10, 15, 21)))
MD5_STEPS = tuple(
    (stage, (first + stride * step) % 16, rotations[step % 4])
    for stage, (first, stride, rotations) in enumerate(MD5_ROUNDS)
    for step in range(16)
)
# In memory, because LLVM would add a constant last, which lengthens the chain from one step to the next.
md5_constants = static_array(u32, [int(abs(math.sin(step + 1)) * 2**32) for step in range(len(MD5_STEPS))])
SHA512_CONSTANTS = tuple(map(u64, cube_root_fractions(80, 64)))


@inline
def md5_mix(stage: int, b: int, c: int, d: int) -> int:
    match stage:
        case 0:
            return d ^ b & (c ^ d)
        case 1:
            return (c & ~d) + (b & d)
        case 2:
            return b ^ (c ^ d)
        case _:
            return c ^ (b | ~d)


@kernel
def md5_compress(state: Ptr[u32], data: Ptr[u32]) -> int:
    a, b, c, d = state[0], state[1], state[2], state[3]
    for step, (stage, word, rotation) in enumerate(MD5_STEPS):
        total = u32(a + md5_constants[step] + (data + word).load_little_endian() + md5_mix(stage, b, c, d))
        a, b, c, d = d, u32(b + rotate_left(total, rotation, 32)), b, c
    state[0], state[1], state[2], state[3] = state[0] + a, state[1] + b, state[2] + c, state[3] + d
    return 0


@snippet
def md5_block(digest: Ref, data: Ref, start: i32) -> int:
    if not holds(data, u8, start, BLOCK):
        return DECLINED
    return md5_compress(elements(u32, MD5_STATE.get(digest)), reinterpret(Ptr[u32], elements(u8, data) + start))


@inline
def turned(word: u64, first: int, second: int) -> u64:
    return rotate_left(word, 64 - first) ^ rotate_left(word, 64 - second)


@kernel
def sha512_compress(state: Ptr[u64], data: Ptr[u64]) -> int:
    """FIPS 180-4, 6.4.2, with the schedule in a ring of 16 words."""
    ring = local_array(u64, BLOCK_WORDS)
    a, b, c, d, e, f, g, h = state[0], state[1], state[2], state[3], state[4], state[5], state[6], state[7]
    for step, constant in enumerate(SHA512_CONSTANTS):
        if step < BLOCK_WORDS:
            ring[step] = (data + step).load_big_endian()
        else:
            early, late = ring[(step - 15) % 16], ring[(step - 2) % 16]
            ring[step % 16] += (turned(early, 1, 8) ^ early >> 7) + (turned(late, 19, 61) ^ late >> 6)
            ring[step % 16] += ring[(step - 7) % 16]
        total = h + constant + ring[step % 16] + (g ^ e & (f ^ g)) + (turned(e, 14, 18) ^ rotate_left(e, 64 - 41))
        spread = (turned(a, 28, 34) ^ rotate_left(a, 64 - 39)) + (b ^ (a ^ b) & (b ^ c))
        a, b, c, d, e, f, g, h = total + spread, a, b, c, d + total, e, f, g
    state[0], state[1], state[2], state[3] = state[0] + a, state[1] + b, state[2] + c, state[3] + d
    state[4], state[5], state[6], state[7] = state[4] + e, state[5] + f, state[6] + g, state[7] + h
    return 0


@snippet
def sha512_block(digest: Ref, data: Ref, start: i32) -> int:
    if not holds(data, u8, start, 2 * BLOCK):
        return DECLINED
    return sha512_compress(elements(u64, SHA512_STATE.get(digest)), reinterpret(Ptr[u64], elements(u8, data) + start))


@noinline
def compress_by_cpu(state: Ref, data: Ref, start: int, is_sha1: bool) -> int:
    if EXTENSIONS is None:
        return DECLINED
    if not (EXTENSIONS.has_sha() and holds(data, u8, start, BLOCK)):
        return DECLINED
    if is_sha1:
        EXTENSIONS.sha1_block(elements(u32, state), elements(u8, data) + start)
    else:
        EXTENSIONS.sha256_block(elements(u32, state), elements(u8, data) + start)
    return 0


@snippet
def sha1_block(digest: Ref, data: Ref, start: i32) -> int:
    return compress_by_cpu(SHA1_STATE.get(digest), data, start, True)


@snippet
def sha256_block(digest: Ref, data: Ref, start: i32) -> int:
    return compress_by_cpu(SHA256_STATE.get(digest), data, start, False)
