"""Bits of floats, and arithmetic that can fail."""

from samovar.compiler.graph import operations as op
from samovar.compiler.graph.nodes import DOUBLE, FLOAT, INT, LONG, Node
from samovar.compiler.parser import arithmetic
from samovar.compiler.parser.expansions.table import EXPANSIONS, expands
from samovar.compiler.parser.scope import Scope
from samovar.compiler.parser.unsafe import Expansion
from samovar.spec.layout import Kind
from samovar.spec.traps import Reason


def _reinterpretation(kind: Kind) -> Expansion:
    def expansion(scope: Scope, value: Node) -> Node:
        if value.operation is op.CONSTANT:
            return scope.builder.constant(kind, value.data)
        return scope.builder.pure(op.REINTERPRET, kind, [value])

    return expansion


def _unsigned_division(instruction: str) -> Expansion:
    def expansion(scope: Scope, dividend: Node, divisor: Node) -> Node:
        builder = scope.builder
        builder.speculate(
            arithmetic.compare(builder, "ne", divisor, builder.constant(divisor.kind, 0)), Reason.INTRINSIC
        )
        return builder.pure(op.PURE_INTRINSIC, divisor.kind, [dividend, divisor], instruction)

    return expansion


EXPANSIONS |= {
    "java/lang/Float.floatToRawIntBits(F)I": _reinterpretation(INT),
    "java/lang/Float.intBitsToFloat(I)F": _reinterpretation(FLOAT),
    "java/lang/Double.doubleToRawLongBits(D)J": _reinterpretation(LONG),
    "java/lang/Double.longBitsToDouble(J)D": _reinterpretation(DOUBLE),
}
EXPANSIONS |= {
    f"java/lang/{holder}.{name}Unsigned({letter}{letter}){letter}": _unsigned_division(instruction)
    for holder, letter in (("Integer", "I"), ("Long", "J"))
    for name, instruction in (("divide", "udiv"), ("remainder", "urem"))
}


@expands("java/lang/Math.multiplyExact(JJ)J")
def multiply_exactly(scope: Scope, left: Node, right: Node) -> Node:
    builder = scope.builder
    low = arithmetic.binary(builder, op.MULTIPLY, left, right)
    high = builder.pure(op.PURE_INTRINSIC, LONG, [left, right], "java/lang/Math.multiplyHigh(JJ)J")
    sign = arithmetic.binary(builder, op.SHIFT_RIGHT, low, builder.constant(INT, -1))
    builder.speculate(arithmetic.compare(builder, "eq", high, sign), Reason.INTRINSIC)
    return low


@expands("jdk/internal/util/Preconditions.checkIndex(IILjava/util/function/BiFunction;)I")
@expands("jdk/internal/util/Preconditions.checkIndex(JJLjava/util/function/BiFunction;)J")
def check_index(scope: Scope, index: Node, length: Node, _formatter: Node) -> Node:
    builder = scope.builder
    builder.guard(arithmetic.compare(builder, "sge", length, builder.constant(length.kind, 0)), Reason.INTRINSIC)
    builder.guard(arithmetic.compare(builder, "ult", index, length), Reason.INTRINSIC)
    return index
