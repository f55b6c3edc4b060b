"""The stack traces of other threads, taken while the world is stopped."""

from __future__ import annotations

from samovar.lowlevel import NULL, Ref, local
from samovar.vm.exceptions import java_error
from samovar.vm.heap.access import array_length, load_element, store_element
from samovar.vm.heap.allocation import new_array
from samovar.vm.linking.arrays import array_class_of
from samovar.vm.natives.entry import native
from samovar.vm.threads.safepoints import stopped_world
from samovar.vm.traces.backtraces import ELEMENT, depth_limit, new_elements
from samovar.vm.traces.surveys import Survey, runner_of


@native("java/lang/Thread", "getStackTrace0", "()Ljava/lang/Object;")
def stack_trace_of(java_thread: Ref) -> Ref:
    """Null if the thread is not running."""
    with local(Survey) as survey:
        with stopped_world():
            if runner_of(java_thread) is None:
                return NULL
            survey.take(java_thread, with_monitors=False)
        return new_elements(survey.frames.span[: min(len(survey.frames), depth_limit())])


@native("java/lang/Thread", "dumpThreads", "([Ljava/lang/Thread;)[[Ljava/lang/StackTraceElement;")
def dump_threads(threads: Ref) -> Ref:
    if not threads:
        raise java_error("java/lang/NullPointerException")
    traces = new_array(array_class_of(array_class_of(ELEMENT.get())), array_length(threads))
    for position in range(array_length(threads)):
        trace = stack_trace_of(load_element(threads, position))
        store_element(traces, position, trace)
    return traces
