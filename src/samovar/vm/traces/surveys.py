"""One look at a Java thread, which may be virtual: its frames, and the monitors that each of them holds.

Frames hold no lock records. But a synchronized block keeps its object in a local, which the block's handler unlocks, so
the exception table says where to look. A monitor that no frame accounts for was entered by native code.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from samovar.lowlevel import NULL, Inline, List, Ref, Struct, reinterpret, u64
from samovar.spec.layout import Kind
from samovar.spec.opcodes import Op
from samovar.vm.classfile.bytecode import load_at, next_bci, operation_at
from samovar.vm.classfile.members import Method
from samovar.vm.code.deoptimize import local_of
from samovar.vm.code.frames import Position
from samovar.vm.continuations.chunks import frozen_activations
from samovar.vm.heap.roots import Root, global_roots
from samovar.vm.interpreter.activations import Activation
from samovar.vm.interpreter.frames import Frame
from samovar.vm.interpreter.instructions import ENTRY_BCI
from samovar.vm.interpreter.translator import translated_up_to
from samovar.vm.interpreter.walk import activations_of
from samovar.vm.threads.held import NESTED
from samovar.vm.threads.safepoints import all_threads
from samovar.vm.threads.thread import Thread
from samovar.vm.threads.virtual import ASIDE, VIRTUAL_THREAD, Aside
from samovar.vm.traces.backtraces import is_shown, packed
from samovar.vm.values import as_ref

CONTINUATION_OF = VIRTUAL_THREAD.field("cont", "Ljdk/internal/vm/Continuation;")

NO_FRAME = -1
NO_LOCAL = -1
METHOD_MONITOR = -1  # In a compiled scope, it lies just before the locals.


class HeldMonitor(NamedTuple):
    depth: int  # An index in `frames`, or NO_FRAME.
    object: Root


class Survey(Struct):
    frames: Inline[List[u64]]  # Packed, innermost first.
    monitors: Inline[List[HeldMonitor]]

    def __enter__(self) -> Survey:
        return self

    def __exit__(self, *details: object) -> None:
        for monitor in self.monitors:
            monitor.object.release()
        self.monitors.release()
        self.frames.release()

    def take(self, java_thread: Ref, with_monitors: bool) -> None:
        """The world is stopped, and the thread is alive."""
        runner = runner_of(java_thread)
        if runner is not None:
            for activation in activations_of(runner, java_thread):
                self._add(activation, java_thread if with_monitors else NULL, runner)
        else:
            for activation in frozen_activations(CONTINUATION_OF.get(java_thread)):
                self._add(activation, java_thread if with_monitors else NULL, runner)
        for held in monitors_of(java_thread, runner):
            if with_monitors and not any(monitor.object.get() == held for monitor in self.monitors):
                self.monitors.append(HeldMonitor(NO_FRAME, global_roots.add(held)))

    def forget(self, awaited: Ref) -> None:
        """Leave out the monitor that the thread is waiting on, or for."""
        for position in reversed(range(len(self.monitors))):
            if self.monitors[position].object.get() == awaited:
                self.monitors.pop(position).object.release()

    def _add(self, activation: Activation, owner: Ref, runner: Thread | None) -> None:
        for inlining, position in enumerate(activation.positions()):
            if is_shown(position.method):
                if owner:
                    for word in _lock_words(activation, inlining, position):
                        self._add_if_held(word, owner, runner)
                self.frames.append(packed(position))

    def _add_if_held(self, word: u64, owner: Ref, runner: Thread | None) -> None:
        """The word may be stale, so it is only compared."""
        for held in monitors_of(owner, runner):
            if held == as_ref(word):
                self.monitors.append(HeldMonitor(len(self.frames), global_roots.add(held)))


def runner_of(java_thread: Ref) -> Thread | None:
    for thread in all_threads():
        if thread.object == java_thread or thread.carrier == java_thread:
            return thread
    return None


def aside_of(java_thread: Ref) -> Aside | None:
    return reinterpret(Aside | None, ASIDE.get(java_thread))


def monitors_of(java_thread: Ref, runner: Thread | None) -> Iterator[Ref]:
    """Each once, newest first. One that the thread has given up to wait on it is still listed."""
    if runner is not None and runner.object == java_thread:
        for position in reversed(range(1, runner.held.count + 1)):
            if not runner.held.bottom[position] & NESTED:
                yield as_ref(runner.held.bottom[position])
    elif (aside := aside_of(java_thread)) is not None:
        for stored in reversed(aside.locks):
            if not stored.is_nested:
                yield stored.object.get()


def _lock_words(activation: Activation, inlining: int, position: Position) -> Iterator[u64]:
    method, frame = position.method, activation.interpreted
    if frame is None or frame.pc.bci != ENTRY_BCI:
        for handler in method.handlers():
            covers = handler.catch_index == 0 and handler.start <= position.bci < handler.end
            if covers and (local := _unlocked_local(method, handler.target)) != NO_LOCAL:
                yield local_of(activation.compiled, inlining, local) if frame is None else _local_in(frame, local)
    if method.is_synchronized:
        yield local_of(activation.compiled, inlining, METHOD_MONITOR) if frame is None else _method_monitor(frame)


def _unlocked_local(method: Method, handler: int) -> int:
    """A handler may store its exception first."""
    code, bci = method.code, handler
    if _is_among(operation_at(code, bci), Op.ASTORE, Op.ASTORE_0):
        bci = next_bci(code, bci)
    is_load = _is_among(operation_at(code, bci), Op.ALOAD, Op.ALOAD_0)
    return load_at(code, bci).local if is_load and code[next_bci(code, bci)] == Op.MONITOREXIT else NO_LOCAL


def _is_among(op: Op, general: Op, first_short: Op) -> bool:
    return op == general or first_short <= op <= first_short + Op.ALOAD_3 - Op.ALOAD_0


def _local_in(frame: Frame, local: int) -> u64:
    with translated_up_to(frame.method, 0) as translator:
        word = translator.local_word(local, Kind.REFERENCE)
    return frame.words[word]


def _method_monitor(frame: Frame) -> u64:
    method, translation = frame.method, frame.method.execution.translation
    if method.is_static:
        return u64(method.holder.mirror.bits)
    return frame.words[0 if translation is None or frame.pc.bci == ENTRY_BCI else translation.lock_word]
