"""Where paths meet: phis for the values that differ, and the facts that all of them share."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from samovar.compiler.graph import operations as op
from samovar.compiler.graph.entities import JavaClass
from samovar.compiler.graph.nodes import INT, REFERENCE, Block, Node
from samovar.compiler.parser.arithmetic import bounds
from samovar.compiler.parser.builder import Builder, Path, PathEnds

Values = list[Node | None]


class Edge(NamedTuple):
    path: Path
    values: Values


class Header(NamedTuple):
    """A block that edges may reach after it has been parsed."""

    block: Block
    phis: list[tuple[int, Node]]  # Each with its slot.


def merge(builder: Builder, edges: Sequence[Edge]) -> Values:
    """Go on where the edges meet, and give the values there."""
    if not edges:
        raise PathEnds
    first = edges[0].path
    if len(edges) == 1:
        builder.resume(first)
        return edges[0].values
    dominators, memory, checkpoint, frequency = first.dominators, first.memory, first.checkpoint, 0.0
    for path, _ in edges:
        dominators &= path.dominators
        frequency += path.block.frequency
        if memory and path is not first:
            memory = {place: value for place, value in memory.items() if path.memory.get(place) is value}
        if path.checkpoint is not checkpoint:
            checkpoint = None
    builder.memory, builder.checkpoint = memory, checkpoint
    merged = builder.new_path(frequency, dominators)
    for path, _ in edges:
        builder.jump(path.block, merged.block)
    builder.merged[merged.block] = [path for path, _ in edges]
    values: Values = []
    for column in zip(*[edge.values for edge in edges], strict=True):
        value = column[0]
        if None in column:
            value = None
        elif column.count(value) < len(column):
            value = builder.graph.new_node(op.PHI, value.kind, list(column))
            merged.block.phis.append(value)
            if value.kind is REFERENCE:
                _give_common_type(builder, value, edges)
            elif value.kind is INT:
                lows, highs = zip(*map(bounds, value.inputs), strict=True)
                value.data = (min(lows), max(highs))
        values.append(value)
    builder.resume(merged)
    return values


def _give_common_type(builder: Builder, phi: Node, edges: Sequence[Edge]) -> None:
    types = set()
    phi.non_null = True
    for value, edge in zip(phi.inputs, edges, strict=True):
        builder.dominators = edge.path.dominators
        builder.escape([value])
        phi.non_null &= builder.is_non_null(value)
        if value is not builder.null:
            types.add(builder.type_of(value))
    if len(types) == 1:
        phi.klass, phi.exact = types.pop()
    else:
        phi.klass = _common_superclass([klass for klass, _ in types])


def _common_superclass(classes: list[JavaClass | None]) -> JavaClass | None:
    known = [klass for klass in classes if klass is not None]
    if len(known) < len(classes):
        return None
    common: JavaClass | None = min(known, key=lambda klass: (len(klass.supertypes), klass.name))
    while common is not None and not all(klass.is_subtype_of(common) for klass in known):
        common = common.superclass
    return common


def open_header(
    builder: Builder, values: Values, changing: Collection[int], frequency: float, dominators: int
) -> Header:
    """Go on in a new block, having replaced the values in the changing slots with its phis."""
    builder.escape(filter(None, values))  # What only the callers hold is out of the loop's reach.
    builder.note_effect()
    path = builder.new_path(frequency, dominators)
    builder.jump(builder.block, path.block)
    builder.resume(path)
    header = Header(path.block, [])
    for slot, value in enumerate(values):
        if value is not None and slot in changing:
            values[slot] = phi = builder.graph.new_node(op.PHI, value.kind, [value])
            path.block.phis.append(phi)
            header.phis.append((slot, phi))
    return header


def jump_back(builder: Builder, header: Header, values: Values) -> None:
    builder.jump(builder.block, header.block)
    for slot, phi in header.phis:
        value = values[slot]
        assert value is not None
        phi.inputs.append(value)


class Choice:
    """Alternative ways to compute one value, which meet again."""

    def __init__(self, builder: Builder) -> None:
        self._builder = builder
        self._edges: list[Edge] = []
        self._is_exhausted = False

    def when(self, condition: Node, probability: float, compute: Callable[[], Node | None]) -> None:
        """Compute it this way if the condition holds. The builder is left on the path where it does not."""
        builder = self._builder
        if self._is_exhausted or condition is builder.false:
            return
        self._is_exhausted = condition is builder.true
        rest = None if self._is_exhausted else builder.branch(condition, probability)
        try:
            value = compute()
            self._edges.append(Edge(builder.suspend(), [value]))
        except PathEnds:
            pass
        if rest is not None:
            builder.resume(rest)

    def otherwise(self, compute: Callable[[], Node | None]) -> Node | None:
        self.when(self._builder.true, 1.0, compute)
        return merge(self._builder, self._edges)[0]
