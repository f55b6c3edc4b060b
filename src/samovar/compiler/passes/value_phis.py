"""Splits a phi of value objects into a phi for each cell, so that escape analysis can remove the objects.

A value has no identity, so a use that does need an object is given a new one, made just there. That allocation may
deoptimize, so the use must follow some state with no side effect in between.
"""

from __future__ import annotations

from samovar.compiler.directory import STACK_KINDS
from samovar.compiler.graph import operations as op
from samovar.compiler.graph.entities import JavaClass
from samovar.compiler.graph.nodes import CONDITION, INT, REFERENCE, VOID, Block, FrameState, Graph, Node, VirtualObject
from samovar.compiler.graph.operations import Access, Ordering
from samovar.compiler.passes.cleanup import Replacements, clean_up
from samovar.compiler.passes.states import StateMapper, Value
from samovar.spec.layout import HEADER_SIZE, Kind


def split_value_phis(graph: Graph) -> None:
    if not graph.has_values:
        return
    classes = _value_phis(graph)
    while blocked := _unsplittable(graph, classes):
        classes = {phi: klass for phi, klass in classes.items() if phi not in blocked}
    if classes:
        fields = {phi: [(HEADER_SIZE + offset, kind) for offset, kind in klass.cells] for phi, klass in classes.items()}
        clean_up(graph, Splitter(graph, classes, fields).run())


def _value_phis(graph: Graph) -> dict[Node, JavaClass]:
    """The phis that some allocation of a value reaches."""
    classes: dict[Node, JavaClass] = {}
    count = None
    while count != len(classes):
        count = len(classes)
        for phi in (phi for block in graph.blocks for phi in block.phis):
            for source in phi.inputs:
                if source in classes or (source.operation is op.NEW_OBJECT and source.data.is_value):
                    classes.setdefault(phi, classes.get(source) or source.data)
    return classes


def needs_object(use: Node) -> bool:
    if use.operation is op.COMPARE:
        return not any(operand.operation is op.CONSTANT for operand in use.inputs)
    return use.operation not in (op.LOAD_FIELD, op.LOAD_CLASS, op.INSTANCE_OF, op.FENCE)


def _state_before(block: Block, position: int) -> FrameState | None:
    """A state from which the interpreter would come here with no effect repeated."""
    while True:
        for node in reversed(block.nodes[:position]):
            if node.operation is op.GUARD or node.operation is op.POLL:
                return node.state
            if not node.operation.removable or node.state is not None:
                return None
        if len(block.predecessors) != 1:
            return None
        block = block.predecessors[0]
        position = len(block.nodes)


def _unsplittable(graph: Graph, classes: dict[Node, JavaClass]) -> set[Node]:
    blocked = set()
    for phi, klass in classes.items():
        if not all(
            classes.get(source) is klass or (source.klass is klass and source.non_null) for source in phi.inputs
        ):
            blocked.add(phi)
    for block in graph.blocks if classes else ():
        for phi in block.phis:
            if phi not in classes:
                blocked.update(classes.keys() & phi.inputs)
        for position, node in enumerate((*block.nodes, block.end)):
            used = classes.keys() & node.inputs
            if used and needs_object(node) and _state_before(block, position) is None:
                blocked.update(used)
    return blocked


class Splitter:
    def __init__(
        self, graph: Graph, classes: dict[Node, JavaClass], fields: dict[Node, list[tuple[int, Kind]]]
    ) -> None:
        self.graph = graph
        self.classes = classes
        self.replacements: Replacements = {}
        self.virtuals = {phi: VirtualObject(klass) for phi, klass in classes.items()}
        self.cells: dict[Node, dict[int, Node]] = {}  # By their offsets in the object.
        for phi in classes:
            self.cells[phi] = {}
            for offset, kind in fields[phi]:
                cell = self.cells[phi][offset] = graph.new_node(op.PHI, STACK_KINDS[kind], [])
                self.virtuals[phi].fields.append((offset, kind, cell))

    def run(self) -> Replacements:
        rewritten = {block: self._rewritten(block) for block in self.graph.blocks}
        states = StateMapper(self._virtual)
        for block, nodes in rewritten.items():
            block.nodes = nodes
            for node in (*nodes, block.end):
                node.state = node.state and states.state(node.state)
        for block in self.graph.blocks:
            for phi in self.classes.keys() & block.phis:
                for offset, kind, cell in self.virtuals[phi].fields:
                    assert isinstance(cell, Node)
                    sources = zip(phi.inputs, block.predecessors, strict=True)
                    cell.inputs = [self._cell(source, Access(kind, offset), edge) for source, edge in sources]
            block.phis = [cell for phi in block.phis for cell in self.cells.get(phi, {0: phi}).values()]
        return self.replacements

    def _virtual(self, node: Node) -> Value:
        return self.virtuals.get(node, node)

    def _cell(self, source: Node, access: Access, predecessor: Block) -> Node:
        if source in self.cells:
            return self.cells[source][access.offset]
        load = self.graph.new_node(op.LOAD_FIELD, STACK_KINDS[access.kind], [source], access)
        predecessor.nodes.append(load)
        return load

    def _rewritten(self, block: Block) -> list[Node]:
        nodes: list[Node] = []
        for position, node in enumerate((*block.nodes, block.end)):
            used = [operand for operand in node.inputs if operand in self.classes]
            if used and not needs_object(node):
                if node.operation is not op.FENCE:
                    self.replacements[node] = self._answer(node, used[0])
                continue
            objects = {phi: self._rebuild(phi, _state_before(block, position), nodes) for phi in dict.fromkeys(used)}
            node.inputs = [objects.get(operand, operand) for operand in node.inputs]
            nodes.append(node)
        return nodes[:-1]

    def _answer(self, use: Node, phi: Node) -> Node:
        klass = self.classes[phi]
        if use.operation is op.LOAD_FIELD:
            # Otherwise the field was never set, or the load is for another class, on a path that a type test rules out.
            cell = self.cells[phi].get(use.data.offset)
            return cell if cell is not None and cell.kind is use.kind else self.graph.constant(use.kind, 0)
        if use.operation is op.LOAD_CLASS:
            return self.graph.new_node(op.CLASS, INT, [], klass)
        if use.operation is op.COMPARE:
            return self.graph.constant(CONDITION, int(use.data == "ne"))
        tested, exact = use.data
        return self.graph.constant(CONDITION, int(klass is tested if exact else klass.is_subtype_of(tested)))

    def _rebuild(self, phi: Node, state: FrameState | None, nodes: list[Node]) -> Node:
        new_node = self.graph.new_node
        value = new_node(op.NEW_OBJECT, REFERENCE, [], self.classes[phi], state)
        value.klass, value.exact, value.non_null = self.classes[phi], True, True
        nodes.append(value)
        for offset, kind, _ in self.virtuals[phi].fields:
            access = Access(kind, offset, initializes=True)
            nodes.append(new_node(op.STORE_FIELD, VOID, [value, self.cells[phi][offset]], access))
        nodes.append(new_node(op.FENCE, VOID, [value], Ordering.RELEASE))
        return value
