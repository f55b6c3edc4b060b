"""Sends an exception to its handler, through the inlined scopes. One that has never run is left to the interpreter."""

from samovar.compiler.graph import operations as op
from samovar.compiler.graph.nodes import VOID, Node
from samovar.compiler.graph.operations import Trap
from samovar.compiler.parser.scope import Scope
from samovar.compiler.parser.types import has_type
from samovar.compiler.profile import HANDLER
from samovar.spec.traps import Reason

CATCH_PROBABILITY = 0.8


def expects_exceptions(innermost: Scope) -> bool:
    """Whether the current instruction has thrown to a handler or a monitor in any of its scopes."""
    scope: Scope | None = innermost
    while scope is not None:
        handlers = scope.instruction.handlers
        if (handlers or scope.monitor is not None) and scope.has_trapped(Reason.EXCEPTION):
            return True
        if any(scope.profile.count(target, HANDLER) for _, target in handlers):
            return True
        scope = scope.caller
    return False


def throw(innermost: Scope, exception: Node) -> None:
    """End the current path by throwing an object that is not null."""
    builder = innermost.builder
    scope: Scope | None = innermost
    while scope is not None:
        if _offer_to_handlers(scope, exception):
            return
        scope.release_monitor()
        scope = scope.caller
    builder.block.end = builder.graph.new_node(op.UNWIND, VOID, [exception])


def _offer_to_handlers(scope: Scope, exception: Node) -> bool:
    """Return whether every path has ended. Otherwise the builder is on the one where nothing caught it."""
    builder = scope.builder
    for catch_type, target in scope.instruction.handlers:
        matches = builder.true
        if catch_type:
            klass = builder.oracle.klass(scope.method.holder, catch_type)
            if klass is None:
                state = scope.state_at(scope.instruction, [], in_progress=True)
                builder.deoptimize(state, Trap(Reason.UNRESOLVED, invalidates=True), exception)
                return True
            matches = has_type(builder, exception, klass)
        if matches is builder.true:
            _enter_handler(scope, target, exception)
            return True
        if matches is not builder.false:
            uncaught = builder.branch(matches, CATCH_PROBABILITY)
            _enter_handler(scope, target, exception)
            builder.resume(uncaught)
    return False


def _enter_handler(scope: Scope, bci: int, exception: Node) -> None:
    if scope.profile.count(bci, HANDLER) or scope.profile.has_trapped(bci, Reason.EXCEPTION):
        scope.go_to(bci, [exception])
    else:
        state = scope.state_at(scope.analysis.spans[bci].instructions[0], [exception])
        scope.builder.deoptimize(state, Trap(Reason.EXCEPTION, invalidates=True))
