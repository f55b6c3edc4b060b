"""Finds the value that a loop counts in: a phi that goes by a constant stride towards a limit."""

from __future__ import annotations

from typing import NamedTuple

from samovar.compiler.graph import operations as op
from samovar.compiler.graph.nodes import INT, LONG, Block, Node
from samovar.compiler.parser.arithmetic import MIRRORED, OPPOSITES
from samovar.compiler.passes.bodies import Body

LARGEST_STRIDE = 1 << 12
TESTS = {True: ("slt", "sle", "ne"), False: ("sgt", "sge", "ne")}  # For a counter that rises, and one that falls.


class Counter(NamedTuple):
    """The loop goes on while `phi predicate limit`. Its header tests that, or else its end tests the next value."""

    phi: Node
    stride: int
    predicate: str
    limit: Node
    test: Block
    exit: Block
    is_tested_last: bool

    @property
    def may_overflow(self) -> bool:
        return abs(self.stride) > 1 or self.predicate not in ("slt", "sgt") or self.is_tested_last


def find_counter(body: Body) -> Counter | None:
    counter = _counter_tested_in(body, body.header, {phi: phi for phi in body.header.phis})
    latch = body.latches[0]
    if counter is None and len(body.latches) == len(latch.predecessors) == 1 and not latch.nodes:
        return _counter_tested_in(body, latch.predecessors[0], {phi.inputs[1]: phi for phi in body.header.phis})
    return counter


def _counter_tested_in(body: Body, block: Block, phis: dict[Node, Node]) -> Counter | None:
    """`phis` has the phi for each value that the block might test."""
    end, successors = block.end, block.successors
    if end.operation is not op.BRANCH or end.inputs[0].operation is not op.COMPARE:
        return None
    test = end.inputs[0]
    tested, limit = test.inputs
    if tested.kind not in (INT, LONG) or (successors[0] in body.members) == (successors[1] in body.members):
        return None
    predicate, leaving = (
        (test.data, successors[1]) if successors[0] in body.members else (OPPOSITES[test.data], successors[0])
    )
    if limit in body.inside:
        predicate, tested, limit = MIRRORED[predicate], limit, tested
    phi = phis.get(tested)
    stride = common_stride(phi) if phi else 0
    if phi is None or not stride or predicate not in TESTS[stride > 0] or (predicate == "ne" and abs(stride) > 1):
        return None
    if limit in body.inside:
        is_converging = tested is phi and limit in body.header.phis and common_stride(limit) == -stride
        if not is_converging or phi.kind is LONG or (stride, predicate) not in ((1, "slt"), (-1, "sgt")):
            return None
        limit = _meeting_point(body, phi, limit, stride)
    return Counter(phi, stride, predicate, limit, block, leaving, tested is not phi)


def _meeting_point(body: Body, phi: Node, other: Node, stride: int) -> Node:
    """Where a counter stops if another comes towards it as fast: their mean, rounded away from its start."""
    total = body.constant(LONG, int(stride > 0))
    for each in (phi, other):
        total = body.before(op.ADD, LONG, body.before(op.CONVERT, LONG, each.inputs[0]), total)
    return body.before(op.CONVERT, INT, body.before(op.SHIFT_RIGHT, LONG, total, body.constant(INT, 1)))


def common_stride(phi: Node) -> int:
    """Zero unless every way round the loop adds the same small constant."""
    strides = {_stride(phi, step) for step in phi.inputs[1:]}
    stride = strides.pop()
    return stride if not strides and abs(stride) <= LARGEST_STRIDE and phi.kind in (INT, LONG) else 0


def _stride(phi: Node, step: Node) -> int:
    is_step = step.operation is op.ADD and step.inputs[0] is phi and step.inputs[1].operation is op.CONSTANT
    return int(step.inputs[1].data) if is_step else 0
