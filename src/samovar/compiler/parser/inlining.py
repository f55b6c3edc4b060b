"""Which calls are inlined. A graph's size is what its compilation costs, so larger callees must be hotter."""

from typing import NamedTuple

from samovar.compiler.bytecode.analysis import analyse
from samovar.compiler.graph import operations as op
from samovar.compiler.graph.entities import JavaMethod
from samovar.compiler.graph.nodes import Node
from samovar.compiler.parser.scope import Scope
from samovar.compiler.profile import LOOP
from samovar.spec.questions import MemberTrait

FORCED = int(MemberTrait.FORCE_INLINE | MemberTrait.LAMBDA_FORM)
REFUSED = int(MemberTrait.DONT_INLINE | MemberTrait.EXCLUDED)


class Budget(NamedTuple):
    small_graph: int  # The most nodes that a graph may have to take in a small callee,
    large_graph: int  # and a large one.
    bulky_callee: int  # The nodes of a callee's own graph beside which a call is cheap.
    large_heat: float  # That a large callee needs.
    large_size: int  # The most bytecode that it may have.


LARGE_SIZE = 325
FIRST = Budget(small_graph=1200, large_graph=600, bulky_callee=200, large_heat=0.25, large_size=LARGE_SIZE)
THOROUGH = Budget(small_graph=2500, large_graph=1500, bulky_callee=500, large_heat=0.15, large_size=2 * LARGE_SIZE)
FORCED_BUDGET = 4000
# Sizes of callees, in bytes of bytecode.
ACCESSOR_SIZE = 6
TRIVIAL_SIZE = 12
SMALL_SIZE = 36
SMALL_HEAT = 0.03
ONCE_A_CALL = 0.5
SPECIALIZING_ALLOWANCE = 2
LONG_RUN = 24  # Iterations for each call.

DEEPEST = 14
DEEPEST_FORCED = 60
MOST_RECURSIONS = 1


def heat_of(scope: Scope) -> float:
    """How often the current block runs: 1 for once a call in a method with no loops, and less outside a hot loop."""
    return scope.builder.block.frequency / float(scope.builder.peak_frequency**0.5)


def should_inline(scope: Scope, target: JavaMethod, arguments: list[Node]) -> bool:
    if not target.size or target.traits & REFUSED or scope.depth >= DEEPEST_FORCED:
        return False
    oracle = scope.builder.oracle
    # A call would need its values in the heap.
    if target.traits & FORCED or (target.holder.is_value and (target.name == "<init>" or target.size <= LARGE_SIZE)):
        wanted = (
            scope.builder.graph.last_number < FORCED_BUDGET and _recursions(scope, target, arguments) <= MOST_RECURSIONS
        )
    else:
        # An object that is made before a hot loop may be what the loop starts from, and a call would make it escape.
        is_new = target.name == "<init>" and target.size <= SMALL_SIZE and arguments[0] in scope.builder.unescaped
        heat = heat_of(scope)
        if is_new and scope.builder.block.frequency >= ONCE_A_CALL:
            heat = max(heat, SMALL_HEAT)
        wanted = _is_affordable(scope, target, arguments, heat) and _fits_in_chain(scope, target, arguments)
        wanted = wanted and (any(map(_specializes, arguments)) or not _runs_long(scope, target))
    return wanted and not analyse(target, oracle).has_subroutines


def is_worth_a_test(scope: Scope, target: JavaMethod, arguments: list[Node], share: float) -> bool:
    """Whether to test for one target's classes at a site that has others."""
    return (
        bool(target.size)
        and not target.traits & REFUSED
        and _is_affordable(scope, target, arguments, heat_of(scope) * share)
    )


def _is_affordable(scope: Scope, target: JavaMethod, arguments: list[Node], heat: float) -> bool:
    graph = scope.builder.graph
    if _fits(THOROUGH if graph.is_thorough else FIRST, graph.last_number, target, arguments, heat):
        return True
    if not graph.is_thorough and not graph.can_improve:
        graph.can_improve = _fits(THOROUGH, graph.last_number, target, arguments, heat) and not _runs_long(
            scope, target
        )
    return False


def _fits(budget: Budget, nodes: int, target: JavaMethod, arguments: list[Node], heat: float) -> bool:
    if target.size <= TRIVIAL_SIZE:
        return nodes < FORCED_BUDGET and (heat >= SMALL_HEAT / 8 or target.size <= ACCESSOR_SIZE)
    is_hot = heat >= budget.large_heat
    allowance = SPECIALIZING_ALLOWANCE if is_hot and any(map(_specializes, arguments)) else 1
    if target.compiled_size > budget.bulky_callee * allowance:
        return False
    if target.size <= SMALL_SIZE:
        return nodes < budget.small_graph and heat >= SMALL_HEAT
    return is_hot and target.size <= budget.large_size and nodes + target.size < budget.large_graph * allowance


def _runs_long(scope: Scope, target: JavaMethod) -> bool:
    """Whether its loops make the cost of calling it negligible. They would be dear to compile again."""
    oracle = scope.builder.oracle
    headers = analyse(target, oracle).headers
    if not headers:
        return False
    profile = oracle.profile(target)
    return sum(profile.count(header.bci, LOOP) for header in headers) > LONG_RUN * profile.invocations


def _specializes(argument: Node) -> bool:
    """Whether a callee is likely to do much better for knowing this argument: a new object, or a lambda."""
    return argument.operation is op.NEW_OBJECT or (argument.operation is op.OBJECT and argument.data.klass.is_hidden)


def _fits_in_chain(scope: Scope, target: JavaMethod, arguments: list[Node]) -> bool:
    depth = 0
    outer: Scope | None = scope
    while outer is not None:
        depth += not outer.method.traits & FORCED
        outer = outer.caller
    if target.name == "<init>" and "java/lang/Throwable" in (target.holder.name, *map(repr, target.holder.supertypes)):
        return False
    return depth <= DEEPEST and _recursions(scope, target, arguments) <= MOST_RECURSIONS


def _recursions(scope: Scope, target: JavaMethod, arguments: list[Node]) -> int:
    """How many scopes are already in the target. Lambda forms are shared, so each constant handle counts apart."""
    if target.traits & FORCED and any(argument.operation is op.OBJECT for argument in arguments):
        return 0
    count = 0
    outer: Scope | None = scope
    while outer is not None:
        count += outer.method is target
        outer = outer.caller
    return count
