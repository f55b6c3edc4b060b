"""Finds the compiled code that is worth compiling again, with more inlining.

A first compilation is kept small so that it arrives soon. Between compilations the broker stops the program for a
moment, and credits the time since the last look to the code that each thread was running. It looks less and less often
until new code is installed. Saved code is watched too, and what has run long is improved after the exit.
"""

from __future__ import annotations

from samovar.lowlevel import Inline, List, Struct, reinterpret, static
from samovar.spec.questions import WHOLE_METHOD
from samovar.vm.code.compilations import CompiledCode
from samovar.vm.code.frames import compiled_frames
from samovar.vm.code.queue import queue
from samovar.vm.interpreter.frames import Exit
from samovar.vm.launch.clock import NANOS_PER_MILLI, monotonic_nanos
from samovar.vm.launch.flags import flag
from samovar.vm.threads.safepoints import all_threads, stopped_world, world
from samovar.vm.threads.thread import Activity, Thread, current_thread

RECOMPILE_MILLIS = flag(
    "RecompileAfterMillis", 32, "Compile code again, with more inlining, once it has run this long. Never, if 0."
)
FRESH_CODE_INTERVAL = 2 * NANOS_PER_MILLI
SAVED_CODE_INTERVAL = 4 * NANOS_PER_MILLI
LONGEST_INTERVAL = 2000 * NANOS_PER_MILLI
LARGEST_CREDIT = 8 * NANOS_PER_MILLI
SLOWING = 64  # Each look lengthens the interval by one part in this.
NANOS_PER_HEAT = 32  # Recompiling saves far less of the time than compiling at all, and costs more.


class Sampler(Struct):
    interval: int  # Zero until there is code that could be improved.
    last_look: int
    improvable_nanos: int  # Found in code that has asked to be compiled again.
    running: Inline[List[Thread]]

    def watch(self, interval: int) -> bool:
        """False if it is switched off."""
        if RECOMPILE_MILLIS.value > 0:
            self.interval = min(self.interval or interval, interval)
        return self.interval != 0

    def look(self) -> None:
        now = monotonic_nanos()
        elapsed = now - self.last_look
        if not self.interval or elapsed < self.interval:
            return
        self.last_look = now
        self.interval = min(self.interval + self.interval // SLOWING, LONGEST_INTERVAL)
        self.running.clear()
        with world.lock:
            for thread in all_threads():
                if thread.activity.load_relaxed() == Activity.RUNNING and thread is not current_thread():
                    self.running.append(thread)
        if len(self.running) == 0:
            return
        with stopped_world():
            for thread in all_threads():
                code = running_code(thread) if thread in self.running else None
                if code is not None and code.is_entrant:
                    credit(code, min(elapsed, LARGEST_CREDIT))


sampler = static(Sampler)


def running_code(thread: Thread) -> CompiledCode | None:
    """A compiled method that is entered while the world stops is interpreted for that call. Its caller was running."""
    record = thread.stack.top
    if record is not thread.stack.base and not record.is_exit and record.method.compilations.whole is not None:
        record = record.below
    if record is thread.stack.base or not record.is_exit:
        return None
    leaving = reinterpret(Exit, record)
    for frame in compiled_frames(leaving.stack_pointer, leaving.return_address):
        return frame.code
    return None


def credit(code: CompiledCode, nanos: int) -> None:
    """A method that is called again and again will be compiled whole, so its loops' time counts for that."""
    request = queue.request_for(code.method, code.entry_bci)
    if request.can_improve:
        if code.method.execution.invocations > 1 and code.entry_bci != WHOLE_METHOD:
            request = queue.request_for(code.method, WHOLE_METHOD)
            if request.has_code:
                return
        request.running_nanos += nanos
        if request.running_nanos >= RECOMPILE_MILLIS.value * NANOS_PER_MILLI:
            request.is_thorough = True
            sampler.improvable_nanos += nanos
            queue.add(request, nanos // NANOS_PER_HEAT)
