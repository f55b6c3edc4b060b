"""Counted loops: range checks made once before the loop, and the poll moved out to a loop over strips of iterations.

An index that is linear in the counter is monotonic when computed in 64 bits. If it is in range for the counter's first
and last values it is for all of them, and then 32 bits give the same index. A counter that is itself long must be
far from overflowing. A check of alignment that holds for the first two values holds for all.
"""

from __future__ import annotations

from functools import reduce
from typing import NamedTuple

from samovar.compiler.graph import operations as op
from samovar.compiler.graph.nodes import CONDITION, INT, LONG, VOID, Block, Node
from samovar.compiler.graph.operations import Operation
from samovar.compiler.parser.arithmetic import FULL_RANGES, MIRRORED, OPPOSITES
from samovar.compiler.passes.bodies import Body
from samovar.compiler.passes.cleanup import order_blocks
from samovar.compiler.passes.states import StateMapper

STRIP_LENGTH = 1 << 14
LEAST_TRIPS = 6  # On average, for strips to pay.
LARGEST_STRIDE = 1 << 12
DEEPEST_INDEX = 4
LARGEST_COUNT = 1 << 40  # Of a long counter, for no index to go half way round the longs.
TESTS = {True: ("slt", "sle", "ne"), False: ("sgt", "sge", "ne")}  # For a counter that rises, and one that falls.
SIGNED_ORDERS = ("slt", "sle", "sgt", "sge")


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
    stride = _common_stride(phi) if phi else 0
    if phi is None or not stride or predicate not in TESTS[stride > 0] or (predicate == "ne" and abs(stride) > 1):
        return None
    if limit in body.inside:
        is_converging = tested is phi and limit in body.header.phis and _common_stride(limit) == -stride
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


def _common_stride(phi: Node) -> int:
    """Zero unless every way round the loop adds the same small constant."""
    strides = {_stride(phi, step) for step in phi.inputs[1:]}
    stride = strides.pop()
    return stride if not strides and abs(stride) <= LARGEST_STRIDE and phi.kind in (INT, LONG) else 0


def _stride(phi: Node, step: Node) -> int:
    is_step = step.operation is op.ADD and step.inputs[0] is phi and step.inputs[1].operation is op.CONSTANT
    return int(step.inputs[1].data) if is_step else 0


class Predicates:
    """Replaces checks on the counter with one guard before the loop, which also shows that it cannot overflow."""

    def __init__(self, body: Body, counter: Counter) -> None:
        self.body = body
        self.counter = counter
        self.conditions: list[Node] = []
        self.past_limit = (
            set() if counter.is_tested_last else set(body.header.nodes)
        )  # These run once more than others.
        # The header's other phis that move in step with the counter, and by how much for each unit of it.
        strides = {phi: _common_stride(phi) for phi in body.header.phis if phi is not counter.phi}
        self.followers = {
            phi: step // counter.stride for phi, step in strides.items() if step and not step % counter.stride
        }
        phi, stride, predicate, limit, *_ = counter
        self.first = self._widened(phi.inputs[0])
        reach = 0 if predicate in ("sle", "sge") else -1 if stride > 0 else 1
        self.last = self._long(op.ADD, self._widened(limit), body.constant(LONG, reach))
        if abs(stride) > 1:
            excess = self._long(
                op.REMAINDER, self._long(op.SUBTRACT, self.last, self.first), body.constant(LONG, stride)
            )
            self.last = self._long(op.SUBTRACT, self.last, excess)

    def hoist(self) -> None:
        body, counter = self.body, self.counter
        for block in body.blocks[0 if counter.is_tested_last else 1 :]:
            if block in body.always_run:
                block.nodes = [
                    node for node in block.nodes if node.operation is not op.GUARD or not self._covers(node.inputs[0])
                ]
        if counter.phi.kind is LONG and self.conditions:
            for end in (self.first, counter.limit):
                shifted = self._long(op.ADD, end, body.constant(LONG, LARGEST_COUNT))
                self.conditions.append(self._compare("ult", shifted, body.constant(LONG, 2 * LARGEST_COUNT)))
        if counter.predicate == "ne":
            self.conditions.append(
                self._compare("slt" if counter.stride > 0 else "sgt", counter.phi.inputs[0], counter.limit)
            )
        elif counter.may_overflow and counter.phi.kind is LONG:
            farthest = body.constant(LONG, FULL_RANGES[LONG][counter.stride > 0] - counter.stride)
            self.conditions.append(self._compare("sle" if counter.stride > 0 else "sge", counter.limit, farthest))
        elif counter.may_overflow:
            self._require_int(self._long(op.ADD, self.last, body.constant(LONG, counter.stride)))
        for step in counter.phi.inputs[1:]:
            if step not in self.past_limit:
                step.data = True  # It does not wrap.
        if counter.is_tested_last:
            self.conditions.append(self._compare(counter.predicate, counter.phi.inputs[0], counter.limit))
        if self.conditions:
            holds = reduce(lambda left, right: body.before(op.AND, CONDITION, left, right), self.conditions)
            if not counter.is_tested_last:
                is_skipped = self._compare(OPPOSITES[counter.predicate], counter.phi.inputs[0], counter.limit)
                holds = body.before(op.OR, CONDITION, is_skipped, holds)
            body.require(holds)

    def _covers(self, condition: Node) -> bool:
        if condition.operation is not op.COMPARE or condition.inputs[0].kind not in (INT, LONG):
            return False
        predicate, (index, bound) = condition.data, condition.inputs
        if bound in self.body.inside:
            predicate, index, bound = MIRRORED[predicate], bound, index
        if predicate == "eq" and bound.operation is op.CONSTANT and index.operation is op.AND:
            return self._covers_alignment(index.inputs[0], index.inputs[1], bound)
        is_signed = predicate in SIGNED_ORDERS
        is_monotonic = predicate == "ult" or (is_signed and (index is self.counter.phi or index.kind is INT))
        if bound in self.body.inside or not is_monotonic or not self._is_linear(index, DEEPEST_INDEX):
            return False
        if predicate == "ult" and bound.operation is not op.ARRAY_LENGTH:
            self.conditions.append(self._compare("sge", bound, self.body.constant(bound.kind, 0)))
        wide = self._widened(bound)
        self.conditions += [self._compare(predicate, self._at(index, end), wide) for end in (self.first, self.last)]
        if is_signed and index is not self.counter.phi:
            for end in (self.first, self.last):
                self._require_int(self._at(index, end))
        if index.kind is INT:
            self._rule_out_wrapping(index, is_checked=True)
        return True

    def _covers_alignment(self, address: Node, mask: Node, rest: Node) -> bool:
        is_low_bits = mask.operation is op.CONSTANT and 0 < mask.data < LARGEST_STRIDE and not mask.data & mask.data + 1
        if not is_low_bits or not self._is_linear(address, DEEPEST_INDEX):
            return False
        for count in (self.first, self._long(op.ADD, self.first, self.body.constant(LONG, self.counter.stride))):
            low_bits = self._long(op.AND, self._at(address, count), self._widened(mask))
            self.conditions.append(self._compare("eq", low_bits, self._widened(rest)))
        return True

    def _rule_out_wrapping(self, term: Node, is_checked: bool = False) -> None:
        """Mark an index's arithmetic, which lets LLVM see addresses as linear."""
        if term is self.counter.phi or term not in self.body.inside or term in self.past_limit:
            return
        if not is_checked:
            self._require_int(self._at(term, self.first))
            self._require_int(self._at(term, self.last))
        if term not in self.followers and self.past_limit.isdisjoint(term.inputs):
            term.data = True
            for operand in term.inputs:
                self._rule_out_wrapping(operand)

    def _require_int(self, wide: Node) -> None:
        self.conditions.append(self._compare("eq", wide, self._widened(self.body.before(op.CONVERT, INT, wide))))

    def _is_linear(self, node: Node, depth: int) -> bool:
        phi, inside = self.counter.phi, self.body.inside
        if node is phi or node not in inside or node in self.followers:
            return True
        if node.operation is op.ADD or node.operation is op.SUBTRACT:
            return depth > 0 and all(self._is_linear(term, depth - 1) for term in node.inputs)
        if node.operation is op.CONVERT and (node.kind, node.inputs[0].kind) in ((LONG, INT), (INT, LONG)):
            return self._is_linear(node.inputs[0], depth)
        if node.operation is op.MULTIPLY or node.operation is op.SHIFT_LEFT:
            factor = node.inputs[1]
            largest = LARGEST_STRIDE if node.operation is op.MULTIPLY else LARGEST_STRIDE.bit_length()
            term = node.inputs[0]
            is_counter = term is phi or (term.operation is op.CONVERT and term.inputs[0] is phi)
            return is_counter and factor.operation is op.CONSTANT and 0 <= factor.data <= largest
        return False

    def _at(self, index: Node, count: Node) -> Node:
        """Compute an index in 64 bits, for one value of the counter."""
        if index is self.counter.phi:
            return count
        if index not in self.body.inside:
            return self._widened(index)
        if index in self.followers:
            distance = self._long(op.SUBTRACT, count, self.first)
            moved = self._long(op.MULTIPLY, distance, self.body.constant(LONG, self.followers[index]))
            return self._long(op.ADD, self._widened(index.inputs[0]), moved)
        if index.operation is op.CONVERT:
            self._require_int(converted := self._at(index.inputs[0], count))
            return converted
        left, right = index.inputs
        return self._long(
            index.operation,
            self._at(left, count),
            right if index.operation is op.SHIFT_LEFT else self._at(right, count),
        )

    def _widened(self, value: Node) -> Node:
        return value if value.kind is LONG else self.body.before(op.CONVERT, LONG, value)

    def _long(self, operation: Operation, left: Node, right: Node) -> Node:
        return self.body.before(operation, LONG, left, right)

    def _compare(self, predicate: str, left: Node, right: Node) -> Node:
        return self.body.before(op.COMPARE, CONDITION, left, right, data=predicate)


def move_poll_out(body: Body, counter: Counter) -> None:
    """For a loop whose counter is known not to overflow."""
    header = body.header
    if any(node.state is not None and node.operation is not op.GUARD and node is not body.poll for node in body.inside):
        return
    start, limit = counter.phi.inputs[0], counter.limit
    if start.operation is limit.operation is op.CONSTANT and abs(limit.data - start.data) <= STRIP_LENGTH * abs(
        counter.stride
    ):
        header.nodes.remove(body.poll)
        body.has_safepoints = False
        return
    is_repeatable = all(node.operation.removable or node.operation is op.GUARD for node in header.nodes[1:])
    if (is_repeatable or counter.is_tested_last) and header.frequency >= LEAST_TRIPS * body.preheader.frequency:
        _run_in_strips(body, counter)
        body.has_safepoints = False


def _run_in_strips(body: Body, counter: Counter) -> None:
    """The loop now tests for the strip's end. There the real test is made, and a poll before the next strip."""
    graph, header, preheader = body.graph, body.header, body.preheader
    outer, check, again = (graph.new_block(preheader.frequency * share) for share in (1, 1, 1 / STRIP_LENGTH))
    at_test = {phi: phi.inputs[1] if counter.is_tested_last else phi for phi in header.phis}
    for phi in header.phis:
        outer.phis.append(graph.new_node(op.PHI, phi.kind, [phi.inputs[0], at_test[phi]]))
        phi.inputs[0] = outer.phis[-1]
    body.enter_through(outer)
    rises = counter.stride > 0
    predicate = TESTS[rises][0] if counter.predicate == "ne" else counter.predicate
    kind, start = counter.phi.kind, counter.phi.inputs[0]
    stop = body.before(op.ADD, kind, start, body.constant(kind, STRIP_LENGTH * counter.stride))
    in_order = [
        body.before(op.COMPARE, CONDITION, *pair, data=TESTS[rises][0])
        for pair in ((start, stop), (stop, counter.limit))
    ]
    strip_limit = body.before(op.SELECT, kind, body.before(op.AND, CONDITION, *in_order), stop, counter.limit)

    staying = next(block for block in counter.test.successors if block is not counter.exit)
    stay_probability = 1 - preheader.frequency / header.frequency
    poll = header.nodes.pop(0)
    assert poll.state is not None
    state = StateMapper(lambda value: at_test.get(value, value)).state(poll.state)
    again.nodes.append(graph.new_node(op.POLL, VOID, [], None, state))
    for block, bound, probability in (
        (counter.test, strip_limit, stay_probability),
        (check, counter.limit, 1 / STRIP_LENGTH),
    ):
        block.nodes.append(graph.new_node(op.COMPARE, CONDITION, [at_test[counter.phi], bound], predicate))
        block.end = graph.new_node(op.BRANCH, VOID, [block.nodes[-1]], probability)
    outer.end, again.end = graph.new_node(op.JUMP, VOID, []), graph.new_node(op.JUMP, VOID, [])
    preheader.successors = [outer]
    outer.predecessors, outer.successors = [preheader, again], [header]
    header.predecessors[0], counter.test.successors = outer, [staying, check]
    check.predecessors, check.successors = [counter.test], [again, counter.exit]
    again.predecessors, again.successors = [check], [outer]
    counter.exit.predecessors = [check]
    order_blocks(graph)
