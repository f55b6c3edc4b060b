"""The native methods of Thread and VirtualThread, and those of Object and Unsafe that concern threads."""

from __future__ import annotations

from samovar.lowlevel import Ref, i32, libc, static_array
from samovar.vm.continuations.freeze import can_unmount
from samovar.vm.exceptions import Unmounting
from samovar.vm.heap.strings import string_text
from samovar.vm.natives.entry import jvm_entry, native, required
from samovar.vm.threads import waiting
from samovar.vm.threads.java_threads import live_java_threads, start_java_thread
from samovar.vm.threads.known import HOLDER, PRIORITY, thread_of
from samovar.vm.threads.lifecycle import set_os_name
from samovar.vm.threads.monitors import holds_lock
from samovar.vm.threads.safepoints import blocked
from samovar.vm.threads.status import identity_hash
from samovar.vm.threads.thread import current_thread
from samovar.vm.threads.virtual import switch_java_thread, take_threads_to_unblock

OBJECT = "java/lang/Object"
THREAD = "java/lang/Thread"
VIRTUAL_THREAD = "java/lang/VirtualThread"
UNSAFE = "jdk/internal/misc/Unsafe"

PRIMORDIAL_THREAD_ID = 3  # The class library gives it to the main thread.
next_thread_id = static_array(int, [PRIMORDIAL_THREAD_ID + 1])


@jvm_entry("JVM_IHashCode")
@native(OBJECT, "hashCode", "()I")
@native("java/lang/System", "identityHashCode", "(Ljava/lang/Object;)I")
def hash_code(obj: Ref) -> i32:
    return identity_hash(obj) if obj else 0


@native(OBJECT, "wait0", "(J)V")
def wait(obj: Ref, millis: int) -> None:
    thread = current_thread()
    if not can_unmount(thread):
        waiting.wait(obj, millis)
    elif not waiting.wait_or_unmount(thread, obj, millis):
        raise Unmounting()


@native(OBJECT, "notify", "()V")
def notify(obj: Ref) -> None:
    waiting.notify(obj)


@native(OBJECT, "notifyAll", "()V")
def notify_all(obj: Ref) -> None:
    waiting.notify_all(obj)


@native(UNSAFE, "park", "(ZJ)V")
def park(_unsafe: Ref, is_absolute: bool, time: int) -> None:
    waiting.park(is_absolute, time)


@native(UNSAFE, "unpark", "(Ljava/lang/Object;)V")
def unpark(_unsafe: Ref, java_thread: Ref) -> None:
    if java_thread and (thread := thread_of(java_thread)) is not None:
        thread.permit.unpark()


@native(THREAD, "interrupt0", "()V")
def interrupt(java_thread: Ref) -> None:
    if (thread := thread_of(java_thread)) is not None:
        thread.permit.unpark()
        thread.wakeup.unpark()


@native(THREAD, "currentThread", "()Ljava/lang/Thread;")
def current_java_thread() -> Ref:
    return current_thread().object


@native(THREAD, "currentCarrierThread", "()Ljava/lang/Thread;")
def current_carrier() -> Ref:
    return current_thread().carrier


@native(THREAD, "setCurrentThread", "(Ljava/lang/Thread;)V")
def set_current_thread(_carrier: Ref, java_thread: Ref) -> None:
    switch_java_thread(current_thread(), java_thread)


@native(THREAD, "scopedValueCache", "()[Ljava/lang/Object;")
def scoped_value_cache() -> Ref:
    return current_thread().scoped_value_cache


@native(THREAD, "setScopedValueCache", "([Ljava/lang/Object;)V")
def set_scoped_value_cache(cache: Ref) -> None:
    current_thread().scoped_value_cache = cache


@native(THREAD, "start0", "()V")
def start(java_thread: Ref) -> None:
    start_java_thread(java_thread)


@native(THREAD, "yield0", "()V")
def yield_processor() -> None:
    with blocked():
        libc.sched_yield()


@native(THREAD, "sleepNanos0", "(J)V")
def sleep(nanos: int) -> None:
    waiting.sleep(nanos)


@native(THREAD, "holdsLock", "(Ljava/lang/Object;)Z")
def thread_holds_lock(obj: Ref) -> bool:
    return holds_lock(required(obj))


@native(THREAD, "getThreads", "()[Ljava/lang/Thread;")
def all_java_threads() -> Ref:
    return live_java_threads()


@native(THREAD, "setPriority0", "(I)V")
def set_priority(java_thread: Ref, priority: i32) -> None:
    """Linux gives an unprivileged process no priorities to map it to."""
    PRIORITY.set(HOLDER.get(java_thread), priority)


@native(THREAD, "setNativeName", "(Ljava/lang/String;)V")
def set_native_name(_java_thread: Ref, name: Ref) -> None:
    """Renaming a thread that the VM did not make could rename the process."""
    if current_thread().body is not None:
        set_os_name(current_thread(), string_text(name))


@native(THREAD, "getNextThreadIdOffset", "()J")
def next_thread_id_address() -> int:
    return int(next_thread_id)


@native(VIRTUAL_THREAD, "takeVirtualThreadListToUnblock", "()Ljava/lang/VirtualThread;")
def threads_to_unblock() -> Ref:
    return take_threads_to_unblock()


@native(THREAD, "registerNatives", "()V")
@native(VIRTUAL_THREAD, "registerNatives", "()V")
def register_natives() -> None:
    """They are all bound by name."""


@native(THREAD, "clearInterruptEvent", "()V")
@native(VIRTUAL_THREAD, "notifyJvmtiStart", "()V")
@native(VIRTUAL_THREAD, "notifyJvmtiEnd", "()V")
@native(VIRTUAL_THREAD, "notifyJvmtiMount", "(Z)V")
@native(VIRTUAL_THREAD, "notifyJvmtiUnmount", "(Z)V")
@native(VIRTUAL_THREAD, "notifyJvmtiDisableSuspend", "(Z)V")
@native(VIRTUAL_THREAD, "postPinnedEvent", "(Ljava/lang/String;)V")
def notify_nobody() -> None:
    """These serve Windows, JVM TI agents and the flight recorder."""
