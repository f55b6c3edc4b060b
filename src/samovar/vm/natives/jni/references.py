"""JNI's references, exceptions and monitors."""

from __future__ import annotations

from samovar.lowlevel import NULL, Address, Ref, c_callable, i32, libc, reinterpret, text_at, u8, u64, write_text
from samovar.vm.exceptions import Thrown, java_error, take_exception
from samovar.vm.heap.allocation import new_object
from samovar.vm.heap.roots import Root, global_roots, weak_roots
from samovar.vm.heap.strings import new_string, string_text
from samovar.vm.interpreter.calls import call, call_virtual, find_constructor
from samovar.vm.interpreter.walk import java_frames
from samovar.vm.linking.classes import Class, class_of
from samovar.vm.linking.common import THROWABLE
from samovar.vm.linking.initialization import initialize
from samovar.vm.linking.known import KnownClass
from samovar.vm.linking.subtypes import is_subtype
from samovar.vm.natives.entry import required
from samovar.vm.natives.handles import Handle, is_local, local_index
from samovar.vm.natives.jni.registry import JNI_ERR, JNI_OK, jni, jni_leaf
from samovar.vm.threads.known import NAME
from samovar.vm.threads.monitors import lock, unlock
from samovar.vm.threads.thread import Thread, current_thread
from samovar.vm.value_classes.identity import are_same, require_identity

INVALID_REFERENCE, LOCAL_REFERENCE, GLOBAL_REFERENCE, WEAK_REFERENCE = range(4)
LARGEST_LOCAL_CAPACITY = 1 << 16  # What one may ask for at once, as on HotSpot. Any number may be made.

PRINT_STACK_TRACE = THROWABLE.method("printStackTrace", "()V")
BASE_VIRTUAL_THREAD = KnownClass("java/lang/BaseVirtualThread")


@jni("NewLocalRef")
def new_local(obj: Ref) -> Ref:
    return obj


@jni("DeleteLocalRef")
def delete_local(handle: Handle) -> None:
    if is_local(handle):
        current_thread().handles.delete(local_index(handle))


@jni("EnsureLocalCapacity")
def ensure_capacity(capacity: i32) -> i32:
    return JNI_OK if 0 <= capacity <= LARGEST_LOCAL_CAPACITY else JNI_ERR


@jni("PushLocalFrame")
def push_frame(capacity: i32) -> i32:
    if ensure_capacity(capacity) != JNI_OK:
        return JNI_ERR
    current_thread().handles.push_frame()
    return JNI_OK


@jni("PopLocalFrame")
def pop_frame(result: Ref) -> Ref:
    current_thread().handles.pop_frame()
    return result


@jni("NewGlobalRef")
def new_global(obj: Ref) -> Root | None:
    return global_roots.add(obj) if obj else None


@jni("NewWeakGlobalRef")
def new_weak(obj: Ref) -> Root | None:
    return weak_roots.add(obj) if obj else None


@jni("DeleteGlobalRef", "DeleteWeakGlobalRef")
def delete_global(handle: Handle) -> None:
    if handle != u64(0) and not is_local(handle):
        reinterpret(Root, handle).release()


@jni("GetObjectRefType")
def reference_type(handle: Handle) -> i32:
    if is_local(handle):
        return LOCAL_REFERENCE if local_index(handle) < current_thread().handles.count else INVALID_REFERENCE
    if handle == u64(0):
        return INVALID_REFERENCE
    return WEAK_REFERENCE if reinterpret(Root, handle).is_weak else GLOBAL_REFERENCE


@jni("IsSameObject")
def is_same_object(first: Ref, second: Ref) -> bool:
    return are_same(first, second)


@jni("Throw", failure=JNI_ERR)
def throw_object(exception: Ref) -> i32:
    current_thread().pending_exception = required(exception)
    return JNI_OK


@jni("ThrowNew", failure=JNI_ERR)
def throw_new(klass: Class, message: Address) -> i32:
    initialize(klass)
    descriptor = "(Ljava/lang/String;)V" if message else "()V"
    constructor = find_constructor(klass, descriptor)
    if constructor is None:
        raise java_error("java/lang/NoSuchMethodError", f"{klass}.<init>{descriptor}")
    text = new_string(text_at(message)) if message else NULL
    exception = new_object(klass)
    call(constructor, exception, text)
    return throw_object(exception)


@jni("ExceptionOccurred")
def pending_exception() -> Ref:
    return current_thread().pending_exception


@jni_leaf("ExceptionCheck")
@c_callable
def has_pending_exception(thread: Thread) -> u8:
    """The collector may be moving the exception, but that never makes it null."""
    return 1 if thread.pending_exception else 0


@jni("ExceptionClear")
def clear_exception() -> None:
    current_thread().pending_exception = NULL


@jni("ExceptionDescribe")
def describe_exception() -> None:
    thread = current_thread()
    exception = thread.take_pending_exception()
    if not exception:
        return
    write_text(libc.STDERR, f'Exception in thread "{string_text(NAME.get(thread.carrier))}" ')
    try:
        call_virtual(PRINT_STACK_TRACE.get(), exception)
    except Thrown:
        take_exception()


@jni("FatalError")
def fatal_error(message: str) -> None:
    write_text(libc.STDOUT, f"FATAL ERROR in native method: {message}\n")
    for frame in java_frames(current_thread()):
        write_text(libc.STDOUT, f"\tat {frame.method.holder}.{frame.method.name}\n")
    libc.abort()


@jni("MonitorEnter", failure=JNI_ERR)
def enter_monitor(obj: Ref) -> i32:
    require_identity(obj)
    lock(required(obj))
    return JNI_OK


@jni("MonitorExit", failure=JNI_ERR)
def exit_monitor(obj: Ref) -> i32:
    unlock(required(obj))
    return JNI_OK


@jni("IsVirtualThread")
def is_virtual_thread(obj: Ref) -> bool:
    virtual = BASE_VIRTUAL_THREAD.peek()
    return bool(obj) and virtual is not None and is_subtype(class_of(obj), virtual)
