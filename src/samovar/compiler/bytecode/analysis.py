"""All that the parser needs to know about a method's bytecode. It is computed once, however often it is inlined."""

from functools import lru_cache

from samovar.compiler.bytecode.blocks import JSR, Span, find_loops, link_checks, order, split
from samovar.compiler.bytecode.instructions import Instruction, decode
from samovar.compiler.bytecode.liveness import discards_operand, mark_live_locals
from samovar.compiler.graph.entities import JavaMethod
from samovar.compiler.oracle import CALL, CLASS, CONSTANT, FIELD, Asked, Oracle
from samovar.spec.opcodes import FIELD_ACCESSES, INVOKES, Op

NAME_A_CLASS = frozenset((Op.NEW, Op.ANEWARRAY, Op.CHECKCAST, Op.INSTANCEOF))
ACCESS_A_FIELD = frozenset(FIELD_ACCESSES)
INVOKE = frozenset(INVOKES)
COMPARE = range(Op.LCMP, Op.DCMPG + 1)
TEST_SIGN = range(Op.IFEQ, Op.IFLE + 1)
LDC, INSTANCEOF = int(Op.LDC), int(Op.INSTANCEOF)


class Analysis:
    def __init__(self, method: JavaMethod, oracle: Oracle, entry: int = 0) -> None:
        code = oracle.code(method)
        instructions = decode(code.bytecode)
        self.spans = split(instructions, code.handlers, len(code.bytecode))
        goes_back = any(following.bci <= span.bci for span in self.spans.values() for following in span.successors)
        mark_live_locals(self.spans, goes_back or bool(code.handlers))
        for handler in code.handlers:
            self.spans[handler.target].discards_exception = discards_operand(self.spans[handler.target], self.spans)
        if code.handlers:
            link_checks(self.spans)
        self.ordered = order(self.spans[entry])
        self.has_subroutines = any(instruction.opcode == JSR for instruction in instructions)
        self.reducible = find_loops(self.ordered)
        self.headers = [span for span in self.ordered if span.body]
        questions = dict.fromkeys(filter(None, (_question(method, each) for each in instructions)))
        self.calls = sum(instruction.opcode in INVOKE for instruction in instructions)
        oracle.prefetch(questions)
        for span in self.ordered:
            _fuse_tests(span)


def _fuse_tests(span: Span) -> None:
    """Make the branch that ends a block an operand of the comparison or instanceof that it tests."""
    instructions = span.instructions
    for instruction in instructions:
        if instruction.opcode == INSTANCEOF:
            instruction.operand = (instruction.operand, None)
    if len(instructions) > 1:
        test, jump = instructions[-2:]
        if test.opcode in COMPARE and jump.opcode in TEST_SIGN:
            test.operand = jump
        elif test.opcode == INSTANCEOF and jump.opcode in (Op.IFEQ, Op.IFNE):
            test.operand = (test.operand[0], jump)


def _question(method: JavaMethod, instruction: Instruction) -> Asked | None:
    """What parsing an instruction will ask first."""
    opcode = instruction.opcode
    if opcode in INVOKE:
        return (CALL, method.handle, instruction.bci, 0)
    if opcode in ACCESS_A_FIELD:
        return (FIELD, method.handle, instruction.operand, opcode)
    if opcode in NAME_A_CLASS:
        return (CLASS, method.holder.handle, instruction.operand, 0)
    return (CONSTANT, method.holder.handle, instruction.operand, 0) if opcode == LDC else None


analyse = lru_cache(maxsize=1 << 12)(Analysis)
