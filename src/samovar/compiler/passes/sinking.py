"""Partial escape analysis: an object that escapes only on some branches is allocated only on those.

Each such branch starts by making a copy of the object, and uses that from then on. The original no longer escapes, so
escape analysis removes it, and with it the loads that fed the copy.

The copy's allocation has the original's state. Deoptimizing there repeats all that lies between the two, so nothing
between them may have an effect that outlives the objects made there.
"""

from collections.abc import Callable, Iterable

from samovar.compiler.backend.states import States
from samovar.compiler.directory import STACK_KINDS
from samovar.compiler.graph import operations as op
from samovar.compiler.graph.nodes import REFERENCE, VOID, Block, Graph, Node
from samovar.compiler.graph.operations import Ordering
from samovar.compiler.passes.escape import LOADS, QUERIES, STORES, is_candidate, remove_allocations, slot_of
from samovar.compiler.passes.states import StateMapper

MOST_ROUNDS = 2  # Removing an object can free the one that it held.
LARGEST_SHARE = 0.8  # Of the original's runs, for the copies together.
REPEATABLE = frozenset((op.GUARD, op.POLL, op.NEW_OBJECT, op.NEW_ARRAY, op.LOAD_ELEMENT))


def sink_allocations(graph: Graph) -> None:
    for _ in range(MOST_ROUNDS):
        homes = {node: block for block in graph.blocks for node in block.nodes if node.state and is_candidate(node)}
        escapes = _find_escapes(graph, homes)
        hopeful = [node for node in escapes if escapes[node] and homes[node] not in escapes[node]]
        sinker = Sinker(graph, hopeful) if hopeful else None
        if sinker is None or not sum(sinker.sink(node, homes[node], escapes[node]) for node in hopeful):
            return
        remove_allocations(graph)


def _find_escapes(graph: Graph, homes: dict[Node, Block]) -> dict[Node, dict[Block, None]]:
    """The blocks in which each allocation escapes. Flowing into a phi counts in the block that it comes from."""
    escapes: dict[Node, dict[Block, None]] = {node: {} for node in homes}
    for block in graph.blocks if homes else ():
        for phi in block.phis:
            for value, source in zip(phi.inputs, block.predecessors, strict=True):
                if value in homes:
                    escapes[value][source] = None
        for node in (*block.nodes, block.end):
            for position, value in enumerate(node.inputs):
                if value in homes and not _only_looks_inside(node, position):
                    escapes[value][block] = None
    return escapes


def _only_looks_inside(node: Node, position: int) -> bool:
    if node.operation in LOADS or node.operation in STORES:
        return position == 0 and slot_of(node) is not None and node.data.ordering is Ordering.PLAIN
    return node.operation in QUERIES or node.operation is op.FENCE


def _reach(starts: Iterable[Block], neighbours: Callable[[Block], list[Block]], barrier: Block) -> set[Block]:
    reached: set[Block] = set()
    pending = list(starts)
    while pending:
        block = pending.pop()
        if block is not barrier and block not in reached:
            reached.add(block)
            pending += neighbours(block)
    return reached


class Sinker:
    def __init__(self, graph: Graph, allocations: list[Node]) -> None:
        self.graph = graph
        self.states = States()
        self.users: dict[Node, set[Block]] = {allocation: set() for allocation in allocations}
        for block in graph.blocks:
            self._note_uses(block, (*block.nodes, block.end))
        # From the entry down to the block itself. Loop edges change nothing, unless the loop is irreducible.
        self.dominators: dict[Block, list[Block]] = {}
        self.is_reducible = True
        for block in graph.blocks:
            chains = [self.dominators[source] for source in block.predecessors if source in self.dominators]
            common = [steps[0] for steps in zip(*chains, strict=False) if len(set(steps)) == 1]
            chain = self.dominators[block] = [*common, block]
            self.is_reducible &= all(after in chain for after in block.successors if after in self.dominators)

    def sink(self, allocation: Node, home: Block, escapes: Iterable[Block]) -> bool:
        if not self.is_reducible:
            return False
        users = self.users[allocation]
        starts: dict[Block, None] = {}
        for block in escapes:
            below_home = self.dominators[block][len(self.dominators[home]) :]
            start = next((each for each in reversed(below_home) if self._holds_all_later(each, home, users)), None)
            if start is None:
                return False
            starts[start] = None
        outermost = [start for start in starts if starts.keys().isdisjoint(self.dominators[start][:-1])]
        if sum(start.frequency for start in outermost) > LARGEST_SHARE * home.frequency:
            return False
        between = {start: self._between(allocation, home, start) for start in outermost}
        if not all(_can_repeat(nodes) for nodes in between.values()):
            return False
        for start, nodes in between.items():
            self._copy(allocation, start, nodes)
        return True

    def _note_uses(self, block: Block, nodes: Iterable[Node]) -> None:
        used = {phi.inputs[position] for phi, position in _phis_after(block)}
        for node in nodes:
            used.update(node.inputs, self.states.needs(node.state).references if node.state else ())
        for allocation in used & self.users.keys():
            self.users[allocation].add(block)

    def _holds_all_later(self, start: Block, home: Block, users: set[Block]) -> bool:
        """Whether, until the next allocation, the block runs once and dominates every use that can follow it."""
        later = _reach(start.successors, lambda block: block.successors, home)
        return start not in later and all(start in self.dominators[block] for block in later & users)

    def _between(self, allocation: Node, home: Block, start: Block) -> list[Node]:
        """From the allocation itself on, whatever may run before the block does."""
        before = _reach(start.predecessors, lambda block: block.predecessors, home)
        nodes = home.nodes[home.nodes.index(allocation) :]
        return nodes + [node for block in self.graph.blocks if block in before for node in block.nodes]

    def _copy(self, allocation: Node, start: Block, between: list[Node]) -> None:
        graph = self.graph
        copy = graph.new_node(
            allocation.operation, REFERENCE, allocation.inputs.copy(), allocation.data, allocation.state
        )
        copy.klass, copy.exact, copy.non_null = allocation.klass, True, True
        mapper = StateMapper(lambda value: copy if value is allocation else value)
        for block in (block for block in graph.blocks if start in self.dominators[block]):
            for node in (*block.nodes, block.end):
                node.inputs = [copy if value is allocation else value for value in node.inputs]
                node.state = node.state and mapper.state(node.state)
            for phi, position in _phis_after(block):
                if phi.inputs[position] is allocation:
                    phi.inputs[position] = copy
        own = [node for node in between if node.inputs and node.inputs[0] is allocation]
        made = [copy]
        for store in {slot_of(node): node for node in own if node.operation in STORES}.values():
            access, index = store.data._replace(initializes=False), store.inputs[1:-1]
            load = LOADS[STORES.index(store.operation)]
            made.append(graph.new_node(load, STACK_KINDS[access.kind], [allocation, *index], access))
            made.append(graph.new_node(store.operation, VOID, [copy, *index, made[-1]], access))
        if any(node.operation is op.FENCE for node in own):
            made.append(graph.new_node(op.FENCE, VOID, [copy], Ordering.RELEASE))
        start.nodes[:0] = made
        self._note_uses(start, made)


def _phis_after(block: Block) -> list[tuple[Node, int]]:
    """The phis of a block's successors, each with the position of the input that this block gives it."""
    return [(phi, after.predecessors.index(block)) for after in block.successors for phi in after.phis]


def _can_repeat(nodes: list[Node]) -> bool:
    made = {node for node in nodes if node.operation is op.NEW_OBJECT or node.operation is op.NEW_ARRAY}
    return all(_has_no_effect(node, made) for node in nodes)


def _has_no_effect(node: Node, made: set[Node]) -> bool:
    if node.operation in STORES or node.operation is op.FENCE:
        return bool(node.inputs) and node.inputs[0] in made
    return node.operation.pure or node.operation in REPEATABLE or node.operation is op.LOAD_FIELD
