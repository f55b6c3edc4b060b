"""Makes a counted loop's range checks once, before the loop.

An index that is linear in the counter is monotonic when computed in 64 bits. If it is in range for the counter's first
and last values it is for all of them, and then 32 bits give the same index. A counter that is itself long must be
far from overflowing. A check of alignment that holds for the first two values holds for all.
"""

from __future__ import annotations

from functools import reduce

from samovar.compiler.graph import operations as op
from samovar.compiler.graph.nodes import CONDITION, INT, LONG, Node
from samovar.compiler.graph.operations import Operation
from samovar.compiler.parser.arithmetic import FULL_RANGES, MIRRORED, OPPOSITES
from samovar.compiler.passes.bodies import Body
from samovar.compiler.passes.counters import LARGEST_STRIDE, Counter, common_stride

DEEPEST_INDEX = 4
LARGEST_COUNT = 1 << 40  # Of a long counter, for no index to go half way round the longs.
SIGNED_ORDERS = ("slt", "sle", "sgt", "sge")


class Predicates:
    """Replaces checks on the counter with one guard, which also shows that it cannot overflow."""

    def __init__(self, body: Body, counter: Counter) -> None:
        self.body = body
        self.counter = counter
        self.conditions: list[Node] = []
        self.past_limit = (
            set() if counter.is_tested_last else set(body.header.nodes)
        )  # These run once more than others.
        # The header's other phis that move in step with the counter, and by how much for each unit of it.
        strides = {phi: common_stride(phi) for phi in body.header.phis if phi is not counter.phi}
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
