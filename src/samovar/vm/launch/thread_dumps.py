"""Java stacks as text, written by the VM itself: for SIGQUIT, and for a crash."""

from __future__ import annotations

from samovar.lowlevel import libc, scratch_scope, write_text
from samovar.spec.versions import VERSION
from samovar.vm.classfile.members import Method
from samovar.vm.heap.strings import string_text
from samovar.vm.interpreter.walk import java_frames
from samovar.vm.linking.classes import class_of
from samovar.vm.threads.java_threads import is_visible
from samovar.vm.threads.known import NAME, THREAD
from samovar.vm.threads.safepoints import all_threads, stopped_world
from samovar.vm.threads.thread import Thread

THREAD_ID = THREAD.field("tid", "J")
MOST_FRAMES = 1024


def print_thread_dump() -> None:
    with stopped_world(), scratch_scope():
        write_text(libc.STDOUT, f"Full thread dump samovar ({VERSION}):\n\n")
        for thread in all_threads():
            if is_visible(thread):
                name = string_text(NAME.get(thread.carrier))
                daemon = " daemon" if thread.is_daemon else ""
                write_text(libc.STDOUT, f'"{name}" #{THREAD_ID.get(thread.carrier)}{daemon}\n')
                if thread.blocker:
                    write_text(libc.STDOUT, f"\t- waiting on a {class_of(thread.blocker)}\n")
                print_java_frames(libc.STDOUT, thread, MOST_FRAMES)
                write_text(libc.STDOUT, "\n")


def print_java_frames(file: int, thread: Thread, most: int) -> None:
    for depth, frame in enumerate(java_frames(thread)):
        if depth == most:
            write_text(file, "\t...\n")
            break
        write_text(file, f"\tat {frame.method.holder}.{frame.method.name}({position(frame.method, frame.bci)})\n")


def position(method: Method, bci: int) -> str:
    if method.is_native:
        return "Native Method"
    line = method.line_number(bci)
    return f"line {line}, bci {bci}" if line >= 0 else f"bci {bci}"
