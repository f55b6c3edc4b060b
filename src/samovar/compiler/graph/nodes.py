"""A method as SSA values in ordered basic blocks.

A value's kind is INT, LONG, FLOAT, DOUBLE, REFERENCE, or CONDITION for one bit. A block may be named twice among
another's successors only by a SWITCH, and then it has no phis.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from samovar.compiler.graph.entities import Entity, JavaClass, JavaMethod
from samovar.compiler.graph.operations import CONSTANT, Operation
from samovar.compiler.settings import Settings
from samovar.spec.layout import Kind
from samovar.spec.traps import Reason

CONDITION = Kind.BOOLEAN
INT = Kind.INT
LONG = Kind.LONG
FLOAT = Kind.FLOAT
DOUBLE = Kind.DOUBLE
REFERENCE = Kind.REFERENCE
VOID = Kind.VOID

CALLED_METHOD = -2  # The position of the parameter that holds the address of the Method that was called.


class Node:
    """An operation and the value that it gives. `operations` says what the inputs and data are."""

    __slots__ = ("data", "exact", "inputs", "kind", "klass", "non_null", "number", "operation", "state")

    def __init__(
        self,
        number: int,
        operation: Operation,
        kind: Kind,
        inputs: list[Node],
        data: Any = None,
        state: FrameState | None = None,
    ) -> None:
        self.number = number  # Unique in the graph.
        self.operation = operation
        self.kind = kind
        self.inputs = inputs
        self.data = data
        self.state = state
        # What holds of a reference wherever it is used: it is null or a `klass`, and if `exact` not of a subclass.
        self.klass: JavaClass | None = None
        self.exact = False
        self.non_null = False

    def __repr__(self) -> str:
        return f"v{self.number}"


class VirtualObject:
    """An object that was never allocated, which deoptimization builds. States share it, and it may be cyclic."""

    __slots__ = ("fields", "klass", "length", "locks")

    def __init__(self, klass: JavaClass, length: int = -1, locks: int = 0) -> None:
        self.klass = klass
        self.length = length  # Of an array; otherwise -1.
        self.locks = locks  # How many times this thread holds its monitor.
        self.fields: list[tuple[int, Kind, Node | VirtualObject]] = []  # Byte offset, stored kind, value. Others are 0.


class FrameState:
    """One interpreter frame, and through `caller` those that it is inlined in.

    `values` is laid out as the JVM specification does: `method.max_locals` locals, then the operand stack. A long or a
    double lies in the first of its two slots. None stands for the second, and for a dead value.
    """

    __slots__ = ("bci", "caller", "catches", "in_progress", "method", "monitor", "values")

    def __init__(
        self,
        method: JavaMethod,
        bci: int,
        values: list[Node | VirtualObject | None],
        monitor: Node | VirtualObject | None,
        caller: FrameState | None,
        in_progress: bool,
        catches: bool,
    ) -> None:
        self.method = method
        self.bci = bci
        self.values = values
        self.monitor = monitor  # What a synchronized method has locked.
        self.caller = caller
        # False: the interpreter starts at `bci`. True, as in every caller: the instruction has taken its operands, and
        # the interpreter pushes the node's result, if any, and goes on to the next.
        self.in_progress = in_progress
        self.catches = catches  # This frame or a caller has a handler here, or a monitor to release.

    def scopes(self) -> Iterator[FrameState]:
        """Yield this frame, then its callers."""
        state: FrameState | None = self
        while state is not None:
            yield state
            state = state.caller


class Block:
    __slots__ = ("end", "frequency", "nodes", "number", "phis", "predecessors", "successors")

    end: Node

    def __init__(self, number: int, frequency: float = 1.0) -> None:
        self.number = number
        self.frequency = frequency  # Estimated runs for each run of the method.
        self.phis: list[Node] = []
        self.nodes: list[Node] = []
        self.predecessors: list[Block] = []
        self.successors: list[Block] = []

    def __repr__(self) -> str:
        return f"b{self.number}"


class Loop(NamedTuple):
    preheader: Block  # The header's first predecessor, and the only one outside the loop.
    header: Block  # Starts with a POLL, until the loop pass has run.
    may_speculate: bool  # No check that was hoisted out of it has failed.


class Graph:
    # What the passes may know beyond the graph itself.
    settings: Settings
    has_trapped: Callable[[FrameState, Reason], bool]

    def __init__(self, method: JavaMethod, entry_bci: int = -1) -> None:
        self.method = method
        self.entry_bci = entry_bci  # Where the interpreter enters a running loop; -1 for the whole method.
        self.parameters: list[Node] = []
        self.blocks: list[Block] = []  # In reverse postorder, so the entry is first and definitions precede uses.
        self.loops: list[Loop] = []  # Outer loops first.
        self.names: dict[Entity, int] = {}
        self.is_thorough = False  # It gets the larger budget for inlining, and all of LLVM's work on loops.
        self.can_improve = False  # Being thorough would change it.
        self.last_number = 0
        self.has_values = False  # It allocates a value object.
        self._constants: dict[tuple[Kind, int], Node] = {}

    def name_of(self, entity: Entity) -> int:
        """Give the index by which a blob names a class, method or object. The installer gets a table of them."""
        return self.names.setdefault(entity, len(self.names))

    def new_node(
        self,
        operation: Operation,
        kind: Kind,
        inputs: list[Node],
        data: object = None,
        state: FrameState | None = None,
    ) -> Node:
        self.last_number += 1
        return Node(self.last_number, operation, kind, inputs, data, state)

    def constant(self, kind: Kind, value: int) -> Node:
        """Equal constants are one node."""
        node = self._constants.get((kind, value))
        if node is None:
            node = self._constants[kind, value] = self.new_node(CONSTANT, kind, [], value)
        return node

    def new_block(self, frequency: float = 1.0) -> Block:
        self.last_number += 1
        return Block(self.last_number, frequency)
