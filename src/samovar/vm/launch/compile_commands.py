"""HotSpot's ways to say which methods are compiled, turned into CompileOnly and CompileExclude.

Those two match a part of `a.B.name`. So a pattern becomes its longest part with no wildcard, and may match more
methods than it would on HotSpot.
"""

from __future__ import annotations

from samovar.lowlevel import keep, reinterpret
from samovar.vm.launch.flag_parser import find_flag
from samovar.vm.launch.flags import TextFlag


def read_compile_command(command: str) -> None:
    """Such as `compileonly,a.B::name`. The other commands tune HotSpot's compilers."""
    verb, _, pattern = command.replace(" ", ",").partition(",")
    if verb.lower() == "compileonly":
        add_pattern("CompileOnly", pattern.replace(",", "."))
    elif verb.lower() == "exclude":
        add_pattern("CompileExclude", pattern.replace(",", "."))


def read_compile_only(patterns: str) -> None:
    for pattern in patterns.split(","):
        add_pattern("CompileOnly", pattern)


def add_pattern(flag_name: str, pattern: str) -> None:
    longest = "." if "*" in pattern else ""  # Every name has a dot.
    for part in pattern.partition("(")[0].replace("::", ".").replace("/", ".").split("*"):
        if len(part) > len(longest):
            longest = part
    listed = reinterpret(TextFlag, find_flag(flag_name))
    listed.value = keep(f"{listed.value},{longest}".strip(","))
    listed.given = True
