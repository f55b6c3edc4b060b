"""A blob's oop maps and deoptimization tables, from the plan of each site and the places that LLVM chose."""

from samovar.compiler.backend.objects import Location, Place, Statepoint
from samovar.compiler.backend.sites import SitePlan
from samovar.compiler.graph import operations as op
from samovar.compiler.graph.entities import JavaObject
from samovar.compiler.graph.nodes import DOUBLE, LONG, FrameState, Graph, Node, VirtualObject
from samovar.spec.blob import INDEX_BITS, INDEX_LIMIT, NO_SCOPE, SLOT_BIAS, SLOT_UNIT, Routine, Source
from samovar.spec.layout import WORD_SIZE
from samovar.targets.description import Machine

WORD_MASK = (1 << 64) - 1
Row = tuple[int, ...]
Cells = dict[Node | VirtualObject | None, int]


class TooLargeError(Exception):
    """The method exceeds a limit of the blob's format."""


def cell(source: Source, index: int) -> int:
    if not 0 <= index < INDEX_LIMIT:
        raise TooLargeError(f"{source.name.lower()} {index} is past the limit of {INDEX_LIMIT}")
    return source << INDEX_BITS | index


class Tables:
    """Rows hold the fields of the structs in `spec/blob.py`, in order."""

    def __init__(self, graph: Graph, machine: Machine, large_constants: tuple[int, ...]) -> None:
        assert machine.code_generation is not None
        self.sites: list[Row] = []
        self.scopes: dict[Row, int] = {}
        self.virtuals: list[Row] = []
        self.constants: dict[int, int] = {}
        self.cells: list[int] = []
        self._graph = graph
        self._generation = machine.code_generation
        self._is_big_endian = machine.is_big_endian
        self._large_constants = large_constants
        self._lists: dict[Row, int] = {}

    def add_site(self, plan: SitePlan, statepoint: Statepoint) -> None:
        needs, trap = plan.needs, plan.trap
        if plan.routine is not Routine.TRAP and any([place == Place.REGISTER for place, *_ in statepoint.kept]):
            raise ValueError("LLVM left a value in a register across a call")
        cells: Cells = {None: cell(Source.ZERO, 0)}
        for value, location in zip(needs.values, statepoint.kept, strict=True):
            cells[value] = self._located(location, value.kind is LONG or value.kind is DOUBLE)
        references = {cells[value] for value in needs.references}
        references.update([self._located(location, False) for location in statepoint.moved])
        slots = sorted([found % INDEX_LIMIT for found in references if found >> INDEX_BITS == Source.SLOT])
        first_virtual = len(self.virtuals)
        for virtual, index in needs.virtuals.items():
            cells[virtual] = cell(Source.VIRTUAL, index)
        for virtual in needs.virtuals:
            self._add_virtual(virtual, cells)
        self.sites.append(
            (
                statepoint.end - self._generation.nop.size,
                self.counted_list(slots),
                self._scope(plan.state, cells),
                first_virtual,
                len(needs.virtuals),
                trap.reason if trap else self._graph.name_of(plan.callee) if plan.callee else 0,
                plan.routine,
                plan.handling,
                plan.returns_reference,
                trap is not None and trap.invalidates,
            )
        )

    def object_names(self) -> int:
        return self.counted_list([name for entity, name in self._graph.names.items() if isinstance(entity, JavaObject)])

    def counted_list(self, items: list[int]) -> int:
        return self._list((len(items), *items))

    def _list(self, items: Row) -> int:
        start = self._lists.get(items)
        if start is None:
            start = self._lists[items] = len(self.cells)
            self.cells += items
        return start

    def _scope(self, state: FrameState, cells: Cells) -> int:
        caller = NO_SCOPE if state.caller is None else self._scope(state.caller, cells)
        values = tuple(
            [cells[value] if value in cells else self._constant(value) for value in (state.monitor, *state.values)]
        )
        row = (caller, self._list(values), len(values), self._graph.name_of(state.method), state.bci, state.in_progress)
        return self.scopes.setdefault(row, len(self.scopes))

    def _add_virtual(self, virtual: VirtualObject, cells: Cells) -> None:
        fields: list[int] = []
        for offset, kind, value in virtual.fields:
            fields += (offset, kind, cells[value] if value in cells else self._constant(value))
        self.virtuals.append(
            (virtual.length, self.counted_list(fields), self._graph.name_of(virtual.klass), virtual.locks)
        )

    def _constant(self, value: Node | VirtualObject | None) -> int:
        assert isinstance(value, Node)
        if value.operation is op.OBJECT:
            return cell(Source.OBJECT, self._graph.name_of(value.data))
        return self._number(value.data)

    def _number(self, bits: int) -> int:
        if not bits:
            return cell(Source.ZERO, 0)
        return cell(Source.CONSTANT, self.constants.setdefault(bits & WORD_MASK, len(self.constants)))

    def _located(self, location: Location, is_wide: bool) -> int:
        place, size, register, offset = location
        if place == Place.SMALL_CONSTANT:
            return self._number(offset)
        if place == Place.LARGE_CONSTANT:
            return self._number(self._large_constants[offset])
        if place == Place.REGISTER:
            size, offset = WORD_SIZE, register * WORD_SIZE - self._generation.saved_size
        elif place != Place.FRAME_SLOT or register != self._generation.stack_pointer_register:
            raise ValueError(f"LLVM put a value where it cannot be found: {location}")
        if self._is_big_endian and not is_wide:
            offset += size - SLOT_UNIT
        return cell(Source.WIDE_SLOT if is_wide else Source.SLOT, (offset + SLOT_BIAS) // SLOT_UNIT)
