"""-XX flags, each declared in the module that reads it.

    PRINT_COMPILATION = flag("PrintCompilation", False, "Print a line for each compiled method.")

A declaration is ordinary Python that runs at build time. It makes a global, which the option parser fills in before
the VM boots, so reading `PRINT_COMPILATION.value` is one load.
"""

from __future__ import annotations

from enum import IntEnum
from typing import NamedTuple, overload

from samovar.lowlevel import Struct, build_time, static


class FlagKind(IntEnum):
    SWITCH = 0  # -XX:+Name or -XX:-Name
    NUMBER = 1  # -XX:Name=12, with an optional k, m, g or t
    TEXT = 2  # -XX:Name=anything


class Flag(Struct):
    name: str
    kind: FlagKind
    given: bool  # An option set it.


class SwitchFlag(Flag):
    value: bool


class NumberFlag(Flag):
    value: int


class TextFlag(Flag):
    value: str


class Declaration(NamedTuple):
    flag: Flag
    default: bool | int | str
    meaning: str


DECLARATIONS: dict[str, Declaration] = {}


@overload
def flag(name: str, default: bool, meaning: str = "") -> SwitchFlag: ...  # type: ignore[overload-overlap]
@overload
def flag(name: str, default: int, meaning: str = "") -> NumberFlag: ...
@overload
def flag(name: str, default: str, meaning: str = "") -> TextFlag: ...
@build_time
def flag(name: str, default: bool | int | str, meaning: str = "") -> Flag:
    """Declare -XX:`name`. The default's type is the flag's, and `meaning` is its line in docs/flags.md."""
    if name in DECLARATIONS:
        raise ValueError(f"the flag {name} is declared twice")
    declared: Flag
    if isinstance(default, bool):
        declared = static(SwitchFlag, name=name, kind=FlagKind.SWITCH, value=default)
    elif isinstance(default, int):
        declared = static(NumberFlag, name=name, kind=FlagKind.NUMBER, value=default)
    else:
        declared = static(TextFlag, name=name, kind=FlagKind.TEXT, value=default)
    DECLARATIONS[name] = Declaration(declared, default, meaning)
    return declared
