"""What a run leaves worth compiling. Nothing else is running when it is drawn up."""

from __future__ import annotations

from collections.abc import Iterator

from samovar.lowlevel import Address, List, Ptr, c_callable, i32, reinterpret, size_of
from samovar.spec.questions import WHOLE_METHOD
from samovar.vm.classfile.members import Method
from samovar.vm.code.flags import is_compilable
from samovar.vm.code.queue import queue
from samovar.vm.code.queueing import Request, Verdict
from samovar.vm.code.saved import files
from samovar.vm.code.saved.entries import Content
from samovar.vm.code.saved.hashing import combine
from samovar.vm.code.saved.saving import saved_entry
from samovar.vm.interpreter.profiles import SiteKind, profiled_sites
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
TOLERATED_TRAPS = 3
TOLERATED_SETBACKS = 5
ODDS_AFTER_SETBACKS = 16  # Beyond those, one run in this many tries again.


def interpreted_methods() -> Iterator[Method]:
    for loader in all_loaders():
        for klass in loader.defined_classes():
            for method in klass.methods:
                translation = method.execution.translation
                if translation is not None and not translation.has_subroutines and not method.is_class_initializer:
                    yield method


def work_of(method: Method) -> int:
    work = method.execution.invocations * (CALL_WORK + min(method.code_length, LONGEST_PATH) // 2)
    for site in profiled_sites(method):
        if site.kind == SiteKind.LOOP:
            work += site.counts[0] * ITERATION_WORK
    return work


def is_worth_compiling(request: Request) -> bool:
    has_good_code = request.has_code and request.failed_speculations <= TOLERATED_TRAPS
    if request.is_refused or has_good_code or not is_compilable(request.method):
        return False
    entry = saved_entry(request)
    if entry is None or entry.content == Content.WISH or request.verdict == Verdict.EDITED:
        return True
    if request.verdict == Verdict.UNTRIED and not request.was_installed:
        return False
    dice = combine(options.start_nanos, reinterpret(int, request))
    return entry.setbacks <= TOLERATED_SETBACKS or dice % ODDS_AFTER_SETBACKS == 0


def candidates(method: Method) -> Iterator[Request]:
    """Each with its work as its heat. Code that was installed and then failed has done more than the counts show."""
    work = work_of(method)
    invocations = method.execution.invocations
    if invocations > 1 and (work >= LEAST_WORK.value or method.execution.queueing.requests is not None):
        whole = queue.request_for(method, WHOLE_METHOD)
        whole.heat = work + (LEAST_WORK.value + TRAP_WORK * whole.failed_speculations if whole.was_installed else 0)
        if whole.heat >= LEAST_WORK.value:
            yield whole
    for site in profiled_sites(method):
        if site.kind == SiteKind.LOOP and work >= LEAST_WORK.value and site.counts[0] >= LONG_LOOP * invocations:
            loop = queue.request_for(method, site.bci)
            loop.heat = site.counts[0] * ITERATION_WORK // max(invocations, 1)
            yield loop
    request = method.execution.queueing.requests
    while request is not None:
        if request.bci != WHOLE_METHOD and request.was_installed and request.heat == 0:
            request.heat = LEAST_WORK.value + TRAP_WORK * request.failed_speculations
            yield request
        request = request.next


@c_callable
def compare_heat(first: Address, second: Address) -> i32:
    difference = reinterpret(Ptr[Request], second)[0].heat - reinterpret(Ptr[Request], first)[0].heat
    return max(-1, min(difference, 1))


def draw_up_backlog(backlog: List[Request]) -> None:
    """The hottest first."""
    for method in interpreted_methods():
        request = method.execution.queueing.requests
        while request is not None:
            request.heat = 0
            request = request.next
        for candidate in candidates(method):
            if is_worth_compiling(candidate):
                backlog.append(candidate)
    files.qsort(reinterpret(Address, backlog.span.start), len(backlog), size_of(Address), compare_heat)
