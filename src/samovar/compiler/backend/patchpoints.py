"""Call sites for the targets on which LLVM's statepoints are of no use.

A patchpoint reserves the hole, but does not move references, and may leave a value in a register that the call
destroys. So what a site needs is stored to one array in the frame, and the references are loaded back from it.
"""

from collections.abc import Iterable, Sequence

from samovar.compiler.backend.emitter import Emitter
from samovar.compiler.backend.liveness import Liveness
from samovar.compiler.backend.objects import Location, Place, StackMaps, Statepoint
from samovar.compiler.backend.sites import SitePlan, Sites
from samovar.compiler.backend.states import States
from samovar.compiler.graph.nodes import Node
from samovar.spec.blob import Routine
from samovar.spec.layout import WORD_SIZE

PATCHPOINT = "i64 (i64, i32, ptr, i32, ...) @llvm.experimental.patchpoint.i64"
JUMP_IDENTIFIER = 1 << 32


class PatchpointSites(Sites):
    def __init__(self, emitter: Emitter, states: States, liveness: Liveness) -> None:
        super().__init__(emitter, states, liveness)
        patchpoints = emitter.symbols.generation.patchpoints
        assert patchpoints is not None
        self._patchpoints = patchpoints
        self._size = 1
        self._stored: list[tuple[list[int], list[int]]] = []  # For each site, the slots of its values and references.

    def frame_lines(self) -> list[str]:
        return [f"%saved = alloca [{self._size} x i64], align {WORD_SIZE}"]

    def _hole(self, plan: SitePlan, words: Sequence[str], survivors: Sequence[Node]) -> str:
        out = self._emitter
        # Slots are dealt afresh at each site, which keeps the frame as small as its fullest site.
        stored = dict.fromkeys((*plan.needs.values, *survivors))
        positions = {value: position for position, value in enumerate(stored)}
        for value, position in positions.items():
            out.do(f"store volatile i64 {out.word(value)}, ptr {self._address(position)}")
        self._size = max(self._size, len(positions))
        self._stored.append(
            ([positions[value] for value in plan.needs.values], [positions[value] for value in survivors])
        )
        self.plans.append(plan)
        result = self._patchpoint(len(self.plans) - 1, self._hole_size(plan), words)
        if plan.routine is not Routine.TRAP:
            loads = {
                value: out.emit(f"load volatile i64, ptr {self._address(positions[value])}") for value in survivors
            }
            out.references = {value: out.emit(f"inttoptr i64 {word} to %R") for value, word in loads.items()}
            # Keeps LLVM from merging the loads of two sites, which would hold a stack address across the calls.
            out.do('call void asm sideeffect "", ""()')
        return result

    def _address(self, position: int) -> str:
        return self._emitter.emit(f"getelementptr i64, ptr %saved, i64 {position}")

    def _hole_size(self, plan: SitePlan) -> int:
        return self._patchpoints.before_size + super()._hole_size(plan) + self._patchpoints.after_size

    def _patchpoint(self, identifier: int, size: int, words: Iterable[str]) -> str:
        arguments = [f"i64 {word}, " for word in ("poison",) * self._patchpoints.unused_arguments + tuple(words)]
        return self._emitter.emit(
            f"call {self._patchpoints.convention} {PATCHPOINT}(i64 {identifier}, i32 {size}, ptr null,"
            f" i32 {len(arguments)}, {''.join(arguments)}ptr %saved)"
        )

    def jump(self, routine: Routine, words: Sequence[str]) -> None:
        if self._patchpoints.leave_frame is None:
            super().jump(routine, words)
            return
        symbols = self._emitter.symbols
        unused = ["poison"] * (symbols.machine.bare_registers - len(words))
        target = f"ptrtoint (ptr {symbols.routine(routine)} to i64)"
        self._patchpoint(JUMP_IDENTIFIER, len(self._patchpoints.leave_frame(0)), (*words, *unused, target))
        self._emitter.do("unreachable")

    def finish(self, code: bytearray, maps: StackMaps) -> StackMaps:
        target, holes = self._patchpoints, []
        for record in maps.statepoints:
            if record.identifier != JUMP_IDENTIFIER:
                holes.append((range(record.end, record.end + self._hole_size(self.plans[record.identifier])), record))
            elif target.leave_frame is not None:
                jump = target.leave_frame(maps.stack_size)
                code[record.end : record.end + len(jump)] = jump
        growth = target.surround(code, [hole for hole, _ in holes], maps.stack_size)
        sites = []
        for hole, record in holes:
            [(_, _, register, start)] = record.kept
            start += growth - target.callee_area
            kept, moved = (_located(register, start, slots) for slots in self._stored[record.identifier])
            sites.append(Statepoint(hole.stop - target.after_size, record.identifier, kept, moved))
        return StackMaps(maps.stack_size + growth, (), sites)


def _located(register: int, start: int, positions: list[int]) -> list[Location]:
    return [(Place.FRAME_SLOT, WORD_SIZE, register, start + WORD_SIZE * position) for position in positions]
