"""Loads and stores of flat values.

An atomic value is one word. The word is packed after the pre-barriers, which may call out, and the card is found from
the place's own address; so no reference hides in a word across a call, and none is decoded from one.
"""

from __future__ import annotations

from samovar.compiler.backend.arithmetic import Lowering
from samovar.compiler.backend.emitter import Emitter
from samovar.compiler.backend.memory import STORED_TYPES, as_stored, needs_card, widened
from samovar.compiler.graph import operations as op
from samovar.compiler.graph.flat import Flat
from samovar.compiler.graph.nodes import DOUBLE, FLOAT, LONG, REFERENCE, Node
from samovar.compiler.graph.operations import Access
from samovar.spec.layout import KIND_SHIFTS, OBJECT_ALIGNMENT, Kind


def address_of(out: Emitter, flat: Flat, place: list[Node]) -> str:
    start = out.address(place[0], flat.offset)
    if len(place) == 1:
        return start
    if flat.is_atomic and flat.size > OBJECT_ALIGNMENT:
        late = out.emit(f"and i64 {out.emit(f'ptrtoint ptr {start} to i64')}, {OBJECT_ALIGNMENT}")
        start = out.emit(f"getelementptr inbounds i8, ptr {start}, i64 {late}")
    index = out.value(place[1]) if place[1].kind is LONG else out.emit(f"sext i32 {out.value(place[1])} to i64")
    return out.emit(f"getelementptr inbounds [{flat.size} x i8], ptr {start}, i64 {index}")


def cell_address(out: Emitter, address: str, offset: int) -> str:
    return out.emit(f"getelementptr inbounds i8, ptr {address}, i64 {offset}")


def ending(out: Emitter, flat: Flat, offset: int, size: int) -> str:
    return f"align {size}, {out.symbols.alias_tag(f'flat {flat.offset} by {flat.size} at {offset}')}"


def bit_position(flat: Flat, offset: int, kind: Kind) -> int:
    return 8 * (flat.size - offset - (1 << KIND_SHIFTS[kind]) if flat.is_big_endian else offset)


def resized(out: Emitter, value: str, bits: int, wanted: int) -> str:
    return value if bits == wanted else out.emit(f"{'zext' if bits < wanted else 'trunc'} i{bits} {value} to i{wanted}")


def load_cell(out: Emitter, node: Node) -> str:
    flat, offset, kind = node.data
    address = cell_address(out, address_of(out, flat, node.inputs), offset)
    stored = out.emit(f"load {STORED_TYPES[kind]}, ptr {address}, {ending(out, flat, offset, 1 << KIND_SHIFTS[kind])}")
    return widened(out, stored, kind)


def load_word(out: Emitter, node: Node) -> str:
    """The word is as wide as the value, whatever its node's kind: only `unpack` reads it."""
    flat: Flat = node.data
    address = address_of(out, flat, node.inputs)
    return out.emit(f"load atomic i{8 * flat.size}, ptr {address} unordered, {ending(out, flat, 0, flat.size)}")


def unpack(out: Emitter, node: Node) -> str:
    flat, offset, kind = node.data
    bits = 8 << KIND_SHIFTS[kind]
    word = f"i{8 * flat.size} {out.value(node.inputs[0])}"
    piece = resized(out, out.emit(f"lshr {word}, {bit_position(flat, offset, kind)}"), 8 * flat.size, bits)
    if kind is FLOAT or kind is DOUBLE:
        return out.emit(f"bitcast i{bits} {piece} to {STORED_TYPES[kind]}")
    return widened(out, piece, kind)


def packed(out: Emitter, flat: Flat, contents: list[Node]) -> str:
    word = "0"
    for (offset, kind), content in zip(flat.cells, contents, strict=True):
        bits = 8 << KIND_SHIFTS[kind]
        piece = as_stored(out, content, kind)
        if kind is FLOAT or kind is DOUBLE:
            piece = out.emit(f"bitcast {STORED_TYPES[kind]} {piece} to i{bits}")
        wide = resized(out, piece, bits, 8 * flat.size)
        shifted = out.emit(f"shl i{8 * flat.size} {wide}, {bit_position(flat, offset, kind)}")
        word = out.emit(f"or i{8 * flat.size} {word}, {shifted}")
    return word


def store_flat(out: Emitter, node: Node) -> None:
    flat: Flat = node.data
    first = len(node.inputs) - len(flat.cells)
    contents = node.inputs[first:]
    address = address_of(out, flat, node.inputs[:first])
    slots = [
        (cell_address(out, address, offset), content)
        for (offset, kind), content in zip(flat.cells, contents, strict=True)
        if kind is REFERENCE
    ]
    if flat.is_atomic and len(slots) == 2:
        out.snippet("before_pair_store", address)
    else:
        for slot, _ in slots:
            out.snippet("before_store", slot)
    if flat.is_atomic:
        word = packed(out, flat, contents)
        out.do(f"store atomic i{8 * flat.size} {word}, ptr {address} unordered, {ending(out, flat, 0, flat.size)}")
    else:
        for (offset, kind), content in zip(flat.cells, contents, strict=True):
            stored = f"{STORED_TYPES[kind]} {as_stored(out, content, kind)}"
            target = cell_address(out, address, offset)
            out.do(f"store {stored}, ptr {target}, {ending(out, flat, offset, 1 << KIND_SHIFTS[kind])}")
    dirtied = [slot for slot, content in slots if needs_card(Access(REFERENCE), content)]
    for slot in dirtied[:1] if flat.is_atomic else dirtied:  # An aligned word lies in one card.
        out.snippet("after_element_store", slot)


LOWERINGS: dict[op.Operation, Lowering] = {
    op.LOAD_CELL: load_cell,
    op.LOAD_WORD: load_word,
    op.UNPACK: unpack,
    op.STORE_FLAT: store_flat,
}
