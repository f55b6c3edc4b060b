"""Numbers in instruction streams. Going byte by byte assumes no alignment, and works in ordinary Python too."""

import struct

from samovar.lowlevel import Address, Const, Ptr, build_time, inline, reinterpret, u8, u64


@inline
def read_number(at: Address, start: int, size: Const[int], big_endian: Const[bool] = False) -> u64:
    number = u64(0)
    for index in range(size):
        number |= u64(at[start + index]) << 8 * (size - 1 - index if big_endian else index)
    return number


@inline
def write_number(at: Address, start: int, size: Const[int], number: u64, big_endian: Const[bool] = False) -> None:
    for index in range(size):
        at[start + index] = u8(number >> 8 * (size - 1 - index if big_endian else index))


@inline
def fits_signed(number: int, bits: int) -> bool:
    return -(1 << bits - 1) <= number < 1 << bits - 1


def next_word(va_list: Address) -> Address:
    """Advance a `va_list` that is only a pointer to the next argument."""
    cursor = reinterpret(Ptr[Address], va_list)
    cursor[0] += 8
    return cursor[0] - 8


@build_time
def words(*instructions: int) -> bytes:
    """Little-endian instructions of 32 bits."""
    return struct.pack(f"<{len(instructions)}I", *instructions)
