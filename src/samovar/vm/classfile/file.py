"""A parsed class file. It keeps its bytes, and indexes its members by name and descriptor."""

from __future__ import annotations

from collections.abc import Iterator
from enum import IntFlag
from typing import NamedTuple, TypeVar

from samovar.lowlevel import Address, Inline, Ptr, Span, Struct, inline, u8, u16
from samovar.spec.modifiers import ACC_INTERFACE
from samovar.vm.classfile.attributes import find_attribute
from samovar.vm.classfile.constants import ConstantPool, u2_at, u2_list
from samovar.vm.classfile.members import Field, Member, Method, Trait
from samovar.vm.classfile.symbols import Symbol

M = TypeVar("M", bound=Member)

INNER_CLASS_SIZE = 8
DECLARED_CLASS_FLAGS = 0x761F  # All that a class may have, but ACC_SUPER.


class Origin(IntFlag):
    """What the definer knows about a class file."""

    UNKNOWN = 0
    TRUSTED = 1  # The JDK's own, from its image or its generators: skip the format checks and the verifier.
    PRIVILEGED = 2  # The JDK's annotations for the VM count: the boot and platform loaders, and lambda forms.
    HIDDEN = 4  # A hidden class.
    LASTING = 8  # The bytes outlive the class, so they need no copy.
    UNVERIFIED = 16  # Check the format, but not the bytecode: -Xverify:none, or the boot class path.
    WELL_FORMED = 32  # An earlier run checked the format of these bytes.


class InnerClass(NamedTuple):
    """An entry of the InnerClasses attribute. An absent index is 0."""

    inner_index: int
    outer_index: int
    name_index: int
    flags: int


class MemberIndex(Struct):
    """An open-addressed table of member positions, each plus one, so that zero is a free slot."""

    slots: Ptr[u16]
    mask: int

    @inline
    def slot_of(self, members: Span[Inline[M]], name: Symbol, descriptor: Symbol) -> Ptr[u16]:
        """The slot that holds this member, or the free one where it belongs."""
        position = (name.hash + 31 * descriptor.hash) & self.mask
        while occupant := self.slots[position]:
            member = members[occupant - 1]
            if member.name is name and member.descriptor is descriptor:
                break
            position = (position + 1) & self.mask
        return self.slots + position


class ClassFile(Struct):
    content: Span[u8]
    pool: Inline[ConstantPool]
    origin: Origin
    fingerprint: int  # A hash of the content, once saved code has needed it.
    proof_key: int  # See code/saved/proofs.py.
    traits: Trait
    has_value_encoding: bool  # A preview class file, read as JEP 401 says.
    major_version: u16
    minor_version: u16
    flags: u16
    this_index: u16
    super_index: u16  # 0 for java.lang.Object.
    nest_host_index: u16  # 0 if absent.
    name: Symbol
    source_file: Symbol | None
    fields: Span[Inline[Field]]
    methods: Span[Inline[Method]]
    field_index: Inline[MemberIndex]
    method_index: Inline[MemberIndex]
    attributes: Address
    # Counted tables in the bytes, or null. The first three list CLASS entries: read them with `u2_list`.
    interfaces: Address
    nest_members: Address
    permitted_subclasses: Address
    inner_class_table: Address
    record_components: Address
    basis: Span[u8]  # The bytes that a retransformation starts from, if they are not `content`.
    # If it redefined its class: the file before it, and its own methods. `methods` is then the class's original ones.
    previous: ClassFile | None
    replacements: Span[Inline[Method]]
    additions: Span[Method]  # The methods that redefinitions have added, in the order of their indexes.

    @property
    def is_interface(self) -> bool:
        return self.flags & ACC_INTERFACE != 0

    @property
    def is_trusted(self) -> bool:
        return self.origin & Origin.TRUSTED != 0

    @property
    def super_name(self) -> Symbol | None:
        return self.pool.class_name_at(self.super_index) if self.super_index else None

    @property
    def interface_count(self) -> int:
        return u2_at(self.interfaces)

    def interface_name(self, position: int) -> Symbol:
        return self.pool.class_name_at(u2_at(self.interfaces + 2 + 2 * position))

    def lists_class(self, table: Address, name: Symbol) -> bool:
        """Whether `nest_members` or `permitted_subclasses` names a class."""
        return any(self.pool.class_name_at(index) is name for index in u2_list(table))

    def declared_field(self, name: Symbol, descriptor: Symbol) -> Field | None:
        occupant = self.field_index.slot_of(self.fields, name, descriptor)[0]
        return self.fields[occupant - 1] if occupant else None

    def declared_method(self, name: Symbol, descriptor: Symbol) -> Method | None:
        occupant = self.method_index.slot_of(self.methods, name, descriptor)[0]
        if occupant:
            return self.methods[occupant - 1]
        for method in self.additions:
            if method.name is name and method.descriptor is descriptor:
                return method
        return None

    def method_at(self, index: int) -> Method:
        return self.methods[index] if index < len(self.methods) else self.additions[index - len(self.methods)]

    def present_methods(self) -> Iterator[Method]:
        """With those that redefinitions have added, and without those that they have deleted."""
        for index in range(len(self.methods) + len(self.additions)):
            if not self.method_at(index).current.is_deleted:
                yield self.method_at(index)

    def attribute(self, name: Symbol) -> Span[u8]:
        return find_attribute(self.pool, self.attributes, name)

    @property
    def inner_class_count(self) -> int:
        return u2_at(self.inner_class_table) if self.inner_class_table else 0

    def inner_class(self, position: int) -> InnerClass:
        entry = self.inner_class_table + 2 + INNER_CLASS_SIZE * position
        return InnerClass(u2_at(entry), u2_at(entry + 2), u2_at(entry + 4), u2_at(entry + 6))

    def inner_classes(self) -> Iterator[InnerClass]:
        for position in range(self.inner_class_count):
            yield self.inner_class(position)

    @property
    def modifiers(self) -> int:
        """The flags as the source declared them: a nested class has its own in InnerClasses."""
        for entry in self.inner_classes():
            if entry.inner_index and self.pool.class_name_at(entry.inner_index) is self.name:
                return entry.flags & DECLARED_CLASS_FLAGS
        return self.flags & DECLARED_CLASS_FLAGS

    def class_name_at(self, index: int) -> Symbol:
        """The name in a CLASS entry. A hidden class's own entry has the name that the VM gave it."""
        return self.pool.holder.name if index == self.this_index else self.pool.class_name_at(index)
