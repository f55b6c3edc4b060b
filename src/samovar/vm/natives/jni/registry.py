"""The decorator that names JNI's functions, and the conversions that families of them share.

C returns every integer type in the same register, so one function serves all of them, and `void` too.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

from samovar.lowlevel import Address, Ptr, build_time, f32, inline, libc, u8, u64
from samovar.spec.jni import INTEGER_TYPES
from samovar.vm.exceptions import java_error
from samovar.vm.natives.entry import Crossing, c_entry, unchanged
from samovar.vm.natives.handles import Handle, local_handle
from samovar.vm.threads.thread import Thread
from samovar.vm.values import as_double, as_float, as_ref

F = TypeVar("F", bound=Callable[..., Any])

JNI_OK = 0
JNI_ERR = -1
JNI_EDETACHED = -2
JNI_EVERSION = -3
JNI_ENOMEM = -4

FUNCTIONS: dict[str, Callable[..., Any]] = {}


@build_time
def jni(*names: str, failure: int = 0, variadic: bool = False, result: Crossing | None = None) -> Callable[[F], F]:
    """Like `@jvm_entry`, for slots of the JNIEnv's table."""

    def decorate(function: F) -> F:
        FUNCTIONS.update(dict.fromkeys(names, c_entry(function, True, failure, variadic, result)))
        return function

    return decorate


@build_time
def jni_leaf(*names: str) -> Callable[[F], F]:
    """For a `@c_callable` that takes the JNIEnv and stays out of the VM."""

    def decorate(function: F) -> F:
        FUNCTIONS.update(dict.fromkeys(names, function))
        return function

    return decorate


@inline
def handle_of_word(thread: Thread, word: u64) -> Handle:
    return local_handle(thread, as_ref(word))


@inline
def float_of_word(_thread: Thread, word: u64) -> f32:
    return as_float(word)


@inline
def double_of_word(_thread: Thread, word: u64) -> float:
    return as_double(word)


AS_OBJECT = Crossing(Handle, unchanged, handle_of_word)
AS_INTEGER = Crossing(u64, unchanged, unchanged)
AS_FLOAT = Crossing(f32, unchanged, float_of_word)
AS_DOUBLE = Crossing(float, unchanged, double_of_word)


@build_time
def jni_family(pattern: str, variadic: bool = False) -> Callable[[F], F]:
    """Fill a slot for each type, as in `Call{}Method`, from a function that returns a word with no stray bits."""
    groups = {AS_OBJECT: ["Object"], AS_INTEGER: [*INTEGER_TYPES, "Void"], AS_FLOAT: ["Float"], AS_DOUBLE: ["Double"]}

    def decorate(function: F) -> F:
        for result, types in groups.items():
            jni(*map(pattern.format, types), variadic=variadic, result=result)(function)
        return function

    return decorate


@inline
def report_copy(is_copy: Ptr[u8], answer: bool) -> None:
    if is_copy:
        is_copy[0] = 1 if answer else 0


def room_for_copy(size: int, is_copy: Ptr[u8]) -> Address:
    """Memory that is not cleared, for native code to release."""
    room = libc.malloc(max(size, 1))
    if not room:
        raise java_error("java/lang/OutOfMemoryError", "no native memory for a copy")
    report_copy(is_copy, True)
    return room
