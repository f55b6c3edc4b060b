"""Walking a thread's Java stack, from the top. The thread is the current one, or is stopped."""

from __future__ import annotations

from collections.abc import Iterator

from samovar.lowlevel import NULL, Ptr, Ref
from samovar.vm.code.frames import Position
from samovar.vm.continuations.chunks import SCOPE_OF, frozen_activations
from samovar.vm.interpreter.activations import Activation, activations_in
from samovar.vm.interpreter.frames import Frame, Mount
from samovar.vm.threads.thread import Thread
from samovar.vm.values import as_ref


def _activations_from(thread: Thread, record: Frame, mount: Mount | None, scope: Ref) -> Iterator[Activation]:
    """Frozen ones too. They end with a virtual thread's, or with the scope's."""
    while record is not thread.stack.base:
        if mount is not None and record is mount.header:
            yield from frozen_activations(as_ref(mount.continuation))
            if mount.is_virtual_thread or SCOPE_OF.get(as_ref(mount.continuation)) == scope:
                break
            mount = mount.parent
        else:
            yield from activations_in(record)
        record = record.below


def activations(thread: Thread, scope: Ref = NULL) -> Iterator[Activation]:
    """Those of the Java thread that is running on it: a virtual thread's if one is mounted."""
    yield from _activations_from(thread, thread.stack.top, thread.stack.mount, scope)


def java_frames(thread: Thread, scope: Ref = NULL) -> Iterator[Position]:
    """Every running method, inlined and native ones too."""
    for activation in activations(thread, scope):
        yield from activation.positions()


def activations_of(thread: Thread, java_thread: Ref) -> Iterator[Activation]:
    """Those of the virtual thread that is mounted on it, or those of the carrier beneath."""
    record = thread.stack.top
    above = thread.stack.mount
    mount = above
    while mount is not None and java_thread == thread.carrier:
        if mount.is_virtual_thread:
            record = mount.header.below
            above = mount.parent
        mount = mount.parent
    yield from _activations_from(thread, record, above, NULL)


def stacked_activations(thread: Thread) -> Iterator[Activation]:
    record = thread.stack.top
    while record is not thread.stack.base:
        yield from activations_in(record)
        record = record.below


def stack_roots(thread: Thread) -> Iterator[Ptr[Ref]]:
    for activation in stacked_activations(thread):
        yield from activation.reference_slots()


def kept_by_stack(thread: Thread) -> Iterator[Ref]:
    for activation in stacked_activations(thread):
        yield from activation.keepers()
