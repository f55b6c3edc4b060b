"""Takes the interpreter's requests. No thread, and no Python, is started for a program that needs no compiler."""

from __future__ import annotations

from samovar.lowlevel import Atomic, Condition, Inline, Mutex, Struct, static
from samovar.spec.questions import WHOLE_METHOD
from samovar.vm.classfile.members import Method
from samovar.vm.code.flags import is_compilable
from samovar.vm.code.heat import heat_of_calls, heat_of_loop
from samovar.vm.code.queue import queue
from samovar.vm.code.sampling import SAVED_CODE_INTERVAL, sampler
from samovar.vm.code.saved.settings import is_saving
from samovar.vm.launch.options import options
from samovar.vm.threads.safepoints import blocked

STARTING_HEAT = 2_000_000
WARM_STARTING_HEAT = 200_000_000
STARTING_NANOS = 1_000_000_000  # Spent in saved code that is worth compiling again.


class Broker(Struct):
    is_open: bool  # The VM has booted.
    has_thread: Atomic[int]
    lock: Inline[Mutex]
    roused: Inline[Condition]
    wants_compiler: bool

    def start(self) -> None:
        from samovar.vm.code.conversation.serving import serve
        from samovar.vm.threads.lifecycle import start_vm_thread

        if not self.has_thread.load_relaxed() and not self.has_thread.exchange(1):
            self.is_open = start_vm_thread("Compiler broker", serve)

    def rouse(self) -> None:
        with self.lock:
            self.wants_compiler = True
            self.roused.notify()
        self.start()

    def sample_until_roused(self) -> None:
        """A thread that was started for the sake of saved code only watches it, until Python is worth starting."""
        while not self.wants_compiler and sampler.improvable_nanos < STARTING_NANOS:
            with blocked(), self.lock:
                if not self.wants_compiler:
                    self.roused.wait_nanos(self.lock, sampler.interval)
            sampler.look()


broker = static(Broker)


def open_broker() -> None:
    broker.is_open = True


def request_compilation(method: Method, bci: int, is_hot: bool) -> None:
    """Ask for the whole method, or for an entry at a loop's header. Asking again makes it hotter."""
    if (
        not broker.is_open
        or (bci == WHOLE_METHOD and method.compilations.whole is not None)
        or not is_compilable(method)
    ):
        return
    if (is_saving() and awaits_saved_code(method, bci, is_hot)) or not is_hot:
        return
    if options.wait_for_compiler:
        request, heat = queue.request_for(method, bci), 0
    else:
        request, heat = heat_of_calls() if bci == WHOLE_METHOD else heat_of_loop(method, bci)
    queue.add(request, heat + (STARTING_HEAT if request.is_wished_for else 0))
    if not broker.wants_compiler and (queue.total_heat >= starting_heat() or options.wait_for_compiler):
        broker.rouse()
    if options.wait_for_compiler and broker.is_open:
        queue.wait_for(request)


def awaits_saved_code(method: Method, bci: int, is_hot: bool) -> bool:
    """Look for some. A loop's method will be wanted whole at its next call."""
    from samovar.vm.code.saved.loading import seek

    if bci != WHOLE_METHOD:
        seek(queue.request_for(method, WHOLE_METHOD), is_hot)
    request = queue.request_for(method, bci)
    was_installed = request.was_installed
    seek(request, is_hot)
    return (request.is_sought and request.searches == 0) or request.was_installed != was_installed


def starting_heat() -> int:
    """An application that has saved code is left to run: what it lacks is cheaper to compile after its exit."""
    from samovar.vm.code.saved.loading import searches

    return WARM_STARTING_HEAT if searches.knows_application else STARTING_HEAT


def watch_saved_code() -> None:
    """Some has been installed that a thorough compilation would improve."""
    if sampler.watch(SAVED_CODE_INTERVAL):
        broker.start()
