"""One range check for a run of indexes that differ by constants.

The merged check takes the place and the state of the run's first. If it fails, the interpreter goes on from there, so
exactly the accesses before the bad one happen. The method is then compiled again with that run's checks left apart.
"""

from collections.abc import Hashable
from typing import NamedTuple

from samovar.compiler.graph import operations as op
from samovar.compiler.graph.nodes import CONDITION, INT, LONG, Block, Graph, Node
from samovar.compiler.passes.bodies import FAILED_PREDICATE
from samovar.compiler.passes.merging.places import ELEMENTS, Sum, as_sum
from samovar.compiler.passes.merging.words import Writer
from samovar.spec.traps import Reason

WIDEST_RUN = 1 << 12
INDEXED = frozenset((*ELEMENTS, op.LOAD_PACKED, op.STORE_PACKED))

Run = list[tuple[Node, int]]  # Guards in their order, each with the constant part of its index.


class Cover(NamedTuple):
    """What a merged check shows: the indexes from `lowest` up do not wrap."""

    lowest: Sum
    wide_lowest: Node
    length: int


def merge_checks(graph: Graph, block: Block) -> dict[Node, Cover]:
    """Give the merged guards."""
    edits: dict[Node, list[Node]] = {}
    covers = {}
    for run in _find_runs(block):
        first = run[0][0]
        assert first.state is not None
        if len(run) > 1 and not graph.has_trapped(first.state, Reason.PREDICATE):
            edits |= {guard: [] for guard, _ in run}
            edits[first], covers[first] = _cover(graph, run)
    if edits:
        block.nodes = [new for node in block.nodes for new in edits.get(node, (node,))]
    return covers


def widen_indexes(graph: Graph, block: Block, covers: dict[Node, Cover]) -> None:
    """Compute the covered indexes in 64 bits, so that their constants fold into the addresses."""
    out = Writer(graph)
    passed: dict[Hashable, Cover] = {}
    for node in block.nodes:
        if node in covers:
            passed[covers[node].lowest.terms] = covers[node]
        elif node.operation in INDEXED and not node.data.offset:
            terms, constant = as_sum(node.inputs[1])
            if terms and (cover := passed.get(terms)) and 0 <= constant - cover.lowest.constant < cover.length:
                node.inputs[1] = out.add(cover.wide_lowest, constant - cover.lowest.constant)
        out.nodes.append(node)
    block.nodes = out.nodes


def _index_and_length(guard: Node) -> list[Node] | None:
    condition = guard.inputs[0]
    if condition.operation is not op.COMPARE or condition.inputs[0].kind is not INT:
        return None
    return {"ult": condition.inputs, "ugt": condition.inputs[::-1]}.get(condition.data)


def _find_runs(block: Block) -> list[Run]:
    runs: list[Run] = []
    open_runs: dict[Hashable, Run] = {}
    for node in block.nodes:
        if node.operation is op.CALL:
            open_runs.clear()  # It may be there to throw before a later check would fail.
        elif node.operation is op.GUARD and (operands := _index_and_length(node)):
            terms, constant = as_sum(operands[0])
            run = open_runs.get((terms, operands[1]))
            if run is None or abs(constant - run[0][1]) > WIDEST_RUN:
                run = open_runs[terms, operands[1]] = []
                runs.append(run)
            run.append((node, constant))
    return runs


def _cover(graph: Graph, run: Run) -> tuple[list[Node], Cover]:
    """Test the highest index in 64 bits, counting up from the lowest taken as unsigned. That rules out wrapping."""
    first, own = run[0]
    operands = _index_and_length(first)
    assert operands is not None
    constants = [constant for _, constant in run]
    out = Writer(graph)
    lowest = out.unsigned(out.add(operands[0], min(constants) - own), LONG)
    highest = out.add(lowest, max(constants) - min(constants))
    first.inputs = [out.emit(op.COMPARE, CONDITION, highest, out.unsigned(operands[1], LONG), data="ult")]
    if first.data.reason != Reason.SHARED:
        first.data = FAILED_PREDICATE
    cover = Cover(Sum(as_sum(operands[0]).terms, min(constants)), lowest, max(constants) - min(constants) + 1)
    return [*out.nodes, first], cover
