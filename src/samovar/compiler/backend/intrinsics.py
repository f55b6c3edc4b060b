"""Methods of the class library that compiled code does not call: each becomes an LLVM intrinsic or a snippet."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from samovar.compiler.backend.arithmetic import truncated
from samovar.compiler.backend.emitter import TYPES, Emitter
from samovar.compiler.graph import operations as op
from samovar.compiler.graph.nodes import INT, REFERENCE, VOID, Node
from samovar.spec.intrinsics import FOR_BYTECODE, FOR_NATIVE_METHODS, Effect, StandIn, pure, reading

Lower = Callable[[Emitter, Node], str]

OPERATIONS = {Effect.NONE: op.PURE_INTRINSIC, Effect.READS: op.READING_INTRINSIC, Effect.WRITES: op.INTRINSIC}


class Intrinsic(NamedTuple):
    lower: Lower
    effect: Effect = Effect.NONE
    may_fail: bool = False  # `lower` gives a word. If that is DECLINED, the method must be called after all.
    seldom_fails: bool = False


def llvm(name: str, *extra: str) -> Intrinsic:
    """The intrinsic's result has the type of its first argument, which may be wider than the method's."""

    def lower(out: Emitter, node: Node) -> str:
        kind = node.inputs[0].kind
        result = out.call_llvm(TYPES[kind], name, *map(out.typed, node.inputs), *extra)
        return result if kind is node.kind else out.emit(f"trunc i64 {result} to i32")

    return Intrinsic(lower)


def high_product(extension: str) -> Intrinsic:
    def lower(out: Emitter, node: Node) -> str:
        left, right = [out.emit(f"{extension} {out.typed(factor)} to i128") for factor in node.inputs]
        high = out.emit(f"lshr i128 {out.emit(f'mul i128 {left}, {right}')}, 64")
        return out.emit(f"trunc i128 {high} to i64")

    return Intrinsic(lower)


def rounding(out: Emitter, node: Node) -> str:
    """Up from the floor where the rest is at least a half. Adding a half first would round twice."""
    value, kind = node.inputs[0], TYPES[node.inputs[0].kind]
    floor = out.call_llvm(kind, "floor", out.typed(value))
    is_up = out.emit(f"fcmp oge {kind} {out.emit(f'fsub {out.typed(value)}, {floor}')}, 0.5")
    nearest = out.emit(f"fadd {kind} {floor}, {out.emit(f'select i1 {is_up}, {kind} 1.0, {kind} 0.0')}")
    return truncated(out, kind, nearest, node.kind)


def unsigned_division(instruction: str) -> Intrinsic:
    return Intrinsic(
        lambda out, node: out.emit(f"{instruction} {out.typed(node.inputs[0])}, {out.value(node.inputs[1])}")
    )


def snippet(stand_in: StandIn) -> Intrinsic:
    name, may_fail, extra, effect, seldom_fails = stand_in

    def lower(out: Emitter, node: Node) -> str:
        template = out.snippets[name]
        types = template.parameter_types[bool(template.context) :]
        arguments = [converted(out, value, kind) for value, kind in zip(node.inputs, types, strict=False)]
        result = out.snippet(name, *arguments, *map(str, extra))
        if may_fail or node.kind is VOID or template.result_type == TYPES[node.kind]:
            return result
        if node.kind is REFERENCE:
            return out.reference(result)
        return out.emit(f"{'zext' if template.result_type == 'i1' else 'trunc'} {template.result_type} {result} to i32")

    return Intrinsic(lower, effect, may_fail, seldom_fails)


def converted(out: Emitter, value: Node, kind: str) -> str:
    if value.kind is REFERENCE:
        return out.bits(value)
    if value.kind is INT:
        return out.emit(f"{'trunc' if kind == 'i1' else 'sext'} i32 {out.value(value)} to {kind}")
    return out.value(value)


def _numbers() -> dict[str, Intrinsic]:
    table = {
        "java/lang/Math.multiplyHigh(JJ)J": high_product("sext"),
        "java/lang/Math.unsignedMultiplyHigh(JJ)J": high_product("zext"),
        "java/lang/StrictMath.sqrt(D)D": llvm("sqrt"),
        "java/lang/Math.sqrt(D)D": llvm("sqrt"),
        "java/lang/Math.floor(D)D": llvm("floor"),
        "java/lang/Math.ceil(D)D": llvm("ceil"),
        "java/lang/Math.round(D)J": Intrinsic(rounding),
        "java/lang/Math.round(F)I": Intrinsic(rounding),
        "java/lang/Math.rint(D)D": llvm("roundeven"),
    }
    for holder, letter in (("Integer", "I"), ("Long", "J")):
        table |= {
            f"java/lang/{holder}.bitCount({letter})I": llvm("ctpop"),
            f"java/lang/{holder}.numberOfLeadingZeros({letter})I": llvm("ctlz", "i1 false"),
            f"java/lang/{holder}.numberOfTrailingZeros({letter})I": llvm("cttz", "i1 false"),
            f"java/lang/{holder}.reverse({letter}){letter}": llvm("bitreverse"),
            f"java/lang/{holder}.reverseBytes({letter}){letter}": llvm("bswap"),
            f"java/lang/Math.abs({letter}){letter}": llvm("abs", "i1 false"),
            f"java/lang/Math.min({letter}{letter}){letter}": llvm("smin"),
            f"java/lang/Math.max({letter}{letter}){letter}": llvm("smax"),
        }
    for letter in "FD":
        table |= {
            f"java/lang/Math.abs({letter}){letter}": llvm("fabs"),
            f"java/lang/Math.min({letter}{letter}){letter}": llvm("minimum"),
            f"java/lang/Math.max({letter}{letter}){letter}": llvm("maximum"),
            f"java/lang/Math.fma({letter * 3}){letter}": llvm("fma"),
            f"java/lang/Math.copySign({letter}{letter}){letter}": llvm("copysign"),
        }
    return table


INTRINSICS = {"udiv": unsigned_division("udiv"), "urem": unsigned_division("urem")}  # The parser checks the divisor.
INTRINSICS |= _numbers() | {key: snippet(stand_in) for key, stand_in in (FOR_BYTECODE | FOR_NATIVE_METHODS).items()}
# These stand for no method. The parser names them for value classes.
INTRINSICS |= {
    name: snippet(StandIn(name))
    for name in (
        *("is_value", "are_same", "has_special_places"),
        *("is_twin", "put_result_cell", "return_in_buffer", "is_in_buffer", "result_cell"),
    )
}
INTRINSICS |= {each.snippet: snippet(each) for each in (pure("has_finalizer"), reading("known_selection"))}
