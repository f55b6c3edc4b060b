"""The fields of java.lang.Thread that the VM shares with the class library."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum

from samovar.lowlevel import NULL, Ref, full_fence, i32, reinterpret, u8, variable
from samovar.vm.heap.access import field_at
from samovar.vm.launch.clock import monotonic_nanos
from samovar.vm.linking.known import KnownClass
from samovar.vm.threads.thread import Thread

THREAD = KnownClass("java/lang/Thread")
RECORD = THREAD.field("eetop", "J")  # The Thread record's address, while the thread is alive.
THREAD_ID = THREAD.field("tid", "J")
PARK_BLOCKER = THREAD.field("parkBlocker", "Ljava/lang/Object;")
NAME = THREAD.field("name", "Ljava/lang/String;")
INTERRUPTED = THREAD.field("interrupted", "Z")
HOLDER = THREAD.field("holder", "Ljava/lang/Thread$FieldHolder;")

FIELD_HOLDER = KnownClass("java/lang/Thread$FieldHolder")
STACK_SIZE = FIELD_HOLDER.field("stackSize", "J")
PRIORITY = FIELD_HOLDER.field("priority", "I")
DAEMON = FIELD_HOLDER.field("daemon", "Z")
STATUS = FIELD_HOLDER.field("threadStatus", "I")

times_delays = variable(bool, False)


class ThreadStatus(IntEnum):
    """Combinations of the JVM TI specification's thread state flags."""

    TERMINATED = 0x002
    RUNNABLE = 0x005
    SLEEPING = 0x0E1
    WAITING = 0x191
    TIMED_WAITING = 0x1A1
    PARKED = 0x291
    TIMED_PARKED = 0x2A1
    BLOCKED = 0x401


def thread_of(java_thread: Ref) -> Thread | None:
    """The record of a live platform thread. It stays that thread's until the caller's next safepoint."""
    return reinterpret(Thread | None, RECORD.get(java_thread))


def set_status(java_thread: Ref, status: ThreadStatus) -> None:
    """The thread may be NULL, or still under construction."""
    if java_thread and (holder := HOLDER.get(java_thread)):
        field_at(i32, holder, STATUS.offset()).store_release(status)


@contextmanager
def showing_status(thread: Thread, status: ThreadStatus, blocker: Ref) -> Iterator[None]:
    delays = thread.entering if status == ThreadStatus.BLOCKED else thread.waiting
    delays.count += 1
    if times_delays.value:
        delays.since = monotonic_nanos()
    thread.blocker = blocker
    set_status(thread.carrier, status)
    try:
        yield
    finally:
        set_status(thread.carrier, ThreadStatus.RUNNABLE)
        thread.blocker = NULL
        if delays.since:
            delays.nanos += monotonic_nanos() - delays.since
            delays.since = 0


def is_interrupted(java_thread: Ref) -> bool:
    return bool(java_thread) and field_at(u8, java_thread, INTERRUPTED.offset()).load_sequential() != 0


def take_interrupt(java_thread: Ref) -> bool:
    if not is_interrupted(java_thread):
        return False
    INTERRUPTED.set(java_thread, False)
    full_fence()
    return True
