"""The table of expansions, and what they share. One that cannot help gives DECLINED."""

from collections.abc import Callable

from samovar.compiler.graph import operations as op
from samovar.compiler.graph.entities import JavaClass
from samovar.compiler.graph.nodes import INT, VOID, Node
from samovar.compiler.parser import unsafe
from samovar.compiler.parser.builder import Builder
from samovar.compiler.parser.unsafe import Expansion

DECLINED = Node(0, op.CONSTANT, VOID, [])
EXPANSIONS: dict[str, Expansion] = dict(unsafe.EXPANSIONS)


def expands(*keys: str) -> Callable[[Expansion], Expansion]:
    def register(expansion: Expansion) -> Expansion:
        EXPANSIONS.update(dict.fromkeys(keys, expansion))
        return expansion

    return register


def known_class(mirror: Node) -> JavaClass | None:
    klass: JavaClass | None = mirror.data.mirrored if mirror.operation is op.OBJECT else None
    return klass


def truth(builder: Builder, holds: bool) -> Node:
    return builder.constant(INT, int(holds))
