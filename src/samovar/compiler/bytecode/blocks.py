"""A method's basic blocks in reverse postorder, and its loops."""

from __future__ import annotations

from samovar.compiler.bytecode.instructions import Instruction
from samovar.compiler.oracle import Handler
from samovar.spec.opcodes import CONDITIONAL_BRANCHES, INVOKES, RETURNS, Op

BRANCHES = frozenset(CONDITIONAL_BRANCHES)
ENDS_BLOCK = frozenset((*BRANCHES, *RETURNS, Op.GOTO, Op.JSR, Op.RET, Op.TABLESWITCH, Op.ATHROW))
# Any other instruction throws by deoptimizing.
REACHES_HANDLERS = frozenset((*INVOKES, Op.ATHROW))
GOTO, JSR, SWITCH = int(Op.GOTO), int(Op.JSR), int(Op.TABLESWITCH)


class Span:
    """A basic block of bytecode."""

    __slots__ = ("bci", "body", "end", "instructions", "order", "predecessors", "successors")

    def __init__(self, bci: int) -> None:
        self.bci = bci
        self.end = bci
        self.instructions: list[Instruction] = []
        self.successors: list[Span] = []
        self.predecessors: list[Span] = []
        self.order = -1  # In reverse postorder; -1 if compiled code cannot reach it.
        self.body: set[Span] | None = None  # Of the loop that it heads.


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


def order(entry: Span) -> list[Span]:
    """Number the reachable blocks in reverse postorder, and give each its predecessors."""
    postorder = []
    seen = {entry}
    path = [(entry, reversed(entry.successors))]
    while path:
        span, successors = path[-1]
        for successor in successors:
            successor.predecessors.append(span)
            if successor not in seen:
                seen.add(successor)
                path.append((successor, reversed(successor.successors)))
                break
        else:
            postorder.append(path.pop()[0])
    postorder.reverse()
    for position, span in enumerate(postorder):
        span.order = position
    return postorder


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
