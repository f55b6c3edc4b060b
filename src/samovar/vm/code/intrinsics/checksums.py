"""CRC-32, CRC-32C and Adler-32.

A CRC is a remainder of polynomials, here with the highest power in the lowest bit. Where the CPU multiplies without
carries, 16 bytes are *folded* onto later ones: multiplied by a power of x, modulo the polynomial, and added to them.
"""

from collections.abc import Callable

from samovar.lowlevel import (
    Address,
    Const,
    Ref,
    build_time,
    i32,
    inline,
    load_vector,
    noinline,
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
from samovar.vm.code.intrinsics.arrays import WORD, holds, word_at
from samovar.vm.code.intrinsics.blocks import WAYS, Blocks, block_of, blocks_at, repeated
from samovar.vm.code.intrinsics.wide import NARROWEST, indexes, kernel, wide_only
from samovar.vm.heap.access import elements

CRC32_POLYNOMIAL = 0xEDB8_8320
LOW_HALF = u64(0xFFFF_FFFF)
ADLER_MODULUS = 65521
ADLER_RUN = 4096  # The sums of this many bytes fit 32 bits.


@build_time
def times_x(remainder: int, power: int, polynomial: int) -> int:
    for _ in range(power):
        remainder = remainder >> 1 ^ polynomial * (remainder & 1)
    return remainder


@build_time
def table_of(polynomial: int) -> tuple[int, ...]:
    return tuple(times_x(byte, 8, polynomial) for byte in range(256))


@build_time
def reciprocal(divisor: int) -> int:
    """x ** 64 over a polynomial of 33 bits, for Barrett's reduction."""
    quotient, rest = 0, 1
    for power in range(33):
        if rest >> power & 1:
            quotient, rest = quotient | 1 << power, rest ^ divisor << power
    return quotient


@build_time
def factor(power: int, polynomial: int) -> int:
    return times_x(1 << 31, power, polynomial) << 1


@inline
def fold(tier: Const[Tier], blocks: Blocks, distance: Const[int], polynomial: Const[int]) -> Blocks:
    factors = repeated(tier, vector(u64, factor(8 * distance + 32, polynomial), factor(8 * distance - 32, polynomial)))
    return tier.carryless(blocks, factors, 0, 0) ^ tier.carryless(blocks, factors, 1, 1)


@inline
def fold_vectors(tier: Const[Tier], crc: int, data: Address, count: int, polynomial: Const[int]) -> Blocks:
    """A whole number of vectors, and at least WAYS, down to one block."""
    size = BLOCK * tier.blocks
    initial = vector(u64, crc, *(0,) * (2 * tier.blocks - 1))
    sums = [blocks_at(tier, data + size * way) ^ (0 if way else initial) for way in indexes(WAYS)]
    position = WAYS * size
    while position + WAYS * size <= count:
        sums = [
            fold(tier, sums[way], WAYS * size, polynomial) ^ blocks_at(tier, data + position + size * way)
            for way in indexes(WAYS)
        ]
        position += WAYS * size
    total = sums[WAYS - 1]
    for way in indexes(WAYS - 1):
        total ^= fold(tier, sums[way], (WAYS - 1 - way) * size, polynomial)
    for start in range(position, count, size):
        total = fold(tier, total, size, polynomial) ^ blocks_at(tier, data + start)
    last = block_of(total, tier.blocks - 1)
    for block in indexes(tier.blocks - 1):
        last ^= fold(NARROWEST, block_of(total, block), (tier.blocks - 1 - block) * BLOCK, polynomial)
    return last


@inline
def product(left: u64, right: Const[int]) -> Blocks:
    return NARROWEST.carryless(vector(u64, left, 0), vector(u64, right, 0), 0, 0)


@inline
def crc_of_word(word: u64, later: u64, polynomial: Const[int]) -> int:
    """`later` is 32 bits that are added to the result."""
    word = product(word & LOW_HALF, factor(64, polynomial)).lane(0) ^ (word >> 32 | later << 32)
    quotient = product(word & LOW_HALF, reciprocal(polynomial << 1 | 1)).lane(0)
    return int((word ^ product(quotient & LOW_HALF, polynomial << 1 | 1).lane(0)) >> 32)


@build_time
def crc_function(name: str, polynomial: int) -> Callable[[int, Address, int], int]:
    """The function gives the remainder after some bytes, or DECLINED if only a table could take that many."""
    table = table_of(polynomial)

    @inline
    def by_table(crc: int, data: Address, count: int) -> int:
        for position in range(count):
            crc = table[(crc ^ data[position]) & 0xFF] ^ crc >> 8
        return crc

    def by_folding(tier: Const[Tier], crc: int, data: Address, count: int) -> int:
        if count >= WAYS * BLOCK * tier.blocks:
            position = count & -BLOCK * tier.blocks
            folded = fold_vectors(tier, crc, data, position, polynomial)
        else:
            position, folded = BLOCK, blocks_at(NARROWEST, data) ^ vector(u64, crc, 0)
        while position + BLOCK <= count:
            folded = fold(NARROWEST, folded, BLOCK, polynomial) ^ blocks_at(NARROWEST, data + position)
            position += BLOCK
        shortened = product(folded.lane(0), factor(96, polynomial))
        crc = crc_of_word(shortened.lane(0) ^ folded.lane(1), shortened.lane(1), polynomial)
        if position + WORD <= count:
            crc = crc_of_word(word_at(data + position) ^ u64(crc), u64(0), polynomial)
            position += WORD
        return by_table(crc, data + position, count - position)

    by_folding.__qualname__ = f"{name}_by_folding"
    fold_long = wide_only(by_folding)

    @noinline
    def update(crc: int, data: Address, count: int) -> int:
        return by_table(u32(crc), data, count) if count < BLOCK else fold_long(u32(crc), data, count)

    update.__qualname__ = name
    return update


crc32 = crc_function("crc32", CRC32_POLYNOMIAL)
crc32c = crc_function("crc32c", 0x82F6_3B78)


@inline
def complemented_crc32(crc: int, data: Address, count: int) -> int:
    """CRC32 keeps the remainder's complement, and CRC32C the remainder."""
    remainder = crc32(~crc, data, count)
    return DECLINED if remainder == DECLINED else i32(~remainder)


@snippet
def update_crc32(crc: i32, data: Ref, start: i32, count: i32) -> int:
    return complemented_crc32(crc, elements(u8, data) + start, count) if holds(data, u8, start, count) else DECLINED


@noinline
def crc32_of_byte(byte: int) -> int:
    return table_of(CRC32_POLYNOMIAL)[u8(byte)]


@snippet
def add_to_crc32(crc: i32, byte: i32) -> int:
    return ~(crc32_of_byte(~crc ^ byte) ^ u32(~crc) >> 8)


@snippet
def update_crc32_at(crc: i32, address: int, start: i32, count: i32) -> int:
    return complemented_crc32(crc, reinterpret(Address, address + start), count)


@snippet
def update_crc32c(crc: i32, data: Ref, start: i32, end: i32) -> int:
    return crc32c(crc, elements(u8, data) + start, end - start) if holds(data, u8, start, end - start) else DECLINED


@snippet
def update_crc32c_at(crc: i32, address: int, start: i32, end: i32) -> int:
    return crc32c(crc, reinterpret(Address, address + start), end - start)


@kernel
def adler32(tier: Const[Tier], checksum: int, data: Address, count: int) -> int:
    """The low half sums the bytes, and the high half sums those sums."""
    low, high = checksum & 0xFFFF, checksum >> 16 & 0xFFFF
    while count >= tier.size:
        size = min(count & -tier.size, ADLER_RUN)
        sums, earlier_sums = splat(u32, tier.size, 0), splat(u32, tier.size, 0)
        for position in range(0, size, tier.size):
            earlier_sums += sums
            sums += load_vector(data + position, tier.size).convert(u32)
        weights = splat(u32, tier.size, tier.size) - vector(u32, *indexes(tier.size))
        high += size * low + tier.size * earlier_sums.sum() + (sums * weights).sum()
        low, high = (low + sums.sum()) % ADLER_MODULUS, high % ADLER_MODULUS
        data += size
        count -= size
    for position in range(count):
        low += data[position]
        high += low
    return high % ADLER_MODULUS << 16 | low % ADLER_MODULUS


@snippet
def update_adler32(checksum: i32, data: Ref, start: i32, count: i32) -> int:
    return adler32(checksum, elements(u8, data) + start, count) if holds(data, u8, start, count) else DECLINED


@snippet
def update_adler32_at(checksum: i32, address: int, start: i32, count: i32) -> int:
    return adler32(checksum, reinterpret(Address, address + start), count)
