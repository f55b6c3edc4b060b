"""Which access flags count, and which of their combinations are legal (JVMS 4.1, 4.5, 4.6)."""

from __future__ import annotations

from samovar.lowlevel import bit_count, inline
from samovar.spec.modifiers import (
    ACC_ABSTRACT,
    ACC_ANNOTATION,
    ACC_BRIDGE,
    ACC_ENUM,
    ACC_FINAL,
    ACC_IDENTITY,
    ACC_INTERFACE,
    ACC_NATIVE,
    ACC_PRIVATE,
    ACC_PROTECTED,
    ACC_PUBLIC,
    ACC_STATIC,
    ACC_STRICT,
    ACC_SUPER,
    ACC_SYNCHRONIZED,
    ACC_SYNTHETIC,
    ACC_TRANSIENT,
    ACC_VARARGS,
    ACC_VOLATILE,
)
from samovar.vm.classfile.versions import JAVA_5, JAVA_6, JAVA_7, JAVA_8, JAVA_17

VISIBILITY = ACC_PUBLIC | ACC_PRIVATE | ACC_PROTECTED
MEMBER_FLAGS = VISIBILITY | ACC_STATIC | ACC_FINAL | ACC_SYNTHETIC
CLASS_FLAGS = (
    ACC_PUBLIC | ACC_FINAL | ACC_SUPER | ACC_INTERFACE | ACC_ABSTRACT | ACC_SYNTHETIC | ACC_ANNOTATION | ACC_ENUM
)
FIELD_FLAGS = MEMBER_FLAGS | ACC_VOLATILE | ACC_TRANSIENT | ACC_ENUM
METHOD_FLAGS = MEMBER_FLAGS | ACC_SYNCHRONIZED | ACC_BRIDGE | ACC_VARARGS | ACC_NATIVE | ACC_ABSTRACT | ACC_STRICT


def class_flags(written: int, version: int) -> int:
    """Old compilers did not mark interfaces abstract."""
    implied = ACC_ABSTRACT if written & ACC_INTERFACE and version < JAVA_6 else 0
    return written & CLASS_FLAGS | implied


@inline
def field_flags(written: int, has_value_encoding: bool) -> int:
    return written & (FIELD_FLAGS | ACC_STRICT if has_value_encoding else FIELD_FLAGS)


@inline
def method_flags(written: int, is_class_initializer: bool, version: int) -> int:
    if not is_class_initializer:
        return written & METHOD_FLAGS
    return ACC_STATIC | (written & ACC_STRICT if JAVA_7 <= version < JAVA_17 else 0)


def is_value_class(flags: int, has_value_encoding: bool) -> bool:
    return has_value_encoding and flags & (ACC_IDENTITY | ACC_INTERFACE) == 0


def is_legal_class(flags: int, version: int) -> bool:
    if flags & ACC_INTERFACE:
        return _obeys(flags, ACC_ABSTRACT, ACC_FINAL | _since_java_5(ACC_SUPER | ACC_ENUM, version))
    return _obeys(flags, 0, _since_java_5(ACC_ANNOTATION, version) | (ACC_FINAL if flags & ACC_ABSTRACT else 0))


def is_legal_field(flags: int, in_interface: bool, version: int) -> bool:
    if bit_count(flags & VISIBILITY) > 1:
        return False
    if in_interface:
        forbidden = ACC_VOLATILE | ACC_TRANSIENT | _since_java_5(ACC_ENUM, version)
        return _obeys(flags, ACC_PUBLIC | ACC_STATIC | ACC_FINAL, forbidden)
    return _obeys(flags, 0, ACC_VOLATILE if flags & ACC_FINAL else 0)


def is_legal_class_method(flags: int, is_constructor: bool, version: int) -> bool:
    forbidden = 0
    if is_constructor:
        forbidden = ACC_STATIC | ACC_FINAL | ACC_SYNCHRONIZED | ACC_NATIVE | ACC_ABSTRACT
        forbidden |= _since_java_5(ACC_BRIDGE, version)
    elif flags & ACC_ABSTRACT:
        forbidden = _never_abstract(version)
    return bit_count(flags & VISIBILITY) <= 1 and _obeys(flags, 0, forbidden)


def is_legal_interface_method(flags: int, version: int) -> bool:
    if version < JAVA_5:
        return _obeys(flags, ACC_PUBLIC | ACC_ABSTRACT, ACC_STATIC | ACC_FINAL | ACC_NATIVE)
    forbidden = ACC_PROTECTED | ACC_FINAL | ACC_SYNCHRONIZED | ACC_NATIVE
    if flags & ACC_ABSTRACT:
        forbidden |= _never_abstract(version)
    return bit_count(flags & VISIBILITY) == 1 and _obeys(flags, ACC_ABSTRACT if version < JAVA_8 else 0, forbidden)


def _never_abstract(version: int) -> int:
    strict = ACC_STRICT if version < JAVA_17 else 0
    return ACC_PRIVATE | ACC_STATIC | ACC_FINAL | ACC_NATIVE | _since_java_5(ACC_SYNCHRONIZED | strict, version)


def _since_java_5(flags: int, version: int) -> int:
    return flags if version >= JAVA_5 else 0


def _obeys(flags: int, required: int, forbidden: int) -> bool:
    return flags & (required | forbidden) == required
