"""Java's arithmetic in LLVM's terms. Where LLVM leaves a case undefined and Java does not, the case is avoided."""

from collections.abc import Callable

from samovar.compiler.backend.emitter import TYPES, Emitter
from samovar.compiler.graph import operations as op
from samovar.compiler.graph.nodes import CONDITION, DOUBLE, FLOAT, INT, LONG, Node
from samovar.spec.layout import Kind

Lowering = Callable[[Emitter, Node], str | None]

FLOATS = (FLOAT, DOUBLE)
NARROW_TYPES = {Kind.BOOLEAN: "i8", Kind.BYTE: "i8", Kind.CHAR: "i16", Kind.SHORT: "i16"}
WIDENINGS = {Kind.BOOLEAN: "zext", Kind.BYTE: "sext", Kind.CHAR: "zext", Kind.SHORT: "sext"}
CONVERSIONS = {
    (CONDITION, INT): "zext",
    (CONDITION, LONG): "zext",
    (INT, LONG): "sext",
    (LONG, INT): "trunc",
    (FLOAT, DOUBLE): "fpext",
    (DOUBLE, FLOAT): "fptrunc",
}


def binary(instruction: str) -> Lowering:
    def lower(out: Emitter, node: Node) -> str:
        left, right = node.inputs
        spelled = f"f{instruction}" if node.kind in FLOATS else f"{instruction} nsw" if node.data else instruction
        return out.emit(f"{spelled} {out.typed(left)}, {out.value(right)}")

    return lower


def division(instruction: str) -> Lowering:
    """LLVM leaves MIN / -1 undefined, so divide by 1 instead of -1, and negate the quotient."""

    def lower(out: Emitter, node: Node) -> str:
        kind, divisor = TYPES[node.kind], node.inputs[1]
        left, right = map(out.value, node.inputs)
        if node.kind in FLOATS:
            return out.emit(f"f{instruction} {kind} {left}, {right}")
        if divisor.operation is op.CONSTANT and divisor.data != -1:
            return out.emit(f"s{instruction} {kind} {left}, {right}")
        is_minus_one = out.emit(f"icmp eq {kind} {right}, -1")
        safe = out.emit(f"select i1 {is_minus_one}, {kind} 1, {kind} {right}")
        result = out.emit(f"s{instruction} {kind} {left}, {safe}")
        if node.operation is op.REMAINDER:
            return result
        negated = out.emit(f"sub {kind} 0, {left}")
        return out.emit(f"select i1 {is_minus_one}, {kind} {negated}, {kind} {result}")

    return lower


def shift(instruction: str) -> Lowering:
    def lower(out: Emitter, node: Node) -> str:
        value, count = node.inputs
        mask = 63 if node.kind is LONG else 31
        if count.operation is op.CONSTANT:
            return out.emit(f"{instruction}{' nsw' if node.data else ''} {out.typed(value)}, {count.data & mask}")
        masked = out.emit(f"and i32 {out.value(count)}, {mask}")
        if node.kind is LONG:
            masked = out.emit(f"zext i32 {masked} to i64")
        return out.emit(f"{instruction} {out.typed(value)}, {masked}")

    return lower


def convert(out: Emitter, node: Node) -> str:
    value, result = node.inputs[0], TYPES[node.kind]
    instruction = CONVERSIONS.get((value.kind, node.kind))
    if instruction is None and value.kind in FLOATS:
        return truncated(out, TYPES[value.kind], out.value(value), node.kind)
    return out.emit(f"{instruction or 'sitofp'} {out.typed(value)} to {result}")


def truncated(out: Emitter, real: str, value: str, kind: Kind) -> str:
    """Java's cast from a float or a double. The plain conversion is poison out of range, but is not chosen there."""
    result, operand = TYPES[kind], f"{real} {value}"
    if out.symbols.generation.saturates_conversions or not out.is_thorough:
        return out.call_llvm(result, "fptosi.sat", operand)
    limit = 1 << (63 if kind is LONG else 31)
    above = out.emit(f"select i1 {out.emit(f'fcmp ogt {operand}, -{limit}.0')}, {operand}, {real} -{limit}.0")
    plain = out.emit(f"fptosi {real} {above} to {result}")
    number = out.emit(f"select i1 {out.emit(f'fcmp oge {operand}, {limit}.0')}, {result} {limit - 1}, {result} {plain}")
    return out.emit(f"select i1 {out.emit(f'fcmp uno {operand}, 0.0')}, {result} 0, {result} {number}")


def narrow(out: Emitter, node: Node) -> str:
    low = out.emit(f"trunc {out.typed(node.inputs[0])} to {NARROW_TYPES[node.data]}")
    return out.emit(f"{WIDENINGS[node.data]} {NARROW_TYPES[node.data]} {low} to i32")


def compare(out: Emitter, node: Node) -> str:
    left, right = node.inputs
    return out.emit(f"{'fcmp' if left.kind in FLOATS else 'icmp'} {node.data} {out.typed(left)}, {out.value(right)}")


LOWERINGS: dict[op.Operation, Lowering] = {
    op.ADD: binary("add"),
    op.SUBTRACT: binary("sub"),
    op.MULTIPLY: binary("mul"),
    op.AND: binary("and"),
    op.OR: binary("or"),
    op.XOR: binary("xor"),
    op.DIVIDE: division("div"),
    op.REMAINDER: division("rem"),
    op.SHIFT_LEFT: shift("shl"),
    op.SHIFT_RIGHT: shift("ashr"),
    op.SHIFT_RIGHT_UNSIGNED: shift("lshr"),
    op.NEGATE: lambda out, node: out.emit(f"fneg {out.typed(node.inputs[0])}"),
    op.CONVERT: convert,
    op.NARROW: narrow,
    op.REINTERPRET: lambda out, node: out.emit(f"bitcast {out.typed(node.inputs[0])} to {TYPES[node.kind]}"),
    op.COMPARE: compare,
    op.SELECT: lambda out, node: out.emit("select " + ", ".join(map(out.typed, node.inputs))),
}
