"""What a platform thread is waiting for, who has that, and whether it will wait for ever."""

from __future__ import annotations

from samovar.lowlevel import NULL, Ref
from samovar.vm.linking.classes import Class, class_of
from samovar.vm.linking.known import KnownClass
from samovar.vm.linking.subtypes import is_subtype
from samovar.vm.threads.java_threads import census
from samovar.vm.threads.known import HOLDER, PARK_BLOCKER, STATUS, ThreadStatus, thread_of
from samovar.vm.threads.safepoints import all_threads
from samovar.vm.threads.thread import Thread

SYNCHRONIZER = KnownClass("java/util/concurrent/locks/AbstractOwnableSynchronizer")
SYNCHRONIZER_OWNER = SYNCHRONIZER.field("exclusiveOwnerThread", "Ljava/lang/Thread;")


def is_carrying(thread: Thread) -> bool:
    """A carrier is shown as waiting for its virtual thread, as on an object that the virtual thread owns."""
    return thread.object != thread.carrier


def status_of(thread: Thread) -> int:
    return ThreadStatus.WAITING if is_carrying(thread) else STATUS.get(HOLDER.get(thread.carrier))


def is_parked(thread: Thread) -> bool:
    return status_of(thread) == ThreadStatus.PARKED or status_of(thread) == ThreadStatus.TIMED_PARKED


def awaited_object(thread: Thread) -> Ref:
    if is_carrying(thread):
        return thread.object
    return PARK_BLOCKER.get(thread.carrier) if is_parked(thread) else thread.blocker


def awaited_thread(thread: Thread, synchronizer_class: Class) -> Ref:
    """The owner of what the thread waits for, if it has one. The world is stopped."""
    awaited = awaited_object(thread)
    if not awaited or is_carrying(thread):
        return awaited
    if is_parked(thread):
        return SYNCHRONIZER_OWNER.get(awaited) if is_subtype(class_of(awaited), synchronizer_class) else NULL
    for owner in all_threads():
        if owner.held.newest(awaited) and owner.blocker != awaited:  # A waiter keeps its entries.
            return owner.object
    return NULL


def is_deadlocked(start: Thread, through_synchronizers: bool, synchronizer_class: Class) -> bool:
    """Whether following the owners of the locks that threads wait to take leads back to `start`."""
    thread = start
    for _ in range(census.live):
        if status_of(thread) != ThreadStatus.BLOCKED and not (through_synchronizers and is_parked(thread)):
            return False
        owner = awaited_thread(thread, synchronizer_class)
        following = thread_of(owner) if owner else None
        if following is None or following is start:
            return following is not None
        thread = following
    return False
