"""A graph as text, for people and for tests."""

from samovar.compiler.graph import operations as op
from samovar.compiler.graph.nodes import CONDITION, VOID, FrameState, Graph, Node, VirtualObject
from samovar.compiler.graph.operations import Access, Call, Ordering, Packed, Trap, TypeTest
from samovar.spec.layout import KIND_NAMES, Kind
from samovar.spec.traps import Reason


def show(graph: Graph) -> str:
    return "\n".join(line for line, _ in numbered_lines(graph))


def numbered_lines(graph: Graph) -> list[tuple[str, int | None]]:
    """Each line, with the number of its node if it has one."""
    parameters = ", ".join(f"{node}: {KIND_NAMES[node.kind]}" for node in graph.parameters)
    lines: list[tuple[str, int | None]] = [(f"{graph.method} @{graph.entry_bci} ({parameters})", None)]
    for block in graph.blocks:
        lines.append((f"{block}: frequency {block.frequency:.3g}, from {block.predecessors}", None))
        lines += [(f"    {_statement(node)}", node.number) for node in (*block.phis, *block.nodes)]
        successors = f" -> {block.successors}" if block.successors else ""
        lines.append((f"    {_statement(block.end)}{successors}", block.end.number))
    return lines


def _statement(node: Node) -> str:
    kind = "condition" if node.kind is CONDITION else KIND_NAMES[node.kind]
    result = "" if node.kind is VOID else f"{node}: {kind} = "
    parts = [node.operation.name, _data(node.data), ", ".join(map(_value, node.inputs))]
    if node.state is not None:
        parts.append(" ".join(map(_scope, node.state.scopes())))
    return result + " ".join(filter(None, parts))


def _data(data: object) -> str:
    match data:
        case Access(kind, offset, ordering, name):
            place = name or (f"+{offset}" if offset else KIND_NAMES[kind])
            return place if ordering is Ordering.PLAIN else f"{ordering.value} {place}"
        case Packed(kind) | (Kind() as kind):
            return KIND_NAMES[kind]
        case Call(dispatch, method):
            return f"{dispatch.value} {method or ''}"
        case Trap(reason, _):
            return Reason(reason).name.lower()
        case TypeTest(klass, exact):
            return f"exactly {klass}" if exact else str(klass)
        case _:
            return "" if data is None else str(data)


def _value(value: Node | VirtualObject | None) -> str:
    if value is None:
        return "_"
    if isinstance(value, VirtualObject):
        return f"virtual({value.klass})"
    return str(value.data if value.operation in (op.CONSTANT, op.OBJECT, op.CLASS) else value)


def _scope(state: FrameState) -> str:
    return f"{{{state.method.name}@{state.bci}: {' '.join(map(_value, state.values))}}}"
