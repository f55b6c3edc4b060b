"""A strict static field is set before it is read, and before its class's initializer ends (JEP 539).

The interpreter links an access anew each time until the class is initialized, so only that slow path checks.
"""

from __future__ import annotations

from samovar.lowlevel import cold
from samovar.vm.classfile.members import Field
from samovar.vm.exceptions import Thrown, java_error
from samovar.vm.linking.classes import Class


def note_static_access(field: Field, is_write: bool) -> None:
    if not field.is_strict or field.holder.is_initialized:
        return
    if is_write:
        if field.is_final and field.was_read:
            raise _misused(field, "is final, and is set after it was read")
        field.was_set = True
    elif _is_unset(field):
        raise _misused(field, "is unset before its first read")
    else:
        field.was_read = True


def check_statics_are_set(klass: Class) -> None:
    if klass.file.has_value_encoding:
        for field in klass.fields:
            if field.is_static and field.is_strict and _is_unset(field):
                raise _misused(field, "is unset after initialization")


def _is_unset(field: Field) -> bool:
    return not field.was_set and field.constant_index == 0


@cold
def _misused(field: Field, problem: str) -> Thrown:
    return java_error("java/lang/IllegalStateException", f"Strict static {field.holder}.{field.name} {problem}")
