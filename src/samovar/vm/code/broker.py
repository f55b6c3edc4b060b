"""Takes the interpreter's requests. No thread, and no Python, is started for a program that needs no compiler."""

from __future__ import annotations

from samovar.lowlevel import Atomic, Struct, static
from samovar.spec.questions import WHOLE_METHOD
from samovar.vm.classfile.members import Method
from samovar.vm.code.flags import CODE_CACHE_FOLDER, is_compilable
from samovar.vm.code.queue import queue
from samovar.vm.launch.options import options

# The heat of a request, in bytecodes. That of calls is guessed from the method's size.
LOOP_HEAT = 300_000
CALLS_PER_REQUEST = 1024
CALL_COST = 8
LONGEST_PATH = 200
STARTING_HEAT = 4_000_000


class Broker(Struct):
    is_open: bool  # The VM has booted.
    has_thread: Atomic[int]


broker = static(Broker)


def open_broker() -> None:
    broker.is_open = True


def request_compilation(method: Method, bci: int) -> None:
    """Ask for the whole method, or for an entry at a loop's header. Asking again makes it hotter."""
    if (
        not broker.is_open
        or (bci == WHOLE_METHOD and method.compilations.whole is not None)
        or not is_compilable(method)
    ):
        return
    request = queue.request_for(method, bci)
    call_heat = CALLS_PER_REQUEST * (CALL_COST + min(method.code_length, LONGEST_PATH) // 2)
    queue.add(request, call_heat if bci == WHOLE_METHOD else LOOP_HEAT)
    is_wanted = queue.total_heat >= STARTING_HEAT or options.wait_for_compiler or bool(CODE_CACHE_FOLDER.value)
    if is_wanted and not broker.has_thread.load_relaxed() and not broker.has_thread.exchange(1):
        broker.is_open = start_serving()
    if options.wait_for_compiler and broker.is_open:
        queue.wait_for(request)


def start_serving() -> bool:
    from samovar.vm.code.conversation.serving import serve
    from samovar.vm.threads.lifecycle import start_vm_thread

    return start_vm_thread("Compiler broker", serve)
