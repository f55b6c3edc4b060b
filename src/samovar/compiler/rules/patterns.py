"""The language of rules, and matching it against the graph.

A term is an operation on two terms, a variable, or a number. Python's operators build terms, with Java's meanings.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from itertools import product
from typing import Any, NamedTuple

from samovar.compiler.graph import operations as op
from samovar.compiler.graph.nodes import Node
from samovar.compiler.graph.operations import Operation

COMMUTATIVE = frozenset((op.ADD, op.MULTIPLY, op.AND, op.OR, op.XOR))
SHIFTS = frozenset((op.SHIFT_LEFT, op.SHIFT_RIGHT, op.SHIFT_RIGHT_UNSIGNED))


class Domain(Enum):
    ANY = auto()
    NON_NEGATIVE = auto()  # Known to be, as a length or a masked value is.
    CONSTANT = auto()
    COUNT = auto()  # A constant that is a shift's count, and so an int even when the rule is applied to longs.


def _builder(operation: Operation) -> Callable[[Any, Term], Apply]:
    return lambda left, right: Apply(operation, left, right)


class Expression:
    __add__ = _builder(op.ADD)
    __sub__ = _builder(op.SUBTRACT)
    __mul__ = _builder(op.MULTIPLY)
    __floordiv__ = _builder(op.DIVIDE)
    __mod__ = _builder(op.REMAINDER)
    __and__ = _builder(op.AND)
    __or__ = _builder(op.OR)
    __xor__ = _builder(op.XOR)
    __lshift__ = _builder(op.SHIFT_LEFT)
    __rshift__ = _builder(op.SHIFT_RIGHT)

    def __neg__(self: Any) -> Apply:
        return Apply(op.SUBTRACT, 0, self)


@dataclass(frozen=True, eq=False)
class Variable(Expression):
    name: str
    domain: Domain = Domain.ANY

    def __repr__(self) -> str:
        return self.name


@dataclass(frozen=True)
class Apply(Expression):
    operation: Operation
    left: Term
    right: Term
    predicate: str | None = None  # Of a comparison.

    def __repr__(self) -> str:
        return f"{self.predicate or self.operation.name}({self.left}, {self.right})"


Term = Variable | Apply | int
Bindings = dict[Variable, Node]


def unsigned_shift(value: Term, count: Term) -> Apply:
    return Apply(op.SHIFT_RIGHT_UNSIGNED, value, count)


def below(left: Term, right: Term) -> Apply:
    """Less than, unsigned: a range check."""
    return Apply(op.COMPARE, left, right, "ult")


def less(left: Term, right: Term) -> Apply:
    return Apply(op.COMPARE, left, right, "slt")


class Rule(NamedTuple):
    pattern: Apply
    result: Term
    when: Apply | None = None  # A comparison of the constants that the pattern binds.

    def __repr__(self) -> str:
        return f"{self.pattern} -> {self.result}" + (f" when {self.when}" if self.when else "")


def _is_constant(term: Term) -> bool:
    return isinstance(term, int) or (isinstance(term, Variable) and term.domain in (Domain.CONSTANT, Domain.COUNT))


def _orders(term: Term) -> Iterator[Term]:
    """Every order of a pattern's commutative operands that the graph can have. It keeps a constant on the right."""
    if not isinstance(term, Apply):
        yield term
        return
    for left, right in product(_orders(term.left), _orders(term.right)):
        yield Apply(term.operation, left, right, term.predicate)
        if term.operation in COMMUTATIVE and left != right and not _is_constant(right):
            yield Apply(term.operation, right, left, term.predicate)


def _admits(term: Term, operation: Operation) -> bool:
    if isinstance(term, Apply):
        return term.operation is operation
    return operation is op.CONSTANT or not _is_constant(term)


class RuleSet:
    """Rules in their order of preference, indexed by the operations at the top of their patterns."""

    def __init__(self, rules: list[Rule], is_non_negative: Callable[[Node], bool]) -> None:
        self._rules = rules
        self._is_non_negative = is_non_negative
        self._index: dict[tuple[object, ...], list[tuple[Apply, Rule]]] = {}

    def matches(
        self, operation: Operation, predicate: str | None, left: Node, right: Node
    ) -> Iterator[tuple[Rule, Bindings]]:
        key = (operation, predicate, left.operation, right.operation)
        candidates = self._index.get(key)
        if candidates is None:
            candidates = self._index[key] = [
                (pattern, rule)
                for rule in self._rules
                if rule.pattern.operation is operation and rule.pattern.predicate == predicate
                for pattern in _orders(rule.pattern)
                if isinstance(pattern, Apply)
                and _admits(pattern.left, left.operation)
                and _admits(pattern.right, right.operation)
            ]
        for pattern, rule in candidates:
            bindings: Bindings = {}
            if self._match(pattern.right, right, bindings) and self._match(pattern.left, left, bindings):
                yield rule, bindings

    def _match(self, term: Term, node: Node, bindings: Bindings) -> bool:
        if isinstance(term, Variable):
            if bindings.setdefault(term, node) is not node:
                return False
            if term.domain is Domain.NON_NEGATIVE:
                return self._is_non_negative(node)
            return term.domain is Domain.ANY or node.operation is op.CONSTANT
        if isinstance(term, Apply):
            return (
                node.operation is term.operation
                and self._match(term.right, node.inputs[1], bindings)
                and self._match(term.left, node.inputs[0], bindings)
            )
        return node.operation is op.CONSTANT and node.data == term
