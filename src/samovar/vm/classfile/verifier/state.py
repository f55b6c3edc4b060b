"""The types of the locals and operands at the instruction being checked."""

from __future__ import annotations

from enum import IntFlag

from samovar.lowlevel import Address, Ptr, Span, Struct, cold, inline, u8, unlikely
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
ON_STACK = -1
MOST_SHOWN = 512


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
    first_depth: int  # When this instruction began. What it has popped still lies in `stack`.
    this_uninitialized: bool
    unset: Unset
    locals_changed: bool  # Since they were last matched against the handlers.

    def starts_instruction(self, bci: int) -> bool:
        return 0 <= bci < self.method.code_length and self.marks[bci] & Mark.INSTRUCTION != 0

    @cold
    def mismatch(self, problem: str, wanted: str, local: int = ON_STACK) -> Thrown:
        """Of a local, or else of the operand that was just popped."""
        actual = self.stack[self.depth] if local == ON_STACK else self.local(local)
        place = f"stack[{self.depth}]" if local == ON_STACK else f"locals[{local}]"
        reason = f"Type {describe(actual)} (current frame, {place}) is not assignable to {wanted}"
        return self.error(problem, reason, self.current_frame(self.stack, self.first_depth))

    def current_frame(self, stack: Ptr[Type], depth: int) -> str:
        variables = Span[Type](self.locals, self.local_count)
        return _frame_text("Current", self.bci, self.this_uninitialized, variables, Span[Type](stack, depth))

    def check_protected(self, owner: Type, index: int, receiver: Type, instruction: str) -> None:
        """The receiver has just been popped."""
        if not self.may_use(owner, index, receiver):
            raise self.mismatch(f"Bad access to protected {instruction}", describe(self.this_type))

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
            raise self.mismatch(BAD_OPERAND, describe(wanted))
        return actual

    def pop_reference(self) -> Type:
        actual = self.pop_word()
        if unlikely(not is_reference(actual)):
            raise self.mismatch(BAD_OPERAND, "reference type")
        return actual

    def local(self, index: int) -> Type:
        self.require(index < self.method.max_locals, "Illegal local variable number")
        return self.locals[index] if index < self.local_count else TOP

    def check_primitive_local(self, index: int, wanted: Type) -> None:
        if self.local(index) != wanted or (is_wide(wanted) and self.local(index + 1) != second_half(wanted)):
            raise self.mismatch(BAD_LOCAL, describe(wanted), index)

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

    def check_flow(self, target: int, stack: Ptr[Type], depth: int, problem: str, is_numbered: bool = True) -> None:
        """Check that the locals, with this stack, may flow to a frame."""
        frame = self.frame_at(target)
        if reason := self._misfit(frame, stack, depth):
            variables, operands = Span[Type](self.spare_locals, frame.local_count), Span[Type](frame.stack, frame.depth)
            frames = self.current_frame(stack, depth)
            frames += _frame_text("Stackmap", target, frame.this_uninitialized, variables, operands)
            self.bci = target
            raise self.error(f"{problem} {target}" if is_numbered else problem, reason, frames)

    def _misfit(self, frame: Frame, stack: Ptr[Type], depth: int) -> str:
        _spread_locals(frame, self.spare_locals)
        if depth != frame.depth:
            return "Current frame's stack size doesn't match stackmap."
        for index in range(frame.local_count):
            actual = self.locals[index] if index < self.local_count else TOP
            if not self.is_assignable(actual, self.spare_locals[index]):
                return _difference(actual, self.spare_locals[index], f"locals[{index}]")
        for index in range(depth):
            if not self.is_assignable(stack[index], frame.stack[index]):
                return _difference(stack[index], frame.stack[index], f"stack[{index}]")
        if (field := first_outside(self.file, self.unset, frame.unset)) is not None:
            return f"The strict field {field.name} may be unset, and the stack map does not say so."
        if self.this_uninitialized and not frame.this_uninitialized:
            return "Current frame's flags are not assignable to stack map frame's."
        return ""

    def frame_at(self, target: int) -> Frame:
        frame = self.frames[target] if self.starts_instruction(target) else None
        if frame is None:
            raise self.error(
                f"Expecting a stackmap frame at branch target {target}", "Expected stackmap frame at this location."
            )
        return frame


def _spread_locals(frame: Frame, into: Ptr[Type]) -> None:
    link = frame.last_local
    index = frame.local_count
    while link is not None:
        index -= 1
        into[index] = link.value
        link = link.previous


@cold
def _difference(actual: Type, wanted: Type, place: str) -> str:
    return (
        f"Type {describe(actual)} (current frame, {place}) is not assignable to {describe(wanted)} (stack map, {place})"
    )


def _frame_text(title: str, bci: int, this_uninitialized: bool, variables: Span[Type], operands: Span[Type]) -> str:
    flags = " flagThisUninit" if this_uninitialized else ""
    lists = f"    locals: {{{_listed(variables)} }}\n    stack: {{{_listed(operands)} }}\n"
    return f"  {title} Frame:\n    bci: @{bci}\n    flags: {{{flags} }}\n{lists}"


def _listed(values: Span[Type]) -> str:
    text = ""
    for value in values[: min(len(values), MOST_SHOWN)]:
        text += f", {describe(value)}"
    return text.removeprefix(",")
