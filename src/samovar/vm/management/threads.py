"""The thread bean: counts, times, each thread's state and locks, and deadlocks."""

from __future__ import annotations

from enum import IntEnum

from samovar.lowlevel import NULL, List, Ref, Struct, i32, libc, local, local_array, static
from samovar.vm.heap.access import array_length, elements, load_element, store_element
from samovar.vm.heap.allocation import new_array
from samovar.vm.heap.census import find_instances
from samovar.vm.heap.roots import Root, global_roots
from samovar.vm.heap.usage import allocated_bytes, total_allocated_bytes
from samovar.vm.interpreter.calls import construct
from samovar.vm.launch.clock import NANOS_PER_MILLI, clock_nanos, monotonic_nanos
from samovar.vm.linking.classes import Class
from samovar.vm.linking.known import KnownClass
from samovar.vm.management.contention import (
    SYNCHRONIZER,
    SYNCHRONIZER_OWNER,
    awaited_object,
    awaited_thread,
    is_carrying,
    is_deadlocked,
    status_of,
)
from samovar.vm.management.runtime import MANAGEMENT
from samovar.vm.natives.entry import native
from samovar.vm.threads.java_threads import STARTED, census, is_visible, live_java_threads
from samovar.vm.threads.known import THREAD_ID, thread_of, times_delays
from samovar.vm.threads.safepoints import all_threads, stopped_world, world
from samovar.vm.threads.thread import Activity, Delays, Thread, current_thread
from samovar.vm.traces.backtraces import new_elements
from samovar.vm.traces.surveys import Survey

BEAN = "sun/management/ThreadImpl"
INFOS = "[Ljava/lang/management/ThreadInfo;"
THREADS = "[Ljava/lang/Thread;"
TRACE = "[Ljava/lang/StackTraceElement;"
OBJECTS = "[Ljava/lang/Object;"

INFO = KnownClass("java/lang/management/ThreadInfo")
INFO_CONSTRUCTOR = f"(Ljava/lang/Thread;ILjava/lang/Object;Ljava/lang/Thread;JJJJ{TRACE}{OBJECTS}[I{OBJECTS})V"
INFO_ARRAY, THREAD_ARRAY, OBJECT_ARRAY, INT_ARRAY = (KnownClass(name) for name in (INFOS, THREADS, OBJECTS, "[I"))

UNKNOWN = -1
RUNNING_NATIVE_CODE = 0x40_0000  # Added to a thread's status.
CLOCK_KIND_BITS = 0b11  # Of a Linux thread's clock id.
USER_TIME_CLOCK = 0b01


class Quantity(IntEnum):
    CPU_TIME = 0
    USER_TIME = 1
    ALLOCATED_BYTES = 2


class Switches(Struct):
    """The class library obeys them. The figures are always kept."""

    cpu_time: bool
    allocated_bytes: bool


_switches = static(Switches, cpu_time=True, allocated_bytes=True)


@native(MANAGEMENT, "getTotalThreadCount", "()J")
def started_count(_bean: Ref) -> int:
    return STARTED.value


@native(MANAGEMENT, "getLiveThreadCount", "()I")
def live_count(_bean: Ref) -> i32:
    return census.live


@native(MANAGEMENT, "getPeakThreadCount", "()I")
def peak_count(_bean: Ref) -> i32:
    return census.peak


@native(MANAGEMENT, "getDaemonThreadCount", "()I")
def daemon_count(_bean: Ref) -> i32:
    return census.daemons


@native(BEAN, "resetPeakThreadCount0", "()V")
def reset_peak_count() -> None:
    with world.lock:
        census.peak = census.live


@native(MANAGEMENT, "isThreadCpuTimeEnabled", "()Z")
def measures_cpu_time(_bean: Ref) -> bool:
    return _switches.cpu_time


@native(BEAN, "setThreadCpuTimeEnabled0", "(Z)V")
def switch_cpu_time(is_on: bool) -> None:
    _switches.cpu_time = is_on


@native(MANAGEMENT, "isThreadAllocatedMemoryEnabled", "()Z")
def measures_allocation(_bean: Ref) -> bool:
    return _switches.allocated_bytes


@native(BEAN, "setThreadAllocatedMemoryEnabled0", "(Z)V")
def switch_allocation(is_on: bool) -> None:
    _switches.allocated_bytes = is_on


@native(MANAGEMENT, "isThreadContentionMonitoringEnabled", "()Z")
def measures_contention(_bean: Ref) -> bool:
    return times_delays.value


@native(BEAN, "setThreadContentionMonitoringEnabled0", "(Z)V")
def switch_contention(is_on: bool) -> None:
    times_delays.value = is_on


@native(BEAN, "resetContentionTimes0", "(J)V")
def reset_contention(_every_thread: int) -> None:
    with world.lock:
        for thread in all_threads():
            thread.entering.nanos = 0
            thread.waiting.nanos = 0


@native(BEAN, "getTotalThreadAllocatedMemory", "()J")
def allocated_by_all() -> int:
    return total_allocated_bytes()


def thread_with_id(thread_id: int) -> Thread | None:
    """The caller holds the world's lock. Zero is the current thread."""
    if thread_id == 0:
        return current_thread()
    for thread in all_threads():
        if is_visible(thread) and THREAD_ID.get(thread.carrier) == thread_id:
            return thread
    return None


def measure(thread_id: int, quantity: Quantity) -> int:
    with world.lock:
        thread = thread_with_id(thread_id)
        if thread is None:
            return UNKNOWN
        if quantity == Quantity.ALLOCATED_BYTES:
            return allocated_bytes(thread.mutator)
        clock = local_array(i32, 1)
        if libc.pthread_getcpuclockid(thread.posix_thread, clock) != 0:
            return UNKNOWN
        total = clock_nanos(clock[0])
        if quantity == Quantity.CPU_TIME:
            return total
        # The kernel counts user time in whole ticks, so it can run ahead of the exact total.
        return min(total, clock_nanos(clock[0] & ~CLOCK_KIND_BITS | USER_TIME_CLOCK))


def declare_measure(name: str, quantity: Quantity) -> None:
    @native(BEAN, f"{name}0", "(J)J")
    def measure_one(thread_id: int) -> int:
        return measure(thread_id, quantity)

    @native(BEAN, f"{name}1", "([J[J)V")
    def measure_many(ids: Ref, results: Ref) -> None:
        for index in range(array_length(ids)):
            amount = measure(elements(int, ids)[index], quantity)
            elements(int, results)[index] = amount


declare_measure("getThreadTotalCpuTime", Quantity.CPU_TIME)
declare_measure("getThreadUserCpuTime", Quantity.USER_TIME)
declare_measure("getThreadAllocatedMemory", Quantity.ALLOCATED_BYTES)


def array_of_roots(array_class: Class, roots: List[Root]) -> Ref:
    """It releases the roots."""
    try:
        array = new_array(array_class, len(roots))
        for index, root in enumerate(roots):
            store_element(array, index, root.get())
        return array
    finally:
        for root in roots:
            root.release()


def all_synchronizers() -> Ref:
    with local(List[Root]) as found:
        find_instances(SYNCHRONIZER.get(), found)
        return array_of_roots(OBJECT_ARRAY.get(), found)


def synchronizers_owned(java_thread: Ref, synchronizers: Ref) -> Ref:
    with local(List[Root]) as owned:
        for index in range(array_length(synchronizers) if synchronizers else 0):
            if SYNCHRONIZER_OWNER.get(load_element(synchronizers, index)) == java_thread:
                owned.append(global_roots.add(load_element(synchronizers, index)))
        return array_of_roots(OBJECT_ARRAY.get(), owned)


def millis_of(delays: Delays) -> int:
    if not times_delays.value:
        return UNKNOWN
    return (delays.nanos + (monotonic_nanos() - delays.since if delays.since else 0)) // NANOS_PER_MILLI


def describe_thread(java_thread: Ref, depth: int, with_monitors: bool, synchronizers: Ref) -> Ref:
    """A ThreadInfo, or NULL if the thread has ended."""
    synchronizer_class = SYNCHRONIZER.get()
    with local(Survey) as survey:
        with stopped_world():
            thread = thread_of(java_thread) if java_thread else None
            if thread is None:
                return NULL
            status = status_of(thread) | (RUNNING_NATIVE_CODE if thread.activity[0] == Activity.NATIVE else 0)
            awaited = awaited_object(thread)
            owner = awaited_thread(thread, synchronizer_class)
            blocked, blocked_millis = thread.entering.count, millis_of(thread.entering)
            waited, waited_millis = thread.waiting.count, millis_of(thread.waiting)
            if depth != 0 or with_monitors:
                survey.take(java_thread, with_monitors)
                survey.forget(NULL if is_carrying(thread) else thread.blocker)
        frames = survey.frames.span[:depth] if 0 <= depth < len(survey.frames) else survey.frames.span
        trace = new_elements(frames)
        count = 0
        for monitor in survey.monitors:
            count += 1 if monitor.depth < len(frames) else 0
        monitors, depths = new_array(OBJECT_ARRAY.get(), count), new_array(INT_ARRAY.get(), count)
        count = 0
        for monitor in survey.monitors:
            if monitor.depth < len(frames):
                store_element(monitors, count, monitor.object.get())
                elements(i32, depths)[count] = monitor.depth
                count += 1
    owned = synchronizers_owned(java_thread, synchronizers)
    return construct(
        INFO.get(), INFO_CONSTRUCTOR, java_thread, status, awaited, owner, blocked, blocked_millis, waited,
        waited_millis, trace, monitors, depths, owned,
    )  # fmt: skip


def java_thread_with_id(thread_id: int) -> Ref:
    with world.lock:
        thread = thread_with_id(thread_id)
        return thread.carrier if thread is not None else NULL


@native(BEAN, "getThreads", f"(){THREADS}")
def all_java_threads() -> Ref:
    return live_java_threads()


@native(BEAN, "getThreadInfo1", f"([JI{INFOS})V")
def describe_threads(ids: Ref, depth: i32, infos: Ref) -> None:
    for index in range(array_length(ids)):
        info = describe_thread(java_thread_with_id(elements(int, ids)[index]), depth, False, NULL)
        store_element(infos, index, info)


@native(BEAN, "dumpThreads0", f"([JZZI){INFOS}")
def dump_threads(ids: Ref, with_monitors: bool, with_synchronizers: bool, depth: i32) -> Ref:
    """With no ids, of every thread."""
    subjects = ids if ids else live_java_threads()
    synchronizers = all_synchronizers() if with_synchronizers else NULL
    infos = new_array(INFO_ARRAY.get(), array_length(subjects))
    for index in range(array_length(subjects)):
        java_thread = java_thread_with_id(elements(int, ids)[index]) if ids else load_element(subjects, index)
        info = describe_thread(java_thread, depth, with_monitors, synchronizers)
        store_element(infos, index, info)
    return infos


def deadlocked_threads(through_synchronizers: bool) -> Ref:
    synchronizer_class = SYNCHRONIZER.get()
    with local(List[Root]) as found:
        with stopped_world():
            for thread in all_threads():
                if is_visible(thread) and is_deadlocked(thread, through_synchronizers, synchronizer_class):
                    found.append(global_roots.add(thread.carrier))
        return array_of_roots(THREAD_ARRAY.get(), found) if len(found) else NULL


@native(BEAN, "findMonitorDeadlockedThreads0", f"(){THREADS}")
def deadlocked_on_monitors() -> Ref:
    return deadlocked_threads(False)


@native(BEAN, "findDeadlockedThreads0", f"(){THREADS}")
def deadlocked_on_any_lock() -> Ref:
    return deadlocked_threads(True)
