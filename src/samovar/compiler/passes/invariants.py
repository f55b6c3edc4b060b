"""Moves what does not change in a loop to before it: arithmetic, loads, and the guards that protect them.

No edge ties a load to its checks. Instead an unchanging condition that stays in the loop *pins* the values that it
tests, and nothing that could fault on a pinned value moves.
"""

from samovar.compiler.graph import operations as op
from samovar.compiler.graph.nodes import INT, LONG, Node
from samovar.compiler.graph.operations import Ordering
from samovar.compiler.passes.bodies import UNORDERED, Body, alias_of

LEAST_SHARE = 0.3  # Of the iterations, for a block's code to be worth a register throughout the loop.
DEEPEST_CONDITION = 3
MAY_FAULT = frozenset(
    (
        *(op.LOAD_FIELD, op.LOAD_ELEMENT, op.LOAD_CLASS, op.ARRAY_LENGTH, op.INSTANCE_OF, op.CAN_STORE),
        *(op.CLASS_OF_MIRROR, op.DIVIDE, op.REMAINDER, op.PURE_INTRINSIC),
    )
)


def hoist_invariants(body: Body) -> list[Node]:
    """Give the loads of integer fields that only the loop's own stores keep in it."""
    cursors = []
    inside = body.inside
    varying = set(inside)  # An unchanging node leaves this, whether or not it moves.
    pinned: set[Node] = set()
    for block in body.blocks:
        is_frequent = block.frequency >= LEAST_SHARE * body.header.frequency
        kept = []
        for node in block.nodes:
            inputs = node.inputs
            if not varying.isdisjoint(inputs):
                kept.append(node)
            elif node.operation is op.GUARD:
                is_likely = block in body.always_run or (is_frequent and _is_untested(inputs[0], pinned))
                if body.may_speculate and is_likely and inputs[0] not in inside:
                    body.require(inputs[0])
                else:
                    kept.append(node)
                    _pin(inputs, pinned)
            elif not _is_unchanging(body, node):
                kept.append(node)
                if is_frequent and _is_cursor(body, node) and inputs[0] not in inside and inputs[0] not in pinned:
                    cursors.append(node)
            else:
                varying.remove(node)
                if (
                    is_frequent
                    and inside.isdisjoint(inputs)
                    and (node.operation not in MAY_FAULT or pinned.isdisjoint(_tested_for(node)))
                ):
                    inside.remove(node)
                    body.preheader.nodes.append(node)
                else:
                    kept.append(node)
        block.nodes = kept
        if varying.isdisjoint(block.end.inputs):
            _pin(block.end.inputs, pinned)
    return cursors


def _is_cursor(body: Body, node: Node) -> bool:
    is_plain_load = node.operation is op.LOAD_FIELD and node.data.ordering is Ordering.PLAIN
    return is_plain_load and node.data.kind in (INT, LONG) and not body.changes_any_memory


def _tested_for(node: Node) -> list[Node]:
    """What a check that protects the node may test. A new array's range is checked against its length's own node."""
    first = node.inputs[:1]
    return node.inputs + first[0].inputs if first and first[0].operation is op.NEW_ARRAY else node.inputs


def _is_unchanging(body: Body, node: Node) -> bool:
    operation = node.operation
    if is_tied_to_safepoints(node) and (body.has_safepoints or operation is op.KEEP_ALIVE):
        return not body.has_safepoints
    if operation is op.READING_INTRINSIC:
        return not node.inputs and not body.changes_the_thread  # It reads only the thread.
    if operation is not op.LOAD_FIELD and operation is not op.LOAD_ELEMENT:
        return operation.pure
    is_safe_from_calls = node.data.immutable or not body.changes_any_memory
    return is_safe_from_calls and node.data.ordering in UNORDERED and alias_of(node) not in body.stored


def is_tied_to_safepoints(node: Node) -> bool:
    """Whether doing it once does for all the iterations between two safepoints."""
    if node.operation is op.KEEP_ALIVE:
        return not node.data
    return node.operation is op.LOAD_FIELD and node.data.ordering is Ordering.FLEETING


def _is_untested(node: Node, pinned: set[Node], depth: int = DEEPEST_CONDITION) -> bool:
    """Whether no branch in the loop seems to be there to keep a guard on this from failing."""
    if node in pinned:
        return False
    return not node.operation.pure or depth == 0 or all(_is_untested(each, pinned, depth - 1) for each in node.inputs)


def _pin(nodes: list[Node], pinned: set[Node]) -> None:
    """A constant counts where nothing else is tested, as when escape analysis has found a field to be null."""
    for node in [node for node in nodes if node.operation is not op.CONSTANT] or nodes:
        if node not in pinned:
            pinned.add(node)
            if node.operation.pure:
                _pin(node.inputs, pinned)
