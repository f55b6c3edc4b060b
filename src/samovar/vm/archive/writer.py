"""`java -Xshare:dump`: boot as far as the module system, write the archive, and exit.

The classes are those of the JDK's `lib/classlist`. They are parsed afresh with a new table of symbols, so that the
archive holds nothing of this run.
"""

from __future__ import annotations

from typing import NoReturn

from samovar.lowlevel import (
    Address,
    Dict,
    Inline,
    List,
    Ptr,
    Span,
    Struct,
    align_down,
    copy_bytes,
    libc,
    local,
    new,
    reinterpret,
    text_at,
    u8,
)
from samovar.vm.archive.classes import slot_for
from samovar.vm.archive.contents import (
    ADDRESS,
    ON_DEMAND_ADDRESS,
    PAGE_ALIGNMENT,
    PART_CAPACITY,
    ArchivedClass,
    Fixup,
    Header,
    archive_path,
    current_stamp,
    reserve_addresses,
)
from samovar.vm.archive.object_writer import prepare_objects, write_objects
from samovar.vm.classfile.constants import ConstantPool, Tag
from samovar.vm.classfile.descriptors import signature_of
from samovar.vm.classfile.file import Origin
from samovar.vm.classfile.parser import parse_class
from samovar.vm.classfile.symbols import INIT, known_symbols, shareable_symbols, start_symbols, table
from samovar.vm.launch.files import read_file
from samovar.vm.launch.options import options
from samovar.vm.launch.refusals import fail_initialization
from samovar.vm.linking.arena import ALIGNMENT, Arena
from samovar.vm.linking.classes import boot_loader
from samovar.vm.linking.image import read_from_image
from samovar.vm.threads.safepoints import stop_world

MODULE_BUILDERS = "jdk/internal/module/"  # A start that has the archive needs few of them.
FILE_MODE = 0o644
JDK_ORIGIN = Origin.TRUSTED | Origin.PRIVILEGED | Origin.LASTING


class Source(Struct):
    name: str
    content: Span[u8]
    archived: ArchivedClass

    def copy_to(self, arena: Arena) -> None:
        copy = arena.allocate(len(self.content))
        copy_bytes(copy, self.content.start, len(self.content))
        self.content = Span[u8](copy, len(self.content))


class Writer(Struct):
    sources: Inline[List[Inline[Source]]]
    listed: Inline[Dict[str, bool]]
    known: Inline[Dict[int, bool]]  # The addresses of the symbols that lie in the library.
    mapped_count: int  # How many of the sources the boot needed.
    on_demand_part: Inline[Arena]

    def list_class(self, name: str) -> None:
        if name in self.listed:
            return
        self.listed[name] = True
        content = read_from_image("java.base", name, None)
        if content.start:
            source = self.sources.append_zeroed()
            source.name = name
            source.content = content

    def list_classes(self) -> None:
        with local(List[str]) as booted:
            for klass in boot_loader.defined_classes():
                booted.append(klass.name.text)
            for name in reversed(booted):
                if not name.startswith(MODULE_BUILDERS):
                    self.list_class(name)
        self.mapped_count = len(self.sources)
        for line in (read_file(f"{options.library_folder}/classlist") or "").split("\n"):
            self.list_class(line.partition(" ")[0])

    def write_classes(self, header: Header) -> None:
        """Parsing writes its symbols to the mapped part, wherever the class goes."""
        mapped_part = table.arena
        capacity = 1
        while capacity < 2 * len(self.sources):
            capacity *= 2
        slots = reinterpret(Ptr[ArchivedClass | None], mapped_part.pointers(ArchivedClass, capacity))
        header.classes = Span[ArchivedClass | None](slots, capacity)
        for source in self.sources:
            source.archived = mapped_part.new(ArchivedClass)
            source.archived.name = mapped_part.text(source.name)
            slots[slot_for(header.classes, source.name)] = source.archived
        always_needed = self.sources.span[: self.mapped_count]
        for source in always_needed:
            source.copy_to(mapped_part)
            # Parse it once for its symbols alone, so that they lie apart from the pages that will change.
            intern_references(parse_class(source.content, boot_loader.arena, JDK_ORIGIN, source.name).pool)
        changed_start = align_down(mapped_part.top, PAGE_ALIGNMENT)
        for source in always_needed:
            self.parse(source, mapped_part)
        header.changed = bytes_between(changed_start, mapped_part.top)
        for source in self.sources.span[self.mapped_count :]:
            start = self.on_demand_part.top
            source.copy_to(self.on_demand_part)
            self.parse(source, self.on_demand_part)
            source.archived.extent = bytes_between(start, self.on_demand_part.top)

    def parse(self, source: Source, arena: Arena) -> None:
        start = arena.top
        source.archived.file = parse_class(source.content, arena, JDK_ORIGIN, source.name)
        if arena is table.arena:
            intern_references(source.archived.file.pool)
        end = arena.top
        count = 0
        for place in range(start, end, ALIGNMENT):
            word = reinterpret(Ptr[int], place)
            if word[0] in self.known:
                fixup = arena.new(Fixup)  # It follows the one before.
                fixup.place = place
                fixup.distance = word[0] - reinterpret(int, INIT)
                word[0] = 0
                count += 1
        source.archived.fixups = Span[Inline[Fixup]](reinterpret(Ptr[Inline[Fixup]], end), count)


def bytes_between(start: int, end: int) -> Span[u8]:
    return Span[u8](reinterpret(Address, start), end - start)


def intern_references(pool: ConstantPool) -> None:
    """Do now what resolution would do first."""
    for index in range(pool.count):
        match pool.tag_at(index):
            case Tag.CLASS:
                pool.class_name_at(index)
            case Tag.FIELD:
                pool.member_name_at(index)
                pool.member_descriptor_at(index)
            case Tag.METHOD | Tag.INTERFACE_METHOD:
                pool.member_name_at(index)
                signature_of(pool.member_descriptor_at(index))


def dump_archive() -> NoReturn:
    prepare_objects()
    stop_world()
    if not reserve_addresses():
        fail_initialization("The shared archive's address is taken")
    writer = new(Writer)
    writer.on_demand_part.confine(ON_DEMAND_ADDRESS, PART_CAPACITY)
    writer.list_classes()
    start = local(Arena)
    start.confine(ADDRESS, PART_CAPACITY)
    header = start.new(Header)
    write_objects(header, start)
    table.arena.confine(start.top, start.end - start.top)
    start_symbols(None)
    for symbol in known_symbols.values():
        writer.known[reinterpret(int, symbol)] = True
    writer.write_classes(header)
    header.symbols = shareable_symbols()
    mapped_part = bytes_between(ADDRESS, table.arena.top)
    on_demand_part = bytes_between(ON_DEMAND_ADDRESS, writer.on_demand_part.top)
    header.mapped_size = len(mapped_part)
    header.size = len(mapped_part) + len(on_demand_part)
    header.stamp = current_stamp()
    save(mapped_part, on_demand_part, archive_path())
    libc.exit_immediately(0)


def write_all(descriptor: int, content: Span[u8]) -> bool:
    return libc.write(descriptor, content.start, len(content)) == len(content)


def save(first: Span[u8], second: Span[u8], path: str) -> None:
    """A VM that has mapped the old file keeps it."""
    unfinished = f"{path}.{libc.getpid()}"
    descriptor = libc.open(unfinished, libc.O_WRONLY | libc.O_CREAT | libc.O_TRUNC | libc.O_CLOEXEC, FILE_MODE)
    is_written = descriptor >= 0 and write_all(descriptor, first) and write_all(descriptor, second)
    if not is_written or libc.close(descriptor) != 0 or libc.rename(unfinished, path) != 0:
        reason = text_at(libc.strerror(libc.errno()))
        libc.unlink(unfinished)
        fail_initialization(f"Unable to write the shared archive {path}: {reason}")
