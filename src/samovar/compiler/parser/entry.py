"""Starts a graph: at the top of a method, or at one loop's header with the values of a running frame."""

from functools import partial

from samovar.compiler.bytecode.analysis import Analysis
from samovar.compiler.bytecode.liveness import live_kinds
from samovar.compiler.graph import operations as op
from samovar.compiler.graph.entities import JavaMethod
from samovar.compiler.graph.nodes import REFERENCE, VOID, Graph, Node
from samovar.compiler.oracle import Oracle
from samovar.compiler.parser import twins
from samovar.compiler.parser.builder import Builder
from samovar.compiler.parser.opcodes import PARSERS
from samovar.compiler.parser.scope import Parse, Scope
from samovar.compiler.parser.types import declare
from samovar.compiler.profile import LOOP
from samovar.spec.layout import Kind
from samovar.spec.modifiers import ACC_STATIC, ACC_SYNCHRONIZED
from samovar.spec.questions import WHOLE_METHOD

MONITOR_SLOT = -1


def parse(
    method: JavaMethod, bci: int, oracle: Oracle, portable: bool, parsers: list[Parse] = PARSERS, thorough: bool = False
) -> Graph:
    graph = Graph(method, bci)
    graph.name_of(method)
    graph.is_thorough = thorough
    scope = Scope(Builder(graph, oracle, portable), method, parsers)
    profile = scope.profile
    hottest = max((profile.count(header.bci, LOOP) for header in scope.analysis.headers), default=0)
    scope.builder.peak_frequency = max(hottest / max(profile.invocations, 1), 1.0)
    if bci == WHOLE_METHOD:
        _parse_method(scope)
    else:
        _parse_loop(scope, bci)
    return graph


def _parameter(graph: Graph, position: int, kind: Kind) -> Node:
    parameter = graph.new_node(op.PARAMETER, kind, [], position)
    graph.parameters.append(parameter)
    return parameter


def _parse_method(scope: Scope) -> None:
    builder, method = scope.builder, scope.method
    receivers = 0 if method.flags & ACC_STATIC else 1
    for position, kind in enumerate(method.argument_kinds):
        parameter = _parameter(builder.graph, position, kind)
        if position < receivers:
            declare(parameter, method.holder).non_null = True
        elif kind is REFERENCE:
            declare(parameter, builder.oracle.argument_type(method, position - receivers))
    builder.emit(op.ENTER, VOID, [])
    arguments = builder.graph.parameters.copy()
    scope.twin = builder.oracle.twin(method)
    if scope.twin is not None:
        builder.scope = scope
        arguments = twins.receive(scope, scope.twin, arguments, partial(_parameter, builder.graph))
    scope.parse_call(arguments)


def _parse_loop(scope: Scope, bci: int) -> None:
    """Only the loop is compiled. The interpreter goes on after it, and asks for an outer loop if that is hot too."""
    graph, method = scope.builder.graph, scope.method
    if scope.analysis.spans[bci].order < 0:  # It lies in a handler that compiled code never reaches.
        scope.analysis = Analysis(method, scope.builder.oracle, bci)
        scope.reducible = scope.analysis.reducible
    header = scope.analysis.spans[bci]
    for slot, kind in live_kinds(header.instructions[0].live, method.max_locals).items():
        scope.locals[slot] = _parameter(graph, slot, kind)
    if method.flags & ACC_SYNCHRONIZED:
        scope.monitor = _parameter(graph, MONITOR_SLOT, REFERENCE)
        scope.monitor.non_null = True
    if header.body is not None and scope.analysis.reducible:
        scope.region = header.body
    else:
        scope.reducible = False
    scope.parse_from(header)
