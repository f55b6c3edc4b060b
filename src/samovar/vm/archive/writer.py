"""`java -Xshare:dump`: boot as far as the module system, write the archive, and exit.

The classes are those of the JDK's `lib/classlist`. They are parsed afresh with a new table of symbols, so that the
archive holds nothing of this run, and those that the boot needed come first, so that they share pages.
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
    copy_bytes,
    libc,
    local,
    new,
    reinterpret,
    text_at,
    text_of,
    u8,
)
from samovar.targets import machine
from samovar.vm.archive.classes import slot_for
from samovar.vm.archive.contents import (
    ADDRESS,
    CAPACITY,
    ArchivedClass,
    Fixup,
    Header,
    archive_path,
    current_stamp,
    map_at_fixed_address,
)
from samovar.vm.archive.object_writer import prepare_objects, write_objects
from samovar.vm.classfile.constants import ConstantPool, Tag
from samovar.vm.classfile.descriptors import signature_of
from samovar.vm.classfile.file import Origin
from samovar.vm.classfile.parser import parse_class
from samovar.vm.classfile.symbols import INIT, known_symbols, restart_symbols, shareable_symbols, table
from samovar.vm.launch.options import options
from samovar.vm.linking.arena import ALIGNMENT, Arena
from samovar.vm.linking.classes import boot_loader
from samovar.vm.linking.image import read_from_image
from samovar.vm.linking.libraries import refuse_to_start
from samovar.vm.linking.paths import read_file
from samovar.vm.threads.safepoints import stop_world

SYMBOLS_CAPACITY = 5 << 20
FILE_MODE = 0o644
JDK_ORIGIN = Origin.TRUSTED | Origin.PRIVILEGED | Origin.LASTING
# Reading this class from the image opens the image, and the class's native method expects to find it open.
IMAGE_READER = "jdk/internal/jimage/NativeImageBuffer"


class Source(Struct):
    name: str
    content: Span[u8]


class Writer(Struct):
    sources: Inline[List[Inline[Source]]]
    listed: Inline[Dict[str, bool]]
    known: Inline[Dict[int, bool]]  # The addresses of the symbols that lie in the library.
    arena: Inline[Arena]

    def list_class(self, name: str) -> None:
        if name in self.listed or name == IMAGE_READER:
            return
        self.listed[name] = True
        content = read_from_image("java.base", f"{name}.class")
        if content.start:
            source = self.sources.append_zeroed()
            source.name = name
            source.content = content

    def list_classes(self) -> None:
        with local(List[str]) as booted:
            for klass in boot_loader.defined_classes():
                booted.append(klass.name.text)
            for name in reversed(booted):
                self.list_class(name)
        listing = read_file(f"{options.library_folder}/classlist")
        for line in text_of(listing.start, len(listing)).split("\n"):
            self.list_class(line.partition(" ")[0])

    def copy_class_files(self) -> None:
        for source in self.sources:
            copy = self.arena.allocate(len(source.content))
            copy_bytes(copy, source.content.start, len(source.content))
            source.content = Span[u8](copy, len(source.content))

    def parse_classes(self, header: Header) -> None:
        capacity = 1
        while capacity < 2 * len(self.sources):
            capacity *= 2
        slots = reinterpret(Ptr[ArchivedClass | None], self.arena.pointers(ArchivedClass, capacity))
        header.classes = Span[ArchivedClass | None](slots, capacity)
        for source in self.sources:
            archived = self.arena.new(ArchivedClass)
            archived.name = self.arena.text(source.name)
            start = self.arena.top
            archived.file = parse_class(source.content, self.arena, JDK_ORIGIN, source.name)
            intern_references(archived.file.pool)
            archived.fixups = self.fixups_between(start, self.arena.top)
            slots[slot_for(header.classes, source.name)] = archived

    def fixups_between(self, start: int, end: int) -> Span[Inline[Fixup]]:
        fixups = self.arena.structs(Fixup, 0)
        count = 0
        for place in range(start, end, ALIGNMENT):
            word = reinterpret(Ptr[int], place)
            if word[0] in self.known:
                fixup = self.arena.new(Fixup)  # It follows the one before.
                fixup.place = place
                fixup.distance = word[0] - reinterpret(int, INIT)
                word[0] = 0
                count += 1
        return Span[Inline[Fixup]](fixups, count)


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
    if not map_at_fixed_address(CAPACITY, libc.MAP_ANONYMOUS | machine().map_no_reserve, -1):
        refuse_to_start("The shared archive's address is taken")
    writer = new(Writer)
    writer.arena.top = ADDRESS
    writer.arena.end = ADDRESS + CAPACITY
    header = writer.arena.new(Header)
    write_objects(header, writer.arena)
    writer.list_classes()
    writer.copy_class_files()
    symbols_start = int(writer.arena.allocate(SYMBOLS_CAPACITY))
    restart_symbols(symbols_start, symbols_start + SYMBOLS_CAPACITY)
    for symbol in known_symbols.values():
        writer.known[reinterpret(int, symbol)] = True
    writer.parse_classes(header)
    header.symbols = shareable_symbols(writer.arena)
    if table.arena.end != symbols_start + SYMBOLS_CAPACITY:
        refuse_to_start("This JDK's class list has too many names to archive")
    header.size = writer.arena.top - ADDRESS
    header.stamp = current_stamp()
    save(Span[u8](reinterpret(Address, header), header.size), archive_path())
    libc.exit_immediately(0)


def save(content: Span[u8], path: str) -> None:
    """A VM that has mapped the old file keeps it."""
    unfinished = f"{path}.{libc.getpid()}"
    descriptor = libc.open(unfinished, libc.O_WRONLY | libc.O_CREAT | libc.O_TRUNC | libc.O_CLOEXEC, FILE_MODE)
    is_written = descriptor >= 0 and libc.write(descriptor, content.start, len(content)) == len(content)
    if not is_written or libc.close(descriptor) != 0 or libc.rename(unfinished, path) != 0:
        reason = text_at(libc.strerror(libc.errno()))
        libc.unlink(unfinished)
        refuse_to_start(f"Unable to write the shared archive {path}: {reason}")
