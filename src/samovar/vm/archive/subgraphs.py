"""Rebuilding archived objects.

Some classes of the JDK call `CDS.initializeFromArchive` as they initialize, and skip their own work if that fills in a
static field. The library is written so that these fields' objects hold nothing that differs from run to run.
"""

from __future__ import annotations

from typing import NamedTuple

from samovar.lowlevel import (
    NULL,
    Address,
    Inline,
    List,
    Ptr,
    Ref,
    Struct,
    copy_bytes,
    local,
    reinterpret,
    static,
    text_of,
    u32,
)
from samovar.spec.layout import HEADER_SIZE
from samovar.vm.archive.contents import ArchivedObject, Header, Nature, Subgraph, mapped
from samovar.vm.classfile.members import Field
from samovar.vm.classfile.symbols import intern
from samovar.vm.heap.access import load_element, load_ref, store_element, store_ref
from samovar.vm.heap.allocation import new_array, new_sized
from samovar.vm.heap.objects import fixed_slots
from samovar.vm.heap.roots import Root, global_roots
from samovar.vm.heap.strings import intern_text
from samovar.vm.launch.options import options
from samovar.vm.launch.properties import properties
from samovar.vm.launch.statistics import counter
from samovar.vm.linking.arrays import array_class_of
from samovar.vm.linking.classes import Class, boot_loader, class_of
from samovar.vm.linking.common import OBJECT
from samovar.vm.linking.initialization import initialize
from samovar.vm.linking.loading import load_class
from samovar.vm.threads.safepoints import VmLock
from samovar.vm.threads.status import HASH_SHIFT, status_word

ARCHIVED_OBJECTS = counter("archive", "objects")


class Hook(NamedTuple):
    holder: str
    field: str
    has_modules: bool = False  # It serves only the default module graph.


BOOT_LAYER = Hook("jdk/internal/module/ArchivedBootLayer", "archivedBootLayer", has_modules=True)
HOOKS = (
    Hook("java/util/ImmutableCollections", "archivedObjects"),
    Hook("java/lang/Integer$IntegerCache", "archivedCache"),
    Hook("java/lang/Long$LongCache", "archivedCache"),
    Hook("java/lang/Short$ShortCache", "archivedCache"),
    Hook("java/lang/Byte$ByteCache", "archivedCache"),
    Hook("java/lang/Character$CharacterCache", "archivedCache"),
    Hook("java/util/jar/Attributes$Name", "KNOWN_NAMES"),
    Hook("sun/util/locale/BaseLocale", "constantBaseLocales"),
    Hook("java/lang/ModuleLayer", "EMPTY_LAYER"),
    Hook("java/lang/module/Configuration", "EMPTY_CONFIGURATION"),
    Hook("java/lang/Module$ArchivedData", "archivedData", has_modules=True),
    Hook("jdk/internal/loader/ArchivedClassLoaders", "archivedClassLoaders", has_modules=True),
    BOOT_LAYER,
)


class Rebuilt(Struct):
    lock: Inline[VmLock]
    objects: Root | None  # An array of those that exist so far, by number.


rebuilt = static(Rebuilt)


def static_named(klass: Class, name: str) -> Field | None:
    for field in klass.fields:
        if field.is_static and field.name.text == name:
            return field
    return None


def has_default_modules() -> bool:
    if len(options.boot_class_path) > 0:
        return False
    return not any(
        given.name.startswith("jdk.module.") or given.name == "java.system.class.loader" for given in properties
    )


def fill_from_archive(klass: Class) -> None:
    header = mapped.value
    if header is None or not klass.loader.is_boot or len(options.module_patches) > 0:
        return
    for position in range(len(HOOKS)):
        hook = HOOKS[position]
        if klass.name.text == hook.holder and (not hook.has_modules or has_default_modules()):
            subgraph = header.subgraphs[position]
            field = static_named(klass, hook.field)
            if field is not None and subgraph.top != 0:
                rebuild(header, subgraph, field)


def rebuilt_object(number: int) -> Ref:
    root = rebuilt.objects
    return NULL if root is None else load_element(root.get(), number)


def rebuild(header: Header, subgraph: Subgraph, field: Field) -> None:
    """The objects' classes are initialized last, because some of them read this very field as they initialize."""
    with local(List[Class | None]) as types:
        for _ in header.type_names:
            types.append(None)
        for number in subgraph.types:
            types[number] = load_class(intern(header.type_names[number]), boot_loader)
        classes = reinterpret(Ptr[Class], types.elements)
        for number in subgraph.objects:
            if header.objects[number].nature == Nature.STATIC:
                initialize(classes[header.objects[number].type_number])
        with rebuilt.lock:
            make_missing_objects(header, subgraph, classes)
        store_ref(field.holder.mirror, field.offset, rebuilt_object(subgraph.top))
        for number in subgraph.types:
            initialize(classes[number])


def make_missing_objects(header: Header, subgraph: Subgraph, classes: Ptr[Class]) -> None:
    root = rebuilt.objects
    if root is None:
        root = global_roots.add(new_array(array_class_of(OBJECT.get()), len(header.objects)))
        rebuilt.objects = root
    with local(List[int]) as copies:
        for number in subgraph.objects:
            if not rebuilt_object(number):
                archived = header.objects[number]
                made = make_object(archived, classes[archived.type_number])
                store_element(root.get(), number, made)
                if archived.nature == Nature.COPY:
                    copies.append(number)
        for number in copies:
            connect(rebuilt_object(number), header.objects[number], root.get())
        ARCHIVED_OBJECTS.add(len(copies))


def make_object(archived: ArchivedObject, klass: Class) -> Ref:
    """A copy's references are null for now."""
    if archived.nature == Nature.STRING:
        return intern_text(text_of(archived.content, archived.size))
    if archived.nature == Nature.STATIC:
        made = load_ref(klass.mirror, archived.size)
    else:
        made = new_sized(klass, archived.size)
        copy_bytes(made.address + HEADER_SIZE, archived.content + HEADER_SIZE, archived.size - HEADER_SIZE)
        for slot in fixed_slots(made.address, klass.shape):
            slot[0] = NULL
    if status_word(made).load_relaxed() >> HASH_SHIFT == 0:
        status_word(made).fetch_or(archived.status)
    return made


def connect(copy: Ref, archived: ArchivedObject, objects: Ref) -> None:
    for slot in fixed_slots(copy.address, class_of(copy).shape):
        offset = reinterpret(Address, slot) - copy.address
        number = reinterpret(Ptr[u32], archived.content + offset)[0]
        if number != 0:
            store_ref(copy, offset, load_element(objects, number))
