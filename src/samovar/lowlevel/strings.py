"""Strings, which are views of bytes. The compiler turns the methods and operators of `str` into calls to these."""

from __future__ import annotations

from collections.abc import Iterator

from samovar.lowlevel import libc
from samovar.lowlevel.markers import inline
from samovar.lowlevel.memory import bytes_of, new_array, scratch_array, text_of
from samovar.lowlevel.pointers import Address, Ptr, copy_bytes
from samovar.lowlevel.scalars import u8, u64

TO_THE_END = (1 << 63) - 1
LONGEST_NUMBER = 400
FNV_OFFSET_BASIS = 0xCBF29CE484222325
FNV_PRIME = 0x100000001B3
WHITESPACE = " \t\n\r\f\v"


def text_at(start: Address) -> str:
    """View a C string. A null pointer gives the empty string."""
    return text_of(start, libc.strlen(start) if start else 0)


def c_string(text: str) -> Address:
    """Return a terminated copy in scratch memory."""
    copy = scratch_array(u8, len(text) + 1)
    copy_bytes(copy, bytes_of(text), len(text))
    return copy


def keep(text: str) -> str:
    """Return a terminated copy that lasts until it is freed."""
    copy = new_array(u8, len(text) + 1)
    copy_bytes(copy, bytes_of(text), len(text))
    return text_of(copy, len(text))


@inline
def equal(left: str, right: str) -> bool:
    return len(left) == len(right) and libc.memcmp(bytes_of(left), bytes_of(right), len(left)) == 0


def compare(left: str, right: str) -> int:
    return libc.memcmp(bytes_of(left), bytes_of(right), min(len(left), len(right))) or len(left) - len(right)


def hash_text(text: str) -> int:
    code = FNV_OFFSET_BASIS
    for character in text:
        code = (code ^ ord(character)) * FNV_PRIME
    return code


def concatenate(parts: Ptr[str], count: int) -> str:
    length = 0
    for index in range(count):
        length += len(parts[index])
    start = end = scratch_array(u8, length + 1)
    for index in range(count):
        copy_bytes(end, bytes_of(parts[index]), len(parts[index]))
        end += len(parts[index])
    return text_of(start, length)


def repeat(text: str, count: int) -> str:
    length = len(text) * max(count, 0)
    start = scratch_array(u8, length + 1)
    for index in range(count):
        copy_bytes(start + index * len(text), bytes_of(text), len(text))
    return text_of(start, length)


def from_byte(code: int) -> str:
    start = scratch_array(u8, 2)
    start[0] = code
    return text_of(start, 1)


def format_integer(template: str, value: u64) -> str:
    """Format by a constant, and so terminated, printf template."""
    length = libc.snprintf(Address.null(), 0, template, value)
    start = scratch_array(u8, length + 1)
    return text_of(start, libc.snprintf(start, length + 1, template, value))


def format_float(template: str, value: float) -> str:
    start = scratch_array(u8, LONGEST_NUMBER)
    return text_of(start, min(libc.snprintf(start, LONGEST_NUMBER, template, value), LONGEST_NUMBER - 1))


@inline
def clamp_bound(bound: int, length: int) -> int:
    """Interpret a slice's bound as Python does."""
    return max(bound + length, 0) if bound < 0 else min(bound, length)


class Methods:
    """The methods of `str`."""

    @staticmethod
    def __iter__(text: str) -> Iterator[str]:
        for index in range(len(text)):
            yield text[index]

    @staticmethod
    def __reversed__(text: str) -> Iterator[str]:
        for index in reversed(range(len(text))):
            yield text[index]

    @staticmethod
    def __contains__(text: str, part: str) -> bool:
        return text.find(part) >= 0

    @staticmethod
    @inline
    def startswith(text: str, prefix: str, start: int = 0) -> bool:
        return len(text) - start >= len(prefix) and text_of(bytes_of(text) + start, len(prefix)) == prefix

    @staticmethod
    @inline
    def endswith(text: str, suffix: str) -> bool:
        return len(text) >= len(suffix) and text.startswith(suffix, len(text) - len(suffix))

    @staticmethod
    def find(text: str, part: str, start: int = 0, end: int = TO_THE_END) -> int:
        for index in range(clamp_bound(start, len(text)), clamp_bound(end, len(text)) - len(part) + 1):
            if not part or (text[index] == part[0] and text.startswith(part, index)):
                return index
        return -1

    @staticmethod
    def rfind(text: str, part: str, start: int = 0, end: int = TO_THE_END) -> int:
        for index in reversed(range(clamp_bound(start, len(text)), clamp_bound(end, len(text)) - len(part) + 1)):
            if not part or (text[index] == part[0] and text.startswith(part, index)):
                return index
        return -1

    @staticmethod
    def count(text: str, part: str) -> int:
        found = -1
        for _ in text.split(part):
            found += 1
        return found

    @staticmethod
    def replace(text: str, old: str, new: str) -> str:
        length = len(text) + text.count(old) * (len(new) - len(old))
        start = end = scratch_array(u8, length + 1)
        for index, piece in enumerate(text.split(old)):
            if index:
                copy_bytes(end, bytes_of(new), len(new))
                end += len(new)
            copy_bytes(end, bytes_of(piece), len(piece))
            end += len(piece)
        return text_of(start, length)

    @staticmethod
    def removeprefix(text: str, prefix: str) -> str:
        return text[len(prefix) :] if text.startswith(prefix) else text

    @staticmethod
    def removesuffix(text: str, suffix: str) -> str:
        return text[: len(text) - len(suffix)] if text.endswith(suffix) else text

    @staticmethod
    def partition(text: str, separator: str) -> tuple[str, str, str]:
        index = text.find(separator)
        return (text, "", "") if index < 0 else (text[:index], separator, text[index + len(separator) :])

    @staticmethod
    def rpartition(text: str, separator: str) -> tuple[str, str, str]:
        index = text.rfind(separator)
        return ("", "", text) if index < 0 else (text[:index], separator, text[index + len(separator) :])

    @staticmethod
    def split(text: str, separator: str) -> Iterator[str]:
        assert separator, "empty separator"
        found = separator
        while found:
            piece, found, text = text.partition(separator)
            yield piece

    @staticmethod
    def lstrip(text: str, characters: str = WHITESPACE) -> str:
        while text and text[0] in characters:
            text = text[1:]
        return text

    @staticmethod
    def rstrip(text: str, characters: str = WHITESPACE) -> str:
        while text and text[-1] in characters:
            text = text[:-1]
        return text

    @staticmethod
    def strip(text: str, characters: str = WHITESPACE) -> str:
        return text.lstrip(characters).rstrip(characters)

    @staticmethod
    def isdigit(text: str) -> bool:
        return bool(text) and all(ord("0") <= ord(character) <= ord("9") for character in text)

    @staticmethod
    def lower(text: str) -> str:
        return _shift_letters(text, ord("A"), ord("a"))

    @staticmethod
    def upper(text: str) -> str:
        return _shift_letters(text, ord("a"), ord("A"))

    @staticmethod
    def ljust(text: str, width: int) -> str:
        return text + " " * (width - len(text))

    @staticmethod
    def rjust(text: str, width: int) -> str:
        return " " * (width - len(text)) + text


def _shift_letters(text: str, old_first: int, new_first: int) -> str:
    copy = c_string(text)
    for index in range(len(text)):
        if 0 <= copy[index] - old_first <= ord("z") - ord("a"):
            copy[index] += new_first - old_first
    return text_of(copy, len(text))
