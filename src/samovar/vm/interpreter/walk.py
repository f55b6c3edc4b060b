"""Walking a thread's Java stack, from the top. The thread is the current one, or is stopped."""

from __future__ import annotations

from collections.abc import Iterator

from samovar.lowlevel import Ptr, Ref, reinterpret
from samovar.vm.classfile.members import Polymorphic
from samovar.vm.code.frames import Position, compiled_frames
from samovar.vm.interpreter.frames import Exit, Frame
from samovar.vm.interpreter.instructions import ENTRY_BCI
from samovar.vm.interpreter.references import reference_slots
from samovar.vm.threads.thread import Thread


def records(thread: Thread) -> Iterator[Frame]:
    record = thread.stack.top
    while record is not thread.stack.base:
        yield record
        record = record.below


def java_frames(thread: Thread) -> Iterator[Position]:
    """Every activation, inlined ones and native ones too."""
    for record in records(thread):
        if record.is_exit:
            run = reinterpret(Exit, record)
            for frame in compiled_frames(run.stack_pointer, run.return_address):
                yield from frame.scopes()
        elif record.method.polymorphic == Polymorphic.NONE:
            yield Position(record.method, 0 if record.pc.bci == ENTRY_BCI else record.pc.bci)


def stack_roots(thread: Thread) -> Iterator[Ptr[Ref]]:
    for record in records(thread):
        if record.is_exit:
            run = reinterpret(Exit, record)
            for frame in compiled_frames(run.stack_pointer, run.return_address):
                yield from frame.reference_slots()
        else:
            yield from reference_slots(record)
