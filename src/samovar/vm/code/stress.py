"""Modes for testing, which make the rare events of compiled code common. None changes what a program does."""

from __future__ import annotations

from samovar.lowlevel import List, libc, local
from samovar.spec.questions import WHOLE_METHOD
from samovar.vm.classfile.members import Method
from samovar.vm.code.compilations import CompiledCode
from samovar.vm.code.dependencies import dependencies, invalidate
from samovar.vm.code.saved.hashing import combine
from samovar.vm.interpreter.walk import stacked_activations
from samovar.vm.launch.flags import flag
from samovar.vm.launch.shutdown import at_exit
from samovar.vm.linking.classes import boot_loader
from samovar.vm.threads.lifecycle import start_vm_thread
from samovar.vm.threads.safepoints import all_threads, blocked, stopped_world

STRESS_PLACEMENT = flag("StressGCM", False, "Move compiled code's operations to random places that are legal.")
STRESS_SEED = flag("StressSeed", 0, "Which random choices StressGCM and DeoptimizeEvery make.")
DEOPTIMIZE_EVERY = flag(
    "DeoptimizeEvery", 0, "Invalidate the code of a random running frame, about once in this many milliseconds."
)
COMPILE_THE_WORLD = flag("CompileTheWorld", False, "With -Xbatch, compile each method of the boot loader at exit.")
MICROS_PER_MILLISECOND = 1000
LONGEST_MILLIS = 1_000_000


def start_deoptimizing() -> None:
    if DEOPTIMIZE_EVERY.value > 0:
        start_vm_thread("Deoptimizer", deoptimize_at_random)


def deoptimize_at_random() -> None:
    dice = STRESS_SEED.value
    while True:
        dice = combine(dice, 1)
        with blocked():
            libc.usleep(dice % (2 * min(DEOPTIMIZE_EVERY.value, LONGEST_MILLIS) * MICROS_PER_MILLISECOND))
        with dependencies.lock, stopped_world(), local(List[CompiledCode]) as running:
            for thread in all_threads():
                for activation in stacked_activations(thread):
                    if activation.interpreted is None and activation.compiled.code.is_valid:
                        running.append(activation.compiled.code)
            if len(running) > 0:
                invalidate(running[combine(dice, 2) % len(running)])


@at_exit
def compile_the_world() -> None:
    """It comes before the compiler's dismissal, whose module imports this one."""
    from samovar.vm.code.broker import request_compilation

    if not COMPILE_THE_WORLD.value:
        return
    with local(List[Method]) as methods:
        for klass in boot_loader.defined_classes():
            for method in klass.methods:
                if method.code_length > 0 and method.execution.entry and not klass.home.is_mortal:
                    methods.append(method)
        for method in methods:
            request_compilation(method, WHOLE_METHOD, is_hot=True)
