"""Branches, switches and returns. A side that the profile never saw becomes a guard, so that hot code runs straight."""

from collections.abc import Callable

from samovar.compiler.bytecode.blocks import Span
from samovar.compiler.bytecode.instructions import Instruction
from samovar.compiler.graph import operations as op
from samovar.compiler.graph.nodes import CONDITION, INT, LONG, REFERENCE, VOID, Node
from samovar.compiler.graph.operations import Ordering, Trap
from samovar.compiler.parser import arithmetic, exceptions, twins, types, values
from samovar.compiler.parser.builder import Builder, Path, PathEnds
from samovar.compiler.parser.merging import Edge
from samovar.compiler.parser.scope import Parse, Scope
from samovar.compiler.profile import BRANCH, ENOUGH_SAMPLES, SWITCH
from samovar.spec.opcodes import Op
from samovar.spec.traps import Reason

PREDICATES = ("eq", "ne", "slt", "sge", "sgt", "sle")  # In the order of the opcodes.
PUSH_INT, GOTO, IFEQ = int(Op.SIPUSH), int(Op.GOTO), int(Op.IFEQ)
MOST_FIRST_TIMES = 2
SETTLED_SAMPLES = 2000  # For each of those.
HOT_TRIPS = 100  # For each run of the method.

Test = Callable[[Builder, bool], Node]  # Builds a branch's condition, or with False its opposite.


def branch(scope: Scope, jump: Instruction, operand_slots: int, test: Test) -> None:
    builder = scope.builder
    targets = (scope.span.end, jump.operand)
    start = len(builder.block.nodes)
    condition = test(builder, True)
    if condition.operation is op.CONSTANT:
        counts = scope.profile.counts(jump.bci, BRANCH) if scope.is_threading else ()
        if sum(counts) >= ENOUGH_SAMPLES and not counts[condition.data] and _may_prune(scope, targets[condition.data]):
            builder.trap(Reason.UNREACHED)
        _drop(scope, operand_slots)
        scope.go_to(targets[condition.data])
        return
    if outcome := _boolean_diamond(scope, *targets):
        _drop(scope, operand_slots)
        taken_value, join = outcome
        scope.push(arithmetic.convert(builder, condition if taken_value else test(builder, False), INT))
        scope.go_to(join)
        return
    counts = scope.profile.counts(jump.bci, BRANCH) or (0, 0)
    is_taken = counts[1] > counts[0]
    if is_one_way(builder, *sorted(counts)) and _may_prune(scope, targets[not is_taken]):
        if not is_taken:
            if condition.operation is op.COMPARE and builder.block.nodes[start:] == [condition]:
                builder.block.nodes.pop()
            condition = test(builder, False)
        builder.guard(condition, Reason.UNREACHED)
        _drop(scope, operand_slots)
        scope.go_to(targets[is_taken])
        return
    _drop(scope, operand_slots)
    not_taken = builder.branch(condition, _probability(counts[1], sum(counts)))
    scope.go_to(targets[1])
    builder.resume(not_taken)
    scope.go_to(targets[0])


def is_one_way(builder: Builder, fewer: int, more: int) -> bool:
    """In a hot loop, a way that was taken only once or twice is guessed to have initialized something."""
    if not fewer:
        return more >= ENOUGH_SAMPLES
    is_hot = builder.graph.is_thorough and builder.block.frequency >= HOT_TRIPS
    return is_hot and fewer <= MOST_FIRST_TIMES and more >= SETTLED_SAMPLES * fewer


def _drop(scope: Scope, slots: int) -> None:
    del scope.stack[-slots:]


def _probability(count: int, total: int) -> float:
    """Never quite 0 or 1."""
    return (count + 0.5) / (total + 1)


def _may_prune(scope: Scope, bci: int) -> bool:
    """A loop's own test is kept, since it will end the loop one day."""
    target, body = scope.analysis.spans[bci], scope.span.body
    leaves_loop = (body is not None and target not in body) or (scope.region is not None and target not in scope.region)
    return not leaves_loop and not scope.has_trapped(Reason.UNREACHED)


def _boolean_diamond(scope: Scope, following: int, target: int) -> tuple[int, int] | None:
    """Match the code for `condition ? 1 : 0`. Give the value if the branch is taken, and where the sides meet."""
    first: Span = scope.analysis.spans[following]
    if first.instructions[0].opcode != PUSH_INT or first.end != target:
        return None
    second = scope.analysis.spans[target]
    shape = [(instruction.opcode, instruction.operand) for instruction in (*first.instructions, *second.instructions)]
    for taken_value in (0, 1):
        if shape == [(PUSH_INT, 1 - taken_value), (GOTO, second.end), (PUSH_INT, taken_value)]:
            return taken_value, second.end
    return None


def _relation(predicate: str, left: Node, right: Node) -> Test:
    compare = types.same_object if left.kind is not INT and left.kind is not LONG else arithmetic.compare
    return lambda builder, holds: compare(builder, predicate if holds else arithmetic.OPPOSITES[predicate], left, right)


def if_zero(predicate: str) -> Parse:
    def parse(scope: Scope, _: int) -> None:
        value = scope.stack[-1]
        branch(scope, scope.instruction, 1, _relation(predicate, value, scope.builder.constant(value.kind, 0)))

    return parse


def if_related(predicate: str) -> Parse:
    def parse(scope: Scope, _: int) -> None:
        left, right = scope.stack[-2:]
        if left.kind is REFERENCE and (difference := values.difference(scope.builder, left, right)) is not None:
            left, right = difference, scope.builder.zero
        branch(scope, scope.instruction, 2, _relation(predicate, left, right))

    return parse


def _ordering(predicate: str, left: Node, right: Node, unordered: int) -> Test:
    """Test a three-way comparison, which gives `unordered` for a NaN, against zero."""
    if left.kind is LONG:
        return _relation(predicate, left, right)

    def test(builder: Builder, holds: bool) -> Node:
        relation = (predicate if holds else arithmetic.OPPOSITES[predicate])[-2:]
        holds_for_nan = relation == "ne" or relation[0] == ("g" if unordered > 0 else "l")
        return builder.emit(op.COMPARE, CONDITION, [left, right], ("u" if holds_for_nan else "o") + relation)

    return test


def three_way(slots: int, unordered: int) -> Parse:
    """Parse lcmp and its kin. The operand is the branch that was fused with it, if any."""

    def parse(scope: Scope, jump: Instruction | None) -> None:
        builder, left, right = scope.builder, scope.stack[-2 * slots], scope.stack[-slots]
        if jump is not None:
            branch(scope, jump, 2 * slots, _ordering(PREDICATES[jump.opcode - IFEQ], left, right, unordered))
            raise PathEnds
        _drop(scope, 2 * slots)
        above, below = (_ordering(predicate, left, right, unordered)(builder, True) for predicate in ("sgt", "slt"))
        signs = arithmetic.convert(builder, above, INT), arithmetic.convert(builder, below, INT)
        scope.push(arithmetic.binary(builder, op.SUBTRACT, *signs))

    return parse


def branch_on_type(scope: Scope, jump: Instruction, test: Callable[[], Node]) -> None:
    """Parse an instanceof that was fused with the ifeq or ifne after it, so that each side knows the type."""
    builder, value = scope.builder, scope.stack[-1]
    jumps_if_instance = jump.opcode != IFEQ
    otherwise = scope.span.end if jumps_if_instance else jump.operand
    is_null = types.is_null(builder, value)
    if is_null is not builder.false:
        rest = None if is_null is builder.true else builder.branch(is_null, types.null_probability(builder))
        scope.go_to(otherwise, scope.stack[:-1])
        if rest is None:
            return
        builder.resume(rest)
    condition = test()
    branch(
        scope,
        jump,
        1,
        lambda _, holds: condition if holds == jumps_if_instance else arithmetic.negate(builder, condition),
    )


def switch(scope: Scope, operand: tuple[tuple[int, ...], list[int], int]) -> None:
    builder, value = scope.builder, scope.stack[-1]
    keys, targets, default = operand
    if value.operation is op.CONSTANT or not keys:
        scope.pop()
        scope.go_to(targets[keys.index(value.data)] if value.data in keys else default)
        return
    counts = scope.profile.counts(scope.instruction.bci, SWITCH) or (0,) * (len(keys) + 1)
    total = sum(counts)
    arrivals = dict.fromkeys((default, *targets), 0)
    for target, count in zip((default, *targets), counts, strict=True):
        arrivals[target] += count
    prunes = total >= ENOUGH_SAMPLES and not scope.has_trapped(Reason.UNREACHED)
    outcomes = {target: target if count or not prunes else None for target, count in arrivals.items()}
    cases = {
        key: outcomes[target]
        for key, target in zip(keys, targets, strict=True)
        if outcomes[target] != outcomes[default]
    }
    distinct = list(dict.fromkeys(outcomes.values()))
    shares = [_probability(0 if target is None else arrivals[target], total) for target in distinct]
    block = builder.block
    paths: dict[int | None, Path] = dict(
        zip(distinct, builder.split(op.SWITCH, [value], tuple(cases), shares), strict=True)
    )
    block.successors = [paths[target].block for target in (*cases.values(), outcomes[default])]
    for outcome, path in paths.items():
        builder.resume(path)
        if outcome is None:
            builder.deoptimize(scope.state_before(), Trap(Reason.UNREACHED, invalidates=True))
        else:
            scope.go_to(outcome, scope.stack[:-1])


def leave(scope: Scope, _: None) -> None:
    builder, method = scope.builder, scope.method
    if scope.twin is not None and scope.twin.result is not None:
        scope.stack[-1] = twins.give_back(scope, scope.twin.result, scope.stack[-1], scope.state_before())
    result = None if method.result_kind is VOID else arithmetic.narrow(builder, scope.pop(), method.result_kind)
    if scope.published is not None:
        builder.emit(op.FENCE, VOID, [scope.published], Ordering.RELEASE)
    scope.release_monitor()
    if scope.caller is None:
        builder.block.end = builder.graph.new_node(op.RETURN, VOID, [result] if result else [])
    else:
        scope.returns.append(Edge(builder.suspend(), [result]))


def throw(scope: Scope, _: None) -> None:
    types.check_not_null(scope.builder, scope.stack[-1])
    exceptions.throw(scope, scope.pop())
