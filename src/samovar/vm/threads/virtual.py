"""What monitors need of virtual threads: their states, the list of those to reschedule, and their locks' storage."""

from __future__ import annotations

from enum import IntEnum
from typing import TYPE_CHECKING

from samovar.lowlevel import (
    NULL,
    Condition,
    Inline,
    List,
    Mutex,
    Ptr,
    Ref,
    Struct,
    cold,
    free,
    i32,
    inline,
    new,
    reinterpret,
    static,
    u8,
    u64,
    unlikely,
)
from samovar.vm.heap.access import field_at
from samovar.vm.heap.roots import Root, global_roots
from samovar.vm.linking.known import KnownClass
from samovar.vm.threads.held import NESTED
from samovar.vm.threads.known import THREAD
from samovar.vm.threads.safepoints import blocked
from samovar.vm.threads.thread import Thread
from samovar.vm.values import as_ref

if TYPE_CHECKING:
    from samovar.vm.threads.queues import Waiter

VIRTUAL_THREAD = KnownClass("java/lang/VirtualThread")
STATE = VIRTUAL_THREAD.field("state", "I")
NOTIFIED = VIRTUAL_THREAD.field("notified", "Z")
TIMEOUT = VIRTUAL_THREAD.field("timeout", "J")
IS_LISTED = VIRTUAL_THREAD.field("onWaitingList", "Z")
NEXT_LISTED = VIRTUAL_THREAD.field("next", "Ljava/lang/VirtualThread;")
ASIDE = THREAD.injected("monitor_state", "J")  # Its Aside, or zero.


class VirtualState(IntEnum):
    """Values of VirtualThread.state."""

    RUNNING = 2
    BLOCKING = 12
    BLOCKED = 13
    WAITING = 15
    WAIT = 16
    TIMED_WAITING = 17
    TIMED_WAIT = 18


def state_of(virtual: Ref) -> Ptr[i32]:
    return field_at(i32, virtual, STATE.offset())


def mark_notified(virtual: Ref) -> None:
    """If the thread has not finished unmounting, the class library sees the flag and changes the state itself."""
    field_at(u8, virtual, NOTIFIED.offset()).store_sequential(1)
    state = state_of(virtual).load_sequential()
    if state in (VirtualState.WAIT, VirtualState.TIMED_WAIT):
        state_of(virtual).compare_exchange(state, VirtualState.BLOCKED)


class Unblocking(Struct):
    """Virtual threads that may try for a monitor again. A thread of the class library takes and schedules them."""

    lock: Inline[Mutex]
    changed: Inline[Condition]
    threads: Inline[List[Root]]


unblocking = static(Unblocking)


def reschedule(virtual: Ref) -> None:
    """A thread that is still listed is about to be unblocked anyway."""
    if field_at(u8, virtual, IS_LISTED.offset()).compare_exchange(0, 1) == 0:
        root = global_roots.add(virtual)
        with unblocking.lock:
            unblocking.threads.append(root)
        unblocking.changed.notify()


def take_threads_to_unblock() -> Ref:
    """Wait for some, and link them in order through their `next` fields. Only one thread calls this."""
    with blocked(), unblocking.lock:
        while len(unblocking.threads) == 0:
            unblocking.changed.wait(unblocking.lock)
    first = NULL
    with unblocking.lock:
        while len(unblocking.threads) > 0:
            root = unblocking.threads.pop()
            NEXT_LISTED.set(root.get(), first)
            first = root.get()
            root.release()
    return first


class StoredLock(Struct):
    object: Root
    is_nested: bool


class Aside(Struct):
    """The monitors of a Java thread that is not the current thread of any carrier."""

    locks: Inline[List[Inline[StoredLock]]]
    waiter: Waiter | None


@inline
def switch_java_thread(thread: Thread, java_thread: Ref) -> None:
    """Mount or unmount a virtual thread. Monitors follow the Java thread, never the carrier."""
    if unlikely(thread.held.top != thread.held.bottom or thread.held.waiter is not None):
        set_locks_aside(thread)
    thread.object = java_thread
    if unlikely(ASIDE.get(java_thread) != 0):
        restore_locks(thread)


@cold
def set_locks_aside(thread: Thread) -> None:
    aside = new(Aside, waiter=thread.held.waiter)
    thread.held.set_waiter(None)
    for position in range(1, thread.held.count + 1):
        entry = thread.held.bottom[position]
        stored = aside.locks.append_zeroed()
        stored.object = global_roots.add(as_ref(entry))
        stored.is_nested = entry & NESTED != 0
    thread.held.top = thread.held.bottom
    ASIDE.set(thread.object, reinterpret(int, aside))


@cold
def restore_locks(thread: Thread) -> None:
    aside = reinterpret(Aside, ASIDE.get(thread.object))
    ASIDE.set(thread.object, 0)
    thread.held.set_waiter(aside.waiter)
    for stored in aside.locks:
        thread.held.push(u64(stored.object.get().bits | (NESTED if stored.is_nested else 0)))
        stored.object.release()
    aside.locks.release()
    free(aside)
