"""One thread as HotSpotDiagnosticMXBean.dumpThreads shows it. It lists monitors by frame, so none are listed."""

from __future__ import annotations

from enum import IntEnum

from samovar.lowlevel import NULL, Ref
from samovar.vm.heap.allocation import new_object
from samovar.vm.interpreter.calls import call_ref, call_virtual
from samovar.vm.linking.known import KnownClass
from samovar.vm.management.threads import GET_STACK_TRACE, PARK_BLOCKER, TRACE
from samovar.vm.natives.entry import native
from samovar.vm.threads.known import NAME, THREAD, ThreadStatus, thread_of
from samovar.vm.values import as_ref

SNAPSHOT = KnownClass("jdk/internal/vm/ThreadSnapshot")
SNAPSHOT_NAME = SNAPSHOT.field("name", "Ljava/lang/String;")
SNAPSHOT_STATUS = SNAPSHOT.field("threadStatus", "I")
SNAPSHOT_TRACE = SNAPSHOT.field("stackTrace", TRACE)
BLOCKER = SNAPSHOT.field("blockerObject", "Ljava/lang/Object;")
BLOCKER_KIND = SNAPSHOT.field("blockerTypeOrdinal", "I")
THREAD_STATE = THREAD.method("threadState", "()Ljava/lang/Thread$State;")
ORDINAL = KnownClass("java/lang/Enum").field("ordinal", "I")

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
    trace = call_ref(GET_STACK_TRACE.get(), java_thread)
    state = as_ref(call_virtual(THREAD_STATE.get(), java_thread))
    status = STATUS_OF_STATE[ORDINAL.get(state)]
    if status == NEW or status == ThreadStatus.TERMINATED:
        return NULL
    snapshot = new_object(SNAPSHOT.initialized())
    SNAPSHOT_NAME.set(snapshot, NAME.get(java_thread))
    SNAPSHOT_STATUS.set(snapshot, status)
    SNAPSHOT_TRACE.set(snapshot, trace)
    if parked_on := PARK_BLOCKER.get(java_thread):
        BLOCKER.set(snapshot, parked_on)
        BLOCKER_KIND.set(snapshot, BlockerKind.PARK_BLOCKER)
    elif (thread := thread_of(java_thread)) is not None:
        is_entering = status == ThreadStatus.BLOCKED
        BLOCKER.set(snapshot, thread.blocker)
        BLOCKER_KIND.set(snapshot, BlockerKind.WAITING_TO_LOCK if is_entering else BlockerKind.WAITING_ON)
    return snapshot
