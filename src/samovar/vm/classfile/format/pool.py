"""Checking the constant pool (JVMS 4.4): first what each entry points at, then how its names are spelled."""

from __future__ import annotations

from samovar.vm.classfile.constants import ReferenceKind, Tag
from samovar.vm.classfile.format.checker import Checker
from samovar.vm.classfile.format.grammar import is_modified_utf8
from samovar.vm.classfile.versions import JAVA_8


def find_module_constant(checker: Checker) -> int:
    """The tag of an entry that only module-info may have, or 0."""
    for index in range(1, checker.pool.count):
        if checker.pool.tags[index] >= Tag.MODULE:
            return checker.pool.tags[index]
    return 0


def check_pool(checker: Checker) -> None:
    for index in range(1, checker.pool.count):
        _check_references(checker, index)
    for index in range(1, checker.pool.count):
        _check_spelling(checker, index)


def _check_references(checker: Checker, index: int) -> None:
    pool = checker.pool
    match pool.tag_at(index):
        case Tag.UTF8:
            legal = is_modified_utf8(pool.text_at(index), checker.major_version)
            checker.require(legal, "Illegal UTF8 string in constant pool")
        case Tag.CLASS | Tag.STRING | Tag.METHOD_TYPE:
            checker.expect(pool.first_index(index), Tag.UTF8, "")
        case Tag.NAME_AND_TYPE:
            checker.expect(pool.first_index(index), Tag.UTF8, "")
            checker.expect(pool.second_index(index), Tag.UTF8, "")
        case Tag.FIELD | Tag.METHOD | Tag.INTERFACE_METHOD:
            checker.expect(pool.first_index(index), Tag.CLASS, "")
            checker.expect(pool.second_index(index), Tag.NAME_AND_TYPE, "")
        case Tag.DYNAMIC | Tag.INVOKE_DYNAMIC:
            checker.bootstraps_needed = max(checker.bootstraps_needed, pool.first_index(index) + 1)
            checker.expect(pool.second_index(index), Tag.NAME_AND_TYPE, "")
        case Tag.METHOD_HANDLE:
            _check_handle_target(checker, index)


def _check_handle_target(checker: Checker, index: int) -> None:
    member = checker.pool.handle_member_index(index)
    match checker.pool.handle_kind_at(index):
        case ReferenceKind.GET_FIELD | ReferenceKind.GET_STATIC | ReferenceKind.PUT_FIELD | ReferenceKind.PUT_STATIC:
            checker.expect(member, Tag.FIELD, "method handle")
        case ReferenceKind.INVOKE_VIRTUAL | ReferenceKind.NEW_INVOKE_SPECIAL:
            checker.expect(member, Tag.METHOD, "method handle")
        case ReferenceKind.INVOKE_STATIC | ReferenceKind.INVOKE_SPECIAL:
            if checker.major_version < JAVA_8 or not checker.pool.has(member, Tag.INTERFACE_METHOD):
                checker.expect(member, Tag.METHOD, "method handle")
        case ReferenceKind.INVOKE_INTERFACE:
            checker.expect(member, Tag.INTERFACE_METHOD, "method handle")
        case _:
            raise checker.error(f"Bad method handle kind at constant pool index {index}")


def _check_spelling(checker: Checker, index: int) -> None:
    pool = checker.pool
    match pool.tag_at(index):
        case Tag.CLASS:
            checker.check_class_name(checker.class_text(index))
        case Tag.NAME_AND_TYPE:
            _check_name_and_type(checker, pool.first_index(index), pool.second_index(index))
        case Tag.METHOD_TYPE:
            checker.check_method_descriptor("", pool.first_index(index))
        case Tag.FIELD | Tag.DYNAMIC:
            _check_member(checker, index, False)
        case Tag.METHOD | Tag.INTERFACE_METHOD | Tag.INVOKE_DYNAMIC:
            _check_member(checker, index, True)
        case Tag.METHOD_HANDLE:
            _check_handle_name(checker, index)


def _check_name_and_type(checker: Checker, name_index: int, descriptor_index: int) -> None:
    name = checker.pool.text_at(name_index)
    checker.require(len(name) > 0, "Illegal zero length constant pool entry")
    if checker.pool.text_at(descriptor_index).startswith("("):
        checker.check_method_name(name_index)
        checker.check_method_descriptor(name, descriptor_index)
    else:
        checker.check_field(name_index, descriptor_index)


def _member_name(checker: Checker, index: int) -> str:
    return checker.pool.text_at(checker.pool.first_index(checker.pool.second_index(index)))


def _check_member(checker: Checker, index: int, is_method: bool) -> None:
    pool = checker.pool
    name = _member_name(checker, index)
    descriptor_index = pool.second_index(pool.second_index(index))
    descriptor = pool.text_at(descriptor_index)
    if descriptor.startswith("(") != is_method:
        raise checker.illegal_descriptor("Method" if is_method else "Field", name, descriptor_index)
    if pool.tag_at(index) == Tag.METHOD and name.startswith("<"):
        if name != "<init>":
            raise checker.error(f"Bad method name at constant pool index {pool.first_index(pool.second_index(index))}")
        if not descriptor.endswith("V"):
            raise checker.illegal_descriptor("Method", name, descriptor_index)


def _check_handle_name(checker: Checker, index: int) -> None:
    kind = checker.pool.handle_kind_at(index)
    if ReferenceKind.INVOKE_VIRTUAL <= kind <= ReferenceKind.NEW_INVOKE_SPECIAL:
        constructs = kind == ReferenceKind.NEW_INVOKE_SPECIAL
        if constructs != (_member_name(checker, checker.pool.handle_member_index(index)) == "<init>"):
            raise checker.error(f"Bad {'constructor' if constructs else 'method'} name at constant pool index {index}")
