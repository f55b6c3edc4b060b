"""Both sides of a call whose values go as their cells. `vm/value_classes/twins.py` has the idea.

Each side makes objects of the cells that arrive, for escape analysis to remove. Should it fail to, the allocation's
frame state describes the object that is not there yet.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from samovar.compiler.graph import operations as op
from samovar.compiler.graph.flat import Twin
from samovar.compiler.graph.nodes import (
    CALLED_METHOD,
    DOUBLE,
    FLOAT,
    INT,
    LONG,
    REFERENCE,
    VOID,
    FrameState,
    Node,
    VirtualObject,
)
from samovar.compiler.graph.operations import Trap
from samovar.compiler.parser import flat, types
from samovar.compiler.parser.arithmetic import compare, convert
from samovar.compiler.parser.merging import Edge, merge
from samovar.spec.layout import HEADER_SIZE, Kind
from samovar.spec.traps import Reason

if TYPE_CHECKING:
    from samovar.compiler.graph.entities import JavaClass
    from samovar.compiler.parser.builder import Builder
    from samovar.compiler.parser.scope import Scope

MET_NULL = Trap(Reason.NULL_VALUE, invalidates=True)
AS_CELLS = 0.9  # The probability.


def _holds(builder: Builder, snippet: str, operand: Node) -> Node:
    return compare(builder, "ne", builder.emit(op.INTRINSIC, INT, [operand], snippet), builder.zero)


def _either(builder: Builder, condition: Node, *ways: Callable[[], list[Node]]) -> list[Node]:
    otherwise = builder.branch(condition, AS_CELLS)
    edges = []
    for way, path in zip(ways, (builder.suspend(), otherwise), strict=True):
        builder.resume(path)
        values: list[Node | None] = [*way()]
        edges.append(Edge(builder.suspend(), values))
    return [value for value in merge(builder, edges) if value is not None]


def _described(klass: JavaClass, cells: list[Node]) -> VirtualObject:
    virtual = VirtualObject(klass)
    virtual.fields = [
        (HEADER_SIZE + offset, kind, cell) for (offset, kind), cell in zip(klass.cells, cells, strict=True)
    ]
    return virtual


def _spread(builder: Builder, twin: Twin, arguments: list[Node]) -> list[Node]:
    pairs = zip(arguments, twin.classes, strict=True)
    return [word for value, klass in pairs for word in (flat.cells_of(builder, value, klass) if klass else [value])]


def _require_present(builder: Builder, value: Node, state: FrameState) -> None:
    if not builder.is_non_null(value):
        is_present = compare(builder, "ne", value, builder.null)
        builder.emit(op.GUARD, VOID, [is_present], MET_NULL, state)
        builder.assume(is_present, True)


def _from_word(builder: Builder, word: Node, kind: Kind) -> Node:
    bits = word if kind is LONG or kind is DOUBLE else convert(builder, word, INT)
    return builder.pure(op.REINTERPRET, kind, [bits]) if kind is FLOAT or kind is DOUBLE else bits


def call(
    scope: Scope, twin: Twin, arguments: list[Node], state: FrameState, emit: Callable[[list[Node]], Node | None]
) -> Node | None:
    """`emit` calls the twin, and `state` is that of the call under way."""
    builder = scope.builder
    for value, klass in zip(arguments, twin.classes, strict=True):
        if klass is not None:
            _require_present(builder, value, scope.state_before())
    result = emit(_spread(builder, twin, arguments))
    klass = twin.result
    if klass is None or result is None:
        return result

    def buffered() -> list[Node]:
        words = [
            builder.emit(op.INTRINSIC, LONG, [builder.constant(LONG, n)], "result_cell")
            for n in range(len(klass.cells))
        ]
        return [_from_word(builder, word, kind) for word, (_, kind) in zip(words, klass.cells, strict=True)]

    def returned() -> list[Node]:
        _require_present(builder, result, state)  # A trap's call gives null.
        return flat.cells_of(builder, result, klass)

    cells = _either(builder, _holds(builder, "is_in_buffer", result), buffered, returned)
    operands = [*state.values[scope.method.max_locals :], _described(klass, cells)]
    return flat.new_value(builder, klass, cells, scope.state_after(operands))


def receive(scope: Scope, twin: Twin, given: list[Node], parameter: Callable[[int, Kind], Node]) -> list[Node]:
    """The method's arguments, whether it was called with the `given` ones or as its twin."""
    builder = scope.builder
    scope.called = parameter(CALLED_METHOD, LONG)
    is_twin = _holds(builder, "is_twin", scope.called)

    def spread() -> list[Node]:
        return [parameter(position, kind) for position, kind in enumerate(twin.method.argument_kinds)]

    def taken_apart() -> list[Node]:
        for value, klass in zip(given, twin.classes, strict=True):
            if klass is not None:
                _require_present(builder, value, scope.state_at_start(given))
        return _spread(builder, twin, given)

    if scope.profile.has_trapped(0, Reason.NULL_VALUE):
        arguments = _either(builder, is_twin, lambda: _assembled(scope, twin, spread()), lambda: given)
    else:
        arguments = _assembled(scope, twin, _either(builder, is_twin, spread, taken_apart))
    for argument, declared in zip(arguments, given, strict=True):
        if argument.klass is None:
            types.declare(argument, declared.klass).non_null |= declared.non_null
    return arguments


def _assembled(scope: Scope, twin: Twin, words: list[Node]) -> list[Node]:
    remaining = iter(words)
    parts = [[next(remaining) for _ in (klass.cells if klass else [None])] for klass in twin.classes]
    pairs = list(zip(twin.classes, parts, strict=True))
    state = scope.state_at_start([_described(klass, cells) if klass else cells[0] for klass, cells in pairs])
    return [flat.new_value(scope.builder, klass, cells, state) if klass else cells[0] for klass, cells in pairs]


def give_back(scope: Scope, klass: JavaClass, result: Node, state: FrameState) -> Node:
    """What the compiled method returns for this value. `state` is the one before its return instruction."""
    builder, called = scope.builder, scope.called
    assert called is not None
    if not builder.is_non_null(result):
        return result
    cells = flat.cells_of(builder, result, klass)

    def buffered() -> list[Node]:
        for position, cell in enumerate(cells):
            builder.emit(
                op.INTRINSIC, VOID, [builder.constant(LONG, position), flat.bits_of(builder, cell)], "put_result_cell"
            )
        return [builder.emit(op.INTRINSIC, REFERENCE, [called], "return_in_buffer")]

    return _either(
        builder, _holds(builder, "is_twin", called), buffered, lambda: [flat.new_value(builder, klass, cells, state)]
    )[0]
