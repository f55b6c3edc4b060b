"""Jump threading: a test of a value that was just merged is made on each incoming path that decides it.

So `if (find(x) != null)` after inlining goes from each return straight to its side, and keeps what it knew there.
"""

from collections.abc import Iterator

from samovar.compiler.graph import operations as op
from samovar.compiler.graph.nodes import Node
from samovar.compiler.parser.builder import Path, PathEnds
from samovar.compiler.parser.merging import Edge, Values, merge
from samovar.compiler.parser.scope import Parse, Scope

KNOWN = (op.CONSTANT, op.OBJECT)


def threaded(parse: Parse, operands: int) -> Parse:
    """Wrap the parser of a branch or a switch."""

    def parse_on_each_path(scope: Scope, operand: object) -> None:
        builder, here = scope.builder, scope.builder.suspend()
        if here.block.nodes or not here.block.phis:
            parse(scope, operand)
            return
        edges = list(_incoming(scope, here, scope.locals + scope.stack))
        deciding = [edge for edge in edges if _decides(edge, operands)]
        if len(edges) == 1 or not deciding:
            parse(scope, operand)
            return
        for edge in edges:
            edge.path.block.successors = []
        for group in (*([edge] for edge in deciding), [edge for edge in edges if not _decides(edge, operands)]):
            try:
                scope.set_values(merge(builder, group))
                scope.is_threading = True
                parse(scope, operand)
            except PathEnds:
                pass
        scope.is_threading = False

    return parse_on_each_path


def _incoming(scope: Scope, path: Path, values: Values) -> Iterator[Edge]:
    """Undo the merges that nothing has followed. One from before this scope may be in its callers' states."""
    block = path.block
    sources = scope.builder.merged.get(block)
    if sources is None or block.nodes or block.number < scope.first_number:
        yield Edge(path, values)
        return
    for position, source in enumerate(sources):
        chosen: dict[Node | None, Node] = {phi: phi.inputs[position] for phi in block.phis}
        yield from _incoming(scope, source, [chosen.get(value, value) for value in values])


def _decides(edge: Edge, operands: int) -> bool:
    return all(
        value is not None and (value.operation in KNOWN or (operands == 1 and value.non_null))
        for value in edge.values[-operands:]
    )
