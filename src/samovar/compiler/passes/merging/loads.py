"""A value assembled from neighbouring loads becomes one wide load, or a few.

A forward scan describes each value as loads placed at shifts. The wide load takes the place of the first load that it
covers, so no check or store may lie between them. Any other use of a narrow load reads its part of the wide one, which
keeps a racing program from seeing two values for one read.
"""

from collections.abc import Hashable
from functools import reduce
from typing import NamedTuple

from samovar.compiler.graph import operations as op
from samovar.compiler.graph.nodes import INT, LONG, Block, Graph, Node
from samovar.compiler.graph.operations import Ordering
from samovar.compiler.parser.arithmetic import WIDTHS
from samovar.compiler.passes.cleanup import Replacements
from samovar.compiler.passes.merging.places import (
    ANY_MEMORY,
    LOADS,
    RAW,
    STORES,
    is_mergeable,
    memory_of,
    place_of,
    size_of,
    step_of,
)
from samovar.compiler.passes.merging.words import Writer, cut_into_words, order_of
from samovar.spec.layout import KIND_SHIFTS, Kind

UNIONS = frozenset((op.OR, op.ADD, op.XOR))  # They agree when no bit is set in both operands.


class Assembly(NamedTuple):
    """A value that is zero apart from these loads."""

    shifts: dict[Node, int]
    signed: bool  # The sign of the highest load fills the bits above it.

    @property
    def top(self) -> int:
        return max((shift + 8 * size_of(load) for load, shift in self.shifts.items()), default=0)

    @property
    def mask(self) -> int:
        """The bits that may be set."""
        return sum(_bits_of(*piece) for piece in self.shifts.items()) | (-1 << self.top if self.signed else 0)


def _bits_of(load: Node, shift: int) -> int:
    return ((1 << 8 * size_of(load)) - 1) << shift


def merge_loads(graph: Graph, block: Block, replacements: Replacements) -> bool:
    """Give whether anything changed."""
    assemblies: dict[Node, Assembly] = {}
    roots = []
    for node in block.nodes:
        if node.operation in LOADS:
            if is_mergeable(node):
                assemblies[node] = Assembly({node: 0}, node.data.kind is not Kind.CHAR)
        elif not assemblies.keys().isdisjoint(node.inputs) and (assembly := _assemble(node, assemblies)):
            assemblies[node] = assembly
            if node.operation in UNIONS and len(assembly.shifts) > 1:
                roots.append(node)
    if not roots:
        return False
    merger = Merger(graph, block, replacements)
    for root in reversed(roots):
        merger.merge(root, assemblies[root])
    block.nodes = [new for node in block.nodes for new in merger.edits.get(node, (node,))]
    return bool(merger.edits)


def _assemble(node: Node, assemblies: dict[Node, Assembly]) -> Assembly | None:
    if node.kind is not INT and node.kind is not LONG:
        return None
    operation, width = node.operation, WIDTHS[node.kind]
    if operation in UNIONS:
        left, right = (Assembly({}, False) if _is_zero(part) else assemblies.get(part) for part in node.inputs)
        if not left or not right or left.mask & right.mask or not left.shifts.keys().isdisjoint(right.shifts):
            return None
        return Assembly(left.shifts | right.shifts, left.signed or right.signed)
    value, operand = assemblies.get(node.inputs[0]), node.inputs[-1]
    if value is None:
        return None
    if operation is op.CONVERT or operation is op.NARROW:
        kept = WIDTHS[INT] if operation is op.CONVERT else 8 << KIND_SHIFTS[node.data]
        fits = value.top <= kept and node.data is not Kind.CHAR
        return Assembly(value.shifts, value.signed or value.top == kept) if fits else None
    if operation is op.SHIFT_LEFT and operand.operation is op.CONSTANT:
        moved = Assembly({load: shift + operand.data % width for load, shift in value.shifts.items()}, value.signed)
        return moved if moved.top <= width else None
    if operation is op.AND and operand.operation is op.CONSTANT:
        unsigned = Assembly(value.shifts, False)
        return unsigned if (value.mask & operand.data ^ unsigned.mask) % (1 << width) == 0 else None
    return None


def _is_zero(node: Node) -> bool:
    return node.operation is op.CONSTANT and node.data == 0


class Merger:
    def __init__(self, graph: Graph, block: Block, replacements: Replacements) -> None:
        self.graph = graph
        self.replacements = replacements
        self.edits: dict[Node, list[Node]] = {}
        self.nodes = block.nodes
        self.order = {node: position for position, node in enumerate(block.nodes)}

    def merge(self, root: Node, assembly: Assembly) -> None:
        """Outer values come first, so an inner one finds its loads taken."""
        if not self.edits.keys().isdisjoint(assembly.shifts):
            return
        origins: dict[Hashable, dict[int, Node]] = {}
        for load in assembly.shifts:
            origin, position = place_of(load)
            if origins.setdefault(origin, {}).setdefault(position, load) is not load:
                return

        def describe(group: list[Node]) -> bool | None:
            big_endian = order_of([assembly.shifts[load] for load in group], 8 * size_of(group[0]))
            return big_endian if big_endian is not None and self._are_together(group) else None

        words = [word for loads in origins.values() for word in cut_into_words(loads, describe)]
        if len(words) == len(assembly.shifts):
            return
        out = Writer(self.graph)
        parts = []
        for group, big_endian in words:
            if big_endian is None:
                value = out.mask(group[0], _bits_of(group[0], 0))
            else:
                value = self._load_word(group, big_endian)
            shift = min(assembly.shifts[load] for load in group)
            parts.append(out.shift(op.SHIFT_LEFT, out.unsigned(value, root.kind), shift))
        value = reduce(lambda left, right: out.emit(op.OR, root.kind, left, right), parts)
        above = WIDTHS[root.kind] - assembly.top if assembly.signed else 0
        self.replacements[root] = out.shift(op.SHIFT_RIGHT, out.shift(op.SHIFT_LEFT, value, above), above)
        self.edits[root] = out.nodes

    def _are_together(self, group: list[Node]) -> bool:
        """Whether all may happen when the first does: only other loads, and stores elsewhere, lie between."""
        positions = [self.order[load] for load in group]
        memories = {memory_of(load) for load in group}
        for node in self.nodes[min(positions) : max(positions)]:
            memory = memory_of(node)
            if node.operation in LOADS and node.data.ordering is Ordering.PLAIN:
                continue
            if memory == ANY_MEMORY or (node.operation in STORES and (memory in memories or group[0].operation in RAW)):
                return False
        return True

    def _load_word(self, group: list[Node], big_endian: bool) -> Node:
        first = min(group, key=self.order.__getitem__)
        out = Writer(self.graph)
        word = out.reordered(out.access(first, -group.index(first) * step_of(first), len(group)), group, big_endian)
        for position, load in enumerate(group[::-1] if big_endian else group):
            part = out.convert(out.shift(op.SHIFT_RIGHT_UNSIGNED, word, 8 * size_of(load) * position), INT)
            if load.data.kind is not INT:
                part = out.emit(op.NARROW, INT, part, data=load.data.kind)
            self.replacements[load] = part
            self.edits[load] = []
        self.edits[first] = out.nodes
        return word
