"""Java stacks as text, in the form that HotSpot gives them and that tools read."""

from __future__ import annotations

from samovar.lowlevel import List, Ref, local, scratch_scope, u8
from samovar.spec.versions import VERSION
from samovar.vm.code.frames import Position
from samovar.vm.heap.strings import string_text
from samovar.vm.linking.classes import Class, class_of
from samovar.vm.management.contention import (
    SYNCHRONIZER,
    awaited_object,
    awaited_thread,
    is_carrying,
    is_deadlocked,
    is_parked,
    status_of,
)
from samovar.vm.texts import add_text
from samovar.vm.threads.java_threads import is_visible
from samovar.vm.threads.known import HOLDER, NAME, PRIORITY, THREAD_ID, ThreadStatus
from samovar.vm.threads.safepoints import all_threads, stopped_world
from samovar.vm.threads.thread import Thread
from samovar.vm.traces.backtraces import depth_limit, unpacked
from samovar.vm.traces.surveys import Survey

STATES = {
    ThreadStatus.SLEEPING: "TIMED_WAITING (sleeping)",
    ThreadStatus.WAITING: "WAITING (on object monitor)",
    ThreadStatus.TIMED_WAITING: "TIMED_WAITING (on object monitor)",
    ThreadStatus.PARKED: "WAITING (parking)",
    ThreadStatus.TIMED_PARKED: "TIMED_WAITING (parking)",
    ThreadStatus.BLOCKED: "BLOCKED (on object monitor)",
}


def add_thread_dump(report: List[u8]) -> None:
    synchronizer_class = SYNCHRONIZER.get()
    with stopped_world():
        add_text(report, f"Full thread dump samovar ({VERSION}):\n\n")
        for thread in all_threads():
            if is_visible(thread):
                with scratch_scope():
                    add_thread(report, thread)
        add_deadlocks(report, synchronizer_class)


def add_thread(report: List[u8], thread: Thread) -> None:
    java_thread = thread.carrier
    daemon = " daemon" if thread.is_daemon else ""
    priority = PRIORITY.get(HOLDER.get(java_thread))
    add_text(report, f"{quoted_name(java_thread)} #{THREAD_ID.get(java_thread)}{daemon} prio={priority}\n")
    if is_carrying(thread):
        add_text(report, f"   Carrying virtual thread #{THREAD_ID.get(thread.object)}\n")
        add_frames(report, java_thread, "")
        add_text(report, f"   Mounted virtual thread #{THREAD_ID.get(thread.object)}\n")
        add_frames(report, thread.object, "")
    else:
        add_text(report, f"   java.lang.Thread.State: {state_text(status_of(thread))}\n")
        add_frames(report, java_thread, wait_line(thread))
    add_text(report, "\n")


def state_text(status: int) -> str:
    for known, text in STATES.items():
        if status == known:
            return text
    return "RUNNABLE"


def wait_line(thread: Thread) -> str:
    if not (awaited := awaited_object(thread)):
        return ""
    verb = "waiting to lock" if status_of(thread) == ThreadStatus.BLOCKED else "waiting on"
    return f"\t- {'parking to wait for ' if is_parked(thread) else verb} {object_text(awaited)}\n"


def add_frames(report: List[u8], java_thread: Ref, first_note: str) -> None:
    with local(Survey) as survey:
        survey.take(java_thread, with_monitors=True)
        for depth in range(min(len(survey.frames), depth_limit())):
            add_text(report, frame_line(unpacked(survey.frames[depth])))
            add_text(report, first_note if depth == 0 else "")
            for monitor in survey.monitors:
                if monitor.depth == depth:
                    add_text(report, f"\t- locked {object_text(monitor.object.get())}\n")


def add_deadlocks(report: List[u8], synchronizer_class: Class) -> None:
    heading = "Found a Java-level deadlock:\n"
    for thread in all_threads():
        if is_visible(thread) and is_deadlocked(thread, True, synchronizer_class):
            owner = quoted_name(awaited_thread(thread, synchronizer_class))
            wait = f"  waiting to lock {object_text(awaited_object(thread))},\n  which is held by {owner}\n"
            add_text(report, f"{heading}{quoted_name(thread.carrier)}:\n{wait}\n")
            heading = ""


def quoted_name(java_thread: Ref) -> str:
    return f'"{string_text(NAME.get(java_thread))}"'


def object_text(subject: Ref) -> str:
    return f"<0x{int(subject.address):016x}> (a {class_of(subject)})"


def frame_line(frame: Position) -> str:
    method = frame.method
    source, line = method.holder.file.source_file, method.line_number(frame.bci)
    place = "Unknown Source" if source is None else f"{source.text}:{line}" if line >= 0 else source.text
    return f"\tat {method.holder}.{method.name}({'Native Method' if method.is_native else place})\n"
