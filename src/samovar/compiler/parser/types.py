"""Null checks, type tests and casts, decided from what is known of an object wherever they can be."""

from collections.abc import Callable

from samovar.compiler.graph import operations as op
from samovar.compiler.graph.entities import JavaClass
from samovar.compiler.graph.nodes import CONDITION, INT, REFERENCE, Node
from samovar.compiler.graph.operations import TypeTest
from samovar.compiler.parser.arithmetic import compare, convert, decided
from samovar.compiler.parser.builder import Builder
from samovar.compiler.parser.checks import check
from samovar.compiler.parser.merging import Choice
from samovar.compiler.profile import ENOUGH_SAMPLES
from samovar.spec.opcodes import Op
from samovar.spec.traps import Reason

NULL_PROBABILITY = 0.2  # Where the profile does not say.


def declare(value: Node, klass: JavaClass | None) -> Node:
    """Give a new value the type that it was declared with."""
    if klass is not None and klass.is_verified:
        value.klass, value.exact = klass, klass.is_leaf
    return value


def is_null(builder: Builder, value: Node) -> Node:
    return compare(builder, "eq", value, builder.null)


def null_probability(builder: Builder) -> float:
    """Of the operand of the current instruction, if that tests a type."""
    scope = builder.scope
    seen = scope.profile.types(scope.instruction.bci)
    samples = seen.total + seen.nulls
    is_measured = samples >= ENOUGH_SAMPLES and scope.instruction.opcode in (Op.INSTANCEOF, Op.CHECKCAST)
    return (seen.nulls + 0.5) / (samples + 1) if is_measured else NULL_PROBABILITY


def check_not_null(builder: Builder, value: Node) -> None:
    if not value.non_null:
        check(builder, compare(builder, "ne", value, builder.null), Reason.NULL)


def class_of(builder: Builder, value: Node) -> Node:
    klass, exact = builder.type_of(value)
    return builder.klass(klass) if klass and exact else builder.pure(op.LOAD_CLASS, INT, [value])


def mirror_of(builder: Builder, klass: Node) -> Node:
    if klass.operation is op.CLASS:
        return builder.object(builder.oracle.mirror(klass.data))
    mirror = builder.pure(op.MIRROR_OF, REFERENCE, [klass])
    mirror.non_null = True
    return declare(mirror, builder.oracle.directory.class_class)


def mirrored_class(builder: Builder, mirror: Node) -> Node:
    if mirror.operation is op.OBJECT:
        return builder.klass(mirror.data.mirrored)
    if mirror.operation is op.MIRROR_OF:
        return mirror.inputs[0]
    return builder.pure(op.CLASS_OF_MIRROR, INT, [mirror])


def same_object(builder: Builder, predicate: str, left: Node, right: Node) -> Node:
    """Compare references. Mirrors are compared by their classes, which tells the type of `x` in `x.getClass() == C`."""
    if op.MIRROR_OF in (left.operation, right.operation) and _is_mirror(left) and _is_mirror(right):
        left, right = mirrored_class(builder, left), mirrored_class(builder, right)
    return compare(builder, predicate, left, right)


def _is_mirror(value: Node) -> bool:
    return value.operation is op.MIRROR_OF or (value.operation is op.OBJECT and value.data.mirrored is not None)


def known_outcome(builder: Builder, value: Node, klass: JavaClass, exact: bool = False) -> Node | None:
    """The outcome of a type test on an object that is not null, if its type decides it."""
    known, known_exactly = builder.type_of(value)
    if known is None:
        return builder.true if klass.superclass is None and not klass.is_primitive and not exact else None
    if known_exactly:
        return builder.true if (known is klass if exact else known.is_subtype_of(klass)) else builder.false
    if exact:
        return None if klass.is_subtype_of(known) else builder.false
    if known.is_subtype_of(klass):
        return builder.true
    return None if known.may_overlap(klass) else builder.false


def has_type(builder: Builder, value: Node, klass: JavaClass, exact: bool = False) -> Node:
    """Test an object that is not null."""
    return known_outcome(builder, value, klass, exact) or decided(
        builder, builder.pure(op.INSTANCE_OF, CONDITION, [value], TypeTest(klass, exact or klass.is_leaf))
    )


def instance_of(builder: Builder, value: Node, klass: JavaClass) -> Node:
    """Give 1 or 0 for any reference."""
    if known_outcome(builder, value, klass) is builder.false:
        return builder.zero
    choice = Choice(builder)
    choice.when(is_null(builder, value), null_probability(builder), lambda: builder.zero)
    result = choice.otherwise(lambda: convert(builder, has_type(builder, value, klass), INT))
    assert result is not None
    return result


def cast(
    builder: Builder, value: Node, klass: JavaClass, require: Callable[[Builder, Node, Reason], None] = check
) -> None:
    """`require` must be a plain guard if a failure is not a ClassCastException."""
    if known_outcome(builder, value, klass) is builder.true:
        return
    choice = Choice(builder)
    choice.when(is_null(builder, value), null_probability(builder), lambda: None)
    choice.otherwise(lambda: require(builder, has_type(builder, value, klass), Reason.CAST))
    builder.refine(value, klass, exact=False)
