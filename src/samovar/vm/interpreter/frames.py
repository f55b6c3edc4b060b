"""The side stack: each thread's records of interpreted frames and of exits from compiled code.

It grows upwards. A record is a header and then words, and finds the one below by distance, so a range of records can
be copied anywhere. An interpreted frame's words are its arguments, its other locals, and its operands.

The interpreter keeps the current frame in a register, and writes `top` and `pc` only when it calls out.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

from samovar.lowlevel import (
    Address,
    BareFunction,
    Inline,
    Length,
    Ptr,
    Struct,
    inline,
    reinterpret,
    size_of,
    static,
    u16,
    u32,
    u64,
)

if TYPE_CHECKING:
    from samovar.vm.classfile.members import Method

MAX_ARGUMENTS = 256  # The JVM's 255, and an appendix.


class Instruction(Struct):
    """One step of translated code. `result`, `left` and `right` number words of the frame, unless a handler says so."""

    handler: BareFunction
    bci: u16
    result: u16
    left: u16
    right: u16


class Frame(Struct):
    pc: Instruction
    method_address: u32  # Zero in an Exit.
    distance_down: u32
    words: Annotated[Ptr[u64], Length(0)]

    @property
    @inline
    def method(self) -> Method:
        from samovar.vm.classfile.members import Method

        return reinterpret(Method, int(self.method_address))

    @property
    @inline
    def is_exit(self) -> bool:
        return self.method_address == 0

    @property
    @inline
    def below(self) -> Frame:
        return reinterpret(Frame, reinterpret(Address, self) - self.distance_down)

    @property
    @inline
    def size(self) -> int:
        return size_of(Exit) if self.is_exit else self.method.execution.frame_size

    @inline
    def next_record(self, size: int) -> Frame:
        """The record above this one, which has the given size, linked to it."""
        above = reinterpret(Frame, reinterpret(Address, self) + size)
        above.distance_down = size
        return above


class Exit(Struct):
    """Where native code called the interpreter or the runtime: the top of a run of compiled frames, maybe empty."""

    header: Inline[Frame]
    result: u64  # The header's word 0: a returning frame treats an Exit like any caller.
    stack_pointer: Address
    return_address: Address


class Mount(Struct):
    """The frame of Continuation.enterSpecial. All that lies above it, on both stacks, belongs to the continuation."""

    header: Inline[Frame]
    continuation: u64  # The method's first argument, and so a root.
    parent: Mount | None
    stack_pointer: Address  # Where the continuation's oldest native frame returns to.
    return_address: Address
    native_calls: int  # The thread's count when it was mounted.
    held_count: int  # The monitors that the thread held then.
    pin_count: int
    thaw_size: int
    is_virtual_thread: bool
    is_started: bool
    has_yielded: bool


class ExitCode(Struct):
    """What an Exit executes when the frame above returns: take the result, and return it natively."""

    landing: Inline[Instruction]
    leave: Inline[Instruction]


exit_code = static(ExitCode)


@inline
def exit_above(below: Frame, size: int, stack_pointer: Address, return_address: Address) -> Exit:
    record = reinterpret(Exit, below.next_record(size))
    record.header.pc = exit_code.landing
    record.header.method_address = 0
    record.stack_pointer = stack_pointer
    record.return_address = return_address
    return record


class JavaStack(Struct):
    top: Frame
    side_limit: Address  # A frame that ends past this overflows the side stack.
    native_limit: Address  # A stack pointer below this overflows the native stack.
    mount: Mount | None  # The innermost.
    base: Frame  # An Exit with no frames, and the lowest record.
    reserved: int  # Bytes mapped at `base`.
    native_calls: int  # Calls from the runtime into Java that have not returned. They pin a virtual thread.
    resume_at: Instruction  # Where the top frame that deoptimization made goes on.
    resume_word: int  # Where it takes the result that it awaits, or a spare word.
    # Argument i of a call that has no register for it is arguments[i]. The callee takes it before any safepoint.
    arguments: Annotated[Ptr[u64], Length(MAX_ARGUMENTS)]

    @inline
    def push_exit(self, stack_pointer: Address, return_address: Address) -> Exit:
        record = exit_above(self.top, self.top.size, stack_pointer, return_address)
        self.top = record.header
        return record

    @inline
    def pop_exit(self) -> None:
        self.top = self.top.below
