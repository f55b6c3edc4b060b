"""The state of a format check, and the checks that every part of a class file shares."""

from __future__ import annotations

from collections.abc import Iterator
from enum import IntFlag
from typing import NamedTuple

from samovar.lowlevel import Address, List, Ptr, cold, inline, u8, unlikely
from samovar.vm.classfile import attributes
from samovar.vm.classfile.constants import ConstantPool, Tag
from samovar.vm.classfile.format import grammar
from samovar.vm.classfile.reader import Reader, format_error
from samovar.vm.classfile.symbols import Symbol
from samovar.vm.classfile.versions import JAVA_5
from samovar.vm.exceptions import Thrown

ANNOTATION_ATTRIBUTES = (
    attributes.VISIBLE_ANNOTATIONS,
    attributes.INVISIBLE_ANNOTATIONS,
    attributes.VISIBLE_TYPE_ANNOTATIONS,
    attributes.INVISIBLE_TYPE_ANNOTATIONS,
)


class Spelling(IntFlag):
    """The grammars that a UTF8 entry has been found to obey."""

    FIELD_NAME = 1
    METHOD_NAME = 2
    FIELD_DESCRIPTOR = 4


class Attribute(NamedTuple):
    name: Symbol
    length: int
    start: Address


class Checker(Reader):
    pool: ConstantPool
    spellings: Ptr[u8]  # A `Spelling` for each entry.
    is_interface: bool
    has_value_encoding: bool
    is_value_class: bool
    bootstraps_needed: int

    @inline
    def expect(self, index: int, tag: Tag, what: str) -> int:
        """Check a pool index, and return it."""
        if unlikely(not self.pool.has(index, tag)):
            raise self.bad_index(index, what)
        return index

    @cold
    def bad_index(self, index: int, what: str) -> Thrown:
        if not len(what):
            return self.error(f"Invalid constant pool index {index}")
        return self.error(f"Invalid constant pool index {index} for {what}")

    def index_of(self, tag: Tag, what: str) -> int:
        """Read a pool index and check it."""
        return self.expect(self.u2(), tag, what)

    def optional_index_of(self, tag: Tag, what: str) -> int:
        index = self.u2()
        return self.expect(index, tag, what) if index else 0

    def class_text(self, index: int) -> str:
        return self.pool.text_at(self.pool.first_index(index))

    def check_class_name(self, name: str) -> None:
        if name.startswith("["):
            legal = grammar.is_field_descriptor(name, self.major_version)
        else:
            legal = grammar.is_binary_name(name, self.major_version) and not name.endswith("/")
        if not legal:
            raise self.error(f'Illegal class name "{name}"')

    def check_field(self, name_index: int, descriptor_index: int) -> None:
        self.check_field_name(name_index)
        if not self.spellings[descriptor_index] & Spelling.FIELD_DESCRIPTOR:
            if not grammar.is_field_descriptor(self.pool.text_at(descriptor_index), self.major_version):
                raise self.illegal_descriptor("Field", self.pool.text_at(name_index), descriptor_index)
            self.spellings[descriptor_index] |= Spelling.FIELD_DESCRIPTOR

    def check_field_name(self, index: int) -> None:
        if not self.spellings[index] & Spelling.FIELD_NAME:
            if not grammar.is_field_name(self.pool.text_at(index), self.major_version):
                raise format_error(f'Illegal field name "{self.pool.text_at(index)}" in class {self.class_name}')
            self.spellings[index] |= Spelling.FIELD_NAME

    def check_method_name(self, index: int) -> None:
        if not self.spellings[index] & Spelling.METHOD_NAME:
            if not grammar.is_method_name(self.pool.text_at(index), self.major_version):
                raise format_error(f'Illegal method name "{self.pool.text_at(index)}" in class {self.class_name}')
            self.spellings[index] |= Spelling.METHOD_NAME

    def check_method_descriptor(self, name: str, index: int) -> int:
        """Returns how many local variables its parameters take."""
        slots = grammar.parameter_slots(self.pool.text_at(index), self.major_version)
        if slots == grammar.MALFORMED:
            raise self.illegal_descriptor("Method", name, index)
        return slots

    @cold
    def illegal_descriptor(self, what: str, name: str, index: int) -> Thrown:
        descriptor = self.pool.text_at(index)
        if grammar.has_illegal_class_name(descriptor, self.major_version):
            return self.error("Class name is empty or contains illegal character in descriptor")
        return format_error(f'{what} "{name}" in class {self.class_name} has illegal signature "{descriptor}"')

    def each_attribute(self) -> Iterator[Attribute]:
        """Read a table. The loop's body starts at each attribute's body, and need not reach its end."""
        for _ in range(self.u2()):
            name_index = self.u2()
            length = self.u4()
            name = self.pool.symbol_at(self.expect(name_index, Tag.UTF8, "attribute name"))
            start = self.take(length)
            self.position = start
            yield Attribute(name, length, start)
            self.position = start + length

    def check_consumed(self, attribute: Attribute) -> None:
        if self.position - attribute.start != attribute.length:
            raise self.error(f"Wrong {attribute.name.text} attribute length {attribute.length}")

    def check_unique(self, attribute: Attribute, seen: List[Symbol]) -> None:
        if attribute.name in seen:
            raise self.error(f"Multiple '{attribute.name.text}' attributes")
        seen.append(attribute.name)

    def check_class_list(self, attribute: Attribute) -> None:
        for _ in range(self.u2()):
            self.index_of(Tag.CLASS, attribute.name.text)
        self.check_consumed(attribute)

    def check_declaration_attribute(self, attribute: Attribute, seen: List[Symbol]) -> None:
        """Check an attribute that a class, a field or a method may have."""
        if attribute.name is attributes.SYNTHETIC or attribute.name is attributes.DEPRECATED:
            self.check_consumed(attribute)
        elif self.major_version >= JAVA_5:
            self.check_type_attribute(attribute, seen)

    def check_type_attribute(self, attribute: Attribute, seen: List[Symbol]) -> None:
        """Check an attribute that a record component may have too."""
        if attribute.name is attributes.SIGNATURE:
            self.check_unique(attribute, seen)
            self.index_of(Tag.UTF8, "Signature")
            self.check_consumed(attribute)
        elif any(attribute.name is name for name in ANNOTATION_ATTRIBUTES):
            self.check_unique(attribute, seen)
