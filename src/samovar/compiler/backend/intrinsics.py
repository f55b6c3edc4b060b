"""Methods of the class library that compiled code does not call: each becomes an LLVM intrinsic or a snippet."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from samovar.compiler.backend.emitter import TYPES, Emitter
from samovar.compiler.graph.nodes import INT, REFERENCE, VOID, Node

Lower = Callable[[Emitter, Node], str]


class Intrinsic(NamedTuple):
    lower: Lower
    pure: bool = False  # It touches no memory.
    may_fail: bool = False  # `lower` gives a word. If that is DECLINED, the method must be called after all.
    feature: str = ""  # One that may fail is used only where the CPU has this.


def llvm(name: str, *extra: str) -> Intrinsic:
    """The intrinsic's result has the type of its first argument, which may be wider than the method's."""

    def lower(out: Emitter, node: Node) -> str:
        kind = node.inputs[0].kind
        result = out.call_llvm(TYPES[kind], name, *map(out.typed, node.inputs), *extra)
        return result if kind is node.kind else out.emit(f"trunc i64 {result} to i32")

    return Intrinsic(lower, pure=True)


def high_product(extension: str) -> Intrinsic:
    def lower(out: Emitter, node: Node) -> str:
        left, right = [out.emit(f"{extension} {out.typed(factor)} to i128") for factor in node.inputs]
        high = out.emit(f"lshr i128 {out.emit(f'mul i128 {left}, {right}')}, 64")
        return out.emit(f"trunc i128 {high} to i64")

    return Intrinsic(lower, pure=True)


def snippet(name: str, *extra: str, may_fail: bool = False) -> Intrinsic:
    """The snippet takes the method's arguments, then the extra ones."""

    def lower(out: Emitter, node: Node) -> str:
        template = out.snippets[name]
        types = template.parameter_types[bool(template.context) :]
        arguments = [converted(out, value, kind) for value, kind in zip(node.inputs, types, strict=False)]
        result = out.snippet(name, *arguments, *extra)
        if may_fail or node.kind is VOID or template.result_type == TYPES[node.kind]:
            return result
        if node.kind is REFERENCE:
            return out.reference(result)
        return out.emit(f"{'zext' if template.result_type == 'i1' else 'trunc'} {template.result_type} {result} to i32")

    return Intrinsic(lower, may_fail=may_fail)


def partial(name: str, *extra: str) -> Intrinsic:
    """A snippet that leaves some cases to the method."""
    return snippet(name, *extra, may_fail=True)


def converted(out: Emitter, value: Node, kind: str) -> str:
    if value.kind is REFERENCE:
        return out.bits(value)
    if value.kind is INT and kind != "i32":
        return out.emit(f"{'sext' if kind == 'i64' else 'trunc'} i32 {out.value(value)} to {kind}")
    return out.value(value)


def _numbers() -> dict[str, Intrinsic]:
    table = {
        "java/lang/Math.multiplyHigh(JJ)J": high_product("sext"),
        "java/lang/Math.unsignedMultiplyHigh(JJ)J": high_product("zext"),
        "java/lang/StrictMath.sqrt(D)D": llvm("sqrt"),
        "java/lang/Math.sqrt(D)D": llvm("sqrt"),
        "java/lang/Math.floor(D)D": llvm("floor"),
        "java/lang/Math.ceil(D)D": llvm("ceil"),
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


def _strings() -> dict[str, Intrinsic]:
    to_latin1, to_ascii = partial("compress", "255"), partial("compress", "127")
    return {
        "java/lang/StringLatin1.equals([B[B)Z": snippet("equal_bytes"),
        "java/lang/StringLatin1.compareTo([B[B)I": snippet("compare_latin1"),
        "java/lang/StringLatin1.indexOfChar([BIII)I": partial("index_of_latin1_char"),
        "java/lang/StringLatin1.indexOf([BI[BII)I": partial("index_of_latin1"),
        "java/lang/StringLatin1.inflate([BI[CII)V": partial("inflate"),
        "java/lang/StringLatin1.inflate([BI[BII)V": partial("inflate"),
        "java/lang/StringUTF16.getChar([BI)C": snippet("utf16_char"),
        "java/lang/StringUTF16.putChar([BII)V": snippet("put_utf16_char"),
        "java/lang/StringUTF16.compress([CI[BII)I": to_latin1,
        "java/lang/StringUTF16.compress([BI[BII)I": to_latin1,
        "java/lang/StringCoding.implEncodeISOArray([BI[BII)I": to_latin1,
        "java/lang/StringCoding.implEncodeAsciiArray([CI[BII)I": to_ascii,
        "java/lang/StringCoding.countPositives([BII)I": partial("count_positives"),
        "sun/nio/cs/ISO_8859_1$Encoder.implEncodeISOArray([CI[BII)I": to_latin1,
        "jdk/internal/util/ArraysSupport.vectorizedHashCode(Ljava/lang/Object;IIII)I": partial("hash_array"),
    }


INTRINSICS: dict[str, Intrinsic] = {
    **_numbers(),
    **_strings(),
    "java/lang/Object.hashCode()I": partial("assigned_hash"),
    "java/lang/System.identityHashCode(Ljava/lang/Object;)I": partial("nullable_hash"),
    "java/lang/System.nanoTime()J": snippet("nano_time"),
    "java/lang/Thread.currentThread()Ljava/lang/Thread;": snippet("java_thread"),
    "java/lang/Thread.currentCarrierThread()Ljava/lang/Thread;": snippet("carrier_thread"),
    "java/lang/Thread.scopedValueCache()[Ljava/lang/Object;": snippet("scoped_value_cache"),
    "java/lang/ref/Reference.refersTo0(Ljava/lang/Object;)Z": snippet("refers_to"),
    "java/lang/reflect/Array.newArray(Ljava/lang/Class;I)Ljava/lang/Object;": partial("new_reflected_array"),
    "java/util/Base64$Encoder.encodeBlock([BII[BIZ)V": partial("encode_base64"),
    "sun/security/provider/SHA2.implCompress0([BI)V": partial("sha256_block")._replace(feature="sha"),
    "java/math/BigInteger.implMultiplyToLen([II[II[I)[I": snippet("multiply_magnitudes"),
    "java/math/BigInteger.implSquareToLen([II[II)[I": snippet("square_magnitude"),
    "java/math/BigInteger.implMontgomeryMultiply([I[I[IIJ[I)[I": snippet("montgomery_multiply"),
    "java/math/BigInteger.implMontgomerySquare([I[IIJ[I)[I": snippet("montgomery_square"),
}
