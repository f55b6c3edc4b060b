"""Entering and leaving monitors.

Locking is one compare-and-swap, and unlocking is a plain store followed by a test of CONTENDED. A thread that is about
to sleep sets that bit, fences all threads, and tries once more: so either it sees the store, or the owner sees the bit.
"""

from __future__ import annotations

import samovar.vm.exceptions as exceptions
from samovar.lowlevel import Ref, cold, compiler_fence, detour, inline, likely, snippet, u64, unlikely
from samovar.vm.threads.fences import fence_all_threads
from samovar.vm.threads.held import NESTED
from samovar.vm.threads.known import ThreadStatus, showing_status
from samovar.vm.threads.parker import FOREVER
from samovar.vm.threads.queues import Phase, Waiter, join_queue, leave_queue, wake_successor
from samovar.vm.threads.safepoints import blocked
from samovar.vm.threads.status import LOCKED, is_contended, lock_byte
from samovar.vm.threads.thread import Thread, current_thread
from samovar.vm.threads.virtual import NOTIFIED, VirtualState, state_of
from samovar.vm.values import as_ref

LONGEST_SPIN_GAP = 64  # Rare probes let the owner keep the object in its cache.


@inline
def try_take(obj: Ref) -> bool:
    byte = lock_byte(obj)
    seen = byte.load_relaxed()
    return seen & LOCKED == 0 and byte.compare_exchange(seen, seen | LOCKED) == seen


@inline
def release(obj: Ref) -> None:
    byte = lock_byte(obj)
    byte.store_release(byte.load_relaxed() & ~LOCKED)
    compiler_fence()
    if unlikely(is_contended(obj)):
        wake_successor(obj)


@snippet
def try_lock(thread: Thread, obj: Ref) -> bool:
    """False means that nothing has changed, and `lock` must do it."""
    held = thread.held
    top = held.top
    if unlikely(top >= held.last):
        return False
    entry = u64(obj.bits)
    if unlikely(not try_take(obj)):
        if as_ref(top[0]) != obj:
            return False
        entry |= NESTED
    top[1] = entry
    held.top = top + 1
    return True


@snippet
def try_unlock(thread: Thread, obj: Ref) -> bool:
    """False means that nothing has changed, and `unlock` must do it."""
    held = thread.held
    top = held.top
    entry = top[0]
    if likely(entry == u64(obj.bits)):
        release(obj)
    elif as_ref(entry) != obj:
        return False
    held.top = top - 1
    return True


@inline
def lock(obj: Ref) -> None:
    """Enter the monitor of an object that is not null. A virtual thread stays mounted."""
    if unlikely(not try_lock(current_thread(), obj)):
        lock_slowly(current_thread(), obj)


@inline
def unlock(obj: Ref) -> None:
    if unlikely(not try_unlock(current_thread(), obj)) and not unlock_buried(current_thread(), obj):
        raise not_owner()


def holds_lock(obj: Ref) -> bool:
    return bool(current_thread().held.newest(obj))


def not_owner() -> exceptions.Thrown:
    return exceptions.java_error("java/lang/IllegalMonitorStateException", "current thread is not owner")


@detour
def unlock_buried(thread: Thread, obj: Ref) -> bool:
    """Leave a monitor that was not the last one entered. False if the thread does not hold it."""
    entry = thread.held.newest(obj)
    if not entry:
        return False
    if entry[0] & NESTED == 0:
        release(obj)
    thread.held.remove(entry)
    return True


def unlock_everything(thread: Thread) -> None:
    """For a thread that ends with monitors that it entered through JNI."""
    while thread.held.count > 0:
        try_unlock(thread, as_ref(thread.held.top[0]))


def spin_to_take(thread: Thread, obj: Ref) -> bool:
    if try_take(obj):
        return True
    for _ in thread.lock_spinner.attempts(LONGEST_SPIN_GAP):
        if try_take(obj):
            thread.lock_spinner.reward()
            return True
    return False


def lock_without_waiting(thread: Thread, obj: Ref) -> bool:
    """Reenter the monitor, or take it if spinning is enough."""
    is_nested = bool(thread.held.newest(obj))
    if not is_nested and not spin_to_take(thread, obj):
        return False
    thread.held.push(u64(obj.bits | (NESTED if is_nested else 0)))
    return True


def take_or_line_up(waiter: Waiter, obj: Ref) -> bool:
    """Take the lock, or make sure of a wake-up."""
    waiter.await_lock()
    fence_all_threads()
    return try_take(obj)


def sleep_until_taken(thread: Thread, waiter: Waiter, obj: Ref) -> None:
    with showing_status(thread, ThreadStatus.BLOCKED, obj):
        while not take_or_line_up(waiter, obj):
            while waiter.is_in(Phase.ENTERING):
                with blocked():
                    thread.wakeup.park(FOREVER)
            if spin_to_take(thread, obj):
                return


@cold
def lock_slowly(thread: Thread, obj: Ref) -> None:
    waiter = pin_unmounted_waiter(thread, obj)
    if waiter is None:
        if lock_without_waiting(thread, obj):
            return
        waiter = join_queue(obj, thread, False)
    sleep_until_taken(thread, waiter, obj)
    leave_queue(waiter)
    thread.held.push(u64(obj.bits))


def pin_unmounted_waiter(thread: Thread, obj: Ref) -> Waiter | None:
    """Take over the place that a virtual thread took in a queue before it failed to unmount."""
    waiter = thread.held.waiter
    if waiter is None or waiter.queue.object.peek() != obj:
        return None
    waiter.pin(thread)
    thread.held.set_waiter(None)
    NOTIFIED.set(thread.object, False)
    state_of(thread.object).store_sequential(VirtualState.RUNNING)
    return waiter


def join_queue_unmounting(thread: Thread, obj: Ref) -> Waiter:
    waiter = join_queue(obj, thread, True)
    thread.held.set_waiter(waiter)
    return waiter


def take_or_prepare_to_unmount(thread: Thread, waiter: Waiter, obj: Ref) -> bool:
    if try_take(obj) or take_or_line_up(waiter, obj):
        thread.held.set_waiter(None)
        leave_queue(waiter)
        return True
    state_of(thread.object).store_sequential(VirtualState.BLOCKING)
    return False


def lock_or_unmount(thread: Thread, obj: Ref) -> bool:
    """`lock` for a virtual thread that is not pinned.

    After False it must yield and call this again, or else call `lock`: it has a place in the queue either way.
    """
    waiter = thread.held.waiter
    if waiter is None:
        if lock_without_waiting(thread, obj):
            return True
        waiter = join_queue_unmounting(thread, obj)
    if not take_or_prepare_to_unmount(thread, waiter, obj):
        return False
    thread.held.push(u64(obj.bits))
    return True
