"""Naming a native address for a crash report. `dladdr` knows only exported names, so this reads the ELF file's own."""

from __future__ import annotations

from typing import Annotated

from samovar.lowlevel import (
    Address,
    Inline,
    Length,
    Ptr,
    Span,
    Struct,
    libc,
    local,
    reinterpret,
    size_of,
    text_at,
    u8,
    u16,
    u32,
    u64,
)

SYMBOL_TABLE = 2


class ElfHeader(Struct):
    identity: Annotated[Ptr[u8], Length(16)]
    kind: u16
    machine: u16
    version: u32
    entry: u64
    segments_offset: int
    sections_offset: int
    flags: u32
    header_size: u16
    segment_size: u16
    segment_count: u16
    section_size: u16
    section_count: u16


class ElfSection(Struct):
    name: u32
    kind: u32
    flags: u64
    address: u64
    offset: int
    size: int
    link: u32  # In a symbol table, the section that holds the names.
    information: u32
    alignment: u64
    entry_size: u64


class ElfSymbol(Struct):
    name: u32
    information: u8
    visibility: u8
    section: u16
    value: int
    size: int


def describe_address(address: Address) -> str:
    library = local(libc.DlInfo)
    if libc.dladdr(address, library) == 0:
        return f"0x{reinterpret(u64, address):x} (in no library: perhaps compiled Java code)"
    path = text_at(library.file_name)
    offset = address - library.file_base
    name = symbol_in_file(path, offset) or text_at(library.symbol_name)
    return f"{path.rpartition('/')[2]}+0x{offset:x} {name}"


def symbol_in_file(path: str, offset: int) -> str:
    """The file stays mapped, since the process is about to end."""
    descriptor = libc.open(path, libc.O_RDONLY | libc.O_CLOEXEC)
    if descriptor < 0:
        return ""
    size = libc.lseek(descriptor, 0, libc.SEEK_END)
    file = libc.mmap(Address.null(), size, libc.PROT_READ, libc.MAP_PRIVATE, descriptor, 0)
    libc.close(descriptor)
    if reinterpret(int, file) == libc.MAP_FAILED:
        return ""
    header = reinterpret(ElfHeader, file)
    first_section = reinterpret(Ptr[Inline[ElfSection]], file + header.sections_offset)
    sections = Span[Inline[ElfSection]](first_section, header.section_count)
    for section in sections:
        if section.kind == SYMBOL_TABLE:
            first_symbol = reinterpret(Ptr[Inline[ElfSymbol]], file + section.offset)
            for symbol in Span[Inline[ElfSymbol]](first_symbol, section.size // size_of(ElfSymbol)):
                # A call that never returns may end its function, so the end is included.
                if symbol.size and symbol.value <= offset <= symbol.value + symbol.size:
                    return text_at(file + sections[section.link].offset + symbol.name)
    return ""
