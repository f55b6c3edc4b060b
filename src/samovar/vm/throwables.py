"""Making exception objects, also when there is no stack or no heap left to run their constructors."""

from __future__ import annotations

from typing import Annotated

from samovar.lowlevel import NULL, Atomic, Length, Ptr, Ref, Struct, panic, static
from samovar.vm.classfile.symbols import intern
from samovar.vm.exceptions import Thrown, take_exception
from samovar.vm.heap.allocation import new_object
from samovar.vm.heap.roots import Root, global_roots
from samovar.vm.heap.strings import new_string
from samovar.vm.interpreter.calls import construct, find_constructor
from samovar.vm.launch.exhaustion import note_exhaustion
from samovar.vm.linking.classes import boot_loader
from samovar.vm.linking.common import CAUSE, DETAIL_MESSAGE
from samovar.vm.linking.known import KnownClass
from samovar.vm.linking.loading import load_class
from samovar.vm.threads.thread import current_thread
from samovar.vm.traces.backtraces import fill_backtrace, fill_in_place, reserve_backtrace

STACK_OVERFLOW_ERROR = KnownClass("java/lang/StackOverflowError")
OUT_OF_MEMORY_ERROR = KnownClass("java/lang/OutOfMemoryError")
BINDINGS = KnownClass("java/lang/Thread").field("scopedValueBindings", "Ljava/lang/Object;")

FULL_HEAP = "Java heap space"
SPARE_ERRORS = 4
SPARE_DEPTH = 128


class Reserve(Struct):
    is_ready: bool
    used: Atomic[int]
    # Each spare is thrown once, with a stack trace. The last has none, and serves ever after.
    errors: Annotated[Ptr[Root], Length(SPARE_ERRORS + 1)]


_reserve = static(Reserve)


def start_throwables() -> None:
    """Until now, throwing anything ends the process."""
    _reserve.is_ready = True
    STACK_OVERFLOW_ERROR.initialized()
    for position in range(SPARE_ERRORS + 1):
        error = new_object(OUT_OF_MEMORY_ERROR.initialized())
        DETAIL_MESSAGE.set(error, new_string(FULL_HEAP))
        if position < SPARE_ERRORS:
            reserve_backtrace(error, SPARE_DEPTH)
        _reserve.errors[position] = global_roots.add(error)


def new_throwable(class_name: str, message: str, cause: Ref) -> Ref:
    if not _reserve.is_ready:
        panic(f"the class library failed to start: {class_name}: {message}")
    klass = load_class(intern(class_name), boot_loader)
    text = new_string(message) if len(message) else NULL
    if cause and not text and find_constructor(klass, "(Ljava/lang/Throwable;)V") is not None:
        return construct(klass, "(Ljava/lang/Throwable;)V", cause)
    exception = construct(klass, "(Ljava/lang/String;)V", text) if text else construct(klass, "()V")
    if cause:
        CAUSE.set(exception, cause)
    return exception


def _forget_scoped_values() -> None:
    """The error may strike the code that unbinds them. The library will search the stack instead."""
    thread = current_thread()
    thread.scoped_value_cache = NULL
    if thread.object:
        BINDINGS.set(thread.object, NULL)


def new_stack_overflow() -> Ref:
    _forget_scoped_values()
    error = new_object(STACK_OVERFLOW_ERROR.get())
    CAUSE.set(error, error)
    fill_backtrace(error)
    return error


def new_out_of_memory(message: str) -> Ref:
    note_exhaustion(message)
    if _reserve.errors[SPARE_ERRORS] is None:
        panic(f"out of memory while starting: {message}")
    _forget_scoped_values()
    if message != FULL_HEAP:
        try:
            return new_throwable("java/lang/OutOfMemoryError", message, NULL)
        except Thrown:
            take_exception()
    position = min(_reserve.used.fetch_add(1), SPARE_ERRORS)
    error = _reserve.errors[position].get()
    if position < SPARE_ERRORS:
        fill_in_place(error)
    return error
