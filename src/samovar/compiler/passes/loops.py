"""Optimizes each loop, inner ones first, so that what leaves one can leave the next."""

from samovar.compiler.graph.nodes import LONG, Graph
from samovar.compiler.passes.bodies import Body
from samovar.compiler.passes.cleanup import clean_up
from samovar.compiler.passes.counted import Predicates, find_counter, move_poll_out
from samovar.compiler.passes.invariants import hoist_invariants


def optimize_loops(graph: Graph) -> None:
    for loop in reversed(graph.loops):
        body = Body(graph, loop)
        if not body.latches or body.always_calls():
            body.header.nodes.remove(body.poll)
            continue
        hoist_invariants(body)
        counter = find_counter(body)
        if counter is not None and body.may_speculate:
            Predicates(body, counter).hoist()
            move_poll_out(body, counter)
        elif (counter := counter or find_counter(body, LONG)) and not counter.may_overflow:
            move_poll_out(body, counter)
    if graph.loops:
        clean_up(graph)
