"""Which references are live into each block and across each safepoint. Constants are not: they are loaded anew."""

import math
from collections.abc import Iterable

from samovar.compiler.backend.states import FLOATING, States
from samovar.compiler.graph import operations as op
from samovar.compiler.graph.nodes import REFERENCE, Block, Graph, Node

LEAST_TIGHT_TRIPS = 12  # For each run of the method.
LEAST_TIGHT_SHARE = 0.25
SAFEPOINTS = frozenset((op.CALL, op.POLL, op.NEW_OBJECT, op.NEW_ARRAY, op.NEW_MULTI_ARRAY, op.LOCK))


class Liveness:
    def __init__(self, graph: Graph, states: States) -> None:
        self._states = states
        self.into: dict[Block, set[Node]] = {}  # Without the block's own phis.
        self.across: dict[Node, set[Node]] = {}
        self.loop_headers: set[Block] = set()
        for block in reversed(graph.blocks):
            self.loop_headers.update([after for after in block.successors if after is block or after not in self.into])
            self.into[block] = self._scan(block, self._out_of(block))
        if self.loop_headers:
            self._settle(graph)

    def _settle(self, graph: Graph) -> None:
        """Carry liveness around loops, scanning only those blocks whose successors have gained something."""
        stale = {before for header in self.loop_headers for before in header.predecessors}
        while stale:
            for block in reversed(graph.blocks):
                if block in stale:
                    stale.remove(block)
                    live = self._scan(block, self._out_of(block))
                    if len(live) != len(self.into[block]):
                        self.into[block] = live
                        stale.update(block.predecessors)

    def _out_of(self, block: Block) -> set[Node]:
        live: set[Node] = set()
        for successor in block.successors:
            live.update(self.into.get(successor, ()))
            if successor.phis:
                position = successor.predecessors.index(block)
                for phi in successor.phis:
                    if phi.kind is REFERENCE and phi.inputs[position].operation not in FLOATING:
                        live.add(phi.inputs[position])
        return live

    def _scan(self, block: Block, live: set[Node]) -> set[Node]:
        needs = self._states.needs
        for node in (block.end, *reversed(block.nodes)):
            live.discard(node)
            if node.operation in SAFEPOINTS:
                self.across[node] = live.copy()
            if node.state is not None:
                live.update(needs(node.state).references)
            for value in node.inputs:
                if value.kind is REFERENCE and value.operation not in FLOATING:
                    live.add(value)
        live.difference_update(block.phis)
        return live


def has_tight_loop(graph: Graph, liveness: Liveness) -> bool:
    """Whether much of the time goes to loops with no safepoint. Only there does LLVM's full pipeline repay its cost."""
    position = {block: index for index, block in enumerate(graph.blocks)}
    tight: set[Block] = set()
    for header in liveness.loop_headers:
        body = {header}
        pending = [block for block in header.predecessors if position[block] >= position[header]]
        for block in pending:
            if block not in body:
                body.add(block)
                pending += block.predecessors
        has_safepoint = any(node in liveness.across for block in body for node in block.nodes)
        if header.frequency >= LEAST_TIGHT_TRIPS and not has_safepoint:
            tight |= body
    return bool(tight) and work_in(tight) >= LEAST_TIGHT_SHARE * work_in(graph.blocks)


def work_in(blocks: Iterable[Block]) -> float:
    return math.fsum(block.frequency * (len(block.nodes) + 1) for block in blocks)


def in_order(nodes: set[Node]) -> list[Node]:
    """Sets of nodes iterate by address, and a compilation must not depend on that."""
    return sorted(nodes, key=lambda node: node.number)
