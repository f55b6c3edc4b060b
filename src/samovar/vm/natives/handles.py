"""JNI references. Zero is null, an odd number indexes the thread's local references, and any other is a `Root`."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeAlias

from samovar.lowlevel import NULL, Ref, inline, reinterpret, u64, unlikely
from samovar.vm.heap.roots import Root
from samovar.vm.threads.safepoints import resume_running, stop_running
from samovar.vm.threads.thread import Activity, Thread

Handle: TypeAlias = u64

LOCAL_TAG = 1


@inline
def is_local(handle: Handle) -> bool:
    return handle & LOCAL_TAG != 0


@inline
def local_index(handle: Handle) -> int:
    return int(handle >> 1)


@inline
def handle_at(index: int) -> Handle:
    return u64(index << 1 | LOCAL_TAG)


@inline
def local_handle(thread: Thread, ref: Ref) -> Handle:
    return handle_at(thread.handles.add(ref)) if ref else u64(0)


@inline
def resolve_handle(thread: Thread, handle: Handle) -> Ref:
    return thread.handles.table[local_index(handle)] if is_local(handle) else resolve_global(handle)


@inline
def resolve_global(handle: Handle) -> Ref:
    return reinterpret(Root, handle).get() if handle != 0 else NULL


@contextmanager
def handle_scope(thread: Thread) -> Iterator[int]:
    """Drop, on exit, the local references made inside, and any frames that were pushed and never popped."""
    handles = thread.handles
    start, pushes = handles.count, len(handles.floors)
    try:
        yield start
    finally:
        if unlikely(len(handles.floors) > pushes):
            handles.forget_frames(pushes)
        handles.count = min(handles.count, start)


@contextmanager
def in_native(thread: Thread) -> Iterator[None]:
    """Run C code that may call JNI or a JVM_ function. The body must not use a Ref."""
    stop_running(thread, Activity.NATIVE)
    try:
        yield
    finally:
        resume_running(thread)
