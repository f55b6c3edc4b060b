"""What a run leaves worth compiling. Nothing else is running when it is drawn up."""

from __future__ import annotations

from collections.abc import Iterator

from samovar.lowlevel import List, reinterpret
from samovar.spec.questions import WHOLE_METHOD
from samovar.vm.classfile.members import Method
from samovar.vm.code.flags import is_compilable
from samovar.vm.code.queue import queue
from samovar.vm.code.queueing import Request, Verdict
from samovar.vm.code.sampling import NANOS_PER_HEAT, RECOMPILE_MILLIS
from samovar.vm.code.saved.entries import Content
from samovar.vm.code.saved.hashing import combine
from samovar.vm.code.saved.saving import saved_entry
from samovar.vm.interpreter.profiles import SiteKind, profiled_sites
from samovar.vm.launch.clock import NANOS_PER_MILLI
from samovar.vm.launch.flags import flag
from samovar.vm.launch.options import options
from samovar.vm.linking.classes import all_loaders

LEAST_WORK = flag(
    "SavedCodeThreshold", 50_000, "Compile at exit what ran about this many bytecodes in the interpreter."
)

# The interpreter's work, in bytecodes.
CALL_WORK = 16
LONGEST_PATH = 200
ITERATION_WORK = 16
TRAP_WORK = 2000

LONG_LOOP = 4000  # Iterations for each call, beyond which the first calls are worth entering in the middle.
CHEAPNESS = 3
TOLERATED_TRAPS = 3
TOLERATED_SETBACKS = 5
ODDS_AFTER_SETBACKS = 16  # Beyond those, one run in this many tries again.


def interpreted_methods() -> Iterator[Method]:
    for loader in all_loaders():
        for klass in loader.defined_classes():
            for declared in klass.methods:
                method = declared.current
                translation = method.execution.translation
                if translation is not None and not translation.has_subroutines and not method.is_class_initializer:
                    yield method


def work_of(method: Method) -> int:
    work = method.execution.invocations * (CALL_WORK + min(method.code_length, LONGEST_PATH) // 2)
    for site in profiled_sites(method):
        if site.kind == SiteKind.LOOP:
            work += site.counts[0] * ITERATION_WORK
    return work


def has_run_long(request: Request) -> bool:
    """Time after the exit is cheap, so less is asked than while the program runs."""
    least_nanos = RECOMPILE_MILLIS.value * NANOS_PER_MILLI // CHEAPNESS
    return request.can_improve and request.running_nanos > least_nanos


def is_worth_compiling(request: Request) -> bool:
    has_good_code = request.has_code and request.failed_speculations <= TOLERATED_TRAPS and not has_run_long(request)
    if request.is_refused or has_good_code or not is_compilable(request.method):
        return False
    entry = saved_entry(request)
    if entry is None or entry.content == Content.WISH or request.verdict == Verdict.EDITED:
        return True
    if request.verdict == Verdict.UNTRIED and not request.was_installed:
        return False
    dice = combine(options.start_nanos, reinterpret(int, request))
    return entry.setbacks <= TOLERATED_SETBACKS or dice % ODDS_AFTER_SETBACKS == 0


def requests_of(method: Method) -> Iterator[Request]:
    request = method.execution.queueing.requests
    while request is not None:
        yield request
        request = request.next


def weigh_requests(method: Method) -> None:
    """Give each its work as its heat, or none. Installed code has done more than the counts show."""
    for request in requests_of(method):
        failures = TRAP_WORK * request.failed_speculations
        request.heat = (
            LEAST_WORK.value + failures + request.running_nanos // NANOS_PER_HEAT if request.was_installed else 0
        )
    work, invocations = work_of(method), method.execution.invocations
    if work < LEAST_WORK.value:
        return
    if invocations > 1:
        queue.request_for(method, WHOLE_METHOD).heat += work
    for site in profiled_sites(method):
        if site.kind == SiteKind.LOOP and site.counts[0] >= LONG_LOOP * invocations:
            queue.request_for(method, site.bci).heat += site.counts[0] * ITERATION_WORK // max(invocations, 1)


def draw_up_backlog(backlog: List[Request]) -> None:
    """The hottest first."""
    for method in interpreted_methods():
        weigh_requests(method)
        for request in requests_of(method):
            if request.heat > 0 and is_worth_compiling(request):
                request.is_thorough |= has_run_long(request)
                backlog.append(request)
    backlog.sort(key=lambda request: -request.heat)
