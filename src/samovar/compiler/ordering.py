"""The order in which blocks are visited, whether of bytecode or of a graph."""

from collections.abc import Sequence
from typing import Protocol, Self, TypeVar


class Vertex(Protocol):
    @property
    def successors(self) -> Sequence[Self]: ...


V = TypeVar("V", bound=Vertex)


def reverse_postorder(entry: V) -> list[V]:
    """All that can be reached, each before its successors but along a back edge."""
    postorder = []
    seen = {entry}
    path = [(entry, reversed(entry.successors))]
    while path:
        for successor in path[-1][1]:
            if successor not in seen:
                seen.add(successor)
                path.append((successor, reversed(successor.successors)))
                break
        else:
            postorder.append(path.pop()[0])
    return postorder[::-1]
