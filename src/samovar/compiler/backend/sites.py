"""Call sites. Each is an LLVM statepoint: a hole for the installer to fill, and a record of where values lie."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from samovar.compiler.backend.emitter import RARELY, TYPES, Emitter
from samovar.compiler.backend.liveness import Liveness, in_order
from samovar.compiler.backend.objects import StackMaps
from samovar.compiler.backend.states import Needs, States
from samovar.compiler.graph.entities import JavaMethod
from samovar.compiler.graph.nodes import REFERENCE, VOID, FrameState, Node
from samovar.compiler.graph.operations import Trap
from samovar.spec.blob import Handling, Routine

STATEPOINT = "token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0"
Path = Callable[[], str]  # Emits some code, and names its result.
VALUES_STAY_IN_REGISTERS = 2  # A statepoint's DeoptLiveIn flag.


class SitePlan(NamedTuple):
    """A site, less what only LLVM can tell. Its position among the plans is its statepoint's id."""

    routine: Routine
    handling: Handling
    state: FrameState
    needs: Needs
    returns_reference: bool = False
    trap: Trap | None = None
    callee: JavaMethod | None = None


class Sites:
    def __init__(self, emitter: Emitter, states: States, liveness: Liveness) -> None:
        self.plans: list[SitePlan] = []
        self.exit_lines: list[str] = []
        self._emitter = emitter
        self._states = states
        self._liveness = liveness
        self._exits: dict[object, str] = {}

    def call(self, node: Node, routine: Routine, words: Sequence[str], is_caught: bool = False) -> str:
        """Call at a safepoint, rename the references that live on, and name the result, if the node has one."""
        out, state = self._emitter, node.state
        assert state is not None
        needs = self._states.needs(state)
        handling = Handling.CATCH if is_caught else Handling.DEOPTIMIZE if state.catches else Handling.PASS
        survivors = in_order(self._liveness.across[node])
        callee = node.data.method if routine is Routine.KNOWN else None
        plan = SitePlan(routine, handling, state, needs, node.kind is REFERENCE, callee=callee)
        result = self._hole(plan, words, survivors)
        out.derived = {}
        return "" if node.kind is VOID else out.from_word(result, node.kind)

    def call_if(self, is_needed: str, node: Node, slow_path: Path, fast_path: Path | None = None) -> str:
        """Take a rare path that ends in `call`, then merge its names with those of the fast path."""
        out = self._emitter
        fast_references, derived = out.references, out.derived.copy()
        slow, fast, done = out.fresh("slow"), out.fresh("fast"), out.fresh("done")
        out.branch(is_needed, slow, fast if fast_path else done, RARELY)
        fast_result = ""
        if fast_path:
            out.start(fast)
            fast_result = fast_path()
            out.do(f"br label %{done}")
        fast_label, out.derived = out.label, derived
        out.start(slow)
        slow_result = slow_path()
        slow_label = out.label
        out.do(f"br label %{done}")
        out.start(done)

        def merge(kind: str, fast_name: str, slow_name: str) -> str:
            return out.emit(f"phi {kind} [{fast_name}, %{fast_label}], [{slow_name}, %{slow_label}]")

        out.derived = {}
        out.references = {value: merge("%R", fast_references[value], name) for value, name in out.references.items()}
        return merge(TYPES[node.kind], fast_result, slow_result) if fast_result else ""

    def guard(self, condition: str, state: FrameState, trap: Trap) -> None:
        out = self._emitter
        passed = out.fresh("ok")
        out.branch(condition, passed, self._exit_label(state, trap), 1 - RARELY)
        out.start(passed)

    def _exit_label(self, state: FrameState, trap: Trap) -> str:
        """A block that deoptimizes. Guards share one, unless a safepoint between them has renamed its references."""
        out = self._emitter
        needs = self._states.needs(state)
        key = (state, trap, *[out.references[value] for value in needs.references])
        label = self._exits.get(key)
        if label is None:
            label = self._exits[key] = out.fresh("exit")
            main_lines, out.lines = out.lines, self.exit_lines
            out.do(f"{label}:")
            self.deoptimize(state, trap)
            out.lines = main_lines
        return label

    def deoptimize(self, state: FrameState, trap: Trap) -> None:
        self._hole(SitePlan(Routine.TRAP, Handling.PASS, state, self._states.needs(state), trap=trap), (), ())
        self._emitter.do("unreachable")

    def jump(self, routine: Routine, words: Sequence[str]) -> None:
        """Drop this frame, and go on in a function of the VM."""
        out, arguments = self._emitter, ", ".join([f"i64 {word}" for word in words])
        convention, callee = out.symbols.machine.bare_convention, out.symbols.routine(routine)
        out.do(f"ret i64 {out.emit(f'musttail call {convention} i64 {callee}({arguments})')}")

    def frame_lines(self) -> list[str]:
        """What the sites need at the start of the function."""
        return []

    def finish(self, code: bytearray, maps: StackMaps) -> StackMaps:
        """Complete the machine code around the holes, and give the sites' final places."""
        return maps

    def _hole(self, plan: SitePlan, words: Sequence[str], survivors: Sequence[Node]) -> str:
        """Emit a site, rename the survivors, and name the word that it returns."""
        out = self._emitter
        if plan.routine is Routine.TRAP:  # It saves the integer registers, so values need not be moved for it.
            kept = ", ".join([" ".join(out.integer(value)) for value in plan.needs.values])
            return out.emit(f'{self._statepoint(plan, (), VALUES_STAY_IN_REGISTERS)} ["deopt"({kept})]')
        kept = ", ".join([out.typed(value) for value in plan.needs.values])
        moved = ", ".join([f"%R {out.references[value]}" for value in survivors])
        token = out.emit(f'{self._statepoint(plan, words, 0)} ["deopt"({kept}), "gc-live"({moved})]')
        out.references = {
            value: out.emit(f"call %R @llvm.experimental.gc.relocate.p1(token {token}, i32 {index}, i32 {index})")
            for index, value in enumerate(survivors)
        }
        return out.emit(f"call i64 @llvm.experimental.gc.result.i64(token {token})")

    def _hole_size(self, plan: SitePlan) -> int:
        generation = self._emitter.symbols.generation
        return generation.nop.size + (
            generation.method_call_size if plan.routine is Routine.JAVA else generation.call_size
        )

    def _statepoint(self, plan: SitePlan, words: Sequence[str], flags: int) -> str:
        machine, size = self._emitter.symbols.machine, self._hole_size(plan)
        self.plans.append(plan)
        callee = f"ptr elementtype(i64 ({', '.join(['i64'] * len(words))})) null"
        arguments = "".join([f"i64 {word}, " for word in words])
        return (
            f"call {machine.bare_convention} {STATEPOINT}(i64 {len(self.plans) - 1}, i32 {size}, {callee},"
            f" i32 {len(words)}, i32 {flags}, {arguments}i32 0, i32 0)"
        )
