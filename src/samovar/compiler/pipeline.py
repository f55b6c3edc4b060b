"""From a method to an optimized graph: the parser, then a table of passes."""

from collections.abc import Callable, Iterator

from samovar.compiler.graph.entities import JavaMethod
from samovar.compiler.graph.nodes import Graph
from samovar.compiler.graph.text import show
from samovar.compiler.oracle import Oracle
from samovar.compiler.parser.entry import parse
from samovar.compiler.passes.cleanup import clean_up
from samovar.compiler.passes.escape import remove_allocations
from samovar.compiler.passes.locks import join_locks
from samovar.compiler.passes.loops import optimize_loops
from samovar.compiler.passes.merging.accesses import merge_accesses
from samovar.compiler.passes.object_phis import split_object_phis
from samovar.compiler.passes.sinking import sink_allocations
from samovar.compiler.passes.stress import shuffle_placement
from samovar.compiler.passes.unrolling import unroll_short_loops
from samovar.compiler.passes.value_phis import split_value_phis
from samovar.compiler.settings import Settings
from samovar.spec.questions import WHOLE_METHOD

Dump = Callable[[str, str], None]  # Receives the name of a stage, and the method's text after it.

PASSES: dict[str, Callable[[Graph], None]] = {
    "clean-up": clean_up,
    "value phis": split_value_phis,
    "object phis": split_object_phis,
    "escape analysis": remove_allocations,
    "partial escapes": sink_allocations,
    "locks": join_locks,
    "unrolling": unroll_short_loops,
    # After escape analysis, which turns an iterator's cursor into a counter.
    "loops": optimize_loops,
    # Late, because no optimization understands a packed access.
    "merging": merge_accesses,
    "placement": shuffle_placement,
}


def run_passes(graph: Graph, oracle: Oracle, settings: Settings) -> Iterator[str]:
    """Yield the name of each pass once it has run."""
    graph.settings = settings
    graph.has_trapped = lambda state, reason: oracle.profile(state.method).has_trapped(state.bci, reason)
    for name, run in PASSES.items():
        run(graph)
        yield name


def build_graph(
    method: JavaMethod,
    bci: int,
    oracle: Oracle,
    portable: bool,
    settings: Settings,
    dump: Dump | None = None,
    thorough: bool = False,
) -> Graph:
    graph = parse(method, bci, oracle, portable, thorough=thorough)
    for name in run_passes(graph, oracle, settings):
        if dump:
            dump(name, show(graph))
    if bci == WHOLE_METHOD and not thorough:
        method.compiled_size = sum(len(block.nodes) + 1 for block in graph.blocks)
    return graph
