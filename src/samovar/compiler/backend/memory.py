"""Loads, stores, atomics and type tests, with the collector's barriers and with what LLVM may assume about aliasing."""

from samovar.compiler.backend.arithmetic import NARROW_TYPES, WIDENINGS, Lowering
from samovar.compiler.backend.emitter import NEWEST, TYPES, Emitter
from samovar.compiler.graph import operations as op
from samovar.compiler.graph.nodes import REFERENCE, Node
from samovar.compiler.graph.operations import Access, Ordering
from samovar.spec.layout import ARRAY_BASE_OFFSET, ARRAY_LENGTH_OFFSET, DISPLAY_SIZE, KIND_SHIFTS, Kind

# Kind.BOOLEAN is a condition among values, and a byte in memory.
STORED_TYPES = {**TYPES, **NARROW_TYPES, REFERENCE: "i32"}
ORDERINGS = {
    Ordering.OPAQUE: "monotonic",
    Ordering.ACQUIRE: "acquire",
    Ordering.RELEASE: "release",
    Ordering.VOLATILE: "seq_cst",
}


def field_tag(out: Emitter, access: Access) -> str:
    return out.symbols.alias_tag(f"{access.kind:d} at {access.offset}")


def element_tag(out: Emitter, access: Access) -> str:
    """One pair of instructions serves arrays of bytes and of booleans."""
    return out.symbols.alias_tag(f"{Kind.BYTE if access.kind is Kind.BOOLEAN else access.kind:d} elements")


def element_address(out: Emitter, array: Node, index: Node, kind: Kind) -> str:
    if index.operation is op.CONSTANT:
        return out.address(array, ARRAY_BASE_OFFSET + (index.data << KIND_SHIFTS[kind]))
    # Zero-extending is free, but LLVM's loop passes follow only the sign extension of a counter.
    extension = "sext" if out.is_thorough else "zext nneg"
    wide = out.value(index) if index.kind is Kind.LONG else out.emit(f"{extension} i32 {out.value(index)} to i64")
    return out.emit(
        f"getelementptr inbounds {STORED_TYPES[kind]}, ptr {out.address(array, ARRAY_BASE_OFFSET)}, i64 {wide}"
    )


def raw_address(out: Emitter, base: Node, offset: Node) -> str:
    start = "null" if base.operation is op.CONSTANT else out.address(base)
    return out.emit(f"getelementptr i8, ptr {start}, i64 {out.value(offset)}")


def widened(out: Emitter, stored: str, kind: Kind) -> str:
    if kind is REFERENCE:
        return out.reference(stored)
    return out.emit(f"{WIDENINGS[kind]} {NARROW_TYPES[kind]} {stored} to i32") if kind in NARROW_TYPES else stored


def as_stored(out: Emitter, value: Node, kind: Kind) -> str:
    if kind is REFERENCE:
        return out.bits(value)
    return (
        out.emit(f"trunc i32 {out.value(value)} to {NARROW_TYPES[kind]}") if kind in NARROW_TYPES else out.value(value)
    )


def manner(out: Emitter, access: Access, tag: str) -> tuple[str, str]:
    """What goes before and after the operands of a load or a store. An access with no tag is one of Unsafe's."""
    size = 1 << KIND_SHIFTS[access.kind]
    if access.ordering in ORDERINGS:
        return " atomic", f" {ORDERINGS[access.ordering]}, align {size}"
    if tag:
        return "", f", align {size}, {tag}"
    return "", ", align 1" + (f", {element_tag(out, Access(access.reach))}" if access.reach is not Kind.VOID else "")


def load(out: Emitter, access: Access, address: str, tag: str = "") -> str:
    before, after = manner(out, access, tag)
    return widened(out, out.emit(f"load{before} {STORED_TYPES[access.kind]}, ptr {address}{after}"), access.kind)


def store(out: Emitter, access: Access, address: str, value: Node, tag: str = "") -> None:
    before, after = manner(out, access, tag)
    if access.kind is REFERENCE and not access.initializes:
        out.snippet("before_store", address)
    out.do(f"store{before} {STORED_TYPES[access.kind]} {as_stored(out, value, access.kind)}, ptr {address}{after}")


def access_to(out: Emitter, holder: Node, access: Access) -> Access:
    """A store to an object that is known to be young needs no barrier."""
    return access._replace(initializes=True) if out.derived.get(NEWEST) == out.value(holder) else access


def needs_card(access: Access, value: Node) -> bool:
    """Null, and an object that never moves, are never young."""
    if access.kind is not REFERENCE or access.initializes or value.operation is op.CONSTANT:
        return False
    return not (value.operation is op.OBJECT and value.data.pinned)


def load_field(out: Emitter, node: Node) -> str:
    return load(out, node.data, out.address(node.inputs[0], node.data.offset), field_tag(out, node.data))


def store_field(out: Emitter, node: Node) -> None:
    holder, value = node.inputs
    access = access_to(out, holder, node.data)
    store(out, access, out.address(holder, access.offset), value, field_tag(out, access))
    dirty_card = ("card", out.value(holder))  # It stays dirty until the next safepoint.
    if needs_card(access, value) and dirty_card not in out.derived:
        out.derived[dirty_card] = out.snippet("after_field_store", out.bits(holder))


def load_element(out: Emitter, node: Node) -> str:
    array, index = node.inputs
    return load(out, node.data, element_address(out, array, index, node.data.kind), element_tag(out, node.data))


def store_element(out: Emitter, node: Node) -> None:
    array, index, value = node.inputs
    access = access_to(out, array, node.data)
    address = element_address(out, array, index, access.kind)
    store(out, access, address, value, element_tag(out, access))
    if needs_card(access, value):
        out.snippet("after_element_store", address)


def load_raw(out: Emitter, node: Node) -> str:
    return load(out, node.data, raw_address(out, node.inputs[0], node.inputs[1]))


def store_raw(out: Emitter, node: Node) -> None:
    base, offset, value = node.inputs
    address = raw_address(out, base, offset)
    store(out, node.data, address, value)
    if needs_card(node.data, value):
        out.snippet("after_element_store", address)


def update(out: Emitter, node: Node) -> str:
    """An atomic read-modify-write."""
    base, offset, *operands = node.inputs
    kind, address = node.data.kind, raw_address(out, base, offset)
    stored = STORED_TYPES[kind]
    listed = ", ".join([f"{stored} {as_stored(out, operand, kind)}" for operand in operands])
    if kind is REFERENCE:
        out.snippet("before_store", address)
    if node.operation is op.COMPARE_EXCHANGE:
        outcome = out.emit(f"cmpxchg ptr {address}, {listed} seq_cst seq_cst")
        old = out.emit(f"extractvalue {{{stored}, i1}} {outcome}, 0")
    else:
        old = out.emit(
            f"atomicrmw {'add' if node.operation is op.FETCH_ADD else 'xchg'} ptr {address}, {listed} seq_cst"
        )
    if kind is REFERENCE:
        out.snippet("after_element_store", address)
    return widened(out, old, kind)


def copy_elements(out: Emitter, node: Node) -> None:
    source, source_start, destination, destination_start, length = node.inputs
    kind = node.data
    from_address = element_address(out, source, source_start, kind)
    to_address = element_address(out, destination, destination_start, kind)
    count = out.emit(f"zext nneg i32 {out.value(length)} to i64")
    if kind is REFERENCE:
        out.snippet("copy_reference_elements", to_address, from_address, count)
        return
    size = out.emit(f"shl nuw i64 {count}, {KIND_SHIFTS[kind]}")
    tag = element_tag(out, Access(kind))
    out.do(f"call void @llvm.memmove.p0.p0.i64(ptr {to_address}, ptr {from_address}, i64 {size}, i1 false), {tag}")


def load_class(out: Emitter, holder: Node) -> str:
    return out.emit(f"load i32, ptr {out.address(holder)}, align 8, {out.symbols.alias_tag('header')}")


def class_pointer_of(out: Emitter, holder: Node) -> str:
    return out.emit(f"inttoptr i32 {load_class(out, holder)} to ptr")


def array_length(out: Emitter, node: Node) -> str:
    address = out.address(node.inputs[0], ARRAY_LENGTH_OFFSET)
    bounds = out.symbols.metadata("!{i32 0, i32 2147483647}")
    return out.emit(f"load i32, ptr {address}, align 8, !range {bounds}, {out.symbols.alias_tag('header')}")


def instance_of(out: Emitter, node: Node) -> str:
    klass, is_exact = node.data
    if is_exact or klass.is_leaf:
        return out.emit(f"icmp eq i32 {load_class(out, node.inputs[0])}, {out.metadata_bits(klass)}")
    actual = class_pointer_of(out, node.inputs[0])
    if klass.depth < DISPLAY_SIZE and not klass.is_interface:
        return out.snippet("has_primary_super", actual, out.metadata_pointer(klass), str(klass.depth))
    return out.snippet("has_secondary_super", actual, out.metadata_pointer(klass))


def class_of_mirror(out: Emitter, node: Node) -> str:
    return out.emit(f"ptrtoint ptr {out.snippet('mirrored_class', out.bits(node.inputs[0]))} to i32")


def fence(out: Emitter, node: Node) -> None:
    out.do(f"fence {ORDERINGS[node.data]}")


def keep_alive(out: Emitter, node: Node) -> None:
    """Tell the collector of a referent. Any other object just needs a use that LLVM cannot remove."""
    bits = out.bits(node.inputs[0])
    if node.data:
        out.snippet("keep_alive", bits)
    else:
        out.do(f'call void asm sideeffect "", "r"(i32 {bits}) nounwind memory(inaccessiblemem: readwrite)')


LOWERINGS: dict[op.Operation, Lowering] = {
    op.LOAD_FIELD: load_field,
    op.STORE_FIELD: store_field,
    op.LOAD_ELEMENT: load_element,
    op.STORE_ELEMENT: store_element,
    op.LOAD_RAW: load_raw,
    op.STORE_RAW: store_raw,
    op.COMPARE_EXCHANGE: update,
    op.EXCHANGE: update,
    op.FETCH_ADD: update,
    op.COPY_ELEMENTS: copy_elements,
    op.FENCE: fence,
    op.KEEP_ALIVE: keep_alive,
    op.LOAD_CLASS: lambda out, node: load_class(out, node.inputs[0]),
    op.ARRAY_LENGTH: array_length,
    op.INSTANCE_OF: instance_of,
    op.IS_SUBCLASS: lambda out, node: out.snippet("is_subtype", *map(out.class_pointer, node.inputs)),
    op.MAY_USE: lambda out, node: out.snippet("may_use", out.class_pointer(node.inputs[0])),
    op.CAN_STORE: lambda out, node: out.snippet("can_store", *map(out.bits, node.inputs)),
    op.MIRROR_OF: lambda out, node: out.reference(out.snippet("mirror_of", out.class_pointer(node.inputs[0]))),
    op.CLASS_OF_MIRROR: class_of_mirror,
}
