"""The checks whose failure is an exception: null, range, cast and division.

A failure deoptimizes, so that the interpreter makes the exception with its message and stack trace. But a handler that
discards the exception cannot tell whether there was one, and once a check has failed it just branches there.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from samovar.compiler.graph.nodes import Node
from samovar.compiler.parser.builder import Builder, PathEnds
from samovar.compiler.profile import HANDLER
from samovar.spec.traps import Reason

if TYPE_CHECKING:
    from samovar.compiler.parser.scope import Scope

PASS_PROBABILITY = 0.9
THROWN = {
    Reason.NULL: ("java/lang/NullPointerException",),
    Reason.RANGE: ("java/lang/ArrayIndexOutOfBoundsException", "java/lang/IndexOutOfBoundsException"),
    Reason.CAST: ("java/lang/ClassCastException",),
    Reason.ARITHMETIC: ("java/lang/ArithmeticException",),
}
CATCH_THEM_ALL = ("java/lang/RuntimeException", "java/lang/Exception", "java/lang/Throwable")


class Catcher(NamedTuple):
    scopes: list[Scope]  # From the check's to the handler's.
    bci: int
    is_particular: bool  # It catches little else, so if it has run then such a check has probably failed.


def check(builder: Builder, condition: Node, reason: Reason) -> None:
    """Unless the condition holds, the current instruction throws what THROWN lists first for the reason."""
    catcher = None if condition is builder.true else _discarding_catcher(builder.scope, reason)
    if catcher is None or not catcher.scopes[-1].profile.count(catcher.bci, HANDLER):
        builder.guard(condition, reason)
    elif not catcher.is_particular and not builder.scope.has_trapped(reason):
        builder.speculate(condition, reason, invalidates=True)
    elif condition is builder.false:
        _go_to(builder, catcher)
        raise PathEnds
    else:
        failing = builder.branch(condition, PASS_PROBABILITY)
        passing = builder.suspend()
        builder.resume(failing)
        _go_to(builder, catcher)
        builder.resume(passing)


def _go_to(builder: Builder, catcher: Catcher) -> None:
    for scope in catcher.scopes[:-1]:
        scope.release_monitor()
    catcher.scopes[-1].go_to(catcher.bci, [builder.null])


def _discarding_catcher(innermost: Scope, reason: Reason) -> Catcher | None:
    if not innermost.instruction.handlers and not (innermost.caller_state and innermost.caller_state.catches):
        return None
    scopes = []
    scope: Scope | None = innermost
    while scope is not None:
        scopes.append(scope)
        for catch_type, bci in scope.instruction.handlers:
            klass = scope.builder.oracle.klass(scope.method.holder, catch_type) if catch_type else None
            if klass is None:
                return None
            if klass.is_boot and klass.name in THROWN[reason] + CATCH_THEM_ALL:
                handler = scope.analysis.spans[bci]
                is_usable = handler.discards_exception and handler in scope.span.successors
                return Catcher(scopes, bci, klass.name in THROWN[reason]) if is_usable else None
        scope = scope.caller
    return None
