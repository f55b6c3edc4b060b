"""A strict instance field is set before `super(…)`, and if it is final, never afterwards (JEP 539).

The verifier tracks the *unset* fields of `this` as one flag for each of the class's fields, or null if there are none.
Such a set is never changed, so frames share them.
"""

from __future__ import annotations

from typing import TypeAlias

from samovar.lowlevel import Ptr, copy_bytes, scratch_array
from samovar.vm.classfile.file import ClassFile
from samovar.vm.classfile.members import Field

Unset: TypeAlias = Ptr[bool]


def no_fields(file: ClassFile) -> Unset:
    """A set to be filled in."""
    return scratch_array(bool, len(file.fields))


def strict_fields(file: ClassFile) -> Unset:
    if not file.has_value_encoding:
        return Ptr[bool].null()
    unset = no_fields(file)
    for field in file.fields:
        unset[field.index] = field.is_strict and not field.is_static
    return unset


def without(file: ClassFile, unset: Unset, field: Field) -> Unset:
    if not unset or not unset[field.index]:
        return unset
    rest = no_fields(file)
    copy_bytes(rest, unset, len(file.fields))
    rest[field.index] = False
    return rest


def first_outside(file: ClassFile, unset: Unset, allowed: Unset) -> Field | None:
    """A field that is unset, although the other set does not allow that."""
    if unset and unset != allowed:
        for field in file.fields:
            if unset[field.index] and not (allowed and allowed[field.index]):
                return field
    return None
