"""Appends nodes to the graph along one path at a time, and tracks what is known on that path.

A fact is stored with the bit of the block that established it, and holds wherever that block dominates. So a branch
copies no facts, and a merge is one `&`. What memory holds is a small table that travels with the path.

A guard goes back to the last *checkpoint*: a state with no side effect since. Guards that share one share an exit.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn

from samovar.compiler.graph import operations as op
from samovar.compiler.graph.entities import JavaClass, JavaObject
from samovar.compiler.graph.nodes import CONDITION, DOUBLE, FLOAT, INT, REFERENCE, VOID, Block, FrameState, Graph, Node
from samovar.compiler.graph.operations import Operation, Trap
from samovar.compiler.oracle import Oracle
from samovar.spec.layout import Kind
from samovar.spec.traps import Reason

if TYPE_CHECKING:
    from samovar.compiler.parser.scope import Scope

CHECKS = frozenset((Reason.NULL, Reason.RANGE, Reason.CAST, Reason.ARITHMETIC))
SHARED_TRAP = Trap(Reason.SHARED, invalidates=True)

Place = tuple[int, Node, Node | None]  # A field's offset or an element's negated kind, the object, and the index.
Type = tuple[JavaClass | None, bool]  # A class, and whether it is exact.


class PathEnds(Exception):
    """The current block has been given its end, so there is nothing more to parse on this path."""


class Path(NamedTuple):
    """A block that is still open, and what holds at its end."""

    block: Block
    bit: int
    dominators: int
    memory: dict[Place, Node]
    checkpoint: Checkpoint | None


class Checkpoint(NamedTuple):
    state: FrameState | None  # None if its shared exit has been taken before, so that guards must not share it.
    last_number: int  # Objects with higher numbers are allocated again if it is used, so stores to them are no effect.


class Builder:
    scope: Scope

    def __init__(self, graph: Graph, oracle: Oracle, portable: bool) -> None:
        self.graph = graph
        self.oracle = oracle
        self.portable = portable
        self.peak_frequency = 1.0  # That of the hottest loop in the method being compiled.
        self.facts: dict[Hashable, tuple[int, Any, Any]] = {}  # A block's bit, the fact, and the entry that it hides.
        self.unescaped: set[Node] = set()  # Allocations that nothing else can refer to yet.
        self.held: dict[Node, list[Node]] = {}  # Those that have been stored in each of them.
        self.written: set[Place] = set()  # Their fields that may no longer be zero.
        self.newest: Node | None = None  # An allocation with no safepoint after it.
        self._entities: dict[JavaClass | JavaObject, Node] = {}
        self.constant = graph.constant
        self.merged: dict[Block, list[Path]] = {}  # The paths that meet at a block.
        self._last_bit = 1
        self.block = graph.new_block()
        self.bit = self.dominators = 1
        self.memory: dict[Place, Node] = {}
        self.checkpoint: Checkpoint | None = None
        graph.blocks.append(self.block)
        self.null = self.constant(REFERENCE, 0)
        self.zero = self.constant(INT, 0)
        self.false = self.constant(CONDITION, 0)
        self.true = self.constant(CONDITION, 1)

    # Nodes

    def emit(
        self,
        operation: Operation,
        kind: Kind,
        inputs: list[Node],
        data: object = None,
        state: FrameState | None = None,
    ) -> Node:
        graph = self.graph
        graph.last_number += 1
        node = Node(graph.last_number, operation, kind, inputs, data, state)
        self.block.nodes.append(node)
        return node

    def pure(self, operation: Operation, kind: Kind, inputs: list[Node], data: object = None) -> Node:
        """Emit a node, unless an equal one is at hand."""
        key = (operation, kind, data, *inputs)
        entry = self.facts.get(key)
        if entry is not None and entry[0] & self.dominators:
            node: Node = entry[1]
            return node
        node = self.emit(operation, kind, inputs, data)
        self.facts[key] = (self.bit, node, None)
        return node

    def object(self, value: JavaObject) -> Node:
        node = self._entities.get(value)
        if node is None:
            node = self._entities[value] = self.graph.new_node(op.OBJECT, REFERENCE, [], value)
            node.klass, node.exact, node.non_null = value.klass, True, True
        return node

    def klass(self, value: JavaClass) -> Node:
        node = self._entities.get(value)
        if node is None:
            node = self._entities[value] = self.graph.new_node(op.CLASS, INT, [], value)
        return node

    # Facts

    def learn(self, key: Hashable, fact: Any) -> None:
        self.facts[key] = (self.bit, fact, self.facts.get(key))

    def recall(self, key: Hashable) -> Any:
        entry = self.facts.get(key)
        while entry is not None:
            if entry[0] & self.dominators:
                return entry[1]
            entry = entry[2]
        return None

    def is_non_null(self, value: Node) -> bool:
        return value.non_null or self.recall(value) is True

    def type_of(self, value: Node) -> Type:
        return (value.klass, True) if value.exact else self.recall(value.number) or (value.klass, False)

    def refine(self, value: Node, klass: JavaClass, exact: bool) -> None:
        known, known_exactly = self.type_of(value)
        if not known_exactly and (exact or known is None or not known.is_subtype_of(klass)):
            self.learn(value.number, (klass, exact or klass.is_leaf))

    def assume(self, condition: Node, holds: bool) -> None:
        """Learn what follows from a condition's outcome. An object itself is the key for "is not null"."""
        operation = condition.operation
        if operation is op.XOR:
            self.assume(condition.inputs[0], not holds)
        elif not is_relation(condition):
            self.learn(condition, holds)
            if holds and operation is op.INSTANCE_OF:
                self.refine(condition.inputs[0], *condition.data)
            elif operation is (op.AND if holds else op.OR):
                for part in condition.inputs:
                    self.assume(part, holds)
        else:
            left, right = condition.inputs
            relation, swapped, negated = RELATIONS[condition.data]
            if right is self.null:
                self.learn(left, holds == negated)
            elif right.operation is op.CLASS and left.operation is op.LOAD_CLASS and holds != negated:
                self.refine(left.inputs[0], right.data, exact=True)
            else:
                self.learn((relation, right, left) if swapped else (relation, left, right), holds != negated)

    # Leaving compiled code

    def guard(self, condition: Node, reason: Reason) -> None:
        if condition is self.true:
            return
        if condition is self.false:
            self.trap(reason)
        checkpoint = self.checkpoint
        if checkpoint is None:
            may_share = not self.scope.has_trapped(Reason.SHARED)
            checkpoint = Checkpoint(self.scope.state_before() if may_share else None, self.graph.last_number)
            self.checkpoint = checkpoint
        if checkpoint.state is None:
            self.speculate(condition, reason)
        else:
            self.emit(op.GUARD, VOID, [condition], SHARED_TRAP, checkpoint.state)
            self.assume(condition, True)

    def speculate(self, condition: Node, reason: Reason, invalidates: bool = False) -> None:
        """Guard with an exit of its own, for a guess that no profile would correct: only its trap records a failure."""
        if condition is self.false:
            self.trap(reason)
        if condition is not self.true:
            trap = Trap(reason, invalidates or reason not in CHECKS)
            self.emit(op.GUARD, VOID, [condition], trap, self.scope.state_before())
            self.assume(condition, True)

    def trap(self, reason: Reason) -> NoReturn:
        """Leave the current instruction to the interpreter."""
        self.deoptimize(self.scope.state_before(), Trap(reason, reason not in CHECKS))
        raise PathEnds

    def deoptimize(self, state: FrameState, trap: Trap, *exception: Node) -> None:
        self.block.end = self.graph.new_node(op.DEOPTIMIZE, VOID, list(exception), trap, state)

    def note_effect(self) -> None:
        """Something has happened that may have read or changed any object that has escaped."""
        self.checkpoint = self.newest = None
        self.forget_memory()

    def note_stores(self, kind: Kind) -> None:
        """Any elements of this kind may have changed."""
        self.checkpoint = None
        self.memory = {place: value for place, value in self.memory.items() if place[0] != -kind}

    def escape(self, values: Iterable[Node]) -> None:
        """These may be reached in other ways from now on, and so may all that they hold."""
        for value in values:
            if value in self.unescaped:
                self.unescaped.remove(value)
                self.expose_contents(value)

    def expose_contents(self, holder: Node) -> None:
        """An object is being read without knowing what it holds."""
        self.escape(self.held.pop(holder, ()))

    def forget_memory(self) -> None:
        unescaped = self.unescaped
        self.memory = {place: value for place, value in self.memory.items() if place[1] in unescaped}

    # Control

    def suspend(self) -> Path:
        return Path(self.block, self.bit, self.dominators, self.memory, self.checkpoint)

    def resume(self, path: Path) -> None:
        self.block, self.bit, self.dominators, self.memory, self.checkpoint = path
        self.newest = None

    def new_path(self, frequency: float, dominators: int) -> Path:
        """Open a block that has no predecessor yet, with the current path's memory and checkpoint."""
        self._last_bit <<= 1
        block = self.graph.new_block(frequency)
        return Path(block, self._last_bit, dominators | self._last_bit, self.memory.copy(), self.checkpoint)

    def split(self, operation: Operation, inputs: list[Node], data: Any, shares: list[float]) -> list[Path]:
        """End the block with a choice, and open a successor for each share of its frequency."""
        block = self.block
        block.end = self.graph.new_node(operation, VOID, inputs, data)
        paths = [self.new_path(block.frequency * share, self.dominators) for share in shares]
        for path in paths:
            block.successors.append(path.block)
            path.block.predecessors.append(block)
        return paths

    def branch(self, condition: Node, probability: float) -> Path:
        """Go on where the condition holds, and give the path where it does not."""
        holds, fails = self.split(op.BRANCH, [condition], probability, [probability, 1 - probability])
        self.resume(fails)
        self.assume(condition, False)
        self.resume(holds)
        self.assume(condition, True)
        return fails

    def jump(self, source: Block, target: Block) -> None:
        source.end = self.graph.new_node(op.JUMP, VOID, [])
        source.successors.append(target)
        target.predecessors.append(source)


# Each integer predicate as a basic relation, with whether its operands are swapped and whether it is negated.
RELATIONS = {"eq": ("eq", False, False), "ne": ("eq", False, True)} | {
    sign + ending: (sign + "lt", swapped, negated)
    for sign in "su"
    for ending, swapped, negated in (("lt", False, False), ("gt", True, False), ("ge", False, True), ("le", True, True))
}


def is_relation(condition: Node) -> bool:
    """Whether it compares integers or references. Comparisons of floats share some predicates' names, and no laws."""
    return condition.operation is op.COMPARE and condition.inputs[0].kind not in (FLOAT, DOUBLE)
