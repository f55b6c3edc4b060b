"""Optimizes each loop, inner ones first, so that what leaves one can leave the next."""

from samovar.compiler.graph.nodes import Graph
from samovar.compiler.passes.bodies import Body
from samovar.compiler.passes.cleanup import clean_up
from samovar.compiler.passes.counters import find_counter
from samovar.compiler.passes.cursors import carry_cursors
from samovar.compiler.passes.invariants import hoist_invariants, is_tied_to_safepoints
from samovar.compiler.passes.predicates import Predicates
from samovar.compiler.passes.strips import move_poll_out


def optimize_loops(graph: Graph) -> None:
    for loop in reversed(graph.loops):
        body = Body(graph, loop)
        if not body.latches or body.always_calls():
            body.header.nodes.remove(body.poll)
            continue
        if replacements := carry_cursors(body, hoist_invariants(body)):
            clean_up(graph, replacements)
            body = Body(graph, loop)
        counter = find_counter(body)
        if counter is not None and body.may_speculate:
            Predicates(body, counter).hoist()
        if counter is not None and (body.may_speculate or not counter.may_overflow):
            move_poll_out(body, counter)
        if not body.has_safepoints and any(map(is_tied_to_safepoints, body.inside)):
            hoist_invariants(body)
    if graph.loops:
        clean_up(graph)
