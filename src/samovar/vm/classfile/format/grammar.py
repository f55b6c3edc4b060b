"""The spelling of text, names and descriptors (JVMS 4.2 to 4.4.7). Before Java 5, names had to be identifiers."""

from __future__ import annotations

from enum import IntFlag
from string import ascii_letters, digits

from samovar.lowlevel import build_time, bytes_of, inline
from samovar.vm.classfile.descriptors import dimensions_of
from samovar.vm.classfile.versions import JAVA_4, JAVA_5

MALFORMED = -1
MOST_DIMENSIONS = 255
FIRST_NON_ASCII = 0x80
CONTINUATION_MASK = 0xC0
TWO_BYTE_LEAD = 0xC0
THREE_BYTE_LEAD = 0xE0
FOUR_BYTE_LEAD = 0xF0
FIRST_THREE_BYTE_CHARACTER = 0x800


class Role(IntFlag):
    """What a byte means in a name."""

    NONE = 0
    RESERVED = 1
    SLASH = 2
    ANGLE = 4
    DIGIT = 8
    NOT_IN_IDENTIFIER = 16
    PRIMITIVE = 32


@build_time
def _role_of(character: str) -> int:
    members = {
        Role.RESERVED: character in ".;[",
        Role.SLASH: character == "/",
        Role.ANGLE: character in "<>",
        Role.DIGIT: character in digits,
        Role.NOT_IN_IDENTIFIER: character.isascii() and character not in f"{ascii_letters}{digits}_$/",
        Role.PRIMITIVE: character in "BCDFIJSZ",
    }
    return sum(role for role, is_member in members.items() if is_member)


_ROLES = tuple(int(_role_of(chr(byte))) for byte in range(256))


def is_modified_utf8(text: str, version: int) -> bool:
    start = bytes_of(text)
    outside_ascii = 0
    for index in range(len(text)):
        outside_ascii |= start[index] | start[index] - 1
    return outside_ascii & FIRST_NON_ASCII == 0 or _has_legal_sequences(text, version)


def _has_legal_sequences(text: str, version: int) -> bool:
    start = bytes_of(text)
    index = 0
    while index < len(text):
        lead = start[index]
        index += 1
        if 0 < lead < FIRST_NON_ASCII:
            continue
        following = 1 if lead < THREE_BYTE_LEAD else 2
        if not TWO_BYTE_LEAD <= lead < FOUR_BYTE_LEAD or index + following > len(text):
            return False
        character = lead & ~THREE_BYTE_LEAD
        for _ in range(following):
            if start[index] & CONTINUATION_MASK != FIRST_NON_ASCII:
                return False
            character = character << 6 | start[index] & ~CONTINUATION_MASK
            index += 1
        overlong = 0 < character < FIRST_NON_ASCII if following == 1 else character < FIRST_THREE_BYTE_CHARACTER
        if overlong and version >= JAVA_4:
            return False
    return True


@inline
def _role_at(text: str, index: int) -> int:
    return _ROLES[ord(text[index])]


def _avoids(name: str, forbidden: int, version: int) -> bool:
    if not len(name):
        return False
    if version < JAVA_5:
        forbidden |= Role.NOT_IN_IDENTIFIER
        if _role_at(name, 0) & Role.DIGIT:
            return False
    roles = 0
    for index in range(len(name)):
        roles |= _role_at(name, index)
    return roles & forbidden == 0


def is_field_name(name: str, version: int) -> bool:
    return _avoids(name, int(Role.RESERVED | Role.SLASH), version)


def is_method_name(name: str, version: int) -> bool:
    if name.startswith("<"):
        return name == "<init>" or name == "<clinit>"
    return _avoids(name, int(Role.RESERVED | Role.SLASH | Role.ANGLE), version)


def is_binary_name(name: str, version: int) -> bool:
    """Whether it names a class or an interface, rather than an array."""
    if not _avoids(name, int(Role.RESERVED), version) or "//" in name:
        return False
    return version < JAVA_5 or not (name.startswith("/") or name.endswith("/"))


def is_field_descriptor(descriptor: str, version: int) -> bool:
    return _type_length(descriptor, version) == len(descriptor)


def parameter_slots(descriptor: str, version: int) -> int:
    """How many local variables a method descriptor's parameters take, or MALFORMED."""
    if not descriptor.startswith("("):
        return MALFORMED
    rest = descriptor[1:]
    slots = 0
    while not rest.startswith(")"):
        length = _type_length(rest, version)
        if length == MALFORMED:
            return MALFORMED
        slots += 2 if rest[0] == "J" or rest[0] == "D" else 1
        rest = rest[length:]
    return slots if rest == ")V" or is_field_descriptor(rest[1:], version) else MALFORMED


def has_illegal_class_name(descriptor: str, version: int) -> bool:
    """Which of two messages a malformed descriptor deserves."""
    rest = descriptor.removeprefix("(")
    while (length := _type_length(rest, version)) != MALFORMED:
        rest = rest[length:].removeprefix(")")
    name, semicolon, _ = rest[dimensions_of(rest) :].partition(";")
    return version >= JAVA_5 and name.startswith("L") and len(semicolon) > 0 and not is_binary_name(name[1:], version)


def _type_length(text: str, version: int) -> int:
    """The length of the field descriptor that begins the text, or MALFORMED."""
    dimensions = dimensions_of(text)
    if dimensions == len(text) or dimensions > MOST_DIMENSIONS:
        return MALFORMED
    if _role_at(text, dimensions) & Role.PRIMITIVE:
        return dimensions + 1
    end = text.find(";", dimensions)
    if text[dimensions] == "L" and end >= 0 and is_binary_name(text[dimensions + 1 : end], version):
        return end + 1
    return MALFORMED
