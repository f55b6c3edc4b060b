"""Escape analysis: an object that never leaves compiled code is not allocated or locked, and its fields become values.

Cold paths are traps, so an object that escapes only on those is removed too: their states describe how to build it.
Removing an object can free those that it held, so the pass repeats.
"""

from __future__ import annotations

from samovar.compiler.directory import STACK_KINDS
from samovar.compiler.graph import operations as op
from samovar.compiler.graph.nodes import CONDITION, INT, Block, Graph, Node, VirtualObject
from samovar.compiler.parser.arithmetic import RANGES
from samovar.compiler.passes.cleanup import Replacements, clean_up
from samovar.compiler.passes.states import StateMapper, Value
from samovar.spec.layout import ARRAY_BASE_OFFSET, KIND_SHIFTS, Kind

LONGEST_ARRAY = 16
UNBALANCED = "a method whose locks are not nested is only ever interpreted"
MOST_ROUNDS = 3
LOADS = (op.LOAD_FIELD, op.LOAD_ELEMENT)
STORES = (op.STORE_FIELD, op.STORE_ELEMENT)
LOCK_CHANGES = {op.LOCK: 1, op.UNLOCK: -1, op.FENCE: 0}
QUERIES = (op.INSTANCE_OF, op.LOAD_CLASS, op.ARRAY_LENGTH, op.COMPARE)

Slot = tuple[int, Kind]  # A field's or an element's offset and kind.


class Contents:
    """What a removed object holds at some point. It is copied to be changed."""

    __slots__ = ("locks", "values")

    def __init__(self, values: dict[Slot, Node], locks: int) -> None:
        self.values = values
        self.locks = locks


Objects = dict[Node, Contents]


def remove_allocations(graph: Graph) -> None:
    for _ in range(MOST_ROUNDS):
        uses = Uses(graph)
        if not uses.removable:
            return
        clean_up(graph, Remover(graph, uses).run())
        if not uses.are_more_held:
            return


def is_candidate(node: Node) -> bool:
    if node.operation is op.NEW_ARRAY:
        length = node.inputs[0]
        return length.operation is op.CONSTANT and 0 <= length.data <= LONGEST_ARRAY
    return node.operation is op.NEW_OBJECT and not node.data.is_reference


def slot_of(access: Node) -> Slot | None:
    kind: Kind = access.data.kind
    if access.operation is op.LOAD_FIELD or access.operation is op.STORE_FIELD:
        return access.data.offset, kind
    array, index = access.inputs[:2]
    if (
        index.operation is not op.CONSTANT
        or array.operation is not op.NEW_ARRAY
        or not 0 <= index.data < array.inputs[0].data
    ):
        return None
    return ARRAY_BASE_OFFSET + (index.data << KIND_SHIFTS[kind]), kind


class Uses:
    """Finds the allocations that can go. One held by another can go with it, if nothing has to load it from there."""

    def __init__(self, graph: Graph) -> None:
        self.homes = {
            node: block for block in graph.blocks for node in block.nodes if node.state and is_candidate(node)
        }
        self.removable = set(self.homes)
        self.changing: dict[Node, dict[Slot, None]] = {node: {} for node in self.homes}  # Outside its own block.
        self._loaded: set[tuple[Node, Slot | None]] = set()
        self._held: list[tuple[Node, Node, Slot | None]] = []
        for block in graph.blocks if self.homes else ():
            for node in (*block.phis, *block.nodes, block.end):
                if not self.homes.keys().isdisjoint(node.inputs):
                    self._note(node, block)
        count = None
        while count != len(self.removable):
            count = len(self.removable)
            for value, holder, slot in self._held:
                if holder not in self.removable or (holder, slot) in self._loaded or slot in self.changing[holder]:
                    self.removable.discard(value)
        self.are_more_held = any(
            holder in self.removable and value not in self.removable for value, holder, _ in self._held
        )

    def _note(self, node: Node, block: Block) -> None:
        operation, holder = node.operation, node.inputs[0]
        if operation not in LOADS and operation not in STORES:
            if operation not in LOCK_CHANGES and operation not in QUERIES:
                self.removable.difference_update(node.inputs)
            return
        slot = slot_of(node) if holder in self.homes else None
        if slot is None:
            self.removable.discard(holder)
        elif operation in LOADS:
            self._loaded.add((holder, slot))
        elif block is not self.homes[holder]:
            self.changing[holder][slot] = None
        if operation in STORES and node.inputs[-1] in self.homes:
            self._held.append((node.inputs[-1], holder, slot))


class Remover:
    def __init__(self, graph: Graph, uses: Uses) -> None:
        self.graph = graph
        self.uses = uses
        self.replacements: Replacements = {}
        self._objects: Objects = {}
        self._mapper: StateMapper | None = None
        self._virtuals: dict[Node, VirtualObject] = {}
        self._at_end: dict[Block, Objects] = {}
        self._phis: list[tuple[Node, Block, Node, Slot]] = []

    def run(self) -> Replacements:
        removable = self.uses.removable
        for block in self.graph.blocks:
            self._set(self._merged(block))
            kept: list[Node] = []
            for node in (*block.nodes, block.end):
                if node in removable:
                    self._set({**self._objects, node: Contents({}, 0)})
                elif not removable.isdisjoint(node.inputs):
                    self._apply(node, kept)
                else:
                    kept.append(node)
                    if node.state is not None and self._objects:
                        self._mapper = self._mapper or StateMapper(self._virtual)
                        node.state = self._mapper.state(node.state)
            block.nodes = kept[:-1]
            self._at_end[block] = self._objects
        self._check_locks()
        for phi, block, allocation, slot in self._phis:
            phi.inputs = [self._read(self._at_end[source].get(allocation), slot) for source in block.predecessors]
        return self.replacements

    def _check_locks(self) -> None:
        """Bytecode may hold a monitor a different number of times on paths that meet, though javac's never does."""
        for block in self.graph.blocks:
            first, *others = [self._at_end[source] for source in block.predecessors] or [{}]
            for objects in others:
                if any(objects.get(node, contents).locks != contents.locks for node, contents in first.items()):
                    raise NotImplementedError(UNBALANCED)

    def _set(self, objects: Objects) -> None:
        if objects is not self._objects:
            self._objects, self._mapper, self._virtuals = objects, None, {}

    def _constant(self, kind: Kind, value: int) -> Node:
        return self.graph.constant(kind, value)

    def _read(self, contents: Contents | None, slot: Slot) -> Node:
        return (contents and contents.values.get(slot)) or self._constant(STACK_KINDS[slot[1]], 0)

    def _merged(self, block: Block) -> Objects:
        arrived = [self._at_end[source] for source in block.predecessors if source in self._at_end]
        is_header = len(arrived) < len(block.predecessors)
        if not is_header and all(objects is arrived[0] for objects in arrived):
            return arrived[0] if arrived else {}
        merged = {}
        for allocation, first in arrived[0].items():
            if all(allocation in objects for objects in arrived):
                values = first.values.copy()
                for slot in self.uses.changing[allocation]:
                    if is_header or any(
                        objects[allocation].values.get(slot) is not values.get(slot) for objects in arrived
                    ):
                        values[slot] = phi = self.graph.new_node(op.PHI, STACK_KINDS[slot[1]], [])
                        block.phis.append(phi)
                        self._phis.append((phi, block, allocation, slot))
                merged[allocation] = Contents(values, first.locks)
        return merged

    def _apply(self, node: Node, kept: list[Node]) -> None:
        """Do now what a node would have done to a removed object."""
        operation, holder = node.operation, node.inputs[0]
        if operation in QUERIES:
            self.replacements[node] = self._answer(node)
            return
        contents = self._objects[holder]
        if operation in LOCK_CHANGES:
            locks = contents.locks + LOCK_CHANGES[operation]
            if locks < 0:
                raise NotImplementedError(UNBALANCED)
            self._set({**self._objects, holder: Contents(contents.values, locks)})
            return
        slot = slot_of(node)
        assert slot is not None
        if operation in LOADS:
            self.replacements[node] = self._read(contents, slot)
            return
        value = node.inputs[-1]
        if operation is op.STORE_ELEMENT and slot[1] in RANGES:
            value = self.graph.new_node(op.NARROW, INT, [value], slot[1])
            kept.append(value)
        self._set({**self._objects, holder: Contents({**contents.values, slot: value}, contents.locks)})

    def _answer(self, query: Node) -> Node:
        subject = query.inputs[0]
        if query.operation is op.ARRAY_LENGTH:
            return subject.inputs[0]
        if query.operation is op.LOAD_CLASS:
            return self.graph.new_node(op.CLASS, INT, [], subject.data)
        if query.operation is op.COMPARE:
            return self._constant(CONDITION, int((subject is query.inputs[1]) == (query.data == "eq")))
        klass, exact = query.data
        return self._constant(CONDITION, int(subject.data is klass if exact else subject.data.is_subtype_of(klass)))

    def _virtual(self, node: Node) -> Value:
        contents = self._objects.get(node)
        if contents is None:
            return node
        virtual = self._virtuals.get(node)
        if virtual is None:
            length = node.inputs[0].data if node.inputs else -1
            virtual = self._virtuals[node] = VirtualObject(node.data, length, contents.locks)
            virtual.fields = [(*slot, self._virtual(value)) for slot, value in contents.values.items()]
        return virtual
