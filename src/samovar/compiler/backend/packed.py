"""The wide loads and stores that merging makes of neighbouring elements and fields, and their byte swaps."""

from samovar.compiler.backend.arithmetic import Lowering
from samovar.compiler.backend.emitter import Emitter
from samovar.compiler.backend.memory import STORED_TYPES, as_stored, element_address, element_tag, widened
from samovar.compiler.graph import operations as op
from samovar.compiler.graph.nodes import Node
from samovar.compiler.graph.operations import Access
from samovar.spec.layout import KIND_SHIFTS


def place(out: Emitter, node: Node) -> str:
    """It is aligned as one part is, so no target tears a part. It aliases what elements do, or any field."""
    element = node.data.element
    alignment = f"align {1 << KIND_SHIFTS[element]}"
    if node.data.offset:
        return f"ptr {out.address(node.inputs[0], node.data.offset)}, {alignment}"
    address = element_address(out, node.inputs[0], node.inputs[1], element)
    return f"ptr {address}, {alignment}, {element_tag(out, Access(element))}"


def load_packed(out: Emitter, node: Node) -> str:
    return widened(out, out.emit(f"load {STORED_TYPES[node.data.kind]}, {place(out, node)}"), node.data.kind)


def store_packed(out: Emitter, node: Node) -> None:
    kind = node.data.kind
    out.do(f"store {STORED_TYPES[kind]} {as_stored(out, node.inputs[-1], kind)}, {place(out, node)}")


def swap_bytes(out: Emitter, node: Node) -> str:
    stored = STORED_TYPES[node.data]
    swapped = out.call_llvm(stored, "bswap", f"{stored} {as_stored(out, node.inputs[0], node.data)}")
    return widened(out, swapped, node.data)


LOWERINGS: dict[op.Operation, Lowering] = {
    op.LOAD_PACKED: load_packed,
    op.STORE_PACKED: store_packed,
    op.SWAP_BYTES: swap_bytes,
}
