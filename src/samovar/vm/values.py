"""Java values as words.

A word is 64 bits. An int, a float's bits or a reference lies in its low half, and the high half is then unspecified.
"""

from __future__ import annotations

from samovar.lowlevel import Ptr, Ref, f32, i8, i16, i32, inline, reinterpret, target, u16, u32, u64
from samovar.spec.layout import Kind


@inline
def word_of(value: Ref | float) -> u64:
    """The word for a reference, an integer, a bool, an f32 or an f64, chosen by its static type."""
    if isinstance(value, Ref):
        return u64(value.bits)
    if isinstance(value, int):
        return u64(value)
    return reinterpret(u64, value)


@inline
def float_word(value: f32) -> u64:
    return u64(reinterpret(u32, f32(value)))


@inline
def as_ref(word: u64) -> Ref:
    return Ref.from_bits(u32(word))


@inline
def as_int(word: u64) -> int:
    return i32(word)


@inline
def as_long(word: u64) -> int:
    return int(word)


@inline
def as_bool(word: u64) -> bool:
    return i32(word) != 0


@inline
def as_float(word: u64) -> f32:
    return reinterpret(f32, u32(word))


@inline
def as_double(word: u64) -> float:
    return reinterpret(float, word)


@inline
def narrowed(word: u64, kind: Kind) -> u64:
    """The word as a method of this result kind returns it (JVMS 6.5, ireturn)."""
    match kind:
        case Kind.BOOLEAN:
            return word & 1
        case Kind.BYTE:
            return u64(i8(word))
        case Kind.CHAR:
            return u64(u16(word))
        case Kind.SHORT:
            return u64(i16(word))
        case _:
            return word


@inline
def ref_in(word: Ptr[u64]) -> Ptr[Ref]:
    """The half of a stored word that holds a reference."""
    return reinterpret(Ptr[Ref], word) + (1 if target().is_big_endian else 0)
