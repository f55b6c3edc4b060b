"""Moves a counted loop's poll out to a loop over strips of its iterations."""

from __future__ import annotations

from samovar.compiler.graph import operations as op
from samovar.compiler.graph.nodes import CONDITION, VOID
from samovar.compiler.passes.bodies import Body
from samovar.compiler.passes.cleanup import order_blocks
from samovar.compiler.passes.counters import TESTS, Counter
from samovar.compiler.passes.states import StateMapper

STRIP_LENGTH = 1 << 14
LEAST_TRIPS = 6  # On average, for strips to pay.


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
