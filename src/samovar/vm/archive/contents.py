"""What the archive holds, and mapping it.

`java -Xshare:dump` writes the file, as an image of memory at a fixed address, so that it is used with no decoding:

    mapped:          Header | objects | the classes that every start needs | symbols | indexes
    read on demand:  the other classes

Only the first part is mapped, because the system would make far more of the second resident than a program uses.

The archive belongs to one build of the VM and one JDK. It is ignored with any other, or if its address is taken.
"""

from __future__ import annotations

from enum import IntEnum
from typing import Annotated

from samovar.lowlevel import (
    Address,
    Atomic,
    Inline,
    Length,
    Ptr,
    Span,
    Struct,
    i32,
    libc,
    local,
    reinterpret,
    size_of,
    u8,
    u32,
    variable,
)
from samovar.targets import machine
from samovar.vm.archive.journal import ARGUMENT_COUNT, Operation
from samovar.vm.classfile.file import ClassFile
from samovar.vm.classfile.symbols import Slots
from samovar.vm.launch.files import Status, read_status_at
from samovar.vm.launch.options import options
from samovar.vm.launch.paths import library_path

ADDRESS = 384 << 20  # Below the arenas, and like them within 32 bits.
PART_CAPACITY = 64 << 20
ON_DEMAND_ADDRESS = ADDRESS + PART_CAPACITY
FILE_NAME = "classes.archive"

WRITABLE = libc.PROT_READ | libc.PROT_WRITE
POPULATE_FOR_WRITING = 23
PAGE_ALIGNMENT = 64 << 10


class Fixup(Struct):
    """A pointer to a symbol that lies in the VM's library, whose address changes from run to run."""

    place: u32
    distance: i32  # From the symbol `<init>`.


class ArchivedClass(Struct):
    """A class file as the parser leaves it. It can be defined once."""

    name: str
    extent: Span[u8]  # What must be read first, unless it is mapped.
    file: ClassFile
    fixups: Span[Inline[Fixup]]
    is_taken: Atomic[i32]


class Nature(IntEnum):
    COPY = 0  # `content` is the object, with each reference replaced by a number.
    STRING = 1  # `content` is its text. It is interned.
    STATIC = 2  # It is whatever a static field holds, once its class is initialized. `size` is the field's offset.


class ArchivedObject(Struct):
    nature: Nature
    type_number: u32
    size: u32
    status: u32  # Its identity hash must survive, because archived tables depend on it.
    content: Address


class Subgraph(Struct):
    """The objects that one class asks for. Objects are numbered from one, and zero is null."""

    top: u32
    objects: Span[u32]  # All that it reaches. Another subgraph may share some.
    types: Span[u32]


class ModuleCall(Struct):
    """A call that told the VM about the module graph. Its arguments are objects' numbers."""

    operation: Operation
    arguments: Annotated[Ptr[u32], Length(ARGUMENT_COUNT)]


class Header(Struct):
    size: int
    mapped_size: int
    changed: Span[u8]  # The mapped pages that defining classes will write to.
    stamp: int
    symbols: Slots
    classes: Span[ArchivedClass | None]  # A hash table.
    type_names: Span[str]
    objects: Span[Inline[ArchivedObject]]
    subgraphs: Span[Inline[Subgraph]]  # One for each of `subgraphs.HOOKS`.
    module_calls: Span[Inline[ModuleCall]]


mapped = variable(Header | None, None)
archive_file = variable(int, -1)


def archive_path() -> str:
    library = library_path()
    return f"{library[: library.rfind('/')]}/{FILE_NAME}"


def file_stamp(path: str) -> int:
    status = local(Status)
    read_status_at(path, status)
    return status.size << 32 ^ status.modified


def current_stamp() -> int:
    """It tells apart builds of the VM, and JDKs."""
    return 31 * file_stamp(library_path()) + file_stamp(f"{options.library_folder}/modules")


def reserve_addresses() -> bool:
    wanted = reinterpret(Address, ADDRESS)
    flags = libc.MAP_PRIVATE | libc.MAP_ANONYMOUS | machine().map_no_reserve
    start = libc.mmap(wanted, 2 * PART_CAPACITY, WRITABLE, flags, -1, 0)
    if start != wanted:
        libc.munmap(start, 2 * PART_CAPACITY)
    return start == wanted


def map_archive() -> Header | None:
    descriptor = libc.open(archive_path(), libc.O_RDONLY | libc.O_CLOEXEC)
    if descriptor < 0:
        return None
    header = local(Header)
    start = reinterpret(Address, ADDRESS)
    libc.pread(descriptor, reinterpret(Address, header), size_of(Header), 0)
    if (
        header.size != libc.lseek(descriptor, 0, libc.SEEK_END)
        or header.stamp != current_stamp()
        or not reserve_addresses()
        or libc.mmap(start, header.mapped_size, WRITABLE, libc.MAP_PRIVATE | libc.MAP_FIXED, descriptor, 0) != start
    ):
        libc.close(descriptor)
        return None
    libc.madvise(header.changed.start, len(header.changed), POPULATE_FOR_WRITING)  # It saves a fault for each page.
    archive_file.value = descriptor
    mapped.value = reinterpret(Header, start)
    return mapped.value


def read_extent(header: Header, extent: Span[u8]) -> bool:
    offset = header.mapped_size + (int(extent.start) - ON_DEMAND_ADDRESS)
    return len(extent) == 0 or libc.pread(archive_file.value, extent.start, len(extent), offset) == len(extent)
