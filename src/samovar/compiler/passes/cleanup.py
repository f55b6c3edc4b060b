"""Puts blocks in order, removes phis that choose nothing, applies replacements, and deletes what nothing uses."""

from typing import Any

from samovar.compiler.graph import operations as op
from samovar.compiler.graph.nodes import FrameState, Graph, Node, VirtualObject
from samovar.compiler.graph.operations import Ordering
from samovar.compiler.ordering import reverse_postorder

Replacements = dict[Node, Node]
LOADS = (op.LOAD_FIELD, op.LOAD_RAW)


def order_blocks(graph: Graph) -> None:
    graph.blocks = reverse_postorder(graph.blocks[0])


def _final(node: Node, replacements: Replacements) -> Node:
    while node in replacements:
        node = replacements[node]
    return node


def _replace_trivial_phis(graph: Graph, replacements: Replacements) -> None:
    phis = [phi for block in graph.blocks for phi in block.phis]
    while True:
        remaining = []
        for phi in phis:
            sources = {_final(source, replacements) for source in phi.inputs} - {phi}
            if len(sources) == 1:
                replacements[phi] = sources.pop()
            else:
                remaining.append(phi)
        if len(remaining) == len(phis):
            return
        phis = remaining


def _is_needed(node: Node, replacements: Replacements) -> bool:
    """Whether a node matters even if its value does not. Escape analysis decides for allocations."""
    operation = node.operation
    if operation is op.GUARD:
        condition = replacements.get(node.inputs[0], node.inputs[0])
        return condition.operation is not op.CONSTANT or not condition.data
    if operation in LOADS:
        return node.data.ordering is not Ordering.PLAIN
    return not operation.removable or node.state is not None


def clean_up(graph: Graph, replacements: Replacements | None = None) -> None:
    replacements = replacements or {}
    order_blocks(graph)
    _replace_trivial_phis(graph, replacements)
    replacements = {node: _final(node, replacements) for node in replacements}
    pending: list[Any] = [block.end for block in graph.blocks]
    pending += [node for block in graph.blocks for node in block.nodes if _is_needed(node, replacements)]
    live: set[Any] = {None}
    while pending:
        item = pending.pop()
        if item in live:
            continue
        live.add(item)
        if type(item) is Node:
            if replacements:
                item.inputs = [replacements.get(value, value) for value in item.inputs]
            pending += item.inputs
            if item.state is not None:
                pending.append(item.state)
        else:
            pending += _replace_within(item, replacements)
    for block in graph.blocks:
        block.phis = [phi for phi in block.phis if phi in live]
        block.nodes = [node for node in block.nodes if node in live]


def _replace_within(item: FrameState | VirtualObject, replacements: dict[Any, Any]) -> list[Any]:
    """Give what the item refers to afterwards."""
    if isinstance(item, VirtualObject):
        item.fields = [(offset, kind, replacements.get(value, value)) for offset, kind, value in item.fields]
        return [value for _, _, value in item.fields]
    if replacements:
        item.values = [replacements.get(value, value) for value in item.values]
        item.monitor = replacements.get(item.monitor, item.monitor)
    return [*filter(None, item.values), item.monitor, item.caller]
