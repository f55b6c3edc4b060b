"""Entering a continuation, and thawing it lazily.

`enter_continuation` stays on the carrier's stack, and thaws a few frames at a time just above itself. When the oldest
of them returns or throws, it comes back there, and the next few are thawed and handed that outcome. So a yield costs
the same at any depth, and frames of one kind never need the native frames that joined them to the other.
"""

from __future__ import annotations

from samovar.lowlevel import (
    Address,
    Ref,
    bare,
    caller_stack_pointer,
    copy_bytes,
    inline,
    reinterpret,
    return_address,
    size_of,
    stack_pointer,
    tail,
    u64,
    unlikely,
)
from samovar.vm.classfile.members import Method
from samovar.vm.code.frames import GENERATION, pc_slot
from samovar.vm.code.unwind import throw_in_caller
from samovar.vm.continuations.chunks import (
    BOTTOM,
    CONTINUATION,
    PARENT,
    TAIL,
    TOP,
    body_size,
    is_empty,
    item_at,
    run_frames,
)
from samovar.vm.exceptions import stack_overflow
from samovar.vm.heap.chunks import before_chunk_change
from samovar.vm.interpreter.entries import shared_starts
from samovar.vm.interpreter.frames import Exit, Frame, Instruction, Mount
from samovar.vm.interpreter.handlers import handler_of
from samovar.vm.interpreter.invokes import finish_call
from samovar.vm.interpreter.references import is_in_call
from samovar.vm.threads.thread import Thread, current_thread
from samovar.vm.values import as_bool, as_ref

ENTER = CONTINUATION.method("enter", "(Ljdk/internal/vm/Continuation;Z)V")

THAW_SIZE = 512  # Frames are thawed until they fill this many bytes.
WHOLE_RUN = 2048  # Copying this much of a run costs less than walking it to find where to stop.


@bare
def enter_continuation(method: Method, continuation: u64, is_started: u64, is_virtual_thread: u64) -> u64:
    """Continuation.enterSpecial. It returns when the continuation yields or ends."""
    thread = current_thread()
    stack = thread.stack
    below = stack.push_exit(caller_stack_pointer(), return_address())
    if unlikely(stack_pointer() < stack.native_limit or reinterpret(Address, below) > stack.side_limit):
        stack_overflow()
    else:
        mount = reinterpret(Mount, below.header.next_record(size_of(Exit)))
        mount.header.pc = shared_starts.native
        mount.header.method_address = reinterpret(int, method)
        mount.continuation = continuation
        mount.parent = stack.mount
        mount.native_calls = stack.native_calls
        mount.held_count = thread.held.count
        mount.pin_count = 0
        mount.is_virtual_thread = as_bool(is_virtual_thread)
        mount.is_started = as_bool(is_started)
        mount.has_yielded = False
        stack.top = mount.header
        stack.mount = mount
        outcome = u64(0)
        while True:
            outcome = _run_frames(outcome, mount, thread)
            if mount.has_yielded or not _has_frozen_frames(as_ref(mount.continuation)):
                break
        stack.mount = mount.parent
    stack.top = below.header.below
    if unlikely(bool(thread.exception)):
        return tail(throw_in_caller)()
    return u64(0)


@inline
def _has_frozen_frames(continuation: Ref) -> bool:
    chunk = TAIL.get(continuation)
    return bool(chunk) and (not is_empty(chunk) or bool(PARENT.get(chunk)))


@bare
def _run_frames(outcome: u64, mount: Mount, thread: Thread) -> u64:
    """Start the continuation, or thaw its top frames and give them the outcome of their call."""
    mount.stack_pointer = caller_stack_pointer()
    mount.return_address = return_address()
    if not mount.is_started:
        mount.is_started = True
        enter = ENTER.slot.method
        assert enter is not None
        return tail(enter.execution.entry)(enter, mount.continuation, False)
    chunk = _top_chunk(as_ref(mount.continuation), thread)
    item = item_at(chunk, TOP.get(chunk))
    if item.is_exit:
        mount.thaw_size = _compiled_share(item)
        top = mount.stack_pointer - mount.thaw_size
        return tail(GENERATION.reenter)(
            top, reinterpret(Address, item.pc), reinterpret(Address, _thaw_compiled), outcome
        )
    frame = _thaw_interpreted(chunk, mount, thread)
    if is_in_call(frame.method, frame.pc):
        return tail(finish_call)(outcome)
    return tail(handler_of(frame.pc))(frame.pc, frame, thread)


@inline
def _top_chunk(continuation: Ref, thread: Thread) -> Ref:
    """The chunk that has the top frame."""
    chunk = TAIL.get(continuation)
    if unlikely(is_empty(chunk)):
        chunk = PARENT.get(chunk)
        TAIL.set(continuation, chunk)
    before_chunk_change(thread.mutator, chunk)
    return chunk


@inline
def _compiled_share(item: Frame) -> int:
    """How many bytes of the run to thaw."""
    if body_size(item) <= WHOLE_RUN:
        return body_size(item)
    size = 0
    for frame in run_frames(item):
        size += frame.code.frame_size
        if size >= THAW_SIZE:
            break
    return size


@bare
def _thaw_compiled(outcome: u64) -> u64:
    """Entered as if the top frame had called it, so the frames can now be copied in above it."""
    thread = current_thread()
    mount = reinterpret(Mount, thread.stack.top)
    size = mount.thaw_size
    chunk = TAIL.get(as_ref(mount.continuation))
    item = item_at(chunk, TOP.get(chunk))
    copy_bytes(mount.stack_pointer - size, item.words, size)
    if size == body_size(item):
        TOP.set(chunk, TOP.get(chunk) + item.distance_down)
    else:
        rest_size = item.distance_down - size
        TOP.set(chunk, TOP.get(chunk) + size)
        rest = item_at(chunk, TOP.get(chunk))
        rest.pc = reinterpret(Instruction, pc_slot(mount.stack_pointer)[0])
        rest.method_address = 0
        rest.distance_down = rest_size
    pc_slot(mount.stack_pointer)[0] = mount.return_address
    if unlikely(bool(thread.exception)):
        return tail(throw_in_caller)()
    return outcome


def _thaw_interpreted(chunk: Ref, mount: Mount, thread: Thread) -> Frame:
    first = TOP.get(chunk)
    end = first
    while end < BOTTOM.get(chunk) and end - first < THAW_SIZE and not item_at(chunk, end).is_exit:
        end += item_at(chunk, end).distance_down
    below = thread.stack.push_exit(mount.stack_pointer, mount.return_address)
    place = reinterpret(Address, below) + size_of(Exit) + (end - first)
    thread.stack.top = reinterpret(Frame, place - item_at(chunk, first).distance_down)
    offset = first
    while offset < end:
        size: int = item_at(chunk, offset).distance_down
        place -= size
        copy_bytes(place, item_at(chunk, offset), size)
        offset += size
        reinterpret(Frame, place).distance_down = (
            item_at(chunk, offset).distance_down if offset < end else size_of(Exit)
        )
    TOP.set(chunk, end)
    return thread.stack.top
