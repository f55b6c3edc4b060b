"""Splits a phi of new objects into a phi for each field, as `value_phis` does for values.

These objects have identity, so each must have one name at a time: a source may not outlive the edge on which the phi
takes it over. And nothing may need the object itself, or store through the phi. That holds of `sum = sum.plus(x)`.
"""

from samovar.compiler.graph import operations as op
from samovar.compiler.graph.nodes import REFERENCE, Block, FrameState, Graph, Node, VirtualObject
from samovar.compiler.passes.cleanup import clean_up
from samovar.compiler.passes.escape import is_candidate
from samovar.compiler.passes.value_phis import Splitter, needs_object
from samovar.spec.layout import Kind

Family = set[Node]  # Phis and allocations that feed one another.


def split_object_phis(graph: Graph) -> None:
    families = _families(graph)
    if not families:
        return
    uses = Uses(graph, set().union(*families))
    classes, fields = {}, {}
    for family in families:
        if uses.allow_splitting(family):
            klass = next(node.data for node in family if node.operation is op.NEW_OBJECT)
            stored = sorted({field for node in family for field in uses.stored[node]})
            for phi in sorted((node for node in family if node.operation is op.PHI), key=lambda node: node.number):
                classes[phi], fields[phi] = klass, stored
    if classes:
        clean_up(graph, Splitter(graph, classes, fields).run())


def _families(graph: Graph) -> list[Family]:
    """Those that consist of phis and of allocations of one class alone."""
    family_of: dict[Node, Family] = {}
    for phi in (phi for block in graph.blocks for phi in block.phis if phi.kind is REFERENCE):
        family = set().union(*(family_of.get(node, {node}) for node in (phi, *phi.inputs)))
        family_of.update(dict.fromkeys(family, family))
    families = []
    for family in {id(family): family for family in family_of.values()}.values():
        sources = [node for node in family if node.operation is not op.PHI]
        if all(
            node.operation is op.NEW_OBJECT and is_candidate(node) and node.data is sources[0].data for node in sources
        ):
            families.append(family)
    return families


class Uses:
    def __init__(self, graph: Graph, members: set[Node]) -> None:
        self.stored: dict[Node, list[tuple[int, Kind]]] = {node: [] for node in members}
        self._members = members
        self._needed: set[Node] = set()
        self._homes: dict[Node, Block] = {}
        self._users: dict[Node, set[Block]] = {node: set() for node in members}
        for block in graph.blocks:
            self._homes.update(dict.fromkeys(members.intersection((*block.phis, *block.nodes)), block))
            for phi in members.intersection(block.phis):
                for source, predecessor in zip(phi.inputs, block.predecessors, strict=True):
                    self._users[source].add(predecessor)
            seen: set[object] = set()
            for node in (*block.nodes, block.end):
                for used in members.intersection(node.inputs):
                    self._note(node, used, block)
                self._note_state(node.state, block, seen)

    def _note(self, use: Node, used: Node, block: Block) -> None:
        self._users[used].add(block)
        if use.operation is op.STORE_FIELD and used.operation is op.NEW_OBJECT and use.inputs[1] is not used:
            self.stored[used].append((use.data.offset, use.data.kind))
        elif needs_object(use):
            self._needed.add(used)

    def _note_state(self, item: FrameState | VirtualObject | Node | None, block: Block, seen: set[object]) -> None:
        if item is None or item in seen:
            return
        seen.add(item)
        if isinstance(item, FrameState):
            for part in (*item.values, item.monitor, item.caller):
                self._note_state(part, block, seen)
        elif isinstance(item, VirtualObject):
            for _, _, value in item.fields:
                self._note_state(value, block, seen)
        elif item in self._members:
            self._users[item].add(block)

    def allow_splitting(self, family: Family) -> bool:
        if not family.isdisjoint(self._needed):
            return False
        live_into = {node: self._live_into(node) for node in family}
        for phi in (node for node in family if node.operation is op.PHI):
            block = self._homes[phi]
            others = [other for other in block.phis if other is not phi and other in family]
            for position, source in enumerate(phi.inputs):
                if block in live_into[source] or any(other.inputs[position] is source for other in others):
                    return False
        return True

    def _live_into(self, node: Node) -> set[Block]:
        live: set[Block] = set()
        pending = list(self._users[node])
        while pending:
            block = pending.pop()
            if block is not self._homes[node] and block not in live:
                live.add(block)
                pending += block.predecessors
        return live
