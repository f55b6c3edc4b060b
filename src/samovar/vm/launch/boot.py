"""From an empty process to a running class library, in the order that the library's own start-up expects."""

from __future__ import annotations

from samovar.vm.agents.events import announce_start
from samovar.vm.agents.interface import load_agents
from samovar.vm.archive.classes import open_archive
from samovar.vm.archive.writer import dump_archive
from samovar.vm.classfile.symbols import start_symbols
from samovar.vm.code.broker import open_broker
from samovar.vm.code.saved.settings import choose_folder
from samovar.vm.code.stress import start_deoptimizing
from samovar.vm.heap.startup import start_heap
from samovar.vm.heap.strings import start_strings
from samovar.vm.heap.unsafe import set_unsafe_constants
from samovar.vm.interpreter.calls import call
from samovar.vm.interpreter.entries import make_locker, start_interpreter
from samovar.vm.launch.options import Sharing, options
from samovar.vm.launch.shutdown import halt
from samovar.vm.linking.known import KnownClass
from samovar.vm.linking.startup import start_linking
from samovar.vm.natives.libraries import load_java_library
from samovar.vm.threads.java_threads import create_main_thread
from samovar.vm.threads.lifecycle import attach_main_thread
from samovar.vm.throwables import start_throwables
from samovar.vm.values import as_int

SYSTEM = KnownClass("java/lang/System")
CORE_PHASE = SYSTEM.method("initPhase1", "()V")
MODULE_PHASE = SYSTEM.method("initPhase2", "(ZZ)I")
LOADER_PHASE = SYSTEM.method("initPhase3", "()V")

BEFORE_THREADS = tuple(map(KnownClass, ("java/lang/System", "java/lang/Class")))
# AccessibleObject must register its access before ReflectionFactory asks, and Finalizer starts a thread of its own.
BEFORE_CORE_PHASE = tuple(map(KnownClass, ("java/lang/Module", "java/lang/reflect/Method", "java/lang/ref/Finalizer")))
# Threads that first met these at once, each in another order, could deadlock.
METHOD_HANDLE_CORE = tuple(
    KnownClass(f"java/lang/invoke/{name}") for name in ("MethodHandle", "MemberName", "MethodHandleNatives")
)


def boot() -> None:
    """Returns with the calling thread attached and running."""
    choose_folder()
    start_symbols(open_archive())
    start_interpreter()
    start_heap()
    attach_main_thread()
    load_agents()
    start_linking()
    make_locker(SYSTEM.get())
    load_java_library()
    start_strings()
    for known in BEFORE_THREADS:
        known.initialized()
    create_main_thread()
    set_unsafe_constants()
    start_throwables()
    for known in BEFORE_CORE_PHASE:
        known.initialized()
    call(CORE_PHASE.get())
    for known in METHOD_HANDLE_CORE:
        known.initialized()
    if as_int(call(MODULE_PHASE.get(), False, False)) != 0:
        halt(1)  # The library has printed the reason.
    if options.sharing == Sharing.DUMP:
        dump_archive()
    call(LOADER_PHASE.get())
    announce_start()
    open_broker()
    start_deoptimizing()
