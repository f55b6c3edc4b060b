"""What a loop contains and does, and the block before it where hoisted code goes."""

from functools import cached_property

from samovar.compiler.backend.intrinsics import INTRINSICS
from samovar.compiler.graph import operations as op
from samovar.compiler.graph.nodes import VOID, Block, FrameState, Graph, Loop, Node
from samovar.compiler.graph.operations import Operation, Ordering, Trap
from samovar.compiler.passes.states import StateMapper
from samovar.spec.layout import Kind
from samovar.spec.traps import Reason

CHANGE_THE_THREAD = frozenset((op.CALL, op.LOCK, op.MAY_USE, op.INTRINSIC))
CHANGE_ANY_MEMORY = CHANGE_THE_THREAD | {op.STORE_RAW, op.COMPARE_EXCHANGE, op.EXCHANGE, op.FETCH_ADD}
UNORDERED = (Ordering.PLAIN, Ordering.FLEETING)
FAILED_PREDICATE = Trap(Reason.PREDICATE, invalidates=True)


def alias_of(access: Node) -> int:
    """Accesses with different numbers never touch the same memory."""
    offset: int = access.data.offset
    return offset or -access.data.kind


class Body:
    def __init__(self, graph: Graph, loop: Loop) -> None:
        self.graph = graph
        self.preheader, self.header, self.may_speculate = loop
        self.poll = self.header.nodes[0]
        self.latches = self.header.predecessors[1:]
        self.members = {self.header}
        pending = list(self.latches)
        while pending:
            block = pending.pop()
            if block not in self.members:
                self.members.add(block)
                pending += block.predecessors
        self.blocks = [block for block in graph.blocks if block in self.members]
        self.inside = {node for block in self.blocks for node in (*block.phis, *block.nodes)}
        self.stored: set[int] = set()
        self.changes_any_memory = False
        self.changes_the_thread = any(node.operation in CHANGE_THE_THREAD for node in self.inside)
        self.has_safepoints = True
        for node in self.inside:
            self._note_effect(node)

    def _note_effect(self, node: Node) -> None:
        operation = node.operation
        if operation is op.STORE_FIELD or operation is op.STORE_ELEMENT:
            self.stored.add(alias_of(node))
        elif operation is op.COPY_ELEMENTS:
            self.stored.add(-node.data)
        elif operation is op.STORE_RAW and node.data.reach is not VOID:
            self.stored.add(-node.data.reach)
        elif operation is op.LOAD_FIELD or operation is op.LOAD_RAW:
            self.changes_any_memory |= node.data.ordering not in UNORDERED
        else:
            self.changes_any_memory |= operation in CHANGE_ANY_MEMORY or (operation is op.FENCE and not node.inputs)

    @cached_property
    def always_run(self) -> set[Block]:
        """The blocks that every full iteration passes through."""
        dominators = {self.header: {self.header}}
        for block in self.blocks[1:]:
            dominators[block] = {block} | set.intersection(
                *(dominators[each] for each in block.predecessors if each in dominators)
            )
        return set.intersection(*(dominators[latch] for latch in self.latches))

    def always_calls(self) -> bool:
        """Whether every iteration enters a method, which polls."""
        calls = (node.data.method for block in self.always_run for node in block.nodes if node.operation is op.CALL)
        return any(method is None or method.key not in INTRINSICS for method in calls)

    @cached_property
    def entry_state(self) -> FrameState:
        assert self.poll.state is not None
        initial = {phi: phi.inputs[0] for phi in self.header.phis}
        return StateMapper(lambda node: initial.get(node, node)).state(self.poll.state)

    def enter_through(self, preheader: Block) -> None:
        """The header's phis have been given new initial values, which are that block's."""
        self.preheader = preheader
        vars(self).pop("entry_state", None)

    def before(self, operation: Operation, kind: Kind, *inputs: Node, data: object = None) -> Node:
        node = self.graph.new_node(operation, kind, list(inputs), data)
        self.preheader.nodes.append(node)
        return node

    def require(self, condition: Node) -> None:
        """Enter the loop only if a condition holds. Otherwise it is compiled again with its checks in place."""
        self.before(op.GUARD, VOID, condition, data=FAILED_PREDICATE).state = self.entry_state

    def constant(self, kind: Kind, value: int) -> Node:
        return self.graph.constant(kind, value)
