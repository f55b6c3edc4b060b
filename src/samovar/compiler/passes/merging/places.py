"""Where an access goes, as a constant distance from an origin that its neighbours share."""

from collections.abc import Hashable
from typing import NamedTuple

from samovar.compiler.graph import operations as op
from samovar.compiler.graph.nodes import Node
from samovar.compiler.graph.operations import Ordering
from samovar.compiler.parser.arithmetic import WIDTHS, wrapped
from samovar.spec.layout import KIND_SHIFTS, Kind

DEEPEST_SUM = 24
MERGEABLE_KINDS = (Kind.BYTE, Kind.CHAR, Kind.SHORT, Kind.INT)
ELEMENTS = (op.LOAD_ELEMENT, op.STORE_ELEMENT)
FIELDS = (op.LOAD_FIELD, op.STORE_FIELD)
RAW = (op.LOAD_RAW, op.STORE_RAW)
LOADS = frozenset((op.LOAD_ELEMENT, op.LOAD_FIELD, op.LOAD_RAW))
STORES = frozenset((op.STORE_ELEMENT, op.STORE_FIELD, op.STORE_RAW))
ANY_MEMORY = 0


class Sum(NamedTuple):
    """An integer as multiples of other values, plus a constant. It wraps as the integer does."""

    terms: frozenset[tuple[Node, int]]
    constant: int


class Place(NamedTuple):
    origin: Hashable  # Equal only for accesses of one size, in one object, at a known distance.
    position: int  # In elements of the access's size for an array, and otherwise in bytes.


def as_sum(value: Node) -> Sum:
    factors: dict[Node, int] = {}
    constant = _add_terms(value, 1, factors, DEEPEST_SUM)
    return Sum(frozenset(term for term in factors.items() if term[1]), wrapped(constant, WIDTHS[value.kind]))


def _add_terms(value: Node, factor: int, factors: dict[Node, int], budget: int) -> int:
    """Add a multiple of a value to `factors`, and give the constant part. Only constants are free of the budget."""
    operation = value.operation
    if operation is op.CONSTANT:
        return int(factor * value.data)
    if budget > 0 and (operation is op.ADD or operation is op.SUBTRACT):
        left, right = value.inputs
        budget = budget - 1 if op.CONSTANT in (left.operation, right.operation) else budget // 2 - 1
        sign = 1 if operation is op.ADD else -1
        return _add_terms(left, factor, factors, budget) + _add_terms(right, sign * factor, factors, budget)
    if budget > 0 and operation in (op.MULTIPLY, op.SHIFT_LEFT) and value.inputs[1].operation is op.CONSTANT:
        amount = value.inputs[1].data
        scale = amount if operation is op.MULTIPLY else 1 << amount % WIDTHS[value.kind]
        return _add_terms(value.inputs[0], factor * scale, factors, budget - 1)
    factors[value] = factors.get(value, 0) + factor
    return 0


def size_of(access: Node) -> int:
    """In bytes."""
    return 1 << KIND_SHIFTS[access.data.kind]


def step_of(access: Node) -> int:
    """How far the position of the next neighbour is."""
    return 1 if access.operation in ELEMENTS else size_of(access)


def is_mergeable(access: Node) -> bool:
    return access.data.kind in MERGEABLE_KINDS and access.data.ordering is Ordering.PLAIN


def place_of(access: Node) -> Place:
    holder = access.inputs[0]
    if access.operation in FIELDS:
        return Place((holder, size_of(access)), access.data.offset)
    terms, constant = as_sum(access.inputs[1])
    return Place((holder, size_of(access), access.operation in RAW, terms), constant)


def memory_of(node: Node) -> int | None:
    """Which memory a node reads or writes: none, ANY_MEMORY, or a number that only its possible aliases share.

    A node that can deoptimize or reach a safepoint shows all of memory to someone.
    """
    operation = node.operation
    if operation.pure:
        return None
    if operation in FIELDS and node.data.ordering is Ordering.PLAIN:
        return int(node.data.offset)
    if operation in ELEMENTS:
        return -int(Kind.BYTE if node.data.kind is Kind.BOOLEAN else node.data.kind)
    return ANY_MEMORY
