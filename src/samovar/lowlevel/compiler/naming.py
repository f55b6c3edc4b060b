"""Symbol names that depend only on what a thing is, so that an edit elsewhere leaves a module's IR unchanged."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from enum import Enum
from types import FunctionType

from samovar.lowlevel import structs
from samovar.lowlevel.compiler.data import digest_of, encode
from samovar.lowlevel.compiler.sources import namespace_of
from samovar.lowlevel.compiler.types import Type

LONGEST_READABLE_SUFFIX = 60
DEEPEST_DESCRIPTION = 3


def storage_name(storage: structs.Storage) -> str:
    definition = storage._definition
    names = vars(sys.modules[definition.module]) if definition.module in sys.modules else {}
    return f"{definition.module}.{next((name for name, held in names.items() if held is storage), definition.ordinal)}"


def describe(python: object, depth: int = 0) -> str:
    """Describe a constant without mentioning any address."""
    if isinstance(python, Enum):
        return f"{python.name}"
    if isinstance(python, str | int | float | Type | None):
        return str(python)
    if isinstance(python, type):
        return python.__name__
    if isinstance(python, structs.Storage) or depth == DEEPEST_DESCRIPTION:
        return ""
    if isinstance(python, FunctionType):
        return python.__name__ + _closure_description(python, depth + 1)
    parts = python.values() if isinstance(python, Mapping) else python if isinstance(python, tuple | list) else None
    parts = getattr(python, "__dict__", {}).values() if parts is None else parts
    return ",".join(filter(None, (describe(part, depth + 1) for part in parts)))


def _closure_description(function: FunctionType, depth: int) -> str:
    captured = [describe(namespace_of(function).get(name), depth) for name in function.__code__.co_freevars]
    return f"({','.join(filter(None, captured))})" if any(captured) else ""


def function_name(function: FunctionType, specialization: list[object]) -> str:
    was_named = function.__qualname__ != function.__code__.co_qualname
    suffix = "" if was_named else _closure_description(function, 0)
    if specialization:
        suffix += f"[{','.join(map(describe, specialization))}]"
    readable = "".join(
        letter if " " < letter <= "~" and letter not in '"\\@' else "_" for letter in suffix.replace(" ", "")
    )
    if len(readable) > LONGEST_READABLE_SUFFIX:
        readable = f"{readable[:LONGEST_READABLE_SUFFIX]}.{digest_of(encode(suffix))}"
    return f"{function.__module__}.{function.__qualname__.replace('.<locals>', '')}{readable}"
