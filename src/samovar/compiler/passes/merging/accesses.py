"""The merging pass. Checks go first, since they are what keeps the accesses apart."""

from samovar.compiler.graph.nodes import Graph
from samovar.compiler.passes.cleanup import Replacements, clean_up
from samovar.compiler.passes.merging.checks import merge_checks, widen_indexes
from samovar.compiler.passes.merging.loads import merge_loads
from samovar.compiler.passes.merging.stores import merge_stores

SMALLEST_BLOCK = 2


def merge_accesses(graph: Graph) -> None:
    if not graph.settings.merges_accesses:
        return
    replacements: Replacements = {}
    changed = False
    for block in graph.blocks:
        if len(block.nodes) >= SMALLEST_BLOCK:
            covers = merge_checks(graph, block)
            changed |= merge_loads(graph, block, replacements)
            changed |= merge_stores(graph, block)
            if covers:
                widen_indexes(graph, block, covers)
                changed = True
    if changed:
        clean_up(graph, replacements)
