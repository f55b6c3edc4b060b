"""Initializing a class (JVMS 5.5). One lock guards the state of every class; it is never held while Java code runs."""

from __future__ import annotations

from samovar.lowlevel import (
    NULL,
    Error,
    Ref,
    acquire_fence,
    cold,
    i32,
    inline,
    reinterpret,
    release_fence,
    scratch_scope,
    static,
    u8,
    u16,
    unlikely,
    variable,
)
from samovar.spec.layout import Kind
from samovar.vm.classfile.members import Field
from samovar.vm.classfile.symbols import CLINIT, VOID_SIGNATURE
from samovar.vm.exceptions import Thrown, exception_is, java_error, java_error_caused, take_exception, throw
from samovar.vm.heap.access import field_at, store_ref
from samovar.vm.heap.strings import intern_text, new_string, string_text
from samovar.vm.interpreter.calls import call, call_virtual, construct
from samovar.vm.linking.classes import Class, State, class_of
from samovar.vm.linking.common import DETAIL_MESSAGE, THROWABLE
from samovar.vm.linking.failures import NO_CLASS_DEFINITION
from samovar.vm.linking.known import KnownClass
from samovar.vm.linking.linkage import link_class
from samovar.vm.linking.strict_statics import check_statics_are_set
from samovar.vm.threads.safepoints import VmLock
from samovar.vm.threads.thread import current_thread
from samovar.vm.values import as_ref

__all__ = ["initializations", "initialize", "is_initializing_here", "link_class", "runs_no_initializer"]

INITIALIZER_ERROR = KnownClass("java/lang/ExceptionInInitializerError")
GET_STACK_TRACE = THROWABLE.method("getStackTrace", "()[Ljava/lang/StackTraceElement;")
SET_STACK_TRACE = THROWABLE.method("setStackTrace", "([Ljava/lang/StackTraceElement;)V")
THREAD_NAME = KnownClass("java/lang/Thread").field("name", "Ljava/lang/String;")

LARGEST_ORDER = 1 << 32

state_lock = static(VmLock)
initializations = variable(int, 1)


@inline
def initialize(klass: Class) -> None:
    """On return the class is initialized, or this thread is initializing it."""
    if unlikely(not klass.is_initialized):
        initialize_slowly(klass)
    acquire_fence()


def runs_no_initializer(klass: Class, horizon: int = LARGEST_ORDER) -> bool:
    """Whether initializing it runs no Java code, given the classes whose order is within the horizon."""
    if (klass.is_initialized and klass.initialization_order <= horizon) or not klass.has_file:
        return True
    if klass.file.declared_method(CLINIT, VOID_SIGNATURE) is not None:
        return False
    superclass = klass.superclass
    return (superclass is None or runs_no_initializer(superclass, horizon)) and all(
        not interface.has_default_methods or runs_no_initializer(interface, horizon)
        for interface in klass.all_interfaces
    )


def is_initializing_here(klass: Class) -> bool:
    return klass.initializer == reinterpret(int, current_thread())


@cold
def initialize_slowly(klass: Class) -> None:
    if is_initializing_here(klass):
        return
    link_class(klass)
    with state_lock:
        while klass.state == State.INITIALIZING:
            state_lock.wait()
        previous = klass.state
        if previous == State.LINKED:
            klass.state = State.INITIALIZING
            klass.initializer = reinterpret(int, current_thread())
    if previous == State.FAILED:
        raise earlier_failure(klass)
    if previous == State.LINKED:
        run_initialization(klass)


def run_initialization(klass: Class) -> None:
    try:
        for field in klass.fields:
            if field.is_static and field.constant_index != 0:
                set_constant_value(field)
        if not klass.is_interface:
            if (superclass := klass.superclass) is not None:
                initialize(superclass)
            initialize_interfaces(klass)
        initializer = klass.file.declared_method(CLINIT, VOID_SIGNATURE)
        if initializer is not None and initializer.is_static:
            call(initializer)
        check_statics_are_set(klass)
    except Thrown:
        raise fail(klass) from None
    finish(klass, State.INITIALIZED)


def initialize_interfaces(klass: Class) -> None:
    for interface in klass.interfaces:
        # Without this test, a ladder of diamonds would be climbed once for each path through it.
        if any(above.has_default_methods and not above.is_initialized for above in interface.all_interfaces):
            initialize_interfaces(interface)
        if interface.has_default_methods:
            initialize(interface)


def set_constant_value(field: Field) -> None:
    pool, index, mirror = field.holder.pool, field.constant_index, field.holder.mirror
    match field.kind:
        case Kind.REFERENCE:
            string = intern_text(pool.string_text_at(index))
            store_ref(mirror, field.offset, string)
        case Kind.LONG | Kind.DOUBLE:
            field_at(int, mirror, field.offset)[0] = pool.long_at(index)
        case Kind.INT | Kind.FLOAT:
            field_at(i32, mirror, field.offset)[0] = pool.int_at(index)
        case Kind.SHORT | Kind.CHAR:
            field_at(u16, mirror, field.offset)[0] = pool.int_at(index)
        case Kind.BOOLEAN:
            field_at(u8, mirror, field.offset)[0] = pool.int_at(index) & 1
        case _:
            field_at(u8, mirror, field.offset)[0] = pool.int_at(index)


def finish(klass: Class, state: State) -> None:
    with state_lock:
        klass.initializer = 0
        initializations.value += 1
        klass.initialization_order = initializations.value
        release_fence()
        klass.state = state
        state_lock.notify_all()


@cold
def fail(klass: Class) -> Error:
    is_error = exception_is("java/lang/Error")
    exception = take_exception()
    try:
        klass.failure = klass.home.roots.add(summary_of(exception))
    except Thrown:
        take_exception()  # With no stack or no memory left, later attempts go without a cause.
    finish(klass, State.FAILED)
    if is_error:
        return throw(exception)
    return throw(construct(INITIALIZER_ERROR.get(), "(Ljava/lang/Throwable;)V", exception))


def summary_of(exception: Ref) -> Ref:
    """An error that describes the exception without keeping it, or the classes that it refers to, alive."""
    with scratch_scope():
        thread = current_thread().carrier
        name = THREAD_NAME.get(thread) if thread else NULL
        thread_name = string_text(name) if name else ""
        message = DETAIL_MESSAGE.get(exception)
        detail = f": {string_text(message)}" if message else ""
        text = new_string(f'Exception {class_of(exception)}{detail} [in thread "{thread_name}"]')
    summary = construct(INITIALIZER_ERROR.get(), "(Ljava/lang/String;)V", text)
    trace = as_ref(call_virtual(GET_STACK_TRACE.get(), exception))
    call_virtual(SET_STACK_TRACE.get(), summary, trace)
    return summary


@cold
def earlier_failure(klass: Class) -> Error:
    with scratch_scope():
        message = f"Could not initialize class {klass}"
        failure = klass.failure
        if failure is None:
            return java_error(NO_CLASS_DEFINITION, message)
        return java_error_caused(NO_CLASS_DEFINITION, message, failure.get())
