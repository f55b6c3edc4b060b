"""The archive's parsed class files, which the boot loader takes in place of those in the run-time image."""

from __future__ import annotations

from samovar.lowlevel import Ptr, Span, reinterpret, scratch_scope
from samovar.vm.archive.contents import ArchivedClass, archive_path, map_archive, mapped, read_extent
from samovar.vm.classfile.file import ClassFile
from samovar.vm.classfile.symbols import INIT, Slots, Symbol, hash_text
from samovar.vm.launch.options import Sharing, options
from samovar.vm.launch.refusals import fail_initialization
from samovar.vm.launch.statistics import counter

ARCHIVED_CLASSES = counter("archive", "classes")


def open_archive() -> Slots | None:
    """Map it, if there is one and the options allow. Gives its symbols, so this precedes every use of one."""
    if options.sharing == Sharing.OFF or options.sharing == Sharing.DUMP or options.verify_boot_classes:
        return None
    with scratch_scope():
        header = map_archive()
        if header is None and options.sharing == Sharing.ON:
            fail_initialization(f"Unable to use the shared archive {archive_path()}")
    return None if header is None else header.symbols


def slot_for(table: Span[ArchivedClass | None], name: str) -> int:
    """The slot that holds the class, or the free one where it belongs."""
    slot = hash_text(name) & (len(table) - 1)
    while (archived := table[slot]) is not None and archived.name != name:
        slot = (slot + 1) & (len(table) - 1)
    return slot


def take_archived_file(name: Symbol) -> ClassFile | None:
    """A class of java.base. A second attempt to define it gets None, since the first has changed the file."""
    header = mapped.value
    if header is None:
        return None
    archived = header.classes[slot_for(header.classes, name.text)]
    if archived is None or archived.is_taken.exchange(1) != 0 or not read_extent(header, archived.extent):
        return None
    for fixup in archived.fixups:
        reinterpret(Ptr[int], int(fixup.place))[0] = reinterpret(int, INIT) + fixup.distance
    ARCHIVED_CLASSES.add()
    return archived.file
