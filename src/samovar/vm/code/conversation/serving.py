"""The broker's thread: it takes each request to the compiler, and installs the result."""

from __future__ import annotations

from samovar.lowlevel import Inline, Struct, libc, scratch_scope, static, text_of, write_text
from samovar.spec.questions import WHOLE_METHOD, Message, Mode
from samovar.vm.code.broker import broker
from samovar.vm.code.cache import cache
from samovar.vm.code.conversation.answer import answer
from samovar.vm.code.conversation.answering import write_answers, write_descriptions
from samovar.vm.code.conversation.handles import handles
from samovar.vm.code.conversation.process import begin, process
from samovar.vm.code.conversation.replay import check_and_install
from samovar.vm.code.conversation.words import Words, parts_of
from samovar.vm.code.dependencies import dependencies
from samovar.vm.code.flags import (
    DUMP_METHODS,
    LAST_COMPILATION,
    PRINT_COMPILATION,
    USE_COMPILER_PROCESS,
    is_listed,
)
from samovar.vm.code.queue import queue
from samovar.vm.code.queueing import Request, Verdict
from samovar.vm.code.sampling import FRESH_CODE_INTERVAL, sampler
from samovar.vm.code.saved.saving import save_code
from samovar.vm.code.saved.settings import is_saving
from samovar.vm.code.saved.shelf import shelf
from samovar.vm.code.unloading import begin_conversing, free_retired_code_soon
from samovar.vm.heap.collector import collect_everything
from samovar.vm.interpreter.profiles import hasten_loops
from samovar.vm.launch.clock import NANOS_PER_MILLI, monotonic_nanos, uptime_nanos
from samovar.vm.launch.options import options
from samovar.vm.launch.statistics import counter

MOST_DEATHS = 8
COMPILATIONS_PER_PROCESS = 4000  # Each leaves about 25 KiB behind in it.
IDLE_NANOS = 20_000_000_000  # After which the compiler's process gives its memory back.

COMPILED = counter("compiler", "compiled")
FAILED = counter("compiler", "failed")
OUTDATED = counter("compiler", "outdated")
QUESTION_ROUNDS = counter("compiler", "question_rounds")
NANOS = counter("compiler", "nanos")


class Server(Struct):
    deaths: int
    attempts: int
    era: int  # That of all that the compiler's process has been told.
    has_filled_cache: bool
    message: Inline[Words]
    reply: Inline[Words]


server = static(Server)


def serve() -> None:
    begin_conversing(handles)
    if is_saving():
        shelf.open()
    broker.sample_until_roused()
    started = 0
    while True:
        sampler.look()
        request = queue.take(sampler.interval or (IDLE_NANOS if process.pid else 0))
        if request is None:
            if process.pid and monotonic_nanos() - started >= IDLE_NANOS:
                process.stop()
            continue
        started = monotonic_nanos()
        with scratch_scope():
            outcome = "" if has_been_loaded(request) else compile_request(request)
            handles.forget_objects()
            NANOS.add(monotonic_nanos() - started)
            if PRINT_COMPILATION.value and outcome:
                report(request, monotonic_nanos() - started, outcome)
        if request.bci != WHOLE_METHOD:
            hasten_loops(request.method)
        queue.finish(request)
        free_retired_code_soon()
        if process.pid and server.attempts % COMPILATIONS_PER_PROCESS == COMPILATIONS_PER_PROCESS - 1:
            process.stop()


def has_been_loaded(request: Request) -> bool:
    """Saved code may have been installed while the request waited."""
    is_unwanted = request.failed_speculations > 0 or (request.can_improve and request.is_thorough)
    return request.verdict == Verdict.AGREES and request.has_code and not is_unwanted


def has_compiler() -> bool:
    if not USE_COMPILER_PROCESS.value or server.deaths >= MOST_DEATHS:
        return False
    if not process.pid and not (options.compiler_command and process.start(server.reply)):
        server.deaths = MOST_DEATHS
        if not process.is_dismissed:
            write_text(libc.STDERR, "samovar: the compiler's process did not start, so the program is interpreted\n")
    return process.pid != 0


def compile_request(request: Request) -> str:
    """Give the outcome, or nothing if there was no attempt."""
    if server.era != dependencies.era and process.pid:
        process.stop()
    if 0 < LAST_COMPILATION.value <= server.attempts or cache.is_full:
        return ""
    server.era = dependencies.era
    if not has_compiler() or request.method.replacement is not None:
        return ""
    server.attempts += 1
    reply = server.reply
    match converse(request):
        case Message.COMPILED:
            return install_reply(request)
        case _ if server.era != dependencies.era:
            return "outdated"
        case Message.FAILED:
            return fail(request, text_of(reply.address(1), reply[0]))
        case _ if process.is_dismissed:
            return ""
        case _:
            server.deaths += 1
            process.stop()
            return fail(request, "the compiler's process died")


def converse(request: Request) -> int:
    message, reply = server.message, server.reply
    answer.request = request
    begin(message, Message.COMPILE)
    message.append(handles.of_method(request.method))
    message.append(request.bci)
    mode = Mode.PORTABLE if is_saving() else Mode.NONE
    mode |= Mode.THOROUGH if request.is_thorough else Mode.NONE
    message.append(mode | Mode.DUMP if is_listed(request.method, DUMP_METHODS.value) else mode)
    write_descriptions(message)
    while (kind := process.exchange(message, reply)) == Message.QUESTIONS and server.era == dependencies.era:
        QUESTION_ROUNDS.add()
        begin(message, Message.ANSWERS)
        write_answers(message, reply)
    return kind


def install_reply(request: Request) -> str:
    compiled = parts_of(server.reply)
    verdict = check_and_install(compiled, request.method, request.bci, server.era)
    if verdict == Verdict.NO_ROOM:
        collect_everything("Full (Code Cache)")
        if not cache.is_full:
            verdict = check_and_install(compiled, request.method, request.bci, server.era)
    if verdict == Verdict.NO_ROOM:
        if not server.has_filled_cache:
            server.has_filled_cache = True
            write_text(libc.STDERR, "samovar: the code cache is full, so nothing is compiled until code is freed\n")
        return "no room"
    if verdict != Verdict.AGREES:
        OUTDATED.add()
        return "outdated"
    COMPILED.add()
    if is_saving():
        save_code(request, compiled)
    request.was_installed = True
    request.can_improve = compiled.can_improve and not options.wait_for_compiler
    if request.can_improve:
        sampler.watch(FRESH_CODE_INTERVAL)
    return f"{len(compiled.blob)} bytes{', thorough' if request.is_thorough else ''}"


def fail(request: Request, reason: str) -> str:
    FAILED.add()
    request.is_refused = True
    return f"FAILED: {reason}"


def report(request: Request, nanos: int, outcome: str) -> None:
    method = request.method
    loop = "" if request.bci == WHOLE_METHOD else f" @ {request.bci}"
    name = f"{method.holder}::{method.name.text}{loop} ({method.code_length} bytes)"
    when, took = uptime_nanos() // NANOS_PER_MILLI, nanos // NANOS_PER_MILLI
    write_text(libc.STDOUT, f"compiled: {when} {server.attempts} {name} in {took} ms: {outcome}\n")
