"""Keeps a monitor from one synchronized call to the next, as in a chain of appends to a StringBuffer.

Nothing between the two may have a frame state, since the interpreter would then take the monitor to be free.
"""

from samovar.compiler.graph import operations as op
from samovar.compiler.graph.nodes import Graph, Node


def join_locks(graph: Graph) -> None:
    for block in graph.blocks:
        unlock: Node | None = None
        dropped = []
        for node in block.nodes:
            if unlock is not None and node.operation is op.LOCK and node.inputs == unlock.inputs:
                dropped += [unlock, node]
            if node.state is not None:
                unlock = None
            elif node.operation is op.UNLOCK:
                unlock = node
        if dropped:
            block.nodes = [node for node in block.nodes if node not in dropped]
