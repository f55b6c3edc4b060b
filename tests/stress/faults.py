"""The compiler's process, with faults added: `python faults.py SEED FAULT,… LIBRARY_FOLDER [SETTINGS…]`.

The first three must not change what a program does. The others are miscompilations, for a test to find.
"""

import gc
import os
import signal
import sys
from random import Random

from samovar.compiler import pipeline
from samovar.compiler.graph import operations as op
from samovar.compiler.graph.nodes import CONDITION, INT, VOID, Node, VirtualObject
from samovar.compiler.passes.stress import shuffle_placement
from samovar.spec.traps import Reason

DEATHS_PER_COMPILATION = 0.02


def faulty_compiler(vm, seed, *faults):
    """The option that makes a VM use it."""
    words = [sys.executable, __file__, seed, ",".join(faults), vm.home / "lib/server"]
    return f"-XX:CompilerProcessCommand={' '.join(map(str, words))}"


def nodes_of(graph):
    return [node for block in graph.blocks for node in (*block.nodes, block.end)]


def shuffle(graph, draw):
    """As -XX:+StressGCM, which would turn saved code off."""
    graph.settings = graph.settings._replace(stress_seed=str(draw.random()))
    shuffle_placement(graph)


def deoptimize(graph, draw):
    """Have guards fail for no reason, whenever the hash of an int in the frame has a chosen value."""
    for block in graph.blocks:
        nodes, block.nodes = block.nodes, []
        for node in nodes:
            values = node.state.values if node.operation is op.GUARD else []
            numbers = [value for value in values if isinstance(value, Node) and value.kind is INT]
            if numbers and draw.random() < 0.3:
                factor, bound = graph.constant(INT, draw.getrandbits(31) | 1), graph.constant(INT, 2**31 - 2**26)
                hashed = graph.new_node(op.MULTIPLY, INT, [draw.choice(numbers), factor])
                holds = graph.new_node(op.COMPARE, CONDITION, [hashed, bound], "slt")
                guard = graph.new_node(op.GUARD, VOID, [holds], op.Trap(Reason.INTRINSIC, False), node.state)
                block.nodes += [hashed, holds, guard]
            block.nodes.append(node)


def die(_graph, draw):
    """The alarm's signal kills the process a moment later, wherever it then is."""
    if draw.random() < DEATHS_PER_COMPILATION:
        signal.setitimer(signal.ITIMER_REAL, draw.uniform(0.0001, 0.03))


def inclusive_range_check(graph, _draw):
    for node in nodes_of(graph):
        if node.operation is op.COMPARE and node.data == "ult":
            node.data = "ule"


def forgotten_field(graph, _draw):
    """Deoptimization builds objects without their last field."""
    states = [scope for node in nodes_of(graph) if node.state for scope in node.state.scopes()]
    for virtual in {value for state in states for value in state.values if isinstance(value, VirtualObject)}:
        del virtual.fields[-1:]


def main(seed, names, *arguments):
    from samovar.compiler import server

    faults = {fault.__name__: fault for fault in (shuffle, deoptimize, die, inclusive_range_check, forgotten_field)}
    for name in names.split(","):
        pipeline.PASSES[name] = lambda graph, name=name: faults[name](graph, Random(f"{seed} {name} {graph.method}"))
    server.main(list(arguments))


if __name__ == "__main__":
    os.closerange(3, os.sysconf("SC_OPEN_MAX"))
    gc.disable()
    main(*sys.argv[1:])
