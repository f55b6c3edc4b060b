"""One activation of a method while it is parsed: its locals and operands, and the edges that wait at its blocks.

Blocks are parsed in reverse postorder. An instruction makes its checks before it pops its operands, so that the state
at any guard lets the interpreter run the instruction from its start.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

from samovar.compiler.bytecode.analysis import analyse
from samovar.compiler.bytecode.blocks import ENDS_BLOCK, Span
from samovar.compiler.bytecode.instructions import Instruction
from samovar.compiler.bytecode.liveness import assigned_slots, dead_slots
from samovar.compiler.graph import operations as op
from samovar.compiler.graph.entities import JavaMethod
from samovar.compiler.graph.flat import Twin
from samovar.compiler.graph.nodes import DOUBLE, LONG, VOID, FrameState, Loop, Node
from samovar.compiler.graph.operations import Trap
from samovar.compiler.parser import looping
from samovar.compiler.parser.builder import Builder, PathEnds
from samovar.compiler.parser.merging import Edge, Header, Values, jump_back, merge, open_header
from samovar.compiler.profile import LOOP, Profile
from samovar.spec.modifiers import ACC_STATIC, ACC_SYNCHRONIZED
from samovar.spec.traps import Reason

GUESSED_TRIPS = 8
MOST_PEELS = 9
LEAVE_LOOP = Trap(Reason.LOOP_EXIT, invalidates=False)

Parse = Callable[["Scope", Any], None]  # Parses one instruction, given its operand.


class Scope:
    span: Span
    instruction: Instruction

    def __init__(
        self,
        builder: Builder,
        method: JavaMethod,
        parsers: Sequence[Parse],
        caller: Scope | None = None,
        caller_state: FrameState | None = None,
    ) -> None:
        self.builder = builder
        self.method = method
        self.parsers = parsers
        self.caller = caller
        self.caller_state = caller_state
        self.depth: int = 0 if caller is None else caller.depth + 1
        builder.oracle.code(method)
        self.analysis = analyse(method, builder.oracle)
        self.reducible = self.analysis.reducible
        self.frequency = builder.block.frequency
        self.locals: Values = [None] * method.max_locals
        self.stack: list[Any] = []  # Nodes, each long or double followed by None.
        self.monitor: Node | None = None
        self.region: set[Span] | None = None  # All that is compiled of the method, if that is one loop.
        self.returns: list[Edge] = []
        self.twin: Twin | None = None  # Of the method being compiled, when it is entered at its top.
        self.called: Node | None = None  # Which of the two was called.
        self.receiver: Node | None = None  # Of a constructor.
        self.published: Node | None = None  # The receiver, once a final field of it has been set.
        self.first_number = builder.graph.last_number
        self.is_threading = False  # A test is being parsed for just some of the paths that reach it.
        self._straightened: set[Span] = set()  # Headers of loops that have never gone round.
        self._waiting: dict[int, list[Edge]] = {}  # By the block's order.
        self._headers: dict[Span, Header] = {}
        self._entry_dominators = builder.dominators

    @cached_property
    def profile(self) -> Profile:
        return self.builder.oracle.profile(self.method)

    def has_trapped(self, reason: Reason) -> bool:
        return self.profile.has_trapped(self.instruction.bci, reason)

    def push(self, value: Node) -> None:
        self.stack.append(value)
        if value.kind is LONG or value.kind is DOUBLE:
            self.stack.append(None)

    def pop(self) -> Node:
        value: Node = self.stack.pop() or self.stack.pop()
        return value

    # States

    def _live_locals(self, instruction: Instruction) -> Values:
        values = self.locals.copy()
        for slot in dead_slots(instruction.live, len(values)):
            values[slot] = None
        return values

    def state_at(self, instruction: Instruction, stack: Values, in_progress: bool = False) -> FrameState:
        caller = self.caller_state
        catches = bool(instruction.handlers) or self.monitor is not None or (caller is not None and caller.catches)
        values: list[Any] = self._live_locals(instruction) + stack
        return FrameState(self.method, instruction.bci, values, self.monitor, caller, in_progress, catches)

    def state_before(self) -> FrameState:
        return self.state_at(self.instruction, self.stack)

    def state_during(self, operand_slots: int = 0) -> FrameState:
        """The state while the instruction runs, without the operands that are still on the stack."""
        return self.state_at(self.instruction, self.stack[: len(self.stack) - operand_slots], in_progress=True)

    def state_after(self, operands: list[Any]) -> FrameState:
        """The state once the instruction, which is no jump, is done."""
        instructions = self.span.instructions
        later = (
            instructions[instructions.index(self.instruction) + 1 :] or self.analysis.spans[self.span.end].instructions
        )
        return self.state_at(later[0], operands)

    def state_at_start(self, arguments: Sequence[Any]) -> FrameState:
        """For the method being compiled, which is not synchronized."""
        values: list[Any] = []
        for argument, kind in zip(arguments, self.method.argument_kinds, strict=True):
            values += [argument, None] if kind is LONG or kind is DOUBLE else [argument]
        values += [None] * (self.method.max_locals - len(values))
        return FrameState(self.method, 0, values, None, None, False, False)

    # Control

    def parse_call(self, arguments: Sequence[Node]) -> None:
        """Parse the whole method. The paths that return to an inlining caller are left in `returns`."""
        builder, method = self.builder, self.method
        for argument in arguments:
            self.push(argument)
        self.locals[: len(self.stack)] = self.stack
        self.stack = []
        entry = self.analysis.spans[0]
        if method.name == "<init>":
            self.receiver = arguments[0]
        if method.flags & ACC_SYNCHRONIZED:
            is_static = method.flags & ACC_STATIC
            self.monitor = builder.object(builder.oracle.mirror(method.holder)) if is_static else arguments[0]
            builder.emit(op.LOCK, VOID, [self.monitor], None, self.state_at(entry.instructions[0], []))
            builder.note_effect()
        self.parse_from(entry)

    def parse_from(self, entry: Span) -> None:
        self.builder.scope = self
        self.go_to(entry.bci)
        while self._waiting:
            self._parse_block(self.analysis.ordered[min(self._waiting)])
        if self.caller is not None:
            self.builder.scope = self.caller

    def _parse_block(self, span: Span) -> None:
        self.set_values(merge(self.builder, self._waiting.pop(span.order)))
        if span.body is not None and self.reducible and not self._peel(span, span.body):
            return
        self._enter(span)
        self._parse_instructions(span)

    def set_values(self, values: Values) -> None:
        slot_count = self.method.max_locals
        self.locals, self.stack = values[:slot_count], values[slot_count:]

    def _parse_instructions(self, span: Span) -> None:
        self.span, parsers = span, self.parsers
        try:
            for instruction in span.instructions:
                self.instruction = instruction
                parsers[instruction.opcode](self, instruction.operand)
            if instruction.opcode not in ENDS_BLOCK:
                self.go_to(span.end)
        except PathEnds:
            pass

    def _peel(self, header: Span, body: set[Span]) -> bool:
        """Parse iterations one by one while what is known decides them. Return whether any path goes round again."""
        waiting = self._waiting
        inside = {span.order for span in body if span is not header}
        for _ in range(MOST_PEELS):
            if not looping.walks_new_objects(self.builder, header, body, self.locals, self.first_number):
                break
            exits = sum(map(len, waiting.values()))
            self._parse_instructions(header)
            while orders := inside.intersection(waiting):
                self._parse_block(self.analysis.ordered[min(orders)])
            if header.order not in waiting:
                return False
            self.set_values(merge(self.builder, waiting.pop(header.order)))
            if sum(map(len, waiting.values())) > exits:
                break
        return True

    def go_to(self, bci: int, stack: Values | None = None) -> None:
        """End the current path at a block, with the current operands unless others are given."""
        span = self.analysis.spans[bci]
        if stack is None:
            stack = self.stack
        if self.region is not None and span not in self.region:
            self.builder.deoptimize(self.state_at(span.instructions[0], stack), LEAVE_LOOP)
        elif span in self._straightened:
            self.builder.deoptimize(
                self.state_at(span.instructions[0], stack), Trap(Reason.UNREACHED, invalidates=True)
            )
        elif span in self._headers:
            jump_back(self.builder, self._headers[span], self.locals + stack)
        else:
            edge = Edge(self.builder.suspend(), self._live_locals(span.instructions[0]) + stack)
            self._waiting.setdefault(span.order, []).append(edge)

    def _enter(self, span: Span) -> None:
        builder = self.builder
        preheader = builder.block
        reducible = self.reducible
        is_loop = span.body is not None
        if is_loop and reducible and span.body is not self.region and looping.never_goes_round(self.profile, span):
            self._straightened.add(span)
            is_loop = False
        if is_loop or (not reducible and len(span.predecessors) > 1):
            values = self.locals + self.stack
            self._open_header(span, values)
            self.set_values(values)
        if is_loop:
            builder.emit(op.POLL, VOID, [], None, self.state_at(span.instructions[0], self.stack))
            if reducible:
                may_speculate = not self.profile.has_trapped(span.bci, Reason.PREDICATE)
                builder.graph.loops.append(Loop(preheader, builder.block, may_speculate))

    def _open_header(self, span: Span, values: Values) -> None:
        """In irreducible code any merge may be reached again later, from anywhere in the method."""
        builder = self.builder
        frequency = builder.block.frequency
        if span.body is not None:
            arrivals = self.profile.count(span.bci, LOOP)
            measured = self.frequency * arrivals / max(self.profile.invocations, 1)
            frequency = max(frequency, measured) if arrivals else frequency * GUESSED_TRIPS
        if span.body is not None and self.reducible:
            changing = assigned_slots(span.body).union(range(self.method.max_locals, len(values)))
            self._headers[span] = open_header(builder, values, changing, frequency, builder.dominators)
        else:
            self._headers[span] = open_header(builder, values, range(len(values)), frequency, self._entry_dominators)

    def release_monitor(self) -> None:
        if self.monitor is not None:
            self.builder.emit(op.UNLOCK, VOID, [self.monitor])
            self.builder.checkpoint = self.builder.newest = None
