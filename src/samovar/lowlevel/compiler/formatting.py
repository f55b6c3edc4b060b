"""Builds strings at run time, in scratch memory."""

from __future__ import annotations

import re
from collections.abc import Sequence

from samovar.lowlevel import strings
from samovar.lowlevel.compiler import attributes, calls, conversions, places, types
from samovar.lowlevel.compiler.builder import Builder
from samovar.lowlevel.compiler.errors import SubsetError
from samovar.lowlevel.compiler.types import STR
from samovar.lowlevel.compiler.values import Constant, Value

_SPECIFICATION = re.compile(
    r"(?P<align>[<>]?)(?P<flags>[+#0]*)(?P<width>\d*)(?P<precision>\.\d+)?(?P<style>[dxXofegsc]?)"
)


def concatenate(code: Builder, parts: Sequence[Value]) -> Value:
    if all(isinstance(part, Constant) for part in parts):
        return Constant("".join(map(calls.constant_of, parts)))
    array = places.frame_array(code, STR, len(parts))
    for position, part in enumerate(parts):
        places.store(code, places.element_place(code, array, Constant(position)), part)
    return calls.call_python(code, strings.concatenate, array, Constant(len(parts)))


def format_value(code: Builder, value: Value, specification: str = "") -> Value:
    """Return a value as text, as `format` does."""
    value = conversions.unwrapped(value)
    if isinstance(value, Constant) and not attributes.is_address(value.python):
        return Constant(calls.evaluate(format, value.python, specification))
    style = _SPECIFICATION.fullmatch(specification)
    if style is None:
        raise SubsetError(f"the format {specification!r} is not supported")
    kind = conversions.type_of(value)
    if not isinstance(kind, types.IntegerType) and (describe := attributes.method(code, value, "__str__")):
        value, kind = calls.call(code, describe, []), STR
    elif kind is types.BOOL and not style["style"]:
        value, kind = attributes.subscript(code, Constant(("False", "True")), value), STR
    if kind is STR:
        pad = strings.Methods.rjust if style["align"] == ">" else strings.Methods.ljust
        return calls.call_python(code, pad, value, Constant(int(style["width"]))) if style["width"] else value
    template = f"%{'-' if style['align'] == '<' else ''}{style['flags']}{style['width']}{style['precision'] or ''}"
    if isinstance(kind, types.FloatType) or style["style"] in ("f", "e", "g"):
        return calls.call_python(code, strings.format_float, Constant(template + (style["style"] or "g")), value)
    if isinstance(kind, types.AggregateType):
        raise SubsetError(f"{kind} has no __str__")
    if style["style"] == "c":
        return calls.call_python(code, strings.from_byte, value)
    conversion = style["style"] or ("d" if isinstance(kind, types.IntegerType) else "x")
    if not specification and conversion == "x":
        template += "#"
    template += "l" + ("u" if conversion == "d" and kind is types.U64 else conversion)
    word = conversions.reinterpret(code, value, types.U64)
    return calls.call_python(code, strings.format_integer, Constant(template), word)
