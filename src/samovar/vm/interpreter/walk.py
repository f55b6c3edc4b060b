"""Walking a thread's Java stack, from the top. The thread is the current one, or is stopped."""

from __future__ import annotations

from collections.abc import Iterator

from samovar.lowlevel import NULL, Ptr, Ref, reinterpret
from samovar.vm.classfile.members import Polymorphic
from samovar.vm.code.frames import Position, compiled_frames
from samovar.vm.continuations.chunks import SCOPE_OF, frozen_frames
from samovar.vm.interpreter.frames import Exit, Frame, Mount
from samovar.vm.interpreter.references import position_of, reference_slots
from samovar.vm.threads.thread import Thread
from samovar.vm.values import as_ref


def _frames_from(thread: Thread, record: Frame, mount: Mount | None, scope: Ref) -> Iterator[Position]:
    """Every activation, inlined, native and frozen ones too. It ends with a virtual thread, or with the scope."""
    while record is not thread.stack.base:
        if record.is_exit:
            run = reinterpret(Exit, record)
            for frame in compiled_frames(run.stack_pointer, run.return_address):
                yield from frame.scopes()
        elif mount is not None and record is mount.header:
            yield from frozen_frames(as_ref(mount.continuation))
            if mount.is_virtual_thread or SCOPE_OF.get(as_ref(mount.continuation)) == scope:
                break
            mount = mount.parent
        elif record.method.polymorphic == Polymorphic.NONE:
            yield position_of(record)
        record = record.below


def frames_within(thread: Thread, scope: Ref) -> Iterator[Position]:
    yield from _frames_from(thread, thread.stack.top, thread.stack.mount, scope)


def java_frames(thread: Thread) -> Iterator[Position]:
    """Those of the Java thread that is running on it: a virtual thread's if one is mounted."""
    yield from frames_within(thread, NULL)


def frames_of(thread: Thread, java_thread: Ref) -> Iterator[Position]:
    """Those of the virtual thread that is mounted on it, or those of the carrier beneath."""
    record = thread.stack.top
    above = thread.stack.mount
    mount = above
    while mount is not None and java_thread == thread.carrier:
        if mount.is_virtual_thread:
            record = mount.header.below
            above = mount.parent
        mount = mount.parent
    yield from _frames_from(thread, record, above, NULL)


def stack_roots(thread: Thread) -> Iterator[Ptr[Ref]]:
    record = thread.stack.top
    while record is not thread.stack.base:
        if record.is_exit:
            run = reinterpret(Exit, record)
            for frame in compiled_frames(run.stack_pointer, run.return_address):
                yield from frame.reference_slots()
        else:
            yield from reference_slots(record)
        record = record.below
