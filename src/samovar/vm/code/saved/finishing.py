"""Compiling, after the program has ended, what it left uncompiled.

The VM forks with the world stopped. The child runs no Java and installs nothing: it answers the compiler from the
classes and profiles as the program left them, and saves the results.
"""

from __future__ import annotations

from samovar.lowlevel import (
    List,
    Span,
    bytes_of,
    fill_bytes,
    libc,
    local,
    local_array,
    scratch_scope,
    size_of,
    write_text,
)
from samovar.spec.questions import Message
from samovar.vm.code.conversation.answer import answer
from samovar.vm.code.conversation.descriptions import describe_profile
from samovar.vm.code.conversation.handles import handles
from samovar.vm.code.conversation.process import Process, process
from samovar.vm.code.conversation.serving import Server, converse, has_compiler, server
from samovar.vm.code.conversation.words import parts_of
from samovar.vm.code.flags import USE_COMPILER_PROCESS
from samovar.vm.code.queueing import Request
from samovar.vm.code.saved import files
from samovar.vm.code.saved.backlog import draw_up_backlog, interpreted_methods
from samovar.vm.code.saved.detaching import alarm, detach, fork, give_way, number_in
from samovar.vm.code.saved.entries import Content
from samovar.vm.code.saved.loading import searches
from samovar.vm.code.saved.profiles import add_saved_profile
from samovar.vm.code.saved.proofs import proofs
from samovar.vm.code.saved.rehearsing import save_script
from samovar.vm.code.saved.saving import save_code, save_note
from samovar.vm.code.saved.settings import FIRST_CALLS, folder, is_saving
from samovar.vm.code.saved.shelf import shelf
from samovar.vm.exceptions import Thrown
from samovar.vm.launch.files import read_small_file
from samovar.vm.launch.flags import flag
from samovar.vm.launch.options import options
from samovar.vm.launch.shutdown import at_exit
from samovar.vm.launch.statistics import counter
from samovar.vm.threads.safepoints import stopped_world

AFTER_EXIT = flag("CompileAfterExit", True, "Leave a process at idle priority to compile what the run did not.")
TIME_LIMIT = flag("CompileAfterExitSeconds", 120, "How long that process may take.")
PROGRESS_FILE = flag("CompileProgressFile", "", "For `samovar warm`: compile everything, and report to this pipe.")

BACKLOG = counter("saved_code", "backlog")

FIRST_PROCESS = 1  # Of a container, which ends when it does.
MEMORY_SHARE = 8  # A VM that holds more than this fraction of the machine's memory must let go of it.
PROCESSORS_PER_WORKER = 4


@at_exit
def finish_compiling() -> None:
    if not is_saving() or not (searches.has_thread or PROGRESS_FILE.given):
        return
    shelf.open()
    if shelf.own.is_writable:
        save_script()
        proofs.save()
    if not shelf.own.is_writable or not USE_COMPILER_PROCESS.value or len(options.compiler_command) == 0:
        return
    with stopped_world(), local(List[Request]) as backlog:
        if PROGRESS_FILE.given:
            draw_up_backlog(backlog)
            start_workers(backlog, libc.open(PROGRESS_FILE.value, libc.O_WRONLY | libc.O_CLOEXEC), options.processors)
        elif AFTER_EXIT.value and (turn := take_turn()) >= 0:
            draw_up_backlog(backlog)
            if can_outlive_program():
                start_workers(backlog, turn, max(options.processors // PROCESSORS_PER_WORKER, 1))
            elif len(backlog) > 0:
                leave_wishes(backlog)
            libc.close(turn)
        BACKLOG.add(len(backlog))


def take_turn() -> int:
    """One run at a time leaves workers behind. Give the descriptor that holds the lock, or -1."""
    descriptor = files.open_trusted(f"{folder.value}/compiling.lock", libc.O_RDWR | libc.O_CREAT)
    if descriptor >= 0 and files.flock(descriptor, files.LOCK_EXCLUSIVELY | files.LOCK_WITHOUT_WAITING) != 0:
        libc.close(descriptor)
        return -1
    return descriptor


def can_outlive_program() -> bool:
    resident_pages = number_in(read_small_file("/proc/self/statm").partition(" ")[2], 10)
    is_small = resident_pages < libc.sysconf(libc.SC_PHYS_PAGES) // MEMORY_SHARE
    return is_small and libc.getpid() != FIRST_PROCESS and TIME_LIMIT.value > 0


def leave_wishes(backlog: List[Request]) -> None:
    """Let the next run start on the hot methods at once, with this run's profiles."""
    for request in backlog:
        save_note(request, Content.WISH)
    for method in interpreted_methods():
        if method.execution.invocations >= FIRST_CALLS:
            answer.clear()
            describe_profile(method)
            add_saved_profile(method)


def start_workers(backlog: List[Request], descriptor: int, count: int) -> None:
    """They share the descriptor until the last has ended."""
    if PROGRESS_FILE.given:
        write_text(descriptor, f"{len(backlog)}\n")
    if len(backlog) == 0 or fork() != 0:
        return
    kept = local_array(int, 2)
    kept[0], kept[1] = descriptor, shelf.borrowed.descriptor
    detach(Span[int](kept, 2))
    if not PROGRESS_FILE.given:
        give_way()
    count = min(count, len(backlog))
    number = 0
    while number + 1 < count and fork() == 0:
        number += 1
    if not PROGRESS_FILE.given:
        alarm(TIME_LIMIT.value)
    shelf.reopen()
    fill_bytes(server, 0, size_of(Server))  # The broker's thread may have been in the middle of a compilation.
    fill_bytes(process, 0, size_of(Process))
    for position in range(number, len(backlog), count):
        if not has_compiler():
            break
        try:
            with scratch_scope():
                compile_and_save(backlog[position])
        except Thrown:
            break
        if PROGRESS_FILE.given and libc.write(descriptor, bytes_of("."), 1) != 1:
            break  # Nobody is waiting any more.
    process.stop()
    libc.exit_immediately(0)


def compile_and_save(request: Request) -> None:
    outcome = converse(request)
    if outcome == Message.COMPILED:
        save_code(request, parts_of(server.reply))
    else:
        save_note(request, Content.FAILURE)
    if outcome != Message.COMPILED and outcome != Message.FAILED:
        server.deaths += 1
        process.stop()
    handles.forget_objects()
