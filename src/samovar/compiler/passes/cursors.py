"""Carries a field that a loop both reads and writes, such as a buffer's position, from one iteration to the next.

Its loads become phis, so it can be seen to be a counter. Its stores stay, so memory is always right.
"""

from samovar.compiler.graph import operations as op
from samovar.compiler.graph.nodes import Block, Node
from samovar.compiler.passes.bodies import Body
from samovar.compiler.passes.cleanup import Replacements

MOST_CURSORS = 4  # Each takes a register throughout the loop.


def carry_cursors(body: Body, loads: list[Node]) -> Replacements:
    """Each load is of an integer, and would be safe before the loop."""
    replacements: Replacements = {}
    places = {(load.inputs[0], load.data.offset): load for load in loads}
    for load in [load for load in places.values() if _has_one_holder(body, load)][:MOST_CURSORS]:
        _carry(body, load, replacements)
    return replacements


def _is_same_field(node: Node, load: Node) -> bool:
    is_access = node.operation is op.LOAD_FIELD or node.operation is op.STORE_FIELD
    return is_access and (node.data.offset, node.data.kind) == (load.data.offset, load.data.kind)


def _has_one_holder(body: Body, load: Node) -> bool:
    """Whether each store that might change the field is known either to or not to."""
    stores = [node for node in body.inside if node.operation is op.STORE_FIELD and _is_same_field(node, load)]
    holders = {store.inputs[0] for store in stores if store.data.name == load.data.name}
    return {holder for holder in holders if holder not in body.inside or holder.operation is not op.NEW_OBJECT} == {
        load.inputs[0]
    }


def _carry(body: Body, load: Node, replacements: Replacements) -> None:
    holder = load.inputs[0]
    at_end: dict[Block, Node] = {body.preheader: body.before(op.LOAD_FIELD, load.kind, holder, data=load.data)}
    phis: dict[Block, Node] = {}
    for block in body.blocks:
        arriving = {at_end.get(predecessor) for predecessor in block.predecessors}
        value = arriving.pop()
        if arriving or value is None:
            value = phis[block] = body.graph.new_node(op.PHI, load.kind, [])
            block.phis.append(value)
        for node in block.nodes:
            if _is_same_field(node, load) and node.inputs[0] is holder:
                if node.operation is op.STORE_FIELD:
                    value = node.inputs[1]
                elif node.data.ordering is load.data.ordering:
                    replacements[node] = value
        at_end[block] = value
    for block, phi in phis.items():
        phi.inputs = [at_end[predecessor] for predecessor in block.predecessors]
