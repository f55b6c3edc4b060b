"""JNI's strings. Native code always gets a copy, since most strings are stored as Latin-1."""

from __future__ import annotations

from samovar.lowlevel import (
    NULL,
    Address,
    Ptr,
    Ref,
    Span,
    c_callable,
    free,
    i32,
    reinterpret,
    size_of,
    text_at,
    u8,
    u16,
)
from samovar.vm.exceptions import java_error
from samovar.vm.heap.strings import (
    copy_string_chars,
    encode_string,
    new_string,
    new_string_utf16,
    string_length,
    string_text_size,
)
from samovar.vm.natives.entry import required
from samovar.vm.natives.handles import Handle
from samovar.vm.natives.jni.registry import jni, jni_leaf, room_for_copy
from samovar.vm.threads.thread import Thread

LARGEST_UTF_LENGTH = (1 << 31) - 2


@jni("NewString")
def from_utf16(chars: Ptr[u16], length: i32) -> Ref:
    if length < 0:
        raise java_error("java/lang/NegativeArraySizeException", f"{length}")
    return new_string_utf16(Span[u16](chars, length))


@jni("NewStringUTF")
def from_utf8(text: Address) -> Ref:
    return new_string(text_at(text)) if text else NULL


@jni("GetStringLength")
def utf16_length(string: Ref) -> i32:
    return string_length(required(string))


@jni("GetStringUTFLengthAsLong")
def utf8_length(string: Ref) -> int:
    return string_text_size(string, 0, utf16_length(string))


@jni("GetStringUTFLength")
def limited_utf8_length(string: Ref) -> i32:
    return min(utf8_length(string), LARGEST_UTF_LENGTH)


@jni("GetStringChars", "GetStringCritical")
def utf16_copy(string: Ref, is_copy: Ptr[u8]) -> Ptr[u16]:
    length = utf16_length(string)
    chars = reinterpret(Ptr[u16], room_for_copy(size_of(u16) * (length + 1), is_copy))
    copy_string_chars(string, 0, length, chars)
    chars[length] = 0
    return chars


@jni("GetStringUTFChars")
def utf8_copy(string: Ref, is_copy: Ptr[u8]) -> Address:
    text = room_for_copy(utf8_length(string) + 1, is_copy)
    encode_string(string, 0, string_length(string), text)
    return text


@jni_leaf("ReleaseStringChars", "ReleaseStringCritical", "ReleaseStringUTFChars")
@c_callable
def release_copy(_thread: Thread, _string: Handle, copy: Address) -> None:
    free(copy)


def check_region(string: Ref, start: int, count: int) -> None:
    if start < 0 or count < 0 or start + count > utf16_length(string):
        raise java_error("java/lang/StringIndexOutOfBoundsException")


@jni("GetStringRegion")
def utf16_region(string: Ref, start: i32, count: i32, to: Ptr[u16]) -> None:
    check_region(string, start, count)
    copy_string_chars(string, start, count, to)


@jni("GetStringUTFRegion")
def utf8_region(string: Ref, start: i32, count: i32, to: Address) -> None:
    check_region(string, start, count)
    if to:
        encode_string(string, start, count, to)
