"""Arithmetic and conditions, folded as they are built. Only what helps the parser decide is done here."""

import operator
from collections.abc import Callable

from samovar.compiler.graph import operations as op
from samovar.compiler.graph.nodes import CONDITION, INT, LONG, Node
from samovar.compiler.graph.operations import Operation
from samovar.compiler.parser.builder import RELATIONS, Builder, is_relation
from samovar.compiler.rules.integers import RULES
from samovar.compiler.rules.patterns import COMMUTATIVE, SHIFTS, Apply, Bindings, RuleSet, Term
from samovar.spec.layout import Kind

WIDTHS = {INT: 32, LONG: 64, Kind.BYTE: 8, Kind.SHORT: 16}
RANGES = {Kind.BOOLEAN: (0, 1), Kind.BYTE: (-128, 127), Kind.CHAR: (0, 65535), Kind.SHORT: (-32768, 32767)}
INT_MAX = (1 << 31) - 1
FULL_RANGES = {INT: (-INT_MAX - 1, INT_MAX), LONG: (-(1 << 63), (1 << 63) - 1)}
LOADS = frozenset((op.LOAD_FIELD, op.LOAD_ELEMENT))
OPPOSITES = {"eq": "ne", "slt": "sge", "sgt": "sle", "ult": "uge", "ugt": "ule"}
OPPOSITES |= {opposite: predicate for predicate, opposite in OPPOSITES.items()}
MIRRORED = {predicate: predicate.translate(str.maketrans("lg", "gl")) for predicate in RELATIONS}


def wrapped(value: int, width: int) -> int:
    half = 1 << width - 1
    return (value + half) % (half << 1) - half


def _quotient(dividend: int, divisor: int) -> int:
    magnitude = abs(dividend) // abs(divisor)
    return magnitude if (dividend < 0) == (divisor < 0) else -magnitude


EVALUATORS: dict[Operation, Callable[[int, int], int]] = {
    op.ADD: operator.add,
    op.SUBTRACT: operator.sub,
    op.MULTIPLY: operator.mul,
    op.DIVIDE: _quotient,
    op.REMAINDER: lambda dividend, divisor: dividend - divisor * _quotient(dividend, divisor),
    op.AND: operator.and_,
    op.OR: operator.or_,
    op.XOR: operator.xor,
    op.SHIFT_LEFT: operator.lshift,
    op.SHIFT_RIGHT: operator.rshift,
    op.SHIFT_RIGHT_UNSIGNED: operator.rshift,
}


def evaluate(operation: Operation, width: int, left: int, right: int) -> int:
    if operation in SHIFTS:
        right &= width - 1
    if operation is op.SHIFT_RIGHT_UNSIGNED:
        left %= 1 << width
    return wrapped(EVALUATORS[operation](left, right), width)


def binary(builder: Builder, operation: Operation, left: Node, right: Node) -> Node:
    kind = left.kind
    if kind is INT or kind is LONG:
        if left.operation is op.CONSTANT:
            if right.operation is op.CONSTANT:
                return builder.constant(kind, evaluate(operation, WIDTHS[kind], left.data, right.data))
            if operation in COMMUTATIVE:
                left, right = right, left
        if rewritten := _rewrite(builder, operation, None, left, right):
            return rewritten
    return builder.pure(operation, kind, [left, right])


def _rewrite(builder: Builder, operation: Operation, predicate: str | None, left: Node, right: Node) -> Node | None:
    """Apply the first peephole rule that fits."""
    for rule, bindings in PEEPHOLES.matches(operation, predicate, left, right):
        if rule.when is None or _value_of(rule.when, WIDTHS[left.kind], bindings):
            return _build(builder, rule.result, left.kind, bindings)
    return None


def _value_of(term: Term, width: int, bindings: Bindings) -> int:
    """Evaluate a rule's condition, all of whose variables are constants."""
    if not isinstance(term, Apply):
        return term if isinstance(term, int) else int(bindings[term].data)
    left, right = _value_of(term.left, width, bindings), _value_of(term.right, width, bindings)
    if term.predicate is None:
        return evaluate(term.operation, width, left, right)
    return left % (1 << width) < right % (1 << width) if term.predicate == "ult" else left < right


def _build(builder: Builder, term: Term, kind: Kind, bindings: Bindings) -> Node:
    if not isinstance(term, Apply):
        return builder.constant(kind, term) if isinstance(term, int) else bindings[term]
    left = _build(builder, term.left, kind, bindings)
    right = _build(builder, term.right, INT if term.operation in SHIFTS else kind, bindings)
    if term.predicate is None:
        return binary(builder, term.operation, left, right)
    return compare(builder, term.predicate, left, right)


def convert(builder: Builder, value: Node, kind: Kind) -> Node:
    if (
        value.operation is op.CONSTANT
        and kind in FULL_RANGES
        and (value.kind in FULL_RANGES or value.kind is CONDITION)
    ):
        return builder.constant(kind, wrapped(value.data, WIDTHS[kind]))
    if kind is INT and value.operation is op.CONVERT and value.kind is LONG and value.inputs[0].kind is INT:
        return value.inputs[0]
    return builder.pure(op.CONVERT, kind, [value])


def bounds(value: Node) -> tuple[int, int]:
    """The least and the greatest that an int or a long can be."""
    operation = value.operation
    if operation is op.CONSTANT:
        return value.data, value.data
    if operation is op.ARRAY_LENGTH:
        return 0, INT_MAX
    if operation in LOADS:
        return RANGES.get(value.data.kind) or FULL_RANGES[value.kind]
    if operation is op.PHI and value.data is not None:
        least, greatest = value.data
        return least, greatest
    if operation is op.NARROW:
        return RANGES[value.data]
    if operation is op.CONVERT and value.inputs[0].kind is CONDITION:
        return 0, 1
    if operation is op.AND and value.inputs[1].operation is op.CONSTANT and value.inputs[1].data >= 0:
        return 0, value.inputs[1].data
    if operation is op.CALL and value.data.method is not None:
        return RANGES.get(value.data.method.result_kind) or FULL_RANGES[value.kind]
    return FULL_RANGES[value.kind]


PEEPHOLES = RuleSet(RULES, is_non_negative=lambda value: bounds(value)[0] >= 0)


def narrow(builder: Builder, value: Node, kind: Kind) -> Node:
    """Give what is left of a value once it has been stored as this kind."""
    limits = RANGES.get(kind)
    if limits is None:
        return value
    least, greatest = bounds(value)
    if limits[0] <= least and greatest <= limits[1]:
        return value
    if limits[0] == 0:
        return binary(builder, op.AND, value, builder.constant(INT, limits[1]))
    if value.operation is op.CONSTANT:
        return builder.constant(INT, wrapped(value.data, WIDTHS[kind]))
    return builder.pure(op.NARROW, INT, [value], kind)


def compare(builder: Builder, predicate: str, left: Node, right: Node) -> Node:
    """Compare integers, references or classes."""
    if left.operation is op.CONSTANT or left.operation is op.CLASS:
        predicate, left, right = MIRRORED[predicate], right, left
    relation, swapped, negated = RELATIONS[predicate]
    if relation == "eq" and right is builder.zero and left.operation is op.CONVERT and left.inputs[0].kind is CONDITION:
        condition = decided(builder, left.inputs[0])
        return condition if negated else negate(builder, condition)
    outcome = _decide(builder, relation, right, left) if swapped else _decide(builder, relation, left, right)
    if outcome is None:
        if relation == "ult" and left.kind in FULL_RANGES:
            index, length = (right, left) if swapped else (left, right)
            if rewritten := _rewrite(builder, op.COMPARE, relation, index, length):
                return negate(builder, rewritten) if negated else rewritten
        return builder.emit(op.COMPARE, CONDITION, [left, right], predicate)
    return builder.true if outcome != negated else builder.false


def _decide(builder: Builder, relation: str, left: Node, right: Node) -> bool | None:
    if left is right:
        return relation == "eq"
    if right is builder.null:
        is_non_null = left.non_null or builder.recall(left)
        return None if is_non_null is None else not is_non_null
    if left.kind in FULL_RANGES and right.operation is not op.CLASS:
        outcome = _decide_by_bounds(relation, bounds(left), bounds(right))
        if outcome is not None:
            return outcome
    elif _are_distinct(builder, left, right):
        return False
    known: bool | None = builder.recall((relation, left, right))
    return known


def _decide_by_bounds(relation: str, left: tuple[int, int], right: tuple[int, int]) -> bool | None:
    if relation == "eq":
        return False if left[1] < right[0] or right[1] < left[0] else None
    if relation == "ult" and (left[0] < 0 or right[0] < 0):
        return False if left[1] < 0 <= right[0] else None
    if left[1] < right[0]:
        return True
    return False if left[0] >= right[1] else None


def _are_distinct(builder: Builder, left: Node, right: Node) -> bool:
    """Whether two nodes for references or classes cannot be equal."""
    if left.operation is right.operation and left.operation in (op.OBJECT, op.CLASS):
        return True
    return left in builder.unescaped or right in builder.unescaped


def decided(builder: Builder, condition: Node) -> Node:
    """Give the condition, or its outcome if that is known here."""
    if is_relation(condition):
        relation, swapped, negated = RELATIONS[condition.data]
        outcome = _decide(builder, relation, *(condition.inputs[::-1] if swapped else condition.inputs))
    else:
        outcome, negated = builder.recall(condition), False
    if outcome is None:
        return condition
    return builder.true if outcome != negated else builder.false


def negate(builder: Builder, condition: Node) -> Node:
    operation = condition.operation
    if operation is op.CONSTANT:
        return builder.false if condition.data else builder.true
    if operation is op.XOR:
        return condition.inputs[0]
    if is_relation(condition):
        return builder.emit(op.COMPARE, CONDITION, condition.inputs.copy(), OPPOSITES[condition.data])
    return builder.emit(op.XOR, CONDITION, [condition, builder.true])


def either(builder: Builder, left: Node, right: Node) -> Node:
    if left is builder.false or right is builder.true:
        return right
    if right is builder.false or left is builder.true:
        return left
    return builder.emit(op.OR, CONDITION, [left, right])


def select(builder: Builder, condition: Node, if_true: Node, if_false: Node) -> Node:
    if condition.operation is op.CONSTANT:
        return if_true if condition.data else if_false
    return builder.pure(op.SELECT, if_true.kind, [condition, if_true, if_false])
