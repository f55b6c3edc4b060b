"""Turns LLVM's object file into a blob, as `spec/blob.py` lays it out."""

import struct
from collections.abc import Iterable
from functools import cache
from typing import Any

from samovar.compiler.backend.function import FunctionWriter
from samovar.compiler.backend.objects import ALLOCATED, UNDEFINED, ElfFile, StackMaps, read_stack_maps
from samovar.compiler.backend.sites import Sites
from samovar.compiler.backend.snippets import Snippets
from samovar.compiler.backend.symbols import POOL_PREFIX
from samovar.compiler.backend.tables import Row, Tables
from samovar.spec import blob
from samovar.spec.blob import Referent

FIELD_FORMATS = {"u8": "B", "u16": "H", "u32": "I", "i32": "i"}
STACK_MAPS = ".llvm_stackmaps"
POOL_WORD_SIZE = 4
LONGEST_RELOCATION = 8


@cache
def row_format(order: str, kind: type) -> struct.Struct:
    return struct.Struct(order + "".join(FIELD_FORMATS[field.__name__] for field in kind.__annotations__.values()))


class Blob:
    def __init__(self, object_file: bytes, writer: FunctionWriter, snippets: Snippets) -> None:
        self.image = bytearray()
        self.relocations: list[Row] = []
        self.code_size = 0
        self._elf = ElfFile(object_file)
        self._generation = writer.symbols.generation
        self._referents = snippets.referents | writer.symbols.referents
        self._starts: dict[int, int] = {}  # Of each section, in the image.
        self._veneers: dict[int, int] = {}  # Where each lies, by the index of its symbol.
        self._pool: dict[str, int] = {}
        maps = self._lay_out(writer.sites)
        self._relocate()
        self._check_forms()
        self.frame_size = maps.stack_size + self._generation.pushed_by_call
        self.tables = Tables(writer.graph, writer.machine, maps.constants)
        for statepoint in sorted(maps.statepoints):
            self.tables.add_site(writer.sites.plans[statepoint.identifier], statepoint)

    def _lay_out(self, sites: Sites) -> StackMaps:
        """Put the code first, then its data."""
        elf = self._elf
        maps, loaded = StackMaps(0, (), []), {}
        for index, section in enumerate(elf.sections):
            name = elf.name(section)
            if name == STACK_MAPS:
                maps = read_stack_maps(elf.data(section), elf.order, self._generation.patchpoints is not None)
            elif section.flags & ALLOCATED and section.size and name != ".eh_frame":
                loaded[index] = section
        for index, section in loaded.items():
            self._starts[index] = self._append(elf.data(section), section.alignment)
            if not self.code_size:
                maps = sites.finish(self.image, maps)
                self._add_veneers()
                self.code_size = len(self.image)
        return maps

    def _add_veneers(self) -> None:
        if (veneer := self._generation.veneer) is None:
            return
        symbols = self._elf.symbols()
        for _, _, symbol_index, form, _ in self._elf.relocations():
            if form == veneer.call_relocation and symbol_index not in self._veneers:
                start = self._veneers[symbol_index] = self._append(veneer.code, 1)
                referent, index = self._referent(symbols[symbol_index].name)
                self.relocations += [(start + offset, 0, index, part, referent) for offset, part in veneer.relocations]

    def _append(self, data: bytes, alignment: int) -> int:
        self.image += bytes(-len(self.image) % alignment) + data
        return len(self.image) - len(data)

    def _relocate(self) -> None:
        symbols = self._elf.symbols()
        for section, offset, symbol_index, form, addend in self._elf.relocations():
            if section not in self._starts:
                continue
            symbol = symbols[symbol_index]
            if self._generation.veneer and form == self._generation.veneer.call_relocation:
                referent, index = Referent.IMAGE, self._veneers[symbol_index]
            elif symbol.section != UNDEFINED:
                referent, index = Referent.IMAGE, self._starts[symbol.section] + symbol.value
            elif symbol.name.startswith(POOL_PREFIX):
                referent, index = Referent.IMAGE, self._pool_word(symbol.name.removeprefix(POOL_PREFIX))
            else:
                referent, index = self._referent(symbol.name)
            self.relocations.append((self._starts[section] + offset, addend, index, form, referent))
        if self._generation.second_half_relocations:
            self._join_halves()

    def _join_halves(self) -> None:
        """Some relocations name the instruction that holds their first half. Give them its referent and its origin."""
        halves = self._generation.second_half_relocations
        first = {row[0]: row for row in self.relocations if row[3] not in halves}
        for position, (offset, _, start, form, _) in enumerate(self.relocations):
            if form in halves:
                _, addend, index, _, referent = first[start]
                self.relocations[position] = (offset, addend + offset - start, index, form, referent)

    def _check_forms(self) -> None:
        scratch: Any = bytearray(LONGEST_RELOCATION)
        for form in {form for *_, form, _ in self.relocations}:
            if not self._generation.relocate(scratch, 0, form, 0):
                raise LookupError(f"the VM cannot apply a relocation of type {form}")

    def _referent(self, symbol: str) -> tuple[Referent, int]:
        if symbol not in self._referents:
            raise LookupError(f"compiled code refers to {symbol}, which the VM does not supply")
        return self._referents[symbol]

    def _pool_word(self, symbol: str) -> int:
        if symbol not in self._pool:
            self._pool[symbol] = self._append(bytes(POOL_WORD_SIZE), POOL_WORD_SIZE)
            referent, index = self._referent(symbol)
            self.relocations.append((self._pool[symbol], 0, index, self._generation.pool_relocation, referent))
        return self._pool[symbol]

    def packed(self, listing: bytes = b"") -> bytes:
        tables, order = self.tables, self._elf.order

        def rows(kind: type, table: Iterable[Row]) -> bytes:
            pack = row_format(order, kind).pack
            return b"".join([pack(*row) for row in table])

        objects = tables.object_names()
        counted = (tables.constants, self.relocations, tables.sites, tables.scopes, tables.virtuals, tables.cells)
        header = (self.frame_size, self.code_size, len(self.image), len(listing), *map(len, counted), objects, 0)
        parts = (
            rows(blob.Header, [header]),
            struct.pack(f"{order}{len(tables.constants)}Q", *tables.constants),
            rows(blob.Site, tables.sites),
            rows(blob.Scope, tables.scopes),
            rows(blob.VirtualObject, tables.virtuals),
            struct.pack(f"{order}{len(tables.cells)}H", *tables.cells),
            bytes(len(tables.cells) % 2 * 2),
            rows(blob.Relocation, self.relocations),
            self.image,
            listing,
        )
        return b"".join(parts)
