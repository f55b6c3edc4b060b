"""From a method to an optimized graph: the parser, then a table of passes."""

from collections.abc import Callable

from samovar.compiler.graph.entities import JavaMethod
from samovar.compiler.graph.nodes import Graph
from samovar.compiler.graph.text import show
from samovar.compiler.oracle import Oracle
from samovar.compiler.parser.entry import parse
from samovar.compiler.passes.cleanup import clean_up
from samovar.compiler.passes.escape import remove_allocations
from samovar.compiler.passes.loops import optimize_loops
from samovar.spec.questions import WHOLE_METHOD

Dump = Callable[[str, str], None]  # Receives the name of a stage, and the method's text after it.

PASSES: dict[str, Callable[[Graph], None]] = {
    "clean-up": clean_up,
    "escape analysis": remove_allocations,
    # After escape analysis, which turns an iterator's cursor into a counter.
    "loops": optimize_loops,
}


def build_graph(method: JavaMethod, bci: int, oracle: Oracle, portable: bool, dump: Dump | None = None) -> Graph:
    graph = parse(method, bci, oracle, portable)
    for name, run in PASSES.items():
        run(graph)
        if dump:
            dump(name, show(graph))
    if bci == WHOLE_METHOD:
        method.compiled_size = sum(len(block.nodes) + 1 for block in graph.blocks)
    return graph
