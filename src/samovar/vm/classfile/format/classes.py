"""Checking a class file from its constant pool to its last attribute (JVMS 4.1, 4.7, 4.8)."""

from __future__ import annotations

from samovar.lowlevel import Dict, List, local, scratch_array, u8
from samovar.spec.modifiers import ACC_FINAL, ACC_INTERFACE, ACC_MODULE
from samovar.vm.classfile import attributes
from samovar.vm.classfile.constants import Tag
from samovar.vm.classfile.file import ClassFile, Origin
from samovar.vm.classfile.format.checker import Attribute, Checker
from samovar.vm.classfile.format.grammar import is_field_descriptor
from samovar.vm.classfile.format.members import check_fields, check_methods
from samovar.vm.classfile.format.modifiers import CLASS_FLAGS, MEMBER_FLAGS, class_flags, is_legal_class, is_value_class
from samovar.vm.classfile.format.pool import check_pool, find_module_constant
from samovar.vm.classfile.reader import Reader, format_error
from samovar.vm.classfile.symbols import Symbol
from samovar.vm.classfile.versions import JAVA_5, JAVA_7, JAVA_9, JAVA_11, JAVA_16, JAVA_17
from samovar.vm.exceptions import java_error

OBJECT = "java/lang/Object"
LOADABLE_TAGS = (
    *(Tag.INTEGER, Tag.FLOAT, Tag.LONG, Tag.DOUBLE, Tag.CLASS, Tag.STRING),
    *(Tag.METHOD_HANDLE, Tag.METHOD_TYPE, Tag.DYNAMIC),
)


def check_format(reader: Reader, file: ClassFile, expected_name: str) -> None:
    """Check the indexed pool, and all that follows it. The reader learns the class's name."""
    checker = local(Checker, position=reader.position, end=reader.end, class_name=reader.class_name, pool=file.pool)
    checker.major_version = file.major_version
    checker.spellings = scratch_array(u8, file.pool.count)
    module_tag = find_module_constant(checker)
    if not module_tag:
        check_pool(checker)
    flags = _check_class_flags(checker, checker.u2())
    if module_tag:
        raise checker.error(f"Unknown constant tag {module_tag}")
    checker.is_interface = flags & ACC_INTERFACE != 0
    checker.has_value_encoding = file.has_value_encoding
    checker.is_value_class = is_value_class(flags, file.has_value_encoding)
    name = _check_own_name(checker, "" if file.origin & Origin.HIDDEN else expected_name)
    reader.class_name = checker.class_name = name
    _check_supertypes(checker)
    check_fields(checker)
    check_methods(checker)
    with local(List[Symbol]) as seen:
        for attribute in checker.each_attribute():
            _check_class_attribute(checker, attribute, seen)
        _check_attributes_agree(checker, seen, flags)
    if checker.position != checker.end:
        raise format_error(f"Extra bytes at the end of class file {name}")


def _check_class_flags(checker: Checker, written: int) -> int:
    if written & ACC_MODULE and checker.major_version >= JAVA_9:
        message = f"{checker.class_name} is not a class because access_flag ACC_MODULE is set"
        raise java_error("java/lang/NoClassDefFoundError", message)
    flags = class_flags(written, checker.major_version)
    if not is_legal_class(flags, checker.major_version):
        raise format_error(f"Illegal class modifiers in class {checker.class_name}: 0x{flags:X}")
    return flags


def _check_own_name(checker: Checker, expected_name: str) -> str:
    name = checker.class_text(checker.index_of(Tag.CLASS, "this class"))
    checker.require(not name.startswith("["), "Bad class name")
    if len(expected_name) and name != expected_name:
        raise java_error("java/lang/NoClassDefFoundError", f"{expected_name} (wrong name: {name})")
    return name


def _check_supertypes(checker: Checker) -> None:
    super_index = checker.optional_index_of(Tag.CLASS, "superclass")
    checker.require(super_index != 0 or checker.class_name == OBJECT, "Invalid superclass index 0")
    super_name = checker.class_text(super_index) if super_index else OBJECT
    checker.require(not super_name.startswith("["), "Bad superclass name")
    if checker.is_interface and super_name != OBJECT:
        raise checker.error("Interfaces must have java.lang.Object as superclass")
    with local(Dict[str, bool]) as interfaces:
        for _ in range(checker.u2()):
            name = checker.class_text(checker.index_of(Tag.CLASS, "interface name"))
            checker.require(not name.startswith("["), "Bad interface name")
            if name in interfaces:
                raise checker.error(f'Duplicate interface name "{name}"')
            interfaces[name] = True


def _check_class_attribute(checker: Checker, attribute: Attribute, seen: List[Symbol]) -> None:
    name = attribute.name
    version = checker.major_version
    if name is attributes.SOURCE_FILE:
        checker.index_of(Tag.UTF8, "SourceFile")
    elif name is attributes.SOURCE_DEBUG_EXTENSION:
        checker.take(attribute.length)
    elif name is attributes.INNER_CLASSES:
        _check_inner_classes(checker)
        if version < JAVA_5:
            checker.position = attribute.start + attribute.length  # Old compilers got this length wrong.
    elif name is attributes.ENCLOSING_METHOD and version >= JAVA_5:
        checker.index_of(Tag.CLASS, "EnclosingMethod")
        checker.optional_index_of(Tag.NAME_AND_TYPE, "EnclosingMethod")
    elif name is attributes.BOOTSTRAP_METHODS and version >= JAVA_7:
        _check_bootstrap_methods(checker)
    elif name is attributes.NEST_HOST and version >= JAVA_11:
        checker.index_of(Tag.CLASS, "NestHost")
    elif name is attributes.NEST_MEMBERS and version >= JAVA_11:
        checker.check_class_list(attribute)
    elif name is attributes.RECORD and version >= JAVA_16:
        _check_record(checker)
    elif name is attributes.PERMITTED_SUBCLASSES and version >= JAVA_17:
        checker.check_class_list(attribute)
    elif name is attributes.LOADABLE_DESCRIPTORS and checker.has_value_encoding:
        for _ in range(checker.u2()):
            descriptor = checker.pool.text_at(checker.index_of(Tag.UTF8, "LoadableDescriptors"))
            if not is_field_descriptor(descriptor, version):
                raise checker.error(f'Illegal descriptor "{descriptor}" in LoadableDescriptors')
    else:
        checker.check_declaration_attribute(attribute, seen)
        return
    checker.check_unique(attribute, seen)
    checker.check_consumed(attribute)


def _check_attributes_agree(checker: Checker, seen: List[Symbol], flags: int) -> None:
    if checker.bootstraps_needed and attributes.BOOTSTRAP_METHODS not in seen:
        raise checker.error("Missing BootstrapMethods attribute")
    if attributes.NEST_HOST in seen and attributes.NEST_MEMBERS in seen:
        raise checker.error("Conflicting NestHost and NestMembers attributes")
    if flags & ACC_FINAL and attributes.PERMITTED_SUBCLASSES in seen:
        raise checker.error("PermittedSubclasses attribute in final class")


def _check_inner_classes(checker: Checker) -> None:
    with local(Dict[int, bool]) as entries:
        repeats = False
        for _ in range(checker.u2()):
            inner = checker.index_of(Tag.CLASS, "inner class")
            outer = checker.optional_index_of(Tag.CLASS, "outer class")
            if outer and checker.class_text(outer).startswith("["):
                raise checker.error("Outer class is an array class in InnerClasses attribute")
            name = checker.optional_index_of(Tag.UTF8, "inner class name")
            checker.require(inner != outer, "Class is both outer and inner class")
            written = checker.u2()
            flags = _check_class_flags(checker, written) | written & (CLASS_FLAGS | MEMBER_FLAGS)
            entry = inner << 48 | outer << 32 | name << 16 | flags
            repeats = repeats or entry in entries
            entries[entry] = True
        checker.require(not repeats or checker.major_version < JAVA_5, "Duplicate entry in InnerClasses attribute")


def _check_bootstrap_methods(checker: Checker) -> None:
    count = checker.u2()
    checker.require(count >= checker.bootstraps_needed, "Short length on BootstrapMethods")
    for _ in range(count):
        checker.index_of(Tag.METHOD_HANDLE, "bootstrap method")
        for _ in range(checker.u2()):
            argument = checker.u2()
            if not any(checker.pool.has(argument, tag) for tag in LOADABLE_TAGS):
                raise checker.bad_index(argument, "bootstrap argument")


def _check_record(checker: Checker) -> None:
    with local(List[Symbol]) as seen:
        for _ in range(checker.u2()):
            seen.clear()
            name_index = checker.index_of(Tag.UTF8, "name in Record attribute")
            checker.check_field(name_index, checker.index_of(Tag.UTF8, "descriptor in Record attribute"))
            for attribute in checker.each_attribute():
                checker.check_type_attribute(attribute, seen)


def has_ambiguous_nesting(file: ClassFile) -> bool:
    """Whether InnerClasses nests a class twice or within itself. Such a table is legal, but is ignored."""
    pool = file.pool
    with local(Dict[Symbol, int]) as outer_indexes, local(Dict[Symbol, int]) as walks:
        for entry in file.inner_classes():
            name = pool.class_name_at(entry.inner_index)
            if name in outer_indexes and file.major_version >= JAVA_5:
                return True
            outer_indexes[name] = entry.outer_index
        for walk in range(file.inner_class_count):
            index = file.inner_class(walk).inner_index
            while index and pool.class_name_at(index) not in walks:
                walks[pool.class_name_at(index)] = walk
                index = outer_indexes.get_or(pool.class_name_at(index), 0)
            if index and walks[pool.class_name_at(index)] == walk:
                return True
    return False
