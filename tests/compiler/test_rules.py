"""Z3 proves each peephole rule for ints and for longs, and the parser applies each as it is written."""

import operator
from types import SimpleNamespace

import pytest
import z3

from samovar.compiler.graph import operations as op
from samovar.compiler.graph.nodes import INT, LONG, Graph
from samovar.compiler.parser.arithmetic import WIDTHS, binary, compare, evaluate
from samovar.compiler.parser.builder import Builder
from samovar.compiler.rules.integers import RULES, C, S, X, Y
from samovar.compiler.rules.patterns import SHIFTS, Apply, Domain, Rule, Variable, below, less

MEANINGS = {
    op.ADD: operator.add,
    op.SUBTRACT: operator.sub,
    op.MULTIPLY: operator.mul,
    op.DIVIDE: operator.truediv,  # Z3's truncates, as Java's does.
    op.REMAINDER: z3.SRem,
    op.AND: operator.and_,
    op.OR: operator.or_,
    op.XOR: operator.xor,
    op.SHIFT_LEFT: operator.lshift,
    op.SHIFT_RIGHT: operator.rshift,
    op.SHIFT_RIGHT_UNSIGNED: z3.LShR,
    "ult": z3.ULT,
    "slt": operator.lt,
}
EITHER_KIND = pytest.mark.parametrize("kind", [INT, LONG], ids=["int", "long"])


def variables(term):
    if isinstance(term, Apply):
        return variables(term.left) | variables(term.right)
    return {term} if isinstance(term, Variable) else set()


def symbol(variable, width):
    return z3.BitVec(variable.name, WIDTHS[INT] if variable.domain is Domain.COUNT else width)


def formula(term, width):
    """A count is sign-extended when it meets a long, as the parser's test of a condition extends it."""
    if isinstance(term, int):
        return z3.BitVecVal(term, width)
    if isinstance(term, Variable):
        value = symbol(term, width)
        return z3.SignExt(width - value.size(), value)
    left, right = formula(term.left, width), formula(term.right, width)
    return MEANINGS[term.predicate or term.operation](left, right & width - 1 if term.operation in SHIFTS else right)


def premises(rule, width):
    known = [symbol(each, width) >= 0 for each in variables(rule.pattern) if each.domain is Domain.NON_NEGATIVE]
    return known + ([formula(rule.when, width)] if rule.when else [])


def verdict(*claims):
    solver = z3.Solver()
    solver.set(timeout=60_000)
    return solver.check(*claims)


def counterexample_search(rule, width):
    return verdict(*premises(rule, width), formula(rule.pattern, width) != formula(rule.result, width))


@EITHER_KIND
@pytest.mark.parametrize("rule", RULES, ids=repr)
def test_a_rule_is_sound_and_can_apply(rule, kind):
    assert counterexample_search(rule, WIDTHS[kind]) == z3.unsat
    assert verdict(*premises(rule, WIDTHS[kind])) == z3.sat


@pytest.mark.parametrize(
    "rule",
    [Rule((X << S) << S, X << (S + S)), Rule(below(X & (Y + -1), Y), less(0, Y)), Rule(X // C * C, X)],
    ids=repr,
)
def test_a_wrong_rule_is_refuted(rule):
    assert counterexample_search(rule, WIDTHS[INT]) == z3.sat


@EITHER_KIND
def test_folding_means_what_the_proofs_assume(kind):
    width = WIDTHS[kind]
    edges = [-(1 << width - 1), -7, -1, 1, 33, 65, (1 << width - 1) - 1]
    for operation in MEANINGS.keys() - {"ult", "slt"}:
        for left in edges:
            for right in edges:
                expected = z3.simplify(formula(Apply(operation, left, right), width)).as_signed_long()
                assert evaluate(operation, width, left, right) == expected, (operation.name, left, right)


@EITHER_KIND
@pytest.mark.parametrize("rule", RULES, ids=repr)
def test_the_parser_applies_a_rule(rule, kind):
    builder = Builder(Graph(SimpleNamespace()), None, False)
    constants = {"c": 1 << 20, "d": 12, "s": WIDTHS[kind] - 8}

    def leaf(variable):
        if variable.name in constants:
            return builder.constant(INT if variable.domain is Domain.COUNT else kind, constants[variable.name])
        unknown = builder.graph.new_node(op.PARAMETER, kind, [])
        is_bounded = variable.domain is Domain.NON_NEGATIVE
        return binary(builder, op.AND, unknown, builder.constant(kind, (1 << 31) - 1)) if is_bounded else unknown

    def build(term, wanted):
        if not isinstance(term, Apply):
            return leaves[term] if term in leaves else builder.constant(wanted, term)
        left, right = build(term.left, wanted), build(term.right, INT if term.operation in SHIFTS else wanted)
        if term.predicate:
            return compare(builder, term.predicate, left, right)
        return binary(builder, term.operation, left, right)

    leaves = {variable: leaf(variable) for variable in variables(rule.pattern)}
    actual, expected = build(rule.pattern, kind), build(rule.result, kind)
    assert (actual.operation, actual.data, actual.inputs) == (expected.operation, expected.data, expected.inputs)
