"""A graph as an LLVM function: its blocks, and the operations that can leave compiled code."""

from collections.abc import Callable

from samovar.compiler.backend import arithmetic, flat, memory, packed
from samovar.compiler.backend.emitter import NEWEST, RARELY, TYPES, Emitter
from samovar.compiler.backend.intrinsics import INTRINSICS, OPERATIONS
from samovar.compiler.backend.liveness import Liveness, has_tight_loop, in_order
from samovar.compiler.backend.patchpoints import PatchpointSites
from samovar.compiler.backend.sites import Sites
from samovar.compiler.backend.snippets import Snippets
from samovar.compiler.backend.states import States
from samovar.compiler.backend.symbols import Symbols
from samovar.compiler.graph import operations as op
from samovar.compiler.graph.nodes import CALLED_METHOD, VOID, Block, Graph, Node
from samovar.compiler.graph.operations import Dispatch, Trap
from samovar.spec.blob import Routine
from samovar.spec.intrinsics import DECLINED
from samovar.spec.layout import ARRAY_LENGTH_OFFSET, FLAT_SHIFT, KIND_SHIFTS
from samovar.spec.traps import Reason
from samovar.targets.description import Machine

FUNCTION_NAME = "method"
THROW_PROBABILITY = 0.01
OFTEN = 0.1  # Runs of a block for each run of the method.
LOWERINGS: dict[op.Operation, arithmetic.Lowering] = {
    **arithmetic.LOWERINGS,
    **memory.LOWERINGS,
    **flat.LOWERINGS,
    **packed.LOWERINGS,
    **dict.fromkeys(OPERATIONS.values(), lambda out, node: INTRINSICS[node.data].lower(out, node)),
}


class Edge:
    """What one jump brings to a block."""

    def __init__(self, out: Emitter, phi_values: list[str]) -> None:
        self.label = out.label
        self.references = out.references
        self.derived = out.derived
        self.phi_values = phi_values


class FunctionWriter:
    def __init__(self, graph: Graph, machine: Machine, snippets: Snippets) -> None:
        states = States()
        self.graph = graph
        self.machine = machine
        self.symbols = Symbols(graph, machine)
        self.liveness = Liveness(graph, states)
        has_loops = bool(self.liveness.loop_headers)
        is_thorough = has_loops and (graph.is_thorough or has_tight_loop(graph, self.liveness))
        graph.can_improve |= has_loops and not is_thorough
        self.out = Emitter(self.symbols, snippets, is_thorough)
        kind_of_sites = PatchpointSites if self.symbols.generation.patchpoints else Sites
        self.sites = kind_of_sites(self.out, states, self.liveness)
        self._registers = machine.bare_registers - 1  # The Method takes one.
        argument_count = max((parameter.data + 1 for parameter in graph.parameters), default=0)
        word_count = 1 if graph.entry_bci >= 0 else min(max(argument_count, 0), self._registers)
        self._parameters = ["%self", *(f"%word{position}" for position in range(word_count))]
        self._edges: dict[Block, list[Edge]] = {block: [] for block in graph.blocks}
        self._merges: list[tuple[int, Block, list[Node]]] = []  # Where each block's phis go, and what else they merge.
        self._block = graph.blocks[0]
        self._leaving: dict[op.Operation, Callable[[Node], str | None]] = {
            op.GUARD: self._guard,
            op.ENTER: self._enter,
            op.POLL: self._poll,
            op.NEW_OBJECT: self._new_object,
            op.NEW_ARRAY: self._new_array,
            op.NEW_MULTI_ARRAY: self._new_multi_array,
            op.LOCK: self._lock,
            op.UNLOCK: self._unlock,
            op.CALL: self._call,
            op.CAUGHT: lambda _: self.out.reference(self.out.snippet("catch_exception")),
        }

    def module_text(self) -> str:
        out = self.out
        out.start("entry")
        self._take_parameters()
        out.do(f"br label %{self._block}")
        self._edges[self._block].append(Edge(out, []))
        for block in self.graph.blocks:
            self._write_block(block)
        for position, block, renamed in self._merges:
            out.lines[position] = self._phis(block, renamed)
        out.lines[1:1] = self.sites.frame_lines()
        parameters = ", ".join([f"i64 {name}" for name in self._parameters])
        header = (
            f"define {self.machine.bare_convention} i64 @{FUNCTION_NAME}({parameters})"
            f' nounwind null_pointer_is_valid {self.machine.bare_attributes} gc "statepoint-example" {{'
        )
        return "\n".join(
            ["%R = type ptr addrspace(1)", header, *out.lines, *self.sites.exit_lines, "}", self.symbols.text()]
        )

    def _take_parameters(self) -> None:
        out = self.out
        for parameter in self.graph.parameters:
            position = parameter.data
            if self.graph.entry_bci >= 0:
                word = out.snippet(
                    "frame_word", "%word0", str(self.graph.method.max_locals if position < 0 else position)
                )
            elif position == CALLED_METHOD:
                word = "%self"
            elif position < self._registers:
                word = f"%word{position}"
            else:
                word = out.snippet("buffered_argument", str(position))
            out.define(parameter, out.from_word(word, parameter.kind))

    def _write_block(self, block: Block) -> None:
        out = self.out
        self._block = block
        out.start(f"b{block.number}")
        self._merge(block)
        for node in block.nodes:
            self.write_node(node)
        self.write_end(block)

    def write_node(self, node: Node) -> None:
        lower = LOWERINGS.get(node.operation)
        name = self._leaving[node.operation](node) if lower is None else lower(self.out, node)
        if name:
            self.out.define(node, name)

    def _merge(self, block: Block) -> None:
        """Name the block's phis, and add one for each reference that has more than one name on the way here."""
        out, edges = self.out, self._edges[block]
        is_header = block in self.liveness.loop_headers
        first = edges[0].references
        if len(edges) == 1 and not is_header and not block.phis:
            out.references, out.derived = first.copy(), edges[0].derived.copy()
            return
        out.references, out.derived = {}, {}
        renamed = []
        for value in in_order(self.liveness.into[block]):
            name = first[value]
            if is_header or any([edge.references[value] != name for edge in edges]):
                name = f"%{value}.{block}"
                renamed.append(value)
            out.references[value] = name
        for phi in block.phis:
            out.define(phi, f"%{phi}")
        self._merges.append((len(out.lines), block, renamed))
        out.do("")

    def _phis(self, block: Block, renamed: list[Node]) -> str:
        edges = self._edges[block]
        lines = []
        for position, phi in enumerate(block.phis):
            incoming = ", ".join([f"[{edge.phi_values[position]}, %{edge.label}]" for edge in edges])
            lines.append(f"%{phi} = phi {TYPES[phi.kind]} {incoming}")
        for value in renamed:
            incoming = ", ".join([f"[{edge.references[value]}, %{edge.label}]" for edge in edges])
            lines.append(f"%{value}.{block} = phi %R {incoming}")
        return "\n".join(lines)

    def write_end(self, block: Block) -> None:
        out, end, successors = self.out, block.end, block.successors
        operation = end.operation
        has_thrown = out.snippet("is_throwing") if operation is op.CATCH else ""
        for successor in successors:
            position = successor.predecessors.index(block) if successor.phis else 0
            self._edges[successor].append(Edge(out, [out.value(phi.inputs[position]) for phi in successor.phis]))
        if operation is op.JUMP:
            out.do(f"br label %{successors[0]}")
        elif operation is op.BRANCH:
            out.branch(out.value(end.inputs[0]), str(successors[0]), str(successors[1]), end.data)
        elif operation is op.CATCH:
            out.branch(has_thrown, str(successors[1]), str(successors[0]), THROW_PROBABILITY)
        elif operation is op.SWITCH:
            self._switch(end, successors)
        elif operation is op.RETURN:
            out.do(f"ret i64 {out.word(end.inputs[0]) if end.inputs else 'poison'}")
        elif operation is op.UNWIND:
            self.sites.jump(Routine.THROW, [out.word(end.inputs[0]), *["poison"] * (len(self._parameters) - 1)])
        else:
            assert operation is op.DEOPTIMIZE
            assert end.state is not None
            if end.inputs:
                out.snippet("start_throwing", out.bits(end.inputs[0]))
            self.sites.deoptimize(end.state, end.data)

    def _switch(self, end: Node, successors: list[Block]) -> None:
        *cases, default = successors
        shares = [block.frequency / len(self._edges[block]) for block in (default, *cases)]
        total = sum(shares) or 1.0
        listed = " ".join([f"i32 {key}, label %{block}" for key, block in zip(end.data, cases, strict=True)])
        weights = self.out.weights(*[share / total for share in shares])
        self.out.do(f"switch {self.out.typed(end.inputs[0])}, label %{default} [{listed}], {weights}")

    def _guard(self, node: Node) -> None:
        assert node.state is not None
        self.sites.guard(self.out.value(node.inputs[0]), node.state, node.data)

    def _enter(self, _: Node) -> None:
        """When the stack is full or the world is stopping, the interpreter takes this one call and deals with it."""
        out = self.out
        out.branch(out.snippet("is_past_limit"), "interpret", "entered", RARELY)
        out.start("interpret")
        self.sites.jump(Routine.INTERPRET, self._parameters)
        out.start("entered")

    def _poll(self, node: Node) -> None:
        self.sites.call_if(self.out.snippet("must_poll"), node, lambda: self.sites.call(node, Routine.POLL, ()))

    def _new_object(self, node: Node) -> str:
        return self._allocate(node, str(node.data.instance_size), Routine.NEW_OBJECT)

    def _new_array(self, node: Node) -> str:
        length = self.out.word(node.inputs[0])
        shift = FLAT_SHIFT if node.data.is_flat else KIND_SHIFTS[node.data.element_kind]
        size = self.out.snippet("size_of_array", length, str(shift))
        return self._allocate(node, size, Routine.NEW_ARRAY, length)

    def _allocate(self, node: Node, size: str, routine: Routine, *words: str) -> str:
        out = self.out
        start = out.snippet("buffer_top")

        def take_room() -> str:
            bits = out.snippet("take_room", start, size, out.metadata_pointer(node.data))
            if routine is Routine.NEW_ARRAY:
                length_address = out.emit(f"getelementptr i8, ptr {start}, i64 {ARRAY_LENGTH_OFFSET}")
                out.do(f"store {out.typed(node.inputs[0])}, ptr {length_address}")
            return out.reference(bits)

        def call_routine() -> str:
            return self.sites.call(node, routine, (out.metadata_word(node.data), *words))

        is_full = out.emit(f"xor i1 {out.snippet('has_room', start, size)}, true")
        result = self.sites.call_if(is_full, node, call_routine, take_room)
        if self.symbols.generation.reorders_stores:
            out.do("fence release")  # A thread that races to see the object must see its header.
        out.derived[NEWEST] = result
        return result

    def _new_multi_array(self, node: Node) -> str:
        words = (self.out.metadata_word(node.data), self.out.word(node.inputs[0]))
        return self.sites.call(node, Routine.NEW_MULTI_ARRAY, words)

    def _lock(self, node: Node) -> None:
        out, holder = self.out, node.inputs[0]
        has_failed = out.emit(f"xor i1 {out.snippet('try_lock', out.bits(holder))}, true")
        self.sites.call_if(has_failed, node, lambda: self.sites.call(node, Routine.LOCK, (out.word(holder),)))

    def _unlock(self, node: Node) -> None:
        """One with a state may not hold the monitor, and then the interpreter throws."""
        was_held = self.out.snippet("release_monitor", self.out.bits(node.inputs[0]))
        if node.state is not None:
            self.sites.guard(was_held, node.state, Trap(Reason.INTRINSIC, invalidates=False))

    def _call(self, node: Node) -> str:
        out = self.out
        dispatch, method = node.data
        intrinsic = INTRINSICS.get(method.key) if dispatch is Dispatch.DIRECT else None
        if intrinsic is None or not intrinsic.may_fail:
            return self._call_method(node)
        word = intrinsic.lower(out, node)
        fast_path = None if node.kind is VOID else lambda: out.from_word(word, node.kind)
        has_failed = out.emit(f"icmp eq i64 {word}, {DECLINED}")
        return self.sites.call_if(has_failed, node, lambda: self._call_method(node), fast_path)

    def _call_method(self, node: Node) -> str:
        out = self.out
        arguments = node.inputs[:-1] if node.data.dispatch is Dispatch.INDIRECT else node.inputs
        callee = self._callee(node)
        words = [out.word(argument) for argument in arguments]
        for position in range(self._registers, len(words)):
            out.snippet("buffer_argument", str(position), words[position])
        is_known = node.data.dispatch is Dispatch.DIRECT and self.symbols.generation.rewriting is not None
        routine = Routine.KNOWN if is_known else Routine.JAVA
        return self.sites.call(node, routine, (callee, *words[: self._registers]), self._is_caught(node))

    def _is_caught(self, call: Node) -> bool:
        return self._block.end.operation is op.CATCH and self._block.nodes[-1] is call

    def _callee(self, node: Node) -> str:
        """The address of the Method to call."""
        out = self.out
        dispatch, method = node.data
        if dispatch is Dispatch.DIRECT:
            return out.metadata_word(method)
        if dispatch is Dispatch.INDIRECT:
            return out.value(node.inputs[-1])
        klass = memory.class_pointer_of(out, node.inputs[0])
        if dispatch is Dispatch.VIRTUAL:
            selected = out.snippet("vtable_entry", klass, str(method.vtable_index))
        else:
            search = "interface_target" if self._block.frequency >= OFTEN else "interface_target_by_call"
            selected = out.snippet(search, klass, out.metadata_pointer(method))
        return out.emit(f"ptrtoint ptr {selected} to i64")
