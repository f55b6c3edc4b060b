"""Whether one class file may replace another: only code, constants and annotations may differ."""

from __future__ import annotations

from samovar.lowlevel import Address
from samovar.spec.modifiers import ACC_NATIVE, ACC_SUPER, ACC_SYNTHETIC
from samovar.vm.agents.events import Outcome
from samovar.vm.classfile.attributes import SIGNATURE, end_of_attributes, find_attribute
from samovar.vm.classfile.constants import u2_at, u2_list
from samovar.vm.classfile.file import ClassFile
from samovar.vm.classfile.members import Member
from samovar.vm.launch.flags import flag

ADD_AND_DELETE = flag(
    "AllowRedefinitionToAddDeleteMethods", False, "Let agents add and delete private methods that are static or final."
)

COMPONENT_HEADER_SIZE = 4


def compare_files(old: ClassFile, new: ClassFile) -> Outcome:
    if old.super_name is not new.super_name or not _same_interfaces(old, new):
        return Outcome.HIERARCHY_CHANGED
    if (old.flags ^ new.flags) & ~(ACC_SUPER | ACC_SYNTHETIC):
        return Outcome.CLASS_MODIFIERS_CHANGED
    if not _same_nest(old, new) or not _same_classes(old, old.permitted_subclasses, new, new.permitted_subclasses):
        return Outcome.CLASS_ATTRIBUTE_CHANGED
    if not _same_components(old, new):
        return Outcome.CLASS_ATTRIBUTE_CHANGED
    if len(old.fields) != len(new.fields) or not all(_same_field(new.fields[f.index], f) for f in old.fields):
        return Outcome.SCHEMA_CHANGED
    for method in new.methods:
        original = old.declared_method(method.name, method.descriptor)
        if original is None or original.current.is_deleted:
            if not _may_come_and_go(method):
                return Outcome.METHOD_ADDED
        elif (original.flags ^ method.flags) & ~(ACC_NATIVE | ACC_SYNTHETIC):
            return Outcome.METHOD_MODIFIERS_CHANGED
    for method in old.present_methods():
        if new.declared_method(method.name, method.descriptor) is None and not _may_come_and_go(method):
            return Outcome.METHOD_DELETED
    return Outcome.DONE


def _may_come_and_go(method: Member) -> bool:
    return ADD_AND_DELETE.value and method.is_private and (method.is_static or method.is_final)


def _same_field(new: Member, old: Member) -> bool:
    return new.name is old.name and new.descriptor is old.descriptor and (new.flags ^ old.flags) & ~ACC_SYNTHETIC == 0


def _same_interfaces(old: ClassFile, new: ClassFile) -> bool:
    return old.interface_count == new.interface_count and all(
        old.interface_name(position) is new.interface_name(position) for position in range(old.interface_count)
    )


def _same_nest(old: ClassFile, new: ClassFile) -> bool:
    if old.nest_host_index == 0 or new.nest_host_index == 0:
        has_same_host = old.nest_host_index == new.nest_host_index
        return has_same_host and _same_classes(old, old.nest_members, new, new.nest_members)
    return old.pool.class_name_at(old.nest_host_index) is new.pool.class_name_at(new.nest_host_index)


def _same_classes(old: ClassFile, old_table: Address, new: ClassFile, new_table: Address) -> bool:
    """In any order."""
    return _lists_all(old, old_table, new, new_table) and _lists_all(new, new_table, old, old_table)


def _lists_all(file: ClassFile, table: Address, other: ClassFile, wanted: Address) -> bool:
    return all(file.lists_class(table, other.pool.class_name_at(index)) for index in u2_list(wanted))


def _same_components(old: ClassFile, new: ClassFile) -> bool:
    before, after = old.record_components, new.record_components
    if not before or not after:
        return before == after
    count = u2_at(before)
    if count != u2_at(after):
        return False
    before, after = before + 2, after + 2
    for _ in range(count):
        for offset in (0, 2):  # The name, and the descriptor.
            if old.pool.symbol_at(u2_at(before + offset)) is not new.pool.symbol_at(u2_at(after + offset)):
                return False
        before, after = before + COMPONENT_HEADER_SIZE, after + COMPONENT_HEADER_SIZE
        if _generic_signature(old, before) != _generic_signature(new, after):
            return False
        before, after = end_of_attributes(before), end_of_attributes(after)
    return True


def _generic_signature(file: ClassFile, table: Address) -> str:
    body = find_attribute(file.pool, table, SIGNATURE).start
    return file.pool.text_at(u2_at(body)) if body else ""
