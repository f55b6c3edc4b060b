"""One thread as HotSpotDiagnosticMXBean.dumpThreads shows it."""

from __future__ import annotations

from enum import IntEnum

from samovar.lowlevel import NULL, Ref, local
from samovar.vm.heap.access import store_element
from samovar.vm.heap.allocation import new_array, new_object
from samovar.vm.interpreter.calls import call_virtual
from samovar.vm.linking.arrays import array_class_of
from samovar.vm.linking.known import KnownClass
from samovar.vm.management.threads import TRACE
from samovar.vm.natives.entry import native
from samovar.vm.threads.known import HOLDER, NAME, PARK_BLOCKER, THREAD, ThreadStatus
from samovar.vm.threads.safepoints import stopped_world
from samovar.vm.threads.thread import Thread
from samovar.vm.traces.backtraces import new_elements
from samovar.vm.traces.surveys import Survey, aside_of, runner_of
from samovar.vm.values import as_ref

SNAPSHOT = KnownClass("jdk/internal/vm/ThreadSnapshot")
SNAPSHOT_NAME = SNAPSHOT.field("name", "Ljava/lang/String;")
SNAPSHOT_STATUS = SNAPSHOT.field("threadStatus", "I")
SNAPSHOT_TRACE = SNAPSHOT.field("stackTrace", TRACE)
BLOCKER = SNAPSHOT.field("blockerObject", "Ljava/lang/Object;")
BLOCKER_KIND = SNAPSHOT.field("blockerTypeOrdinal", "I")
THREAD_STATE = THREAD.method("threadState", "()Ljava/lang/Thread$State;")
ORDINAL = KnownClass("java/lang/Enum").field("ordinal", "I")
LOCK = KnownClass("jdk/internal/vm/ThreadSnapshot$ThreadLock")
LOCK_DEPTH, LOCK_OBJECT = LOCK.field("depth", "I"), LOCK.field("obj", "Ljava/lang/Object;")
SNAPSHOT_LOCKS = SNAPSHOT.field("locks", f"[L{LOCK.name};")
SNAPSHOT_CARRIER = SNAPSHOT.field("carrierThread", "Ljava/lang/Thread;")

NEW = 0
STATUS_OF_STATE = (
    NEW,
    ThreadStatus.RUNNABLE.value,
    ThreadStatus.BLOCKED.value,
    ThreadStatus.WAITING.value,
    ThreadStatus.TIMED_WAITING.value,
    ThreadStatus.TERMINATED.value,
)


class BlockerKind(IntEnum):
    PARK_BLOCKER = 0
    WAITING_TO_LOCK = 1
    WAITING_ON = 2


@native("jdk/internal/vm/ThreadSnapshot", "create", "(Ljava/lang/Thread;)Ljdk/internal/vm/ThreadSnapshot;")
def take_snapshot(java_thread: Ref) -> Ref:
    """NULL if the thread is not alive. The class library knows a virtual thread's state, so it is asked."""
    state = as_ref(call_virtual(THREAD_STATE.get(), java_thread))
    status = STATUS_OF_STATE[ORDINAL.get(state)]
    if status == NEW or status == ThreadStatus.TERMINATED:
        return NULL
    snapshot = new_object(SNAPSHOT.initialized())
    SNAPSHOT_NAME.set(snapshot, NAME.get(java_thread))
    SNAPSHOT_STATUS.set(snapshot, status)
    with local(Survey) as survey:
        with stopped_world():
            runner = runner_of(java_thread)
            if runner is None and HOLDER.get(java_thread):
                return NULL  # A platform thread that has just ended.
            survey.take(java_thread, with_monitors=True)
            if runner is not None and runner.carrier != java_thread:
                SNAPSHOT_CARRIER.set(snapshot, runner.carrier)
            monitor = awaited_monitor(java_thread, runner)
        survey.forget(monitor)
        SNAPSHOT_TRACE.set(snapshot, new_elements(survey.frames.span))
        SNAPSHOT_LOCKS.set(snapshot, new_locks(survey))
    if monitor:
        is_entering = status == ThreadStatus.BLOCKED
        BLOCKER.set(snapshot, monitor)
        BLOCKER_KIND.set(snapshot, BlockerKind.WAITING_TO_LOCK if is_entering else BlockerKind.WAITING_ON)
    elif parked_on := PARK_BLOCKER.get(java_thread):
        BLOCKER.set(snapshot, parked_on)
        BLOCKER_KIND.set(snapshot, BlockerKind.PARK_BLOCKER)
    return snapshot


def awaited_monitor(java_thread: Ref, runner: Thread | None) -> Ref:
    if runner is not None:
        return runner.blocker if runner.object == java_thread else NULL
    aside = aside_of(java_thread)
    return NULL if aside is None or aside.waiter is None else aside.waiter.queue.object.get()


def new_locks(survey: Survey) -> Ref:
    locks = new_array(array_class_of(LOCK.initialized()), len(survey.monitors))
    for position, monitor in enumerate(survey.monitors):
        lock = new_object(LOCK.get())
        LOCK_DEPTH.set(lock, monitor.depth)
        LOCK_OBJECT.set(lock, monitor.object.get())
        store_element(locks, position, lock)
    return locks
