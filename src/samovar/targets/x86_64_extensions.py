"""What many x86-64 CPUs have beyond the baseline, for the library's intrinsics."""

# mypy: disable-error-code="empty-body"
from __future__ import annotations

from collections.abc import Callable
from typing import Annotated, Any

from samovar.lowlevel import (
    Address,
    Const,
    Length,
    Ptr,
    Vector,
    bit_count,
    build_time,
    cold,
    extern,
    i8,
    i32,
    inline,
    load_vector,
    machine_code,
    reinterpret,
    requires,
    signature,
    u8,
    u16,
    u32,
    u64,
    unlikely,
    variable,
    vector,
)
from samovar.targets.extensions import Extensions, Tier
from samovar.targets.sha256 import ROUND_CONSTANTS

# Bits of what `cpuid` gives for its basic leaf, and for its extended one.
BASIC_LEAF, EXTENDED_LEAF = 1, 7
CARRYLESS, AES, SAVES_STATE, AVX = 1 << 1, 1 << 25, 1 << 27, 1 << 28
BMI, AVX2, BMI2, SHA = 1 << 35, 1 << 37, 1 << 40, 1 << 61
AVX512 = 1 << 48 | 1 << 49 | 1 << 53 | 1 << 62 | -1 << 63  # Its foundation, and the parts called DQ, IFMA, BW and VL.
VBMI, VECTOR_AES, VECTOR_CARRYLESS = 1 << 1, 1 << 9, 1 << 10
VECTOR_STATE, AVX512_STATE = 0b110, 0b1110_0000  # Which registers the system saves.

ASKED, HAS_WIDE, HAS_SHA, HAS_WIDEST = 1, 2, 4, 8
known = variable(int)


# mov eax, r13d; xor ecx, ecx; cpuid; shl rbx, 32; lea rax, [rbx + rcx]; ret
@machine_code(bytes.fromhex("4489e8 31c9 0fa2 48c1e320 488d040b c3"))
def cpuid(leaf: int) -> int: ...


@machine_code(bytes.fromhex("31c9 0f01d0 c3"))  # xor ecx, ecx; xgetbv; ret
def saved_state() -> int: ...


@cold
def ask_cpu() -> int:
    basic, extended = cpuid(BASIC_LEAF), cpuid(EXTENDED_LEAF)
    has_avx = ~basic & (CARRYLESS | AES | SAVES_STATE | AVX) == 0 and ~saved_state() & VECTOR_STATE == 0
    is_wide = has_avx and ~extended & (BMI | AVX2 | BMI2) == 0
    known.value = ASKED | (HAS_WIDE if is_wide else 0) | (HAS_SHA if is_wide and extended & SHA != 0 else 0)
    has_avx512 = is_wide and ~extended & AVX512 == 0 and ~saved_state() & AVX512_STATE == 0
    if has_avx512 and ~extended & (VBMI | VECTOR_AES | VECTOR_CARRYLESS) == 0:
        known.value |= HAS_WIDEST
    return known.value


@inline
def has(extension: int) -> bool:
    return (ask_cpu() if unlikely(known.value == 0) else known.value) & extension != 0


@inline
def has_wide() -> bool:
    return has(HAS_WIDE)


@inline
def has_widest() -> bool:
    return has(HAS_WIDEST)


def has_sha() -> bool:
    return has(HAS_SHA)


@build_time
def instruction(name: str, result: Any, *others: Any) -> Callable[..., Any]:
    """One of LLVM's intrinsics, whose first operand has its result's type."""

    @extern(f"llvm.x86.{name}")
    @signature([result, *others], result)
    def declared(*operands: Any) -> Any: ...

    return declared


@build_time
def tier_of(blocks: int, suffix: str, **others: Any) -> Tier:
    kind: Any = Annotated[Vector[u64], Length(2 * blocks)]
    product = instruction(f"pclmulqdq{suffix}", kind, kind, u8)
    rounds = {
        (is_decrypting, is_last): instruction(f"aesni.aes{direction}{ending}{suffix}", kind, kind)
        for is_decrypting, direction in enumerate(("enc", "dec"))
        for is_last, ending in enumerate(("", "last"))
    }

    @inline
    def carryless(left: Any, right: Any, left_half: Const[int], right_half: Const[int]) -> Any:
        return product(left, right, left_half | right_half << 4)

    @inline
    def aes_round(state: Any, key: Any, is_decrypting: Const[bool], is_last: Const[bool]) -> Any:
        return rounds[is_decrypting, is_last](state, key)

    return Tier(blocks=blocks, carryless=carryless, aes_round=aes_round, **others)


Bytes = Annotated[Vector[i8], Length(64)]
Ints = Annotated[Vector[i32], Length(16)]
Longs = Annotated[Vector[int], Length(8)]
Digits = Annotated[Vector[u64], Length(8)]

PRODUCTS = tuple(instruction(f"avx512.vpmadd52{half}.uq.512", Digits, Digits, Digits) for half in "lh")
permute_two = instruction("avx512.vpermi2var.qi.512", Bytes, Bytes, Bytes)
COMPRESS, EXPAND = (
    {
        i32: instruction(f"avx512.mask.{name}.d.512", Ints, Ints, u16),
        int: instruction(f"avx512.mask.{name}.q.512", Longs, Longs, u8),
    }
    for name in ("compress", "expand")
)


@inline
def look_up(low: Bytes, high: Bytes, indexes: Bytes) -> Any:
    return permute_two(low, indexes, high)


@inline
def add_product(sums: Digits, left: Digits, right: Digits, is_high: Const[bool]) -> Any:
    return PRODUCTS[is_high](sums, left, right)


@inline
def part_lanes(kind: type[int], values: Any, mask: int) -> Any:
    chosen, others = COMPRESS[kind](values, values, mask), COMPRESS[kind](values, values, ~mask)
    return EXPAND[kind](others, chosen, -1 << bit_count(mask))


@extern("llvm.x86.bmi.pext.64")
def gather_bits(bits: int, mask: int) -> int: ...


@extern("llvm.x86.bmi.pdep.64")
def scatter_bits(bits: int, mask: int) -> int: ...


Words = Annotated[Vector[u32], Length(4)]
SWAP_BYTES_OF_WORDS = tuple(byte ^ 3 for byte in range(16))


@extern("llvm.x86.sha256rnds2")
def two_rounds(cdgh: Words, abef: Words, addends: Words) -> Words: ...


@extern("llvm.x86.sha256msg1")
def begin_schedule(oldest: Words, older: Words) -> Words: ...


@extern("llvm.x86.sha256msg2")
def finish_schedule(begun: Words, newest: Words) -> Words: ...


@inline
def big_endian_words(data: Address) -> Words:
    return reinterpret(Words, load_vector(data, 16).shuffle(0, SWAP_BYTES_OF_WORDS))


@requires("+sha")
def sha256_block(state: Ptr[u32], data: Address) -> None:
    """The instructions want the state's words a to h as two vectors, each named from its highest lane."""
    low, high = load_vector(state, 4), load_vector(state + 4, 4)
    abef, cdgh = low.shuffle(high, (5, 4, 1, 0)), low.shuffle(high, (7, 6, 3, 2))
    oldest, older = big_endian_words(data), big_endian_words(data + 16)
    newer, newest = big_endian_words(data + 32), big_endian_words(data + 48)
    for constants in ROUND_CONSTANTS:
        addends = oldest + vector(u32, *constants)
        cdgh = two_rounds(cdgh, abef, addends)
        abef = two_rounds(abef, cdgh, addends.shuffle(addends, (2, 3, 2, 3)))
        following = finish_schedule(begin_schedule(oldest, older) + newer.shuffle(newest, (1, 2, 3, 4)), newest)
        oldest, older, newer, newest = older, newer, newest, following
    (low + abef.shuffle(cdgh, (3, 2, 7, 6))).store(state)
    (high + abef.shuffle(cdgh, (1, 0, 5, 4))).store(state + 4)


REVERSE_BYTES = tuple(reversed(range(16)))
SHA1_STAGES = tuple(group // 5 for group in range(20))  # Which function each group of four rounds uses.


@extern("llvm.x86.sha1rnds4")
def four_rounds(abcd: Words, addends: Words, stage: u8) -> Words: ...


@extern("llvm.x86.sha1nexte")
def with_next_e(earlier_abcd: Words, addends: Words) -> Words: ...


@extern("llvm.x86.sha1msg1")
def begin_sha1_schedule(oldest: Words, older: Words) -> Words: ...


@extern("llvm.x86.sha1msg2")
def finish_sha1_schedule(begun: Words, newest: Words) -> Words: ...


@inline
def reversed_words(data: Address) -> Words:
    return reinterpret(Words, load_vector(data, 16).shuffle(0, REVERSE_BYTES))


@requires("+sha")
def sha1_block(state: Ptr[u32], data: Address) -> None:
    """The instructions keep the first of four words in the highest lane."""
    initial, initial_e = load_vector(state, 4).shuffle(0, (3, 2, 1, 0)), vector(u32, 0, 0, 0, state[4])
    oldest, older = reversed_words(data), reversed_words(data + 16)
    newer, newest = reversed_words(data + 32), reversed_words(data + 48)
    abcd, earlier = initial, initial
    for group, stage in enumerate(SHA1_STAGES):
        addends = oldest + initial_e if group == 0 else with_next_e(earlier, oldest)
        abcd, earlier = four_rounds(abcd, addends, stage), abcd
        following = finish_sha1_schedule(begin_sha1_schedule(oldest, older) ^ newer, newest)
        oldest, older, newer, newest = older, newer, newest, following
    (abcd + initial).shuffle(0, (3, 2, 1, 0)).store(state)
    state[4] = with_next_e(earlier, initial_e).lane(3)


WIDE = "+avx2,+bmi,+bmi2,+pclmul,+aes"
WIDEST = f"{WIDE},+avx512f,+avx512dq,+avx512ifma,+avx512bw,+avx512vl,+avx512vbmi,+vaes,+vpclmulqdq"

EXTENSIONS = Extensions(
    tiers=(
        tier_of(1, "", size=32, features=WIDE, is_present=has_wide),
        tier_of(
            4,
            ".512",
            size=64,
            features=WIDEST,
            is_present=has_widest,
            look_up=look_up,
            add_product=add_product,
            part_lanes=part_lanes,
        ),
    ),
    gather_bits=gather_bits,
    scatter_bits=scatter_bits,
    has_sha=has_sha,
    sha1_block=sha1_block,
    sha256_block=sha256_block,
)
