"""Frozen frames, in a jdk.internal.vm.StackChunk.

A chunk is a stack of *items* that grows downwards, from `bottom` to `sp`, so the youngest comes first. An item begins
with a Frame header whose `distance_down` is the item's own size, and is one of:

| Item | `method_address` | `pc` | Then |
|---|---|---|---|
| An interpreted frame | its method | its instruction | its words |
| A run of compiled frames | zero | the top frame's return address | the frames, as they lay on the native stack |

No item holds a stack address or an address in the chunk, so both the collector and thawing just copy bytes.
"""

from __future__ import annotations

from collections.abc import Iterator

from samovar.lowlevel import Address, Ptr, Ref, inline, reinterpret, size_of
from samovar.vm.code.frames import CompiledFrame, frame_at
from samovar.vm.heap.shapes import EXTENSION_SIZE
from samovar.vm.interpreter.activations import Activation, interpreted
from samovar.vm.interpreter.frames import Frame
from samovar.vm.linking.classes import class_of
from samovar.vm.linking.known import KnownClass

STACK_CHUNK = KnownClass("jdk/internal/vm/StackChunk")
PARENT = STACK_CHUNK.field("parent", "Ljdk/internal/vm/StackChunk;")
TOP = STACK_CHUNK.field("sp", "I")  # Like `bottom`, in bytes from the start of the object.
BOTTOM = STACK_CHUNK.field("bottom", "I")
CONTINUATION = KnownClass("jdk/internal/vm/Continuation")
TAIL = CONTINUATION.field("tail", "Ljdk/internal/vm/StackChunk;")
SCOPE_OF = CONTINUATION.field("scope", "Ljdk/internal/vm/ContinuationScope;")
PARENT_OF = CONTINUATION.field("parent", "Ljdk/internal/vm/Continuation;")


@inline
def is_empty(chunk: Ref) -> bool:
    return TOP.get(chunk) == BOTTOM.get(chunk)


@inline
def room_in(chunk: Ref) -> int:
    return TOP.get(chunk) - class_of(chunk).shape.size - EXTENSION_SIZE


@inline
def item_at(chunk: Ref, offset: int) -> Frame:
    return reinterpret(Frame, chunk.address + offset)


@inline
def body_size(item: Frame) -> int:
    return item.distance_down - size_of(Frame)


def items(chunk: Ref) -> Iterator[Frame]:
    offset = TOP.get(chunk)
    while offset < BOTTOM.get(chunk):
        item = item_at(chunk, offset)
        offset += item.distance_down
        yield item


def run_frames(item: Frame) -> Iterator[CompiledFrame]:
    stack_pointer = reinterpret(Address, item.words)
    end = stack_pointer + body_size(item)
    pc = reinterpret(Address, item.pc)
    while stack_pointer < end:
        frame = frame_at(stack_pointer, pc)
        yield frame
        stack_pointer = frame.caller_stack_pointer
        pc = frame.caller_pc


def _activations_in(item: Frame) -> Iterator[Activation]:
    if not item.is_exit:
        yield interpreted(item)
    else:
        for frame in run_frames(item):
            yield Activation(None, frame)


def chunk_activations(chunk: Ref) -> Iterator[Activation]:
    for item in items(chunk):
        yield from _activations_in(item)


def frozen_slots(chunk: Ref) -> Iterator[Ptr[Ref]]:
    """The references in a chunk's items, for the collector."""
    for activation in chunk_activations(chunk):
        yield from activation.reference_slots()


def frozen_activations(continuation: Ref) -> Iterator[Activation]:
    """From the top. The loop must not reach a safepoint."""
    chunk = TAIL.get(continuation)
    while chunk:
        yield from chunk_activations(chunk)
        chunk = PARENT.get(chunk)
