"""Loading and storing flat values.

A load allocates an object and fills it, and a store reads one. Escape analysis then removes the objects. The cells of a
field that need not be atomic are ordinary fields of the holder, so a holder that is removed takes them with it.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from samovar.compiler.directory import STACK_KINDS
from samovar.compiler.graph import operations as op
from samovar.compiler.graph.flat import Flat, FlatCell
from samovar.compiler.graph.nodes import DOUBLE, FLOAT, INT, LONG, VOID, FrameState, Node
from samovar.compiler.graph.operations import Ordering
from samovar.compiler.oracle import Field
from samovar.compiler.parser import memory, types
from samovar.compiler.parser.arithmetic import compare, convert
from samovar.compiler.parser.merging import Choice
from samovar.spec.layout import HEADER_SIZE, Kind
from samovar.spec.modifiers import ACC_FINAL
from samovar.spec.traps import Reason

if TYPE_CHECKING:
    from samovar.compiler.graph.entities import JavaClass
    from samovar.compiler.parser.builder import Builder
    from samovar.compiler.parser.scope import Scope


def _cell_of_object(klass: JavaClass, offset: int, kind: Kind) -> Field:
    return Field(klass, HEADER_SIZE + offset, kind, ACC_FINAL, 0, memory.NO_POSITION, f"+{offset}")


def _cell_of_field(field: Field, offset: int, kind: Kind) -> Field:
    return field._replace(offset=field.offset + offset, kind=kind, position=memory.NO_POSITION)


def cells_of(builder: Builder, value: Node, klass: JavaClass) -> list[Node]:
    """Of a value that is not null."""
    return [memory.load_field(builder, value, _cell_of_object(klass, *cell)) for cell in builder.oracle.cells(klass)]


def new_value(builder: Builder, klass: JavaClass, cells: list[Node], state: FrameState) -> Node:
    value = memory.allocate(builder, klass, state)
    for cell, content in zip(klass.cells, cells, strict=True):
        memory.store_field(builder, value, _cell_of_object(klass, *cell), content)
    builder.emit(op.FENCE, VOID, [value], Ordering.RELEASE)
    return value


def bits_of(builder: Builder, cell: Node) -> Node:
    """A primitive cell as a long."""
    if cell.kind is FLOAT or cell.kind is DOUBLE:
        cell = builder.pure(op.REINTERPRET, INT if cell.kind is FLOAT else LONG, [cell])
    return cell if cell.kind is LONG else convert(builder, cell, LONG)


def _load_cells(builder: Builder, flat: Flat, place: list[Node], field: Field | None) -> list[Node]:
    if flat.is_atomic:
        word = builder.emit(op.LOAD_WORD, LONG, place, flat)
        return [builder.emit(op.UNPACK, STACK_KINDS[cell[1]], [word], FlatCell(flat, *cell)) for cell in flat.cells]
    if field is not None:
        return [memory.load_field(builder, place[0], _cell_of_field(field, *cell)) for cell in flat.cells]
    return [
        builder.emit(op.LOAD_CELL, STACK_KINDS[cell[1]], place.copy(), FlatCell(flat, *cell)) for cell in flat.cells
    ]


def load(scope: Scope, flat: Flat, place: list[Node], field: Field | None = None) -> Node:
    """The place is a holder, or an array and an index. The instruction's operands are still on the stack."""
    builder = scope.builder
    cells = _load_cells(builder, flat, place, field)

    def rebuild() -> Node:
        return new_value(builder, flat.klass, cells[: len(flat.klass.cells)], scope.state_before())

    if flat.marker < 0:
        return rebuild()
    is_present = compare(builder, "ne", cells[-1], builder.zero)
    if not scope.has_trapped(Reason.NULL_VALUE):
        builder.speculate(is_present, Reason.NULL_VALUE)
    choice = Choice(builder)
    choice.when(
        is_present if scope.has_trapped(Reason.NULL_VALUE) else builder.true, 1 - types.NULL_PROBABILITY, rebuild
    )
    value = choice.otherwise(lambda: builder.null)
    assert value is not None
    return value


def store(scope: Scope, flat: Flat, place: list[Node], value: Node, field: Field | None = None) -> None:
    """The value has the right class, and is null only if that is allowed."""
    builder = scope.builder

    def store_cells(contents: list[Node]) -> None:
        if field is not None and not flat.is_atomic:
            for cell, content in zip(flat.cells, contents, strict=True):
                memory.store_field(builder, place[0], _cell_of_field(field, *cell), content)
            return
        builder.emit(op.STORE_FLAT, VOID, [*place, *contents], flat)
        builder.escape(contents)
        builder.checkpoint = None

    marker = [builder.constant(INT, 1)] if flat.marker >= 0 else []
    choice = Choice(builder)
    if marker:
        zeros = [builder.constant(STACK_KINDS[kind], 0) for _, kind in flat.cells]
        choice.when(types.is_null(builder, value), types.NULL_PROBABILITY, lambda: store_cells(zeros))
    choice.otherwise(lambda: store_cells(cells_of(builder, value, flat.klass) + marker))
