"""Object.wait and notify, sleeping and parking.

A waiting thread releases the object but keeps its entries in `held`, so its depth of nesting needs no saving.
"""

from __future__ import annotations

import samovar.vm.exceptions as exceptions
from samovar.lowlevel import NULL, Ref, libc, local
from samovar.vm.launch.clock import NANOS_PER_MILLI, monotonic_nanos
from samovar.vm.threads.known import ThreadStatus, is_interrupted, showing_status, take_interrupt
from samovar.vm.threads.monitors import (
    holds_lock,
    join_queue_unmounting,
    not_owner,
    pin_unmounted_waiter,
    release,
    sleep_until_taken,
    spin_to_take,
    take_or_prepare_to_unmount,
)
from samovar.vm.threads.parker import FOREVER, Parker
from samovar.vm.threads.queues import Phase, Waiter, join_queue, leave_queue, notify_waiters
from samovar.vm.threads.safepoints import blocked
from samovar.vm.threads.status import AWAITED, lock_byte
from samovar.vm.threads.thread import Thread, current_thread
from samovar.vm.threads.virtual import NOTIFIED, TIMEOUT, VirtualState, state_of

LONGEST_WAIT = 1 << 62  # Nanoseconds. Over a century, and a deadline that far off does not overflow.


def nanos_in(millis: int) -> int:
    return min(millis, LONGEST_WAIT // NANOS_PER_MILLI) * NANOS_PER_MILLI


def interrupted(message: str) -> exceptions.Thrown:
    return exceptions.java_error("java/lang/InterruptedException", message)


def doze(thread: Thread, deadline: int) -> bool:
    """Sleep until something wakes the thread. Return False, without sleeping, if the deadline has passed."""
    nanos = FOREVER
    if deadline != FOREVER:
        nanos = deadline - monotonic_nanos()
        if nanos <= 0:
            return False
    with blocked():
        thread.wakeup.park(nanos)
    return True


def spin_for(thread: Thread, parker: Parker) -> bool:
    """Take a permit that arrives soon, which saves both sides a system call."""
    for _ in thread.park_spinner.attempts(1):
        if parker.is_granted:
            thread.park_spinner.reward()
            return parker.take()
    return False


def release_to_wait(waiter: Waiter, obj: Ref) -> None:
    waiter.await_notification()
    lock_byte(obj).store_relaxed(lock_byte(obj).load_relaxed() | AWAITED)
    release(obj)


def wait(obj: Ref, millis: int) -> None:
    """Zero is for ever. A virtual thread stays mounted, and its carrier shares its interrupts."""
    thread = current_thread()
    waiter = pin_unmounted_waiter(thread, obj)
    if waiter is None and not holds_lock(obj):
        raise not_owner()
    if waiter is None and take_interrupt(thread.carrier):
        raise interrupted("")
    deadline = monotonic_nanos() + nanos_in(millis) if millis != 0 else FOREVER
    with showing_status(thread, ThreadStatus.TIMED_WAITING if millis != 0 else ThreadStatus.WAITING, obj):
        if waiter is None:
            waiter = join_queue(obj, thread, False)
            release_to_wait(waiter, obj)
        while not waiter.is_in(Phase.AWAKE) and not is_interrupted(thread.carrier):
            if not spin_for(thread, thread.wakeup) and not doze(thread, deadline):
                break
        waiter.stop_waiting()
    if not spin_to_take(thread, obj):
        sleep_until_taken(thread, waiter, obj)
    was_notified = waiter.was_notified
    leave_queue(waiter)
    if not was_notified and take_interrupt(thread.carrier):  # A notification is never lost to an interrupt.
        raise interrupted("")


def wait_or_unmount(thread: Thread, obj: Ref, millis: int) -> bool:
    """`wait` for a virtual thread that is not pinned. After False it must yield, and then call this again.

    The class library times the wait, and clears the interrupt status.
    """
    waiter = thread.held.waiter
    if waiter is None:
        if not holds_lock(obj):
            raise not_owner()
        if is_interrupted(thread.object):
            raise interrupted("")
        TIMEOUT.set(thread.object, millis)
        state_of(thread.object).store_sequential(VirtualState.TIMED_WAITING if millis != 0 else VirtualState.WAITING)
        release_to_wait(join_queue_unmounting(thread, obj), obj)
        return False
    waiter.stop_waiting()
    was_notified = waiter.was_notified
    NOTIFIED.set(thread.object, False)
    if not take_or_prepare_to_unmount(thread, waiter, obj):
        return False
    if not was_notified and is_interrupted(thread.object):
        raise interrupted("")
    return True


def notify(obj: Ref, everyone: bool = False) -> None:
    if not holds_lock(obj):
        raise not_owner()
    notify_as_owner(obj, everyone)


def notify_as_owner(obj: Ref, everyone: bool) -> None:
    byte = lock_byte(obj)
    if byte.load_relaxed() & AWAITED != 0 and not notify_waiters(obj, everyone):
        byte.store_relaxed(byte.load_relaxed() & ~AWAITED)


def notify_all(obj: Ref) -> None:
    notify(obj, True)


def sleep(nanos: int) -> None:
    thread = current_thread()
    deadline = monotonic_nanos() + min(nanos, LONGEST_WAIT)
    with showing_status(thread, ThreadStatus.SLEEPING, NULL):
        if nanos == 0:
            with blocked():
                libc.sched_yield()
        while not is_interrupted(thread.carrier) and doze(thread, deadline):
            pass
    if take_interrupt(thread.carrier):
        raise interrupted("sleep interrupted")


def nanos_until(epoch_millis: int) -> int:
    now = local(libc.Timespec)
    libc.clock_gettime(libc.CLOCK_REALTIME, now)
    return nanos_in(max(epoch_millis, 0)) - (now.seconds * libc.NANOS_PER_SECOND + now.nanos)


def park(is_absolute: bool, time: int) -> None:
    """As Unsafe.park: until a time in milliseconds, or for some nanoseconds, of which zero is for ever."""
    thread = current_thread()
    if thread.permit.take() or is_interrupted(thread.carrier):
        return
    is_timed = is_absolute or time != 0
    nanos = nanos_until(time) if is_absolute else min(time, LONGEST_WAIT)
    if (is_timed and nanos <= 0) or spin_for(thread, thread.permit):
        return
    with showing_status(thread, ThreadStatus.TIMED_PARKED if is_timed else ThreadStatus.PARKED, NULL), blocked():
        thread.permit.park(nanos if is_timed else FOREVER)
