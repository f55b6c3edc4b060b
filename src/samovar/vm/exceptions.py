"""Throwing Java exceptions from the runtime.

The exception itself lies in `thread.exception`, and `Thrown` carries the news up the runtime's own calls:

    raise java_error("java/lang/IllegalArgumentException", f"no such kind: {kind}")

Whoever catches `Thrown` takes the exception before calling Java again.
"""

from __future__ import annotations

from samovar.lowlevel import NULL, Error, Ref, cold, inline
from samovar.vm.threads.thread import current_thread


class Thrown(Error):
    """A Java exception is in `thread.exception`."""


class Unmounting(Error):
    """A virtual thread would block. It is to be frozen, and to start the present instruction or native again later."""


@inline
def throw(exception: Ref) -> Thrown:
    current_thread().exception = exception
    return Thrown()


@inline
def take_exception() -> Ref:
    thread = current_thread()
    exception = thread.exception
    thread.exception = NULL
    return exception


@cold
def exception_is(class_name: str) -> bool:
    """Whether the exception in flight is an instance of this class of the boot loader."""
    from samovar.vm.linking.classes import class_of

    exception = current_thread().exception
    if not exception:
        return False
    return any(klass.name.text == class_name and klass.loader.is_boot for klass in class_of(exception).lineage())


@cold
def java_error_caused(class_name: str, message: str, cause: Ref) -> Thrown:
    """Throw a new exception of a class of the boot loader. An empty message stands for none, as does a null cause."""
    from samovar.vm.throwables import new_throwable

    take_exception()
    try:
        return throw(new_throwable(class_name, message, cause))
    except Thrown:
        return Thrown()  # Whatever stopped its construction goes in its place.


@cold
def java_error(class_name: str, message: str = "") -> Thrown:
    return java_error_caused(class_name, message, NULL)


@cold
def null_pointer() -> Thrown:
    return java_error("java/lang/NullPointerException")


@cold
def stack_overflow() -> Thrown:
    from samovar.vm.throwables import new_stack_overflow

    take_exception()
    try:
        return throw(new_stack_overflow())
    except Thrown:
        return Thrown()


@cold
def out_of_memory(message: str) -> Thrown:
    from samovar.vm.throwables import new_out_of_memory

    take_exception()
    return throw(new_out_of_memory(message))
