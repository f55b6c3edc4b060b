"""Which compilation a request from the interpreter argues for, and how strongly.

A request is a sample of where the interpreter's time goes. Its heat is that time, in bytecodes, and goes to the
compilation that would save most: a small method's to the caller that will inline it, a short loop's to its method.
"""

from samovar.spec.questions import WHOLE_METHOD
from samovar.vm.classfile.bytecode import jump_targets, next_bci
from samovar.vm.classfile.members import Method, Trait
from samovar.vm.code.flags import is_compilable
from samovar.vm.code.queue import queue
from samovar.vm.code.queueing import Request
from samovar.vm.interpreter.profiles import SiteKind, profiled_sites
from samovar.vm.threads.thread import current_thread

LOOP_HEAT = 200_000
CALLS_PER_REQUEST = 1024
CALL_COST = 8
CROSSING_COST = 24  # Of a call from compiled code into the interpreter.
LONGEST_PATH = 100  # Through a method, as guessed from its size.
INLINED_SIZE = 35
MATURE_INVOCATIONS = 200
MOST_CALLERS = 6
FEWEST_TRIPS = 1000
DISCOUNT = 8  # For a small method whose caller is waiting for a loop to be compiled.


def cost_of(method: Method) -> int:
    return CALL_COST + min(method.code_length // 2, LONGEST_PATH)


def will_be_inlined(method: Method) -> bool:
    is_small = method.code_length <= INLINED_SIZE or method.has(Trait.FORCE_INLINE | Trait.LAMBDA_FORM)
    return is_small and not method.has(Trait.DONT_INLINE)


def heat_of_calls() -> tuple[Request, int]:
    """For the method that the interpreter has just entered."""
    frame = current_thread().stack.top
    heat = CALLS_PER_REQUEST * cost_of(frame.method)
    if frame.below.is_exit:
        heat += CALLS_PER_REQUEST * CROSSING_COST
    for _ in range(MOST_CALLERS):
        if frame.below.is_exit or not will_be_inlined(frame.method):
            break
        caller = frame.below.method
        if caller.execution.invocations < MATURE_INVOCATIONS or not can_use_heat(caller):
            heat //= DISCOUNT
            break
        frame = frame.below
    return queue.request_for(frame.method, WHOLE_METHOD), heat


def can_use_heat(method: Method) -> bool:
    translation = method.execution.translation
    if translation is None or translation.has_subroutines or method.compilations.whole is not None:
        return False
    return is_compilable(method) and not queue.request_for(method, WHOLE_METHOD).is_refused


def arrivals_at(method: Method, bci: int) -> int:
    for site in profiled_sites(method):
        if site.kind == SiteKind.LOOP and site.bci == bci:
            return site.counts[0]
    return 0


def enclosing_loop(method: Method, header: int) -> int:
    """The nearest header before this one that later code jumps back to; or -1."""
    nearest, bci = -1, header
    while bci < method.code_length:
        for target in jump_targets(method.code, bci):
            if nearest < target < header:
                nearest = target
        bci = next_bci(method.code, bci)
    return nearest


def worthwhile_loop(method: Method, bci: int) -> int:
    """Leaving a loop's code costs a deoptimization, so a loop of few iterations is compiled as part of the next."""
    while (outer := enclosing_loop(method, bci)) >= 0:
        is_short = arrivals_at(method, bci) < FEWEST_TRIPS * arrivals_at(method, outer)
        if (
            not is_short
            or method.compilations.loop_entry(outer) is not None
            or queue.request_for(method, outer).is_refused
        ):
            break
        bci = outer
    return bci


def heat_of_loop(method: Method, bci: int) -> tuple[Request, int]:
    """A loop needs code of its own only if one call of its method has run it from one request to the next."""
    request = queue.request_for(method, bci)
    invocations: int = method.execution.invocations
    was_called_since = invocations > max(request.invocations, 1)
    request.invocations = invocations
    if was_called_since and can_use_heat(method):
        return queue.request_for(method, WHOLE_METHOD), LOOP_HEAT
    return queue.request_for(method, worthwhile_loop(method, bci)), LOOP_HEAT
