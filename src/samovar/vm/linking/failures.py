"""How resolution fails.

The compiler must learn what a reference resolves to without loading, running or throwing anything. It runs the ordinary
resolution `with peeking():`, where a step that would do any of those raises `Unresolved` instead.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from samovar.lowlevel import Address, Error, Ref, UncheckedError, cold, scratch_scope, thread_local
from samovar.vm.exceptions import java_error, java_error_caused, throw
from samovar.vm.heap.strings import string_text
from samovar.vm.linking.classes import class_of
from samovar.vm.linking.common import CAUSE, DETAIL_MESSAGE

ABSTRACT_METHOD = "java/lang/AbstractMethodError"
ILLEGAL_ACCESS = "java/lang/IllegalAccessError"
ILLEGAL_ARGUMENT = "java/lang/IllegalArgumentException"
INCOMPATIBLE_CHANGE = "java/lang/IncompatibleClassChangeError"
INTERNAL = "java/lang/InternalError"
LINKAGE = "java/lang/LinkageError"
NO_CLASS_DEFINITION = "java/lang/NoClassDefFoundError"
NO_SUCH_FIELD = "java/lang/NoSuchFieldError"
NO_SUCH_METHOD = "java/lang/NoSuchMethodError"
NULL_POINTER = "java/lang/NullPointerException"


is_peeking = thread_local(bool)
site_being_linked = thread_local(Address)  # The invokedynamic whose bootstrap method is running.


class Unresolved(UncheckedError):
    """A peek found that resolution would have to load a class, run Java code or throw."""


@contextmanager
def peeking() -> Iterator[None]:
    is_peeking.value = True
    try:
        with scratch_scope():
            yield
    finally:
        is_peeking.value = False


def stop_if_peeking() -> None:
    if is_peeking.value:
        raise Unresolved()


@cold
def refusal(error_name: str, message: str) -> Error:
    stop_if_peeking()
    return java_error(error_name, message)


@cold
def repeated(error: Ref, with_cause: bool) -> Error:
    """Fail as an earlier attempt did (JVMS 5.4.3), with a new stack trace if the error is one of the JDK's."""
    stop_if_peeking()
    klass = class_of(error)
    if not klass.loader.is_boot:
        return throw(error)
    with scratch_scope():
        message = DETAIL_MESSAGE.get(error)
        text = string_text(message) if message else ""
        cause = CAUSE.get(error)
        if with_cause and cause and cause != error:
            return java_error_caused(klass.name.text, text, cause)
        return java_error(klass.name.text, text)
