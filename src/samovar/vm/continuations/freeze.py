"""Freezing: moving the frames above the innermost mount to the heap, and returning to whoever entered it."""

from __future__ import annotations

from collections.abc import Iterator
from enum import IntEnum

from samovar.lowlevel import (
    NULL,
    Address,
    bare,
    caller_stack_pointer,
    copy_bytes,
    inline,
    reinterpret,
    return_address,
    size_of,
    tail,
    u64,
    unlikely,
)
from samovar.vm.classfile.members import Method
from samovar.vm.code.frames import GENERATION, compiled_frames
from samovar.vm.code.unwind import just_return, throw_in_caller
from samovar.vm.continuations.chunks import BOTTOM, PARENT, STACK_CHUNK, TAIL, TOP, is_empty, item_at, room_in
from samovar.vm.exceptions import Thrown
from samovar.vm.heap.allocation import new_stack_chunk
from samovar.vm.heap.chunks import after_chunk_store, before_chunk_change
from samovar.vm.heap.shapes import EXTENSION_SIZE
from samovar.vm.interpreter.frames import Exit, Frame, Instruction, Mount
from samovar.vm.threads.thread import Thread, current_thread
from samovar.vm.values import as_ref


class Pin(IntEnum):
    """Why a continuation cannot yield, as Continuation.pinnedReason numbers it."""

    NONE = 0
    CRITICAL_SECTION = 2
    NATIVE = 3
    MONITOR = 4


@inline
def pin_of(mount: Mount, thread: Thread) -> Pin:
    if unlikely(mount.pin_count != 0):
        return Pin.CRITICAL_SECTION
    if unlikely(thread.stack.native_calls != mount.native_calls):
        return Pin.NATIVE
    return Pin.MONITOR if thread.held.count > mount.held_count and not mount.is_virtual_thread else Pin.NONE


def _records(mount: Mount, thread: Thread) -> Iterator[Frame]:
    record = thread.stack.top
    while record is not mount.header:
        yield record
        record = record.below


@inline
def _measure(mount: Mount, thread: Thread) -> int:
    """The size of the frozen items. Each Exit's `result` is set to that of its run."""
    total = 0
    for record in _records(mount, thread):
        if not record.is_exit:
            total += record.size
            continue
        run = reinterpret(Exit, record)
        end = mount.stack_pointer
        if record.below is not mount.header:
            end = run.stack_pointer
            for frame in compiled_frames(run.stack_pointer, run.return_address):
                end = frame.caller_stack_pointer
        run.result = end - run.stack_pointer
        total += size_of(Frame) + run.result if run.result else 0
    return total


def make_room(mount: Mount, thread: Thread) -> int:
    """Give the continuation a chunk that its frames fit in, and say their size. Raises OutOfMemoryError."""
    size = _measure(mount, thread)
    chunk = TAIL.get(as_ref(mount.continuation))
    if unlikely(not chunk or room_in(chunk) < size):
        _add_chunk(mount, size + size // 2 if chunk else size)
    return size


def _add_chunk(mount: Mount, room: int) -> None:
    klass = STACK_CHUNK.get()
    size = klass.shape.size + EXTENSION_SIZE + (room + 7) // 8 * 8
    chunk = new_stack_chunk(klass, size)
    TOP.set(chunk, size)
    BOTTOM.set(chunk, size)
    continuation = as_ref(mount.continuation)
    previous = TAIL.get(continuation)
    if previous:
        PARENT.set(chunk, PARENT.get(previous) if is_empty(previous) else previous)
    TAIL.set(continuation, chunk)


@inline
def _put(item: Frame, pc: Instruction, method_address: int, body: Address, size: int) -> int:
    item.pc = pc
    item.method_address = method_address
    item.distance_down = size_of(Frame) + size
    copy_bytes(item.words, body, size)
    return item.distance_down


@inline
def _freeze(mount: Mount, thread: Thread, size: int) -> None:
    chunk = TAIL.get(as_ref(mount.continuation))
    before_chunk_change(thread.mutator, chunk)
    offset = TOP.get(chunk) - size
    TOP.set(chunk, offset)
    for record in _records(mount, thread):
        item = item_at(chunk, offset)
        run = reinterpret(Exit, record)
        if not record.is_exit:
            words = reinterpret(Address, record.words)
            offset += _put(item, record.pc, record.method_address, words, record.size - size_of(Frame))
        elif run.result:
            offset += _put(item, reinterpret(Instruction, run.return_address), 0, run.stack_pointer, int(run.result))
    after_chunk_store(thread.mutator, chunk)
    thread.stack.top = mount.header
    mount.has_yielded = True


@bare
def yield_continuation(_method: Method) -> u64:
    """Continuation.doYield. Once thawed, the call returns 0."""
    thread = current_thread()
    mount = thread.stack.mount
    assert mount is not None
    pin = pin_of(mount, thread)
    if pin != Pin.NONE:
        return u64(pin)
    thread.stack.push_exit(caller_stack_pointer(), return_address())
    try:
        size = make_room(mount, thread)
    except Thrown:
        thread.stack.pop_exit()
        return tail(throw_in_caller)()
    _freeze(mount, thread, size)
    return tail(GENERATION.reenter)(
        mount.stack_pointer, mount.return_address, reinterpret(Address, just_return), u64(0)
    )


def can_unmount(thread: Thread) -> bool:
    """Whether a virtual thread may raise `Unmounting` in place of blocking. It may collect, but never raises."""
    mount = thread.stack.mount
    if mount is None or not mount.is_virtual_thread or pin_of(mount, thread) != Pin.NONE:
        return False
    try:
        make_room(mount, thread)
    except Thrown:
        thread.exception = NULL
        return False
    return True


@bare
def unmount() -> u64:
    """Freeze at an instruction that raised `Unmounting`. Once thawed, it starts again."""
    thread = current_thread()
    mount = thread.stack.mount
    assert mount is not None
    size = _measure(mount, thread)
    assert room_in(TAIL.get(as_ref(mount.continuation))) >= size
    _freeze(mount, thread, size)
    return tail(GENERATION.reenter)(
        mount.stack_pointer, mount.return_address, reinterpret(Address, just_return), u64(0)
    )
