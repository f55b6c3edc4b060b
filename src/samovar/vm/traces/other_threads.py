"""The stack traces of other threads, taken while the world is stopped."""

from __future__ import annotations

from samovar.lowlevel import NULL, List, Ref, local, u64
from samovar.vm.exceptions import java_error
from samovar.vm.heap.access import array_length, load_element, store_element
from samovar.vm.heap.allocation import new_array
from samovar.vm.interpreter.walk import frames_of
from samovar.vm.linking.arrays import array_class_of
from samovar.vm.natives.entry import native
from samovar.vm.threads.safepoints import all_threads, stopped_world
from samovar.vm.threads.thread import Thread
from samovar.vm.traces.backtraces import ELEMENT, MAX_DEPTH, is_shown, new_elements, packed


def _runner_of(java_thread: Ref) -> Thread | None:
    for thread in all_threads():
        if thread.object == java_thread or thread.carrier == java_thread:
            return thread
    return None


@native("java/lang/Thread", "getStackTrace0", "()Ljava/lang/Object;")
def stack_trace_of(java_thread: Ref) -> Ref:
    """Null if the thread is not running."""
    with local(List[u64]) as entries:
        with stopped_world():
            thread = _runner_of(java_thread)
            if thread is None:
                return NULL
            for frame in frames_of(thread, java_thread):
                if is_shown(frame.method):
                    entries.append(packed(frame))
                if len(entries) == MAX_DEPTH.value > 0:
                    break
        return new_elements(entries.span)


@native("java/lang/Thread", "dumpThreads", "([Ljava/lang/Thread;)[[Ljava/lang/StackTraceElement;")
def dump_threads(threads: Ref) -> Ref:
    if not threads:
        raise java_error("java/lang/NullPointerException")
    traces = new_array(array_class_of(array_class_of(ELEMENT.get())), array_length(threads))
    for position in range(array_length(threads)):
        trace = stack_trace_of(load_element(threads, position))
        store_element(traces, position, trace)
    return traces
