"""From a class file's bytes to a `ClassFile`.

Parsing has three steps: index the constant pool, check the format (format/), and record the members. The last step
trusts the bytes, and the JDK's own classes skip the second, so start-up pays for no check.
"""

from __future__ import annotations

from typing import TypeVar

from samovar.lowlevel import (
    Address,
    Inline,
    Span,
    copy_bytes,
    inline,
    leading_zeros,
    local,
    scratch_scope,
    u8,
    u16,
    u32,
    u64,
)
from samovar.lowlevel.scalars import WORD_BITS
from samovar.spec.modifiers import ACC_SYNTHETIC
from samovar.vm.classfile import attributes
from samovar.vm.classfile.attributes import attributes_in
from samovar.vm.classfile.constants import ConstantPool, Tag, u2_at, u4_at
from samovar.vm.classfile.descriptors import kind_of
from samovar.vm.classfile.file import ClassFile, MemberIndex, Origin
from samovar.vm.classfile.format.classes import check_format, has_ambiguous_nesting
from samovar.vm.classfile.format.modifiers import class_flags, field_flags, is_value_class, method_flags
from samovar.vm.classfile.members import Field, Member, Method, Trait
from samovar.vm.classfile.reader import Reader
from samovar.vm.classfile.symbols import CLINIT, Symbol
from samovar.vm.classfile.traits import traits_in
from samovar.vm.classfile.versions import (
    JAVA_1,
    JAVA_7,
    JAVA_9,
    JAVA_11,
    JAVA_16,
    JAVA_17,
    NEWEST,
    PREVIEW,
    check_version,
)
from samovar.vm.linking.arena import Arena

M = TypeVar("M", bound=Member)

MAGIC = 0xCAFEBABE
HEADER_SIZE = 8
MEMBER_HEADER_SIZE = 6
CODE_HEADER_SIZE = 8
NEVER = 1 << 16

# For each tag: the size of its entry, or of a UTF8's length, and the version that introduced it.
_ENTRIES = {
    Tag.UTF8: (2, JAVA_1),
    Tag.INTEGER: (4, JAVA_1),
    Tag.FLOAT: (4, JAVA_1),
    Tag.LONG: (8, JAVA_1),
    Tag.DOUBLE: (8, JAVA_1),
    Tag.CLASS: (2, JAVA_1),
    Tag.STRING: (2, JAVA_1),
    Tag.FIELD: (4, JAVA_1),
    Tag.METHOD: (4, JAVA_1),
    Tag.INTERFACE_METHOD: (4, JAVA_1),
    Tag.NAME_AND_TYPE: (4, JAVA_1),
    Tag.METHOD_HANDLE: (3, JAVA_7),
    Tag.METHOD_TYPE: (2, JAVA_7),
    Tag.DYNAMIC: (4, JAVA_11),
    Tag.INVOKE_DYNAMIC: (4, JAVA_7),
    Tag.MODULE: (2, JAVA_9),
    Tag.PACKAGE: (2, JAVA_9),
}
_ENTRIES_BY_NUMBER = {int(tag): entry for tag, entry in _ENTRIES.items()}
_ENTRY_SIZES = tuple(_ENTRIES_BY_NUMBER.get(tag, (0, NEVER))[0] for tag in range(256))
_ENTRY_VERSIONS = tuple(_ENTRIES_BY_NUMBER.get(tag, (0, NEVER))[1] for tag in range(256))


def parse_class(content: Span[u8], arena: Arena, origin: Origin, expected_name: str) -> ClassFile:
    """Parse a class, or raise the LinkageError that it deserves. An empty `expected_name` accepts any."""
    file = arena.new(ClassFile)
    file.origin = origin
    file.content = content if origin & Origin.LASTING else copy_into(arena, content)
    reader = local(Reader, position=file.content.start, end=file.content.start + len(content))
    reader.class_name = expected_name if len(expected_name) else "<Unknown>"
    _read_header(reader, file)
    _index_pool(reader, file, arena)
    body = reader.position
    if not origin & (Origin.TRUSTED | Origin.WELL_FORMED):
        with scratch_scope():
            check_format(reader, file, expected_name)
    reader.position = body
    _read_names(reader, file)
    _read_fields(reader, file, arena)
    _read_methods(reader, file, arena)
    _read_class_attributes(file, reader.position, arena)
    if not file.is_trusted and has_ambiguous_nesting(file):
        file.inner_class_table = Address.null()
    return file


def copy_into(arena: Arena, content: Span[u8]) -> Span[u8]:
    copy = arena.allocate(len(content))
    copy_bytes(copy, content.start, len(content))
    return Span[u8](copy, len(content))


def _read_header(reader: Reader, file: ClassFile) -> None:
    header = reader.take(HEADER_SIZE)
    if u4_at(header) != MAGIC:
        raise reader.error(f"Incompatible magic value {u4_at(header)}")
    file.minor_version = u2_at(header + 4)
    file.major_version = u2_at(header + 6)
    reader.major_version = file.major_version
    check_version(reader.class_name, file.major_version, file.minor_version)
    file.has_value_encoding = file.major_version == NEWEST and file.minor_version == PREVIEW


def _index_pool(reader: Reader, file: ClassFile, arena: Arena) -> None:
    count = reader.u2()
    reader.require(count > 0, "Illegal constant pool size 0")
    base = file.content.start
    tags = arena.array(u8, count)
    offsets = arena.array(u32, count)
    cursor = local(Reader, position=reader.position, end=reader.end)  # Never escapes, so it stays in registers.
    version = file.major_version
    index = 1
    while index < count:
        tag = cursor.u1()
        tags[index] = tag
        offsets[index] = cursor.position - base
        if tag == Tag.UTF8:
            cursor.take(cursor.u2())
        elif version >= _ENTRY_VERSIONS[tag]:
            cursor.take(_ENTRY_SIZES[tag])
            index += 1 if tag == Tag.LONG or tag == Tag.DOUBLE else 0
        elif Tag.METHOD_HANDLE <= tag <= Tag.INVOKE_DYNAMIC:
            raise reader.error(f"Class file version does not support constant tag {tag}")
        else:
            raise reader.error(f"Unknown constant tag {tag}")
        index += 1
    if index > count:
        raise reader.error(f"Invalid constant pool entry {count - 1}")
    reader.position = cursor.position
    pool = file.pool
    pool.base = base
    pool.count = count
    pool.tags = tags
    pool.offsets = offsets
    pool.resolved = arena.array(u64, count)


def _read_names(reader: Reader, file: ClassFile) -> None:
    file.flags = class_flags(reader.u2(), file.major_version)
    if is_value_class(file.flags, file.has_value_encoding):
        file.traits |= Trait.VALUE_CLASS
    file.this_index = reader.u2()
    file.super_index = reader.u2()
    file.name = file.pool.class_name_at(file.this_index)
    file.interfaces = reader.position
    reader.take(2 * reader.u2())


def _read_fields(reader: Reader, file: ClassFile, arena: Arena) -> None:
    pool = file.pool
    count = reader.u2()
    position = reader.position
    file.fields = Span[Inline[Field]](arena.structs(Field, count), count)
    for field in file.fields:
        field.flags = field_flags(u2_at(position), file.has_value_encoding)
        field.name = pool.symbol_at(u2_at(position + 2))
        field.descriptor = pool.symbol_at(u2_at(position + 4))
        field.kind = kind_of(field.descriptor.text)
        field.attributes = position + MEMBER_HEADER_SIZE
        position = field.attributes + 2
        for name, body in attributes_in(pool, field.attributes):
            if name is attributes.CONSTANT_VALUE and field.is_static:
                field.constant_index = u2_at(body.start)
            else:
                _read_member_attribute(file, field, name, body)
            position = body.start + len(body)
    reader.position = position
    _index_members(reader, file.field_index, file.fields, arena, "field")


def _read_methods(reader: Reader, file: ClassFile, arena: Arena) -> None:
    pool = file.pool
    count = reader.u2()
    position = reader.position
    file.methods = Span[Inline[Method]](arena.structs(Method, count), count)
    for method in file.methods:
        method_name = pool.symbol_at(u2_at(position + 2))
        flags = method_flags(u2_at(position), method_name is CLINIT, file.major_version)
        method.declare(method_name, pool.symbol_at(u2_at(position + 4)), flags)
        method.pool = pool
        if file.origin & Origin.HIDDEN:
            method.traits = Trait.HIDDEN
        method.attributes = position + MEMBER_HEADER_SIZE
        position = method.attributes + 2
        for name, body in attributes_in(pool, method.attributes):
            if name is attributes.CODE:
                method.max_stack = u2_at(body.start)
                method.max_locals = u2_at(body.start + 2)
                method.code_length = u4_at(body.start + 4)
                method.code = body.start + CODE_HEADER_SIZE
            else:
                _read_member_attribute(file, method, name, body)
            position = body.start + len(body)
    reader.position = position
    _index_members(reader, file.method_index, file.methods, arena, "method")


@inline
def _read_member_attribute(file: ClassFile, member: Member, name: Symbol, body: Span[u8]) -> None:
    if name is attributes.VISIBLE_ANNOTATIONS:
        member.traits |= traits_in(file.pool, body, file.origin & Origin.PRIVILEGED != 0)
    elif name is attributes.SYNTHETIC:
        member.flags |= ACC_SYNTHETIC


def _index_members(reader: Reader, index: MemberIndex, members: Span[Inline[M]], arena: Arena, what: str) -> None:
    capacity = 2 << (WORD_BITS - leading_zeros(len(members)))
    index.slots = arena.array(u16, capacity)
    index.mask = capacity - 1
    for position in range(len(members)):
        member = members[position]
        member.index = position
        slot = index.slot_of(members, member.name, member.descriptor)
        if slot[0]:
            raise reader.error(f'Duplicate {what} name "{member.name.text}" with signature "{member.descriptor.text}"')
        slot[0] = position + 1


def _read_class_attributes(file: ClassFile, table: Address, arena: Arena) -> None:
    pool = file.pool
    version = file.major_version
    file.attributes = table
    for name, body in attributes_in(pool, table):
        if name is attributes.SOURCE_FILE:
            file.source_file = pool.symbol_at(u2_at(body.start))
        elif name is attributes.INNER_CLASSES:
            file.inner_class_table = body.start
        elif name is attributes.BOOTSTRAP_METHODS and version >= JAVA_7:
            _index_bootstrap_methods(pool, body.start, arena)
        elif name is attributes.NEST_HOST and version >= JAVA_11:
            file.nest_host_index = u2_at(body.start)
        elif name is attributes.NEST_MEMBERS and version >= JAVA_11:
            file.nest_members = body.start
        elif name is attributes.RECORD and version >= JAVA_16:
            file.record_components = body.start
        elif name is attributes.PERMITTED_SUBCLASSES and version >= JAVA_17:
            file.permitted_subclasses = body.start
        elif name is attributes.VISIBLE_ANNOTATIONS:
            file.traits |= traits_in(pool, body, file.origin & Origin.PRIVILEGED != 0)
        elif name is attributes.SYNTHETIC:
            file.flags |= ACC_SYNTHETIC


def _index_bootstrap_methods(pool: ConstantPool, table: Address, arena: Arena) -> None:
    pool.bootstrap_count = u2_at(table)
    pool.bootstrap_offsets = arena.array(u32, pool.bootstrap_count)
    position = table + 2
    for index in range(pool.bootstrap_count):
        pool.bootstrap_offsets[index] = position - pool.base
        position += 4 + 2 * u2_at(position + 2)
