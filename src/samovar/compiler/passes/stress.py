"""-XX:+StressGCM: gives each node a random place among those that are legal, to expose code that relies on luck.

Within a block a node may pass any that it neither uses nor conflicts with. Arithmetic that cannot fault may also move
up into a block's only predecessor.
"""

from random import Random

from samovar.compiler.graph import operations as op
from samovar.compiler.graph.nodes import Block, Graph, Node
from samovar.compiler.passes.merging.places import ANY_MEMORY, STORES, memory_of
from samovar.compiler.passes.states import StateMapper
from samovar.compiler.rules.patterns import COMMUTATIVE, SHIFTS

NEVER_FAULT = COMMUTATIVE | SHIFTS | {op.SUBTRACT, op.NEGATE, op.CONVERT, op.NARROW, op.COMPARE, op.SELECT}
STAY_FIRST = (op.ENTER, op.CAUGHT)


def shuffle_placement(graph: Graph) -> None:
    if graph.settings.stress_seed is None:
        return
    random = Random(f"{graph.settings.stress_seed} {graph.method} {graph.entry_bci}")
    for block in reversed(graph.blocks):
        _hoist_some(block, random)
        nodes, block.nodes = block.nodes, []
        last = [nodes.pop()] if block.end.operation is op.CATCH else []
        for node in nodes:
            block.nodes.insert(random.randint(_earliest(node, block.nodes), len(block.nodes)), node)
        block.nodes += last


def _hoist_some(block: Block, random: Random) -> None:
    if len(block.predecessors) != 1 or block.predecessors[0].end.operation is op.CATCH:
        return
    staying = dict.fromkeys(block.phis)
    for node in block.nodes:
        if node.operation in NEVER_FAULT and staying.keys().isdisjoint(node.inputs) and random.getrandbits(1):
            block.predecessors[0].nodes.append(node)
        else:
            staying[node] = None
    block.nodes = [node for node in block.nodes if node in staying]


def _earliest(node: Node, placed: list[Node]) -> int:
    used = set(node.inputs)

    def note(value: Node) -> Node:
        used.add(value)
        return value

    if node.state is not None:
        StateMapper(note).state(node.state)
    position = len(placed)
    while position and placed[position - 1] not in used and _may_pass(node, placed[position - 1]):
        position -= 1
    return position


def _may_pass(node: Node, earlier: Node) -> bool:
    if earlier.operation in STAY_FIRST:
        return False
    if earlier.operation.pure or node.operation in NEVER_FAULT:
        return True
    memories = (memory_of(node), memory_of(earlier))
    if ANY_MEMORY in memories:
        return False  # A guard is among these, and may be what makes the node safe.
    return memories[0] != memories[1] or not (node.operation in STORES or earlier.operation in STORES)
