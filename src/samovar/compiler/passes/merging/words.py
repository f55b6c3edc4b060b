"""Cutting neighbouring accesses into words of 8, 4 or 2 bytes, and building the nodes that move a word."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from samovar.compiler.graph import operations as op
from samovar.compiler.graph.nodes import INT, LONG, VOID, Graph, Node
from samovar.compiler.graph.operations import Access, Operation, Packed
from samovar.compiler.parser.arithmetic import WIDTHS, wrapped
from samovar.compiler.passes.merging.places import FIELDS, RAW, size_of, step_of
from samovar.spec.layout import Kind

T = TypeVar("T")

WORD_KINDS = {8: LONG, 4: INT, 2: Kind.CHAR}


def cut_into_words(
    accesses: dict[int, Node], describe: Callable[[list[Node]], T | None]
) -> Iterator[tuple[list[Node], T | None]]:
    """Group accesses, given by position, into the widest words that `describe` accepts. The rest come alone."""
    positions = sorted(accesses)
    start = 0
    while start < len(positions):
        first = accesses[positions[start]]
        group, description = [first], None
        for size in WORD_KINDS:
            count = size // size_of(first)
            wanted = [positions[start] + index * step_of(first) for index in range(count)]
            if count > 1 and positions[start : start + count] == wanted:
                candidates = [accesses[position] for position in wanted]
                if (description := describe(candidates)) is not None:
                    group = candidates
                    break
        yield group, description
        start += len(group)


def order_of(shifts: Sequence[int], bits: int) -> bool | None:
    """Whether pieces at these shifts, by rising address, are big-endian. None if they are not adjacent in order."""
    rising = list(range(min(shifts), min(shifts) + bits * len(shifts), bits))
    return False if list(shifts) == rising else True if list(shifts) == rising[::-1] else None


class Writer:
    """Collects new nodes, for the caller to put in a block."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.nodes: list[Node] = []

    def emit(self, operation: Operation, kind: Kind, *inputs: Node, data: object = None) -> Node:
        self.nodes.append(self.graph.new_node(operation, kind, list(inputs), data))
        return self.nodes[-1]

    def constant(self, kind: Kind, value: int) -> Node:
        return self.graph.new_node(op.CONSTANT, kind, [], wrapped(value, WIDTHS[kind]))

    def add(self, value: Node, amount: int) -> Node:
        return self.emit(op.ADD, value.kind, value, self.constant(value.kind, amount)) if amount else value

    def shift(self, operation: Operation, value: Node, distance: int) -> Node:
        return self.emit(operation, value.kind, value, self.constant(INT, distance)) if distance else value

    def mask(self, value: Node, mask: int) -> Node:
        return self.emit(op.AND, value.kind, value, self.constant(value.kind, mask))

    def convert(self, value: Node, kind: Kind) -> Node:
        return value if value.kind is kind else self.emit(op.CONVERT, kind, value)

    def unsigned(self, value: Node, kind: Kind) -> Node:
        """Convert without extending the sign."""
        converted = self.convert(value, kind)
        return self.mask(converted, (1 << WIDTHS[INT]) - 1) if value.kind is INT and kind is LONG else converted

    def reordered(self, word: Node, group: list[Node], big_endian: bool) -> Node:
        """Turn the pieces of a word from an order into the platform's, or back."""
        if big_endian == self.graph.settings.platform.is_big_endian:
            return word
        size, total = size_of(group[0]), size_of(group[0]) * len(group)
        if size == 1:
            return self.emit(op.SWAP_BYTES, word.kind, word, data=WORD_KINDS[total])
        while size < total:
            lower = sum(((1 << 8 * size) - 1) << 8 * start for start in range(0, total, 2 * size))
            raised = self.shift(op.SHIFT_LEFT, self.mask(word, lower), 8 * size)
            lowered = self.mask(self.shift(op.SHIFT_RIGHT_UNSIGNED, word, 8 * size), lower)
            word = self.emit(op.OR, word.kind, raised, lowered)
            size *= 2
        return word

    def access(self, model: Node, distance: int, count: int, value: Node | None = None) -> Node:
        """Load, or store `value`, over `count` neighbours that start at a distance from the model's position."""
        holder, word = model.inputs[0], WORD_KINDS[size_of(model) * count]
        if model.operation in FIELDS:
            place, offset = [holder], model.data.offset + distance
        else:
            place, offset = [holder, self.add(model.inputs[1], distance)], 0
        is_raw = model.operation in RAW
        data = Access(word, reach=model.data.reach) if is_raw else Packed(word, model.data.kind, offset)
        if value is None:
            return self.emit(
                op.LOAD_RAW if is_raw else op.LOAD_PACKED, LONG if word is LONG else INT, *place, data=data
            )
        return self.emit(op.STORE_RAW if is_raw else op.STORE_PACKED, VOID, *place, value, data=data)
