"""A method's basic blocks in reverse postorder, and its loops."""

from __future__ import annotations

from samovar.compiler.bytecode.instructions import Instruction
from samovar.compiler.oracle import Handler
from samovar.compiler.ordering import reverse_postorder
from samovar.spec.opcodes import CONDITIONAL_BRANCHES, INVOKES, RETURNS, Op

BRANCHES = frozenset(CONDITIONAL_BRANCHES)
ENDS_BLOCK = frozenset((*BRANCHES, *RETURNS, Op.GOTO, Op.JSR, Op.RET, Op.TABLESWITCH, Op.ATHROW))
# Any other instruction throws by deoptimizing, or goes to a handler that discards the exception.
REACHES_HANDLERS = frozenset((*INVOKES, Op.ATHROW))
HAS_CHECKS = frozenset(
    (
        *(*range(Op.IALOAD, Op.SALOAD + 1), *range(Op.IASTORE, Op.SASTORE + 1), Op.ARRAYLENGTH),
        *(Op.GETFIELD, Op.PUTFIELD, Op.CHECKCAST, Op.IDIV, Op.LDIV, Op.IREM, Op.LREM),
    )
)
GOTO, JSR, SWITCH = int(Op.GOTO), int(Op.JSR), int(Op.TABLESWITCH)


class Span:
    """A basic block of bytecode."""

    __slots__ = ("bci", "body", "discards_exception", "end", "instructions", "order", "predecessors", "successors")

    def __init__(self, bci: int) -> None:
        self.bci = bci
        self.end = bci
        self.instructions: list[Instruction] = []
        self.successors: list[Span] = []
        self.predecessors: list[Span] = []
        self.order = -1  # In reverse postorder; -1 if compiled code cannot reach it.
        self.body: set[Span] | None = None  # Of the loop that it heads.
        self.discards_exception = False  # It is a handler that never looks at what it caught.


def targets_of(instruction: Instruction, following: int) -> list[int]:
    """Where a block's last instruction can go. Methods with subroutines are never compiled."""
    opcode = instruction.opcode
    if opcode in BRANCHES:
        return [following, instruction.operand]
    if opcode == GOTO:
        return [instruction.operand]
    if opcode == SWITCH:
        return [*instruction.operand[1], instruction.operand[2]]
    return [] if opcode in ENDS_BLOCK else [following]


def split(instructions: list[Instruction], handlers: list[Handler], size: int) -> dict[int, Span]:
    """Cut code into blocks, in the order of their bcis, and link them."""
    ends = [*(instruction.bci for instruction in instructions[1:]), size]
    starts = {0, *(handler.target for handler in handlers)}
    for instruction, end in zip(instructions, ends, strict=True):
        if instruction.opcode in ENDS_BLOCK:
            starts.add(end)
            starts.update(targets_of(instruction, end))
    spans: dict[int, Span] = {}
    for instruction, end in zip(instructions, ends, strict=True):
        bci = instruction.bci
        if bci in starts:
            span = spans[bci] = Span(bci)
        span.instructions.append(instruction)
        span.end = end
        if handlers:
            instruction.handlers = tuple((h.catch_type, h.target) for h in handlers if h.start <= bci < h.end)
    for span in spans.values():
        targets = targets_of(span.instructions[-1], span.end)
        if handlers:
            targets += (bci for i in span.instructions if i.opcode in REACHES_HANDLERS for _, bci in i.handlers)
        span.successors = [spans[target] for target in dict.fromkeys(targets) if target in spans]
    return spans


def link_checks(spans: dict[int, Span]) -> None:
    """Let failed checks reach the handlers that have been found to discard their exceptions."""
    for span in spans.values():
        handlers = (spans[bci] for each in span.instructions if each.opcode in HAS_CHECKS for _, bci in each.handlers)
        span.successors += [
            handler
            for handler in dict.fromkeys(handlers)
            if handler.discards_exception and handler not in span.successors
        ]


def order(entry: Span) -> list[Span]:
    """Number the reachable blocks in reverse postorder, and give each its predecessors."""
    ordered = reverse_postorder(entry)
    for position, span in enumerate(ordered):
        span.order = position
        for successor in span.successors:
            successor.predecessors.append(span)
    return ordered


def find_loops(ordered: list[Span]) -> bool:
    """Give each loop's header its body. Return whether every loop is entered through its header alone."""
    reducible = True
    for header in ordered:
        pending = [span for span in header.predecessors if span.order >= header.order]
        if not pending:
            continue
        body = header.body = {header}
        while pending:
            span = pending.pop()
            if span not in body:
                body.add(span)
                pending += span.predecessors
                reducible &= span.order > header.order
    return reducible
