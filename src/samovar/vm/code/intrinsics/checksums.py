"""CRC-32, CRC-32C and Adler-32.

A CRC is a remainder of polynomials, here with the highest power in the lowest bit. Where the CPU multiplies without
carries, 16 bytes are *folded* onto later ones: multiplied by a power of x, modulo the polynomial, and added to them.
"""

from collections.abc import Callable

from samovar.lowlevel import (
    Address,
    Ptr,
    Ref,
    build_time,
    i32,
    inline,
    load_vector,
    local_array,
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
from samovar.targets.description import Halves
from samovar.vm.code.intrinsics.arrays import holds
from samovar.vm.code.intrinsics.wide import EXTENSIONS, kernel, wide_only
from samovar.vm.heap.access import elements

PIECE = 16
STRIDE = 4 * PIECE  # Four pieces are folded at once, to hide the multiplication's latency.

ADLER_MODULUS = 65521
ADLER_LANES = 32
ADLER_RUN = 128 * ADLER_LANES  # The sums of this many bytes fit 32 bits.
ADLER_WEIGHTS = tuple(range(ADLER_LANES, 0, -1))


@build_time
def times_x(remainder: int, power: int, polynomial: int) -> int:
    for _ in range(power):
        remainder = remainder >> 1 ^ polynomial * (remainder & 1)
    return remainder


@inline
def piece_at(data: Address) -> Halves:
    return load_vector(reinterpret(Ptr[u64], data), 2)


@inline
def fold(value: Halves, factors: Halves) -> Halves:
    assert EXTENSIONS is not None
    return EXTENSIONS.carryless(value, factors, 0, 0) ^ EXTENSIONS.carryless(value, factors, 1, 1)


@build_time
def crc_function(name: str, polynomial: int) -> Callable[[int, Address, int], int]:
    """The function gives the remainder after some bytes, or DECLINED if only a table could take that many."""
    table = tuple(times_x(byte, 8, polynomial) for byte in range(256))
    one = 1 << 31
    near, far = ([times_x(one, 8 * size + shift, polynomial) << 1 for shift in (32, -32)] for size in (PIECE, STRIDE))
    near_factors, far_factors = tuple(near), tuple(far)

    @noinline
    def by_table(crc: int, data: Address, count: int) -> int:
        for position in range(count):
            crc = table[(crc ^ data[position]) & 0xFF] ^ crc >> 8
        return crc

    def by_folding(crc: int, data: Address, count: int) -> int:
        first, second = piece_at(data) ^ vector(u64, crc, 0), piece_at(data + PIECE)
        third, fourth = piece_at(data + 2 * PIECE), piece_at(data + 3 * PIECE)
        factors, position = vector(u64, *far_factors), STRIDE
        while position + STRIDE <= count:
            first = fold(first, factors) ^ piece_at(data + position)
            second = fold(second, factors) ^ piece_at(data + position + PIECE)
            third = fold(third, factors) ^ piece_at(data + position + 2 * PIECE)
            fourth = fold(fourth, factors) ^ piece_at(data + position + 3 * PIECE)
            position += STRIDE
        factors = vector(u64, *near_factors)
        folded = fold(fold(first, factors) ^ second, factors) ^ third
        folded = fold(folded, factors) ^ fourth
        while position + PIECE <= count:
            folded = fold(folded, factors) ^ piece_at(data + position)
            position += PIECE
        last = local_array(u64, 2)
        folded.store(last)
        return by_table(by_table(0, reinterpret(Address, last), PIECE), data + position, count - position)

    by_table.__qualname__, by_folding.__qualname__ = f"{name}_by_table", f"{name}_by_folding"
    fold_long = wide_only(by_folding)

    @inline
    def update(crc: int, data: Address, count: int) -> int:
        return by_table(u32(crc), data, count) if count < STRIDE else fold_long(u32(crc), data, count)

    return update


crc32 = crc_function("crc32", 0xEDB8_8320)
crc32c = crc_function("crc32c", 0x82F6_3B78)


@snippet
def update_crc32(crc: i32, data: Ref, start: i32, count: i32) -> int:
    """CRC32 keeps the remainder's complement, and CRC32C the remainder."""
    remainder = crc32(~crc, elements(u8, data) + start, count) if holds(data, u8, start, count) else DECLINED
    return DECLINED if remainder == DECLINED else i32(~remainder)


@snippet
def update_crc32c(crc: i32, data: Ref, start: i32, end: i32) -> int:
    return crc32c(crc, elements(u8, data) + start, end - start) if holds(data, u8, start, end - start) else DECLINED


@kernel
def adler32(checksum: int, data: Address, count: int) -> int:
    """The low half sums the bytes, and the high half sums those sums."""
    low, high = checksum & 0xFFFF, checksum >> 16 & 0xFFFF
    while count >= ADLER_LANES:
        size = min(count & -ADLER_LANES, ADLER_RUN)
        sums, earlier_sums = splat(u32, ADLER_LANES, 0), splat(u32, ADLER_LANES, 0)
        for position in range(0, size, ADLER_LANES):
            earlier_sums += sums
            sums += load_vector(data + position, ADLER_LANES).convert(u32)
        high += size * low + ADLER_LANES * earlier_sums.sum() + (sums * vector(u32, *ADLER_WEIGHTS)).sum()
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
