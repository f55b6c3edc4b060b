"""Takes the interpreter's requests. No thread, and no Python, is started for a program that needs no compiler."""

from __future__ import annotations

from samovar.lowlevel import Atomic, Struct, static
from samovar.spec.questions import WHOLE_METHOD
from samovar.vm.classfile.members import Method
from samovar.vm.code.flags import CODE_CACHE_FOLDER, is_compilable
from samovar.vm.code.heat import heat_of_calls, heat_of_loop
from samovar.vm.code.queue import queue
from samovar.vm.launch.options import options

STARTING_HEAT = 2_000_000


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
    if options.wait_for_compiler:
        request, heat = queue.request_for(method, bci), 0
    else:
        request, heat = heat_of_calls() if bci == WHOLE_METHOD else heat_of_loop(method, bci)
    queue.add(request, heat)
    is_wanted = queue.total_heat >= STARTING_HEAT or options.wait_for_compiler or bool(CODE_CACHE_FOLDER.value)
    if is_wanted and not broker.has_thread.load_relaxed() and not broker.has_thread.exchange(1):
        broker.is_open = start_serving()
    if options.wait_for_compiler and broker.is_open:
        queue.wait_for(request)


def start_serving() -> bool:
    from samovar.vm.code.conversation.serving import serve
    from samovar.vm.threads.lifecycle import start_vm_thread

    return start_vm_thread("Compiler broker", serve)
