"""The thread that looks for saved code as methods get warm, and installs it.

It tries each method as things stand. Those that must wait for something get a second turn, when nothing else is to be
done, in which it loads and links what they wait for.
"""

from __future__ import annotations

from collections.abc import Iterator

from samovar.lowlevel import Condition, Inline, List, Mutex, Struct, libc, scratch_scope, static, write_text
from samovar.spec.questions import WHOLE_METHOD
from samovar.vm.code.broker import watch_saved_code
from samovar.vm.code.conversation.handles import handles
from samovar.vm.code.queueing import Request, Verdict
from samovar.vm.code.saved.entries import Content, entry_in
from samovar.vm.code.saved.identities import subject_of
from samovar.vm.code.saved.preparing import is_jdk_loader
from samovar.vm.code.saved.proofs import proofs
from samovar.vm.code.saved.rehearsing import read_script, rehearsal, rehearse_one
from samovar.vm.code.saved.replay import Replay
from samovar.vm.code.saved.settings import PRINT_SAVED_CODE
from samovar.vm.code.saved.shelf import EVERY_APPLICATION, shelf
from samovar.vm.code.saved.store import Buffer
from samovar.vm.code.unloading import begin_conversing
from samovar.vm.exceptions import Thrown, take_exception
from samovar.vm.launch.clock import NANOS_PER_MILLI, monotonic_nanos, uptime_nanos
from samovar.vm.launch.options import options
from samovar.vm.launch.statistics import counter
from samovar.vm.linking.initialization import initializations
from samovar.vm.threads.java_threads import census, create_attached_thread
from samovar.vm.threads.lifecycle import start_vm_thread
from samovar.vm.threads.safepoints import blocked
from samovar.vm.threads.thread import current_thread

FEWEST_TO_START = 40  # A program with fewer warm methods, and no hot one, is over before a thread could help.
FREE_SEARCHES = 8  # After these, each must be asked for more often than the last.

LOADED = counter("compiler", "loaded")
THOROUGH = counter("saved_code", "thorough")
SEARCHES = counter("saved_code", "searches")
WISHES_FOUND = counter("saved_code", "wishes_found")
NANOS = counter("saved_code", "nanos")


class Line(Struct):
    """First in, first out."""

    requests: Inline[List[Request]]
    taken: int

    def __len__(self) -> int:
        return len(self.requests) - self.taken

    def take(self) -> Request:
        request = self.requests[self.taken]
        self.taken += 1
        if len(self) == 0:
            self.requests.clear()
            self.taken = 0
        return request


class Searches(Struct):
    lock: Inline[Mutex]  # Guards the lines, and each request's `is_sought`.
    changed: Inline[Condition]
    fresh: Inline[Line]
    waiting: Inline[Line]
    has_thread: bool
    is_asleep: bool
    taken: Request | None
    knows_application: bool  # An earlier run of it saved something.
    replay: Inline[Replay]
    buffer: Inline[Buffer]


searches = static(Searches)


def seek(request: Request, is_hot: bool) -> None:
    """Have saved code looked for, unless that is pointless."""
    if request.horizon == 0:
        request.horizon = initializations.value
    if request.was_installed or request.verdict in (Verdict.ABSENT, Verdict.EDITED, Verdict.NO_ROOM):
        return
    if request.search_patience > 0:
        request.search_patience -= 1
        return
    # A request in a line keeps its class from being unloaded.
    is_urgent = is_hot or options.wait_for_compiler or not is_jdk_loader(request.method.holder.loader)
    with searches.lock:
        if not request.is_sought:
            request.is_sought = True
            searches.fresh.requests.append(request)
        must_start = not searches.has_thread and (is_urgent or len(searches.fresh) >= FEWEST_TO_START)
        searches.has_thread |= must_start
        must_wake, searches.is_asleep = searches.is_asleep, False
    if must_wake:
        searches.changed.notify_all()
    if must_start and not start_vm_thread("Code loader", load_forever):
        request.verdict = Verdict.ABSENT
    elif options.wait_for_compiler and searches.has_thread:
        with blocked(), searches.lock:
            while request.is_sought:
                searches.changed.wait(searches.lock)


def next_search() -> tuple[Request, bool]:
    """Give a request, and whether this is its second turn."""
    with blocked(), searches.lock:
        while len(searches.fresh) + len(searches.waiting) == 0:
            searches.is_asleep = True
            searches.changed.wait(searches.lock)
        is_second_turn = len(searches.fresh) == 0
        request = searches.waiting.take() if is_second_turn else searches.fresh.take()
        searches.taken = request
        return request, is_second_turn


def sought_requests() -> Iterator[Request]:
    """Their classes must stay loaded. The lines are short, once there is a thread."""
    with searches.lock:
        yield from searches.fresh.requests.span[searches.fresh.taken :]
        yield from searches.waiting.requests.span[searches.waiting.taken :]
        if (taken := searches.taken) is not None:
            yield taken


def load_forever() -> None:
    begin_conversing(handles)
    shelf.open()
    proofs.read()
    read_script()
    while True:
        while rehearsal.remaining > 0 and len(searches.fresh) + len(searches.waiting) == 0 and can_run_java():
            with scratch_scope():
                rehearse_one()
        request, is_second_turn = next_search()
        started = monotonic_nanos()
        with scratch_scope():
            verdict = search(request, is_second_turn and can_run_java())
            if PRINT_SAVED_CODE.value and verdict != Verdict.ABSENT:
                report(request, verdict, monotonic_nanos() - started)
            handles.forget_objects()
        NANOS.add(monotonic_nanos() - started)
        SEARCHES.add()
        with searches.lock:
            searches.taken = None
            # A thread that waits for this one may hold what preparing would need.
            if verdict == Verdict.NOT_YET and not is_second_turn and not options.wait_for_compiler:
                searches.waiting.requests.append(request)
                continue
            request.verdict = verdict
            request.searches += 1
            request.search_patience = max(request.searches - FREE_SEARCHES, 0)
            request.is_sought = False
        if options.wait_for_compiler:
            searches.changed.notify_all()


def can_run_java() -> bool:
    if not current_thread().carrier:
        try:
            create_attached_thread("Code loader", census.system_group.get(), True)
        except Thrown:
            take_exception()
    return current_thread().is_daemon


def search(request: Request, may_prepare: bool) -> Verdict:
    if request.was_installed:
        return Verdict.AGREES
    subject = subject_of(request.method, request.bci)
    is_own = shelf.read(subject, shelf.application, searches.buffer)
    if not is_own and not shelf.read(subject, EVERY_APPLICATION, searches.buffer):
        return Verdict.ABSENT
    entry = entry_in(searches.buffer)
    if entry.content != Content.CODE:
        request.is_wished_for = entry.content == Content.WISH
        WISHES_FOUND.add(int(request.is_wished_for))
        return Verdict.ABSENT
    searches.knows_application |= is_own
    request.is_thorough |= entry.is_thorough  # So is whatever replaces it.
    verdict = searches.replay.run(entry, request.method, request.bci, may_prepare)
    if verdict == Verdict.AGREES:
        request.was_installed = True
        request.can_improve = entry.can_improve and not options.wait_for_compiler
        if request.can_improve:
            watch_saved_code()
        LOADED.add()
        THOROUGH.add(int(entry.is_thorough))
    return verdict


def report(request: Request, verdict: Verdict, nanos: int) -> None:
    method = request.method
    loop = "" if request.bci == WHOLE_METHOD else f" @ {request.bci}"
    outcome = f"{verdict.name}{searches.replay.obstacle_text()}"
    when = uptime_nanos() // NANOS_PER_MILLI
    write_text(libc.STDOUT, f"saved: {when} {method.holder}::{method.name}{loop} in {nanos // 1000} us: {outcome}\n")
