"""Post-call NOPs: a harmless instruction at each return address, whose unused bits lead to the frame's oop map.

The bits hold the map's slot among its blob's sites, over the distance back to the blob's header. That distance is never
zero, so a zero payload marks a NOP that could not be patched.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from samovar.lowlevel import Address, inline, u64
from samovar.targets.encoding import read_number, write_number


class Patching(IntEnum):
    DONE = 0
    OFFSET_TOO_LARGE = 1
    SLOT_TOO_LARGE = 2


class BitField(NamedTuple):
    """Free bits of the instructions, when those are read as one number."""

    shift: int
    width: int


@dataclass(frozen=True)
class PostCallNop:
    blank: tuple[int, ...]
    size: int
    slot_limit: int
    offset_limit: int
    is_at: Callable[[Address], bool]
    patch: Callable[[Address, int, int], Patching]  # (at, slot, offset). Writes nothing unless both fit.
    decode: Callable[[Address], tuple[int, int]]  # (slot, offset)


def post_call_nop(blank: bytes, fields: tuple[BitField, ...], slot_bits: int, big_endian: bool = False) -> PostCallNop:
    """Derive an encoding and its inverse from the instructions and their free bits, least significant first."""
    size = len(blank)
    template = u64(int.from_bytes(blank, "big" if big_endian else "little"))
    fixed_bits = u64(~sum((1 << field.width) - 1 << field.shift for field in fields))
    offset_bits = sum(field.width for field in fields) - slot_bits
    slot_limit, offset_limit = 1 << slot_bits, 1 << offset_bits

    @inline
    def is_at(at: Address) -> bool:
        return read_number(at, 0, size, big_endian) & fixed_bits == template

    def patch(at: Address, slot: int, offset: int) -> Patching:
        if not 0 < offset < offset_limit:
            return Patching.OFFSET_TOO_LARGE
        if not 0 <= slot < slot_limit:
            return Patching.SLOT_TOO_LARGE
        payload = u64(slot << offset_bits | offset)
        instructions = u64(template)
        for field in fields:
            instructions |= (payload & (1 << field.width) - 1) << field.shift
            payload >>= field.width
        write_number(at, 0, size, instructions, big_endian)
        return Patching.DONE

    @inline
    def decode(at: Address) -> tuple[int, int]:
        instructions = read_number(at, 0, size, big_endian)
        payload = 0
        position = 0
        for field in fields:
            payload |= int(instructions >> field.shift & (1 << field.width) - 1) << position
            position += field.width
        return payload >> offset_bits, payload & offset_limit - 1

    return PostCallNop(tuple(blank), size, slot_limit, offset_limit, is_at, patch, decode)
