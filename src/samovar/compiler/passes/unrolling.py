"""Turns a short loop over memory, with a constant number of trips, into straight code that merging can work on.

LLVM unrolls the other loops.
"""

from samovar.compiler.graph import operations as op
from samovar.compiler.graph.nodes import INT, LONG, Block, Graph, Loop, Node
from samovar.compiler.parser.arithmetic import EVALUATORS, WIDTHS, evaluate, wrapped
from samovar.compiler.passes.bodies import Body
from samovar.compiler.passes.cleanup import Replacements, clean_up
from samovar.compiler.passes.counters import Counter, find_counter
from samovar.compiler.passes.merging.places import ELEMENTS, RAW, is_mergeable
from samovar.compiler.passes.states import StateMapper

MOST_TRIPS = 8
LARGEST_BODY = 20
TESTS = {"slt": int.__lt__, "sle": int.__le__, "sgt": int.__gt__, "sge": int.__ge__, "ne": int.__ne__}


def unroll_short_loops(graph: Graph) -> None:
    for header in [loop.header for loop in graph.loops if _is_candidate(loop)]:
        loop = next(loop for loop in graph.loops if loop.header is header)
        counter = find_counter(Body(graph, loop))
        if counter is not None and counter.exit.predecessors == [header] and (trips := _count_trips(counter)):
            _unroll(graph, loop, counter.exit, trips)


def _is_candidate(loop: Loop) -> bool:
    """The loop is a test and one block, which touches small integers in memory and can leave only through a guard."""
    header, latches = loop.header, loop.header.predecessors[1:]
    if len(latches) != 1 or latches[0].predecessors != [header] or latches[0].end.operation is not op.JUMP:
        return False
    nodes = header.nodes[1:] + latches[0].nodes
    return (
        len(nodes) <= LARGEST_BODY
        and any(node.operation in ELEMENTS + RAW and is_mergeable(node) for node in nodes)
        and all(node.state is None or node.operation is op.GUARD for node in nodes)
    )


def _count_trips(counter: Counter) -> int | None:
    start, limit = counter.phi.inputs[0], counter.limit
    is_plain = counter.phi.kind is INT and not counter.is_tested_last
    if is_plain and start.operation is limit.operation is op.CONSTANT:
        for trips in range(MOST_TRIPS + 1):
            if not TESTS[counter.predicate](wrapped(start.data + trips * counter.stride, WIDTHS[INT]), limit.data):
                return trips
    return None


def _unroll(graph: Graph, loop: Loop, following: Block, trips: int) -> None:
    """Copy the loop into its preheader, and then move the block that follows it there too."""
    preheader, header = loop.preheader, loop.header
    copies: Replacements = {phi: phi.inputs[0] for phi in header.phis}
    shared: dict[object, Node] = {}
    for _ in range(trips):
        _copy(graph, header.nodes[1:] + header.predecessors[1].nodes, copies, shared, preheader)
        copies = {phi: copies.get(phi.inputs[1], phi.inputs[1]) for phi in header.phis}
    _copy(graph, header.nodes[1:], copies, shared, preheader)
    preheader.nodes += following.nodes
    preheader.end, preheader.successors = following.end, following.successors
    for successor in following.successors:
        successor.predecessors = [preheader if block is following else block for block in successor.predecessors]
    graph.loops = [
        other._replace(preheader=preheader) if other.preheader is following else other
        for other in graph.loops
        if other is not loop
    ]
    clean_up(graph, copies)


def _copy(graph: Graph, nodes: list[Node], copies: Replacements, shared: dict[object, Node], into: Block) -> None:
    """`shared` holds the pure nodes and the guards that earlier trips have made, which need not be repeated."""
    states = StateMapper(lambda value: copies.get(value, value))
    for node in nodes:
        inputs = [copies.get(value, value) for value in node.inputs]
        key = (node.operation, node.kind, None if node.operation is op.GUARD else node.data, *inputs)
        copy = _fold(graph, node, inputs) or shared.get(key)
        if copy is None:
            copy = graph.new_node(node.operation, node.kind, inputs, node.data, node.state and states.state(node.state))
            copy.klass, copy.exact, copy.non_null = node.klass, node.exact, node.non_null
            into.nodes.append(copy)
            if node.operation.pure or node.operation is op.GUARD:
                shared[key] = copy
        copies[node] = copy


def _fold(graph: Graph, node: Node, inputs: list[Node]) -> Node | None:
    if node.kind not in (INT, LONG) or not inputs:
        return None
    if any(value.operation is not op.CONSTANT or value.kind not in (INT, LONG) for value in inputs):
        return None
    width, values = WIDTHS[node.kind], [value.data for value in inputs]
    if node.operation is op.CONVERT:
        return graph.new_node(op.CONSTANT, node.kind, [], wrapped(values[0], width))
    if node.operation in EVALUATORS and node.operation not in (op.DIVIDE, op.REMAINDER):
        return graph.new_node(op.CONSTANT, node.kind, [], evaluate(node.operation, width, *values))
    return None
