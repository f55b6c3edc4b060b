"""Primitive values as words, in memory and in their wrapper objects."""

from __future__ import annotations

from samovar.lowlevel import Address, Ptr, Ref, f32, i8, i16, i32, inline, panic, reinterpret, u8, u16, u64
from samovar.spec.layout import KIND_LETTERS, KIND_SHIFTS, Kind
from samovar.vm.exceptions import java_error
from samovar.vm.heap.allocation import new_object
from samovar.vm.linking.classes import class_of
from samovar.vm.linking.known import KnownClass
from samovar.vm.values import as_float, as_int, as_long, float_word, word_of

_WRAPPER_NAMES = {
    Kind.INT: "Integer",
    Kind.LONG: "Long",
    Kind.BOOLEAN: "Boolean",
    Kind.CHAR: "Character",
    Kind.DOUBLE: "Double",
    Kind.FLOAT: "Float",
    Kind.BYTE: "Byte",
    Kind.SHORT: "Short",
}
_WRAPPER_CLASSES = {kind: KnownClass(f"java/lang/{name}") for kind, name in _WRAPPER_NAMES.items()}
_WRAPPERS = tuple((kind, known, known.field("value", KIND_LETTERS[kind])) for kind, known in _WRAPPER_CLASSES.items())

# The widening conversions of JLS 5.1.2 go up this ladder. Nothing widens to char, or to or from boolean.
_RUNGS = {Kind.BYTE: 1, Kind.SHORT: 2, Kind.CHAR: 2, Kind.INT: 3, Kind.LONG: 4, Kind.FLOAT: 5, Kind.DOUBLE: 6}
_RUNG_BY_KIND = tuple(next((rung for kind, rung in _RUNGS.items() if kind == n), 0) for n in range(len(KIND_LETTERS)))


@inline
def load_primitive(kind: Kind, address: Address) -> u64:
    match kind:
        case Kind.BOOLEAN:
            return u64(address[0])
        case Kind.BYTE:
            return u64(reinterpret(Ptr[i8], address)[0])
        case Kind.CHAR:
            return u64(reinterpret(Ptr[u16], address)[0])
        case Kind.SHORT:
            return u64(reinterpret(Ptr[i16], address)[0])
        case Kind.INT | Kind.FLOAT:
            return u64(reinterpret(Ptr[i32], address)[0])
        case _:
            return reinterpret(Ptr[u64], address)[0]


def store_primitive(kind: Kind, address: Address, word: u64) -> None:
    match KIND_SHIFTS[kind]:
        case 0:
            address[0] = u8(word & 1 if kind == Kind.BOOLEAN else word)
        case 1:
            reinterpret(Ptr[u16], address)[0] = u16(word)
        case 2:
            reinterpret(Ptr[i32], address)[0] = i32(word)
        case _:
            reinterpret(Ptr[u64], address)[0] = word


def box(kind: Kind, word: u64) -> Ref:
    """A new wrapper for a primitive."""
    for candidate, wrapper, value in _WRAPPERS:
        if kind == candidate:
            boxed = new_object(wrapper.initialized())
            store_primitive(kind, boxed.address + value.offset(), word)
            return boxed
    panic("only a primitive can be boxed")


def box_kind(ref: Ref) -> Kind:
    """The kind that an object wraps: VOID for null, or for anything but a wrapper."""
    if ref:
        for kind, wrapper, _ in _WRAPPERS:
            if class_of(ref) is wrapper.peek():
                return kind
    return Kind.VOID


def value_offset(kind: Kind) -> int:
    """Where a loaded wrapper keeps its value, or zero if the kind has none."""
    for candidate, _, value in _WRAPPERS:
        if kind == candidate:
            return value.offset()
    return 0


def unbox(ref: Ref, kind: Kind) -> u64:
    """The value in a wrapper of exactly this kind."""
    for candidate, _, value in _WRAPPERS:
        if kind == candidate:
            return load_primitive(kind, ref.address + value.offset())
    panic("only a primitive can be unboxed")


def widen(word: u64, source: Kind, wanted: Kind) -> u64:
    """Convert as reflection does, or throw IllegalArgumentException."""
    if source == wanted:
        return word
    if wanted == Kind.CHAR or not 0 < _RUNG_BY_KIND[source] < _RUNG_BY_KIND[wanted]:
        raise java_error("java/lang/IllegalArgumentException", "argument type mismatch")
    if source == Kind.FLOAT:
        return word_of(float(as_float(word)))
    whole = as_long(word) if source == Kind.LONG else as_int(word)
    if wanted == Kind.FLOAT:
        return float_word(f32(whole))
    return word_of(float(whole)) if wanted == Kind.DOUBLE else u64(whole)


def unbox_widening(ref: Ref, wanted: Kind) -> u64:
    if not ref:
        raise java_error("java/lang/IllegalArgumentException")
    source = box_kind(ref)
    return widen(unbox(ref, source) if source != Kind.VOID else u64(0), source, wanted)
