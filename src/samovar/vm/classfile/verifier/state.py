"""The types of the locals and operands at the instruction being checked."""

from __future__ import annotations

from enum import IntFlag

from samovar.lowlevel import Address, Ptr, Struct, cold, inline, u8, unlikely
from samovar.vm.classfile.verifier.context import Context
from samovar.vm.classfile.verifier.strict_fields import Unset, first_outside
from samovar.vm.classfile.verifier.types import (
    TOP,
    Type,
    describe,
    is_reference,
    is_second_half,
    is_wide,
    second_half,
)
from samovar.vm.exceptions import Thrown

BAD_OPERAND = "Bad type on operand stack"
BAD_LOCAL = "Bad local variable type"


class Mark(IntFlag):
    """What is known about a position in the code."""

    INSTRUCTION = 1
    TRY_START = 2


class Local(Struct):
    """One word of a stack map's locals. Frames share these chains, so a table takes space linear in its size."""

    value: Type
    previous: Local | None


class Frame(Struct):
    """An entry of the StackMapTable."""

    last_local: Local | None
    local_count: int
    stack: Ptr[Type]
    depth: int
    this_uninitialized: bool
    unset: Unset


class State(Context):
    code: Address
    marks: Ptr[u8]  # A `Mark` for each bci.
    frames: Ptr[Frame | None]  # By bci.
    result_type: Type
    locals: Ptr[Type]
    local_count: int  # All the others are TOP.
    spare_locals: Ptr[Type]
    stack: Ptr[Type]
    depth: int
    this_uninitialized: bool
    unset: Unset
    locals_changed: bool  # Since they were last matched against the handlers.

    def starts_instruction(self, bci: int) -> bool:
        return 0 <= bci < self.method.code_length and self.marks[bci] & Mark.INSTRUCTION != 0

    @cold
    def mismatch(self, problem: str, actual: Type, wanted: str) -> Thrown:
        return self.error(problem, f"Type {describe(actual)} is not assignable to {wanted}")

    @inline
    def push_word(self, value: Type) -> None:
        self.require(self.depth < self.method.max_stack, "Operand stack overflow")
        self.stack[self.depth] = value
        self.depth += 1

    def push(self, value: Type) -> None:
        self.push_word(value)
        if is_wide(value):
            self.push_word(second_half(value))

    @inline
    def pop_word(self) -> Type:
        self.require(self.depth > 0, "Operand stack underflow")
        self.depth -= 1
        return self.stack[self.depth]

    def pop(self, wanted: Type) -> Type:
        """Pop a value of this type, and return its own."""
        if is_wide(wanted):
            self.pop(second_half(wanted))
        actual = self.pop_word()
        if unlikely(not self.is_assignable(actual, wanted)):
            raise self.mismatch(BAD_OPERAND, actual, describe(wanted))
        return actual

    def pop_reference(self) -> Type:
        actual = self.pop_word()
        if unlikely(not is_reference(actual)):
            raise self.mismatch(BAD_OPERAND, actual, "reference type")
        return actual

    def local(self, index: int) -> Type:
        self.require(index < self.method.max_locals, "Illegal local variable number")
        return self.locals[index] if index < self.local_count else TOP

    def check_primitive_local(self, index: int, wanted: Type) -> None:
        if self.local(index) != wanted or (is_wide(wanted) and self.local(index + 1) != second_half(wanted)):
            raise self.mismatch(BAD_LOCAL, self.local(index), describe(wanted))

    def store(self, index: int, value: Type) -> None:
        end = index + (2 if is_wide(value) else 1)
        self.require(end <= self.method.max_locals, "Local variable table overflow")
        while self.local_count < end:
            self.locals[self.local_count] = TOP
            self.local_count += 1
        if self.locals[index] == value:
            return
        if is_second_half(self.locals[index]):
            self.locals[index - 1] = TOP
        if is_wide(self.locals[end - 1]):
            self.locals[end] = TOP
        self.locals[index] = value
        if is_wide(value):
            self.locals[index + 1] = second_half(value)
        self.locals_changed = True

    def initialize(self, before: Type, after: Type) -> None:
        """Give every copy of a new object its class."""
        for index in range(self.local_count):
            if self.locals[index] == before:
                self.locals[index] = after
                self.locals_changed = True
        for index in range(self.depth):
            if self.stack[index] == before:
                self.stack[index] = after

    def adopt(self, frame: Frame) -> None:
        _spread_locals(frame, self.locals)
        self.local_count = frame.local_count
        for index in range(frame.depth):
            self.stack[index] = frame.stack[index]
        self.depth = frame.depth
        self.this_uninitialized = frame.this_uninitialized
        self.unset = frame.unset
        self.locals_changed = True

    def fits(self, frame: Frame, stack: Ptr[Type], depth: int) -> bool:
        """Whether the locals, with this stack, may flow to a frame."""
        if depth != frame.depth:
            return False
        _spread_locals(frame, self.spare_locals)
        for index in range(frame.local_count):
            actual = self.locals[index] if index < self.local_count else TOP
            if not self.is_assignable(actual, self.spare_locals[index]):
                return False
        if not all(self.is_assignable(stack[index], frame.stack[index]) for index in range(depth)):
            return False
        if first_outside(self.file, self.unset, frame.unset) is not None:
            return False
        return frame.this_uninitialized or not self.this_uninitialized

    def frame_at(self, target: int) -> Frame:
        frame = self.frames[target] if self.starts_instruction(target) else None
        if frame is None:
            raise self.error(f"Expecting a stackmap frame at branch target {target}")
        return frame


def _spread_locals(frame: Frame, into: Ptr[Type]) -> None:
    link = frame.last_local
    index = frame.local_count
    while link is not None:
        index -= 1
        into[index] = link.value
        link = link.previous
