"""Copying the objects of each hook (subgraphs.py) into the archive. Once the copying starts, nothing moves."""

from __future__ import annotations

from samovar.lowlevel import (
    Address,
    Dict,
    Inline,
    List,
    Ref,
    Span,
    Struct,
    bytes_of,
    copy_bytes,
    fill_bytes,
    local,
    new,
    size_of,
    u8,
    u32,
)
from samovar.spec.layout import KIND_SHIFTS
from samovar.spec.modifiers import ACC_ENUM
from samovar.vm.archive.contents import ArchivedObject, Header, ModuleCall, Nature, Subgraph
from samovar.vm.archive.journal import ARGUMENT_COUNT, journal
from samovar.vm.archive.subgraphs import BOOT_LAYER, HOOKS, static_named
from samovar.vm.classfile.descriptors import kind_of
from samovar.vm.classfile.members import Field
from samovar.vm.classfile.symbols import VOID_SIGNATURE, intern
from samovar.vm.heap.access import load_ref
from samovar.vm.heap.objects import fixed_slots, size_of_object
from samovar.vm.heap.shapes import Form
from samovar.vm.heap.strings import string_text
from samovar.vm.interpreter.calls import call
from samovar.vm.launch.refusals import fail_initialization
from samovar.vm.linking.arena import Arena
from samovar.vm.linking.classes import Class, boot_loader, class_of
from samovar.vm.linking.common import STRING
from samovar.vm.linking.initialization import initialize
from samovar.vm.linking.known import KnownClass, known_slot
from samovar.vm.linking.loading import load_class
from samovar.vm.linking.lookup import declared_method
from samovar.vm.threads.status import HASH_SHIFT, status_word

LOADERS = KnownClass("jdk/internal/loader/ClassLoaders")
BUILT_IN_LOADERS = ("BOOT_LOADER", "PLATFORM_LOADER", "APP_LOADER")
HASH_SET = KnownClass("java/util/HashSet")  # It compares its maps' values with a static of its own.


def static_value(klass: Class, name: str) -> Ref:
    field = static_named(klass, name)
    if field is None:
        fail_initialization(f"This JDK cannot be archived: {klass} has no field {name}")
    return load_ref(klass.mirror, field.offset)


def hook_class(position: int) -> Class:
    return load_class(intern(HOOKS[position].holder), boot_loader)


def prepare_objects() -> None:
    """Have the library fill in each hook, and make its loaders forget this run."""
    for position in range(len(HOOKS)):
        initialize(hook_class(position))
    for name in BUILT_IN_LOADERS:
        loader = static_value(LOADERS.get(), name)
        for ancestor in class_of(loader).lineage():
            if (reset := declared_method(ancestor, intern("resetArchivedStates"), VOID_SIGNATURE)) is not None:
                call(reset, loader)


def kept(arena: Arena, numbers: List[u32]) -> Span[u32]:
    copy = arena.array(u32, len(numbers))
    for position, number in enumerate(numbers):
        copy[position] = number
    return Span[u32](copy, len(numbers))


class ObjectWriter(Struct):
    arena: Arena
    objects: Inline[List[Inline[ArchivedObject]]]
    numbers: Inline[Dict[int, int]]  # By an object's bits.
    types: Inline[List[Class]]
    statics: Inline[Dict[int, Field]]  # The objects that must stay identical to a static, and those statics.

    def find_statics(self) -> None:
        for klass in boot_loader.defined_classes():
            for field in klass.fields:
                if field.flags & ACC_ENUM != 0 or (klass is HASH_SET.peek() and field.name.text == "PRESENT"):
                    self.statics[load_ref(klass.mirror, field.offset).bits] = field

    def number_of(self, ref: Ref) -> int:
        if not ref:
            return 0
        if ref.bits not in self.numbers:
            self.numbers[ref.bits] = len(self.objects)
            self.objects.append_zeroed()
        return self.numbers[ref.bits]

    def type_number(self, klass: Class) -> int:
        if klass not in self.types:
            self.types.append(klass)
        return self.types.find(klass)

    def write_subgraph(self, subgraph: Subgraph, pending: List[u32]) -> None:
        """`pending` holds the bits of the objects to start from."""
        with local(Dict[int, bool]) as seen, local(List[u32]) as numbers, local(List[u32]) as types:
            while len(pending) > 0:
                ref = Ref.from_bits(pending.pop())
                if ref and ref.bits not in seen:
                    seen[ref.bits] = True
                    number = self.number_of(ref)
                    self.write_object(ref, number, pending)
                    numbers.append(u32(number))
                    if self.objects[number].type_number not in types:
                        types.append(self.objects[number].type_number)
            subgraph.objects = kept(self.arena, numbers)
            subgraph.types = kept(self.arena, types)

    def write_object(self, ref: Ref, number: int, pending: List[u32]) -> None:
        klass = class_of(ref)
        if (field := self.statics.get(ref.bits)) is not None:
            self.describe(ref, number, Nature.STATIC, field.holder, Span[u8](Address.null(), field.offset))
        elif klass is STRING.peek():
            text = self.arena.text(string_text(ref))
            self.describe(ref, number, Nature.STRING, klass, Span[u8](bytes_of(text), len(text)))
        elif klass.loader.is_boot and (klass.is_array or klass.shape.form == Form.PLAIN):
            self.describe(ref, number, Nature.COPY, klass, self.copy_of(ref, pending))
        else:
            fail_initialization(f"This JDK cannot be archived: its archived objects include a {klass}")

    def describe(self, ref: Ref, number: int, nature: Nature, klass: Class, content: Span[u8]) -> None:
        archived = self.objects[number]
        archived.nature = nature
        archived.type_number = self.type_number(klass)
        archived.status = status_word(ref).load_relaxed() >> HASH_SHIFT << HASH_SHIFT
        archived.content = content.start
        archived.size = len(content)

    def copy_of(self, ref: Ref, pending: List[u32]) -> Span[u8]:
        klass, size = class_of(ref), size_of_object(ref)
        copy = self.arena.allocate(size)
        copy_bytes(copy, ref.address, size)
        for slot in fixed_slots(copy, klass.shape):
            pending.append(slot[0].bits)
            slot[0] = Ref.from_bits(self.number_of(slot[0]))
        for ancestor in klass.lineage():
            if (known := known_slot(ancestor)) is not None:
                for field in known.fields():
                    if field.is_injected:
                        fill_bytes(copy + field.offset, 0, 1 << KIND_SHIFTS[kind_of(field.descriptor.text)])
        return Span[u8](copy, size)

    def write_module_calls(self, header: Header) -> None:
        calls = self.arena.structs(ModuleCall, len(journal.operations))
        for position, operation in enumerate(journal.operations):
            calls[position].operation = operation
            for index in range(ARGUMENT_COUNT):
                calls[position].arguments[index] = self.number_of(
                    journal.arguments[position * ARGUMENT_COUNT + index].get()
                )
        header.module_calls = Span[Inline[ModuleCall]](calls, len(journal.operations))

    def write_tables(self, header: Header) -> None:
        objects = self.arena.structs(ArchivedObject, len(self.objects))
        copy_bytes(objects, self.objects.elements, len(self.objects) * size_of(ArchivedObject))
        header.objects = Span[Inline[ArchivedObject]](objects, len(self.objects))
        names = self.arena.array(str, len(self.types))
        for position, klass in enumerate(self.types):
            names[position] = self.arena.text(klass.name.text)
        header.type_names = Span[str](names, len(self.types))


def write_objects(header: Header, arena: Arena) -> None:
    writer = new(ObjectWriter, arena=arena)
    writer.objects.append_zeroed()  # Stands for null.
    writer.find_statics()
    header.subgraphs = Span[Inline[Subgraph]](arena.structs(Subgraph, len(HOOKS)), len(HOOKS))
    for position in range(len(HOOKS)):
        top = static_value(hook_class(position), HOOKS[position].field)
        with local(List[u32]) as pending:
            pending.append(top.bits)
            if HOOKS[position].holder == BOOT_LAYER.holder:
                for argument in journal.arguments:
                    pending.append(argument.get().bits)
            header.subgraphs[position].top = writer.number_of(top)
            writer.write_subgraph(header.subgraphs[position], pending)
    writer.write_module_calls(header)
    writer.write_tables(header)
