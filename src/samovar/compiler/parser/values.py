"""What value classes change about ordinary instructions: `==`, locking, and arrays that may be flat.

Until the VM defines a value class, none of this emits anything, and the code depends on there being none.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from samovar.compiler.graph import operations as op
from samovar.compiler.graph.flat import Flat
from samovar.compiler.graph.nodes import INT, LONG, REFERENCE, VOID, Node
from samovar.compiler.graph.operations import Call, Dispatch
from samovar.compiler.parser import arithmetic, flat, memory, types
from samovar.compiler.parser.arithmetic import compare
from samovar.compiler.parser.builder import Builder
from samovar.compiler.parser.merging import Choice
from samovar.spec.layout import ARRAY_BASE_OFFSET, REFERENCE_SIZE
from samovar.spec.questions import Accessor
from samovar.spec.traps import Reason

if TYPE_CHECKING:
    from samovar.compiler.graph.entities import JavaClass
    from samovar.compiler.parser.scope import Scope

OPEN_SUPERCLASSES = ("java/lang/Object", "java/lang/Record", "java/lang/Number")
FLAT_PROBABILITY = 0.3
ALIKE_PROBABILITY = 0.9
MOST_COMPARED_CELLS = 16


def _admits_values(klass: JavaClass | None) -> bool:
    return klass is None or klass.is_value or klass.is_interface or (klass.is_boot and klass.name in OPEN_SUPERCLASSES)


def may_be_value(builder: Builder, value: Node) -> bool:
    klass, exact = builder.type_of(value)
    if value is builder.null or (klass is not None and exact and not klass.is_value):
        return False
    return _admits_values(klass) and builder.oracle.has_values()


def may_be_flat(builder: Builder, array: Node) -> bool:
    klass, exact = builder.type_of(array)
    if klass is not None and klass.is_array and (exact or klass.component is None):
        return klass.is_flat
    return (klass is None or _admits_values(klass.component)) and builder.oracle.has_values()


def _fails(builder: Builder, snippet: str, *operands: Node) -> Node:
    return compare(builder, "eq", builder.pure(op.PURE_INTRINSIC, INT, list(operands), snippet), builder.zero)


def require_identity(builder: Builder, value: Node, reason: Reason = Reason.CAST) -> None:
    if may_be_value(builder, value):
        builder.speculate(_fails(builder, "is_value", value), reason)


def require_plain_places(builder: Builder, holder: Node, reason: Reason) -> None:
    """Leave it to the interpreter if any field or element is flat or null-restricted."""
    if builder.oracle.has_values():
        builder.speculate(_fails(builder, "has_special_places", holder), reason)


def difference(builder: Builder, left: Node, right: Node) -> Node | None:
    """An int that is zero if two references are `==`; or None if their addresses decide."""
    if left is right or not (may_be_value(builder, left) and may_be_value(builder, right)):
        return None
    for known, other in ((left, right), (right, left)):
        klass, exact = builder.type_of(known)
        if klass is not None and exact and len(builder.oracle.cells(klass)) <= MOST_COMPARED_CELLS:
            return _difference_from_value(builder, known, klass, other)
    return arithmetic.convert(builder, _are_different(builder, left, right), INT)


def _are_different(builder: Builder, left: Node, right: Node) -> Node:
    builder.escape((left, right))
    return _fails(builder, "are_same", left, right)


def _difference_from_value(builder: Builder, known: Node, klass: JavaClass, other: Node) -> Node | None:
    """Neither escapes, so a key that was made only to be looked up is never allocated."""

    def by_cells() -> Node:
        bits = zero = builder.constant(LONG, 0)
        for left, right in zip(flat.cells_of(builder, known, klass), flat.cells_of(builder, other, klass), strict=True):
            if left.kind is REFERENCE:
                part = flat.bits_of(builder, arithmetic.convert(builder, _are_different(builder, left, right), INT))
            else:
                part = arithmetic.binary(builder, op.XOR, flat.bits_of(builder, left), flat.bits_of(builder, right))
            bits = arithmetic.binary(builder, op.OR, bits, part)
        return arithmetic.convert(builder, compare(builder, "ne", bits, zero), INT)

    def other_is_present() -> Node:
        return arithmetic.convert(builder, compare(builder, "ne", other, builder.null), INT)

    one, choice = builder.constant(INT, 1), Choice(builder)
    choice.when(types.is_null(builder, known), types.NULL_PROBABILITY, other_is_present)
    choice.when(types.is_null(builder, other), types.NULL_PROBABILITY, lambda: one)
    choice.when(types.has_type(builder, other, klass, exact=True), ALIKE_PROBABILITY, by_cells)
    return choice.otherwise(lambda: one)


def _flat_layout(scope: Scope, array: Node, likely: JavaClass | None) -> Flat | None:
    """How the elements lie, if the array is known or guessed to be flat."""
    builder = scope.builder
    if likely is not None and likely.is_flat and not scope.has_trapped(Reason.FLAT):
        builder.speculate(types.has_type(builder, array, likely, exact=True), Reason.FLAT)
    klass = builder.type_of(array)[0]
    return builder.oracle.flat(klass) if klass is not None and klass.is_flat else None


def _either_way(
    scope: Scope, accessor: Accessor, operands: list[Node], plain: Callable[[], Node | None]
) -> Node | None:
    """For an array of unknown layout: if one has been flat here, such arrays go through Unsafe's accessor."""
    builder = scope.builder
    array, index, *value = operands
    if not scope.has_trapped(Reason.FLAT):
        require_plain_places(builder, array, Reason.FLAT)
        return plain()

    def call() -> Node | None:
        wide = arithmetic.convert(builder, index, LONG)
        scaled = arithmetic.binary(builder, op.MULTIPLY, wide, builder.constant(LONG, REFERENCE_SIZE))
        offset = arithmetic.binary(builder, op.ADD, scaled, builder.constant(LONG, ARRAY_BASE_OFFSET))
        target = Call(Dispatch.DIRECT, builder.oracle.accessor(accessor))
        state = scope.state_during(len(operands))
        result = builder.emit(
            op.CALL, VOID if value else REFERENCE, [builder.null, array, offset, *value], target, state
        )
        builder.escape(operands)
        builder.note_effect()
        return None if value else result

    choice = Choice(builder)
    choice.when(_fails(builder, "has_special_places", array), 1 - FLAT_PROBABILITY, plain)
    return choice.otherwise(call)


def load_element(scope: Scope, array: Node, index: Node) -> Node:
    """From an array that may be flat, at an index that has been checked."""
    seen = scope.profile.types(scope.instruction.bci).rows
    layout = _flat_layout(scope, array, seen[0][1] if len(seen) == 1 else None)
    if layout is not None:
        return flat.load(scope, layout, [array, index])
    plain = partial(memory.load_element, scope.builder, array, index, REFERENCE)
    value = _either_way(scope, Accessor.LOAD, [array, index], plain)
    assert value is not None
    return value


def store_element(scope: Scope, array: Node, index: Node, value: Node) -> None:
    builder = scope.builder
    klass = builder.type_of(value)[0]
    declared = builder.type_of(array)[0]
    is_guess = declared is None and klass is not None and klass.is_value and klass.is_leaf
    layout = _flat_layout(scope, array, builder.oracle.array_class(klass) if is_guess and klass else None)
    if layout is None:
        memory.check_store(builder, array, value)
        plain = partial(memory.store_element, builder, array, index, REFERENCE, value)
        _either_way(scope, Accessor.STORE, [array, index, value], plain)
        return
    types.cast(builder, value, layout.klass, Builder.guard)
    flat.store(scope, layout, [array, index], value)
