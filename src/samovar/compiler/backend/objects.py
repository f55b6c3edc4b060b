"""Reads what LLVM emits: a 64-bit ELF file with its symbols and relocations, and version 3 of its stack maps."""

import struct
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

SECTION_TABLE_FIELDS = 40, "Q10xHHH"  # Where the file header has the table's offset, entry size, count and names.
SYMBOL_TABLE, RELOCATIONS = 2, 4  # Section types.
ALLOCATED = 2  # A section flag.
UNDEFINED = 0  # The section of a symbol that lies elsewhere.


class Section(NamedTuple):
    name: int
    kind: int
    flags: int
    address: int
    offset: int
    size: int
    link: int
    subject: int  # The section that relocations apply to.
    alignment: int
    entry_size: int


class Symbol(NamedTuple):
    name: str
    section: int
    value: int


class ElfFile:
    def __init__(self, content: bytes) -> None:
        self.content = content
        self.order = "<" if content[5] == 1 else ">"
        table, size, count, names = struct.unpack_from(
            self.order + SECTION_TABLE_FIELDS[1], content, SECTION_TABLE_FIELDS[0]
        )
        rows = struct.iter_unpack(self.order + "IIQQQQIIQQ", content[table : table + size * count])
        self.sections = list(map(Section._make, rows))
        self._names = self.sections[names]

    def data(self, section: Section) -> bytes:
        return self.content[section.offset : section.offset + section.size]

    def name(self, section: Section) -> str:
        return self._string(self._names, section.name)

    def _string(self, table: Section, position: int) -> str:
        start = table.offset + position
        return self.content[start : self.content.index(0, start)].decode()

    def symbols(self) -> list[Symbol]:
        table = next(section for section in self.sections if section.kind == SYMBOL_TABLE)
        names = self.sections[table.link]
        rows = struct.iter_unpack(self.order + "I2xHQ8x", self.data(table))
        return [Symbol(self._string(names, name), section, value) for name, section, value in rows]

    def relocations(self) -> Iterator[tuple[int, int, int, int, int]]:
        """Yield (section, offset in it, symbol, type, addend)."""
        for section in self.sections:
            if section.kind == RELOCATIONS:
                for offset, details, addend in struct.iter_unpack(self.order + "QQq", self.data(section)):
                    yield section.subject, offset, details >> 32, details & 0xFFFFFFFF, addend


class Place(IntEnum):
    REGISTER = 1
    FRAME_ADDRESS = 2
    FRAME_SLOT = 3
    SMALL_CONSTANT = 4
    LARGE_CONSTANT = 5


Location = tuple[int, int, int, int]  # A Place, a size, a DWARF register, and an offset or a constant.


class Statepoint(NamedTuple):
    end: int  # Of its hole.
    identifier: int
    kept: list[Location]
    moved: list[Location]


class StackMaps(NamedTuple):
    stack_size: int
    constants: tuple[int, ...]
    statepoints: list[Statepoint]


def read_stack_maps(data: bytes, order: str, has_patchpoints: bool) -> StackMaps:
    """The module has one function."""
    constant_count, record_count, _, stack_size, _ = struct.unpack_from(order + "8xIIQQQ", data)
    position = 40
    constants = struct.unpack_from(f"{order}{constant_count}Q", data, position)
    position += 8 * constant_count
    record, location = struct.Struct(order + "QI2xH"), struct.Struct(order + "BxHH2xi")
    statepoints = []
    for _ in range(record_count):
        identifier, end, count = record.unpack_from(data, position)
        start = position + record.size
        position = start + location.size * count
        locations = list(location.iter_unpack(data[start:position]))
        if has_patchpoints:  # The record gives the hole's start, and the array that holds the values.
            statepoints.append(Statepoint(end, identifier, locations, []))
        else:
            # After the convention and the flags comes how many values are kept. Then each reference is listed twice.
            _, _, (*_, kept_count), *locations = locations
            statepoints.append(Statepoint(end, identifier, locations[:kept_count], locations[kept_count::2]))
        position = (position + 7 & ~7) + 8  # Past an empty list of live registers.
    return StackMaps(stack_size, constants, statepoints)
