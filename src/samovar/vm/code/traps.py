"""What happens when compiled code gives a case back to the interpreter. Nothing here reaches a safepoint.

Compiling is dear and a deoptimization is cheap. So code whose speculation fails stays in use: it is replaced once it
has failed a few times, and withdrawn before that only if it keeps failing.
"""

import samovar.vm.code.entrance as entrance
from samovar.lowlevel import Ptr, address_of, free, new_array, u16
from samovar.spec.questions import WHOLE_METHOD
from samovar.spec.traps import Reason
from samovar.vm.classfile.members import Method
from samovar.vm.code.compilations import CompiledCode
from samovar.vm.code.queue import queue
from samovar.vm.interpreter.profiles import hasten_loops
from samovar.vm.launch.flags import flag
from samovar.vm.launch.options import options

FAILURES_TO_REPLACE = 4
TOLERATED_FAILURES = flag(
    "ToleratedFailures", 2000, "Withdraw code once its guesses have failed this often. With -Xbatch, 1 unless given."
)
FAILURE_HEAT = 3000
LOOP_EXIT_HEAT = 20_000


def record_trap(method: Method, bci: int, reason: int) -> None:
    """Note a deoptimization at an instruction, for the compiler to see."""
    slot = address_of(method.execution.queueing.traps)
    if not slot[0]:
        fresh = new_array(u16, method.code_length)
        if slot.compare_exchange(Ptr[u16].null(), fresh):
            free(fresh)
    (slot[0] + bci).fetch_or(1 << reason)


def code_trapped(code: CompiledCode, method: Method, bci: int, reason: int, has_failed: bool) -> None:
    """The code has deoptimized at an instruction, which may be in a method that it inlined."""
    if has_failed:
        record_trap(method, bci, reason)
        speculation_failed(code)
    if code.entry_bci != WHOLE_METHOD:
        hasten_loops(code.method)
        is_called_again = code.method.execution.invocations > 1 and code.method.compilations.whole is None
        if reason == Reason.LOOP_EXIT and is_called_again and not options.wait_for_compiler:
            queue.add(queue.request_for(code.method, WHOLE_METHOD), LOOP_EXIT_HEAT)


def speculation_failed(code: CompiledCode) -> None:
    if not code.is_entrant:
        return
    request = queue.request_for(code.method, code.entry_bci)
    request.failed_speculations += 1
    tolerated = 1 if options.wait_for_compiler and not TOLERATED_FAILURES.given else TOLERATED_FAILURES.value
    if request.failed_speculations >= tolerated:
        entrance.make_not_entrant(code)
    elif request.failed_speculations >= FAILURES_TO_REPLACE and not options.wait_for_compiler:
        queue.add(request, FAILURE_HEAT)
