"""An @IR rule: where it applies, and what it expects of the compiled method there."""

import operator
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from samovar.cli.ir.recordings import Recording
from samovar.compiler.graph import operations
from samovar.targets.platforms import PLATFORMS, Platform

COMPARISONS: dict[str, Callable[[int, int], bool]] = {
    "": operator.eq,
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
COMPARISON = re.compile(r"\s*(|=|!=|<=?|>=?)\s*(-?\d+)\s*")
RESULT = r"\s*(?:v\d+: \w+ = )?"  # What precedes the operation on a graph's line.
OPERATIONS = {value.name for value in vars(operations).values() if isinstance(value, operations.Operation)}


class RuleError(Exception):
    """A rule that makes no sense, and so must not pass."""


@dataclass(frozen=True)
class Rule:
    counts: list[str]
    fail_on: list[str]
    phase: str
    flags: list[str]
    platforms: list[str]
    features: list[str]

    def __str__(self) -> str:
        names = ("counts", "failOn", "phase", "applyIf", "applyIfPlatform", "applyIfCPUFeature")
        given = [(name, value) for name, value in zip(names, vars(self).values(), strict=True) if value]
        return f"@IR({', '.join(f'{name} = {_as_java(value)}' for name, value in given)})"

    def targets(self, recording: Recording, flags: dict[str, str]) -> list[str]:
        """The names of the platforms for which the conditions hold. Only the host has features, or a back end."""
        if not all(_flag_matches(flags, name, wanted) for name, wanted in _pairs(self.flags)):
            return []
        if not all(_holds(condition, recording["features"].__contains__) for condition in self.features):
            return []
        host_only = self.features or self.phase in recording["lowered"]
        candidates = [PLATFORMS[recording["host"]]] if host_only else PLATFORMS.values()
        return [platform.name for platform in candidates if self._suits(platform)]

    def _suits(self, platform: Platform) -> bool:
        return all(_holds(condition, lambda name: _describes(name, platform)) for condition in self.platforms)

    def stage(self, recording: Recording, platform: str) -> list[str]:
        graphs = recording["platforms"][platform]
        stages = graphs | recording["lowered"]
        phase = self.phase or list(graphs)[-1]
        if phase not in stages:
            raise RuleError(f"there is no phase {phase!r}, only {', '.join(map(repr, stages))}")
        return [line for line, _ in stages[phase]]

    def violations(self, recording: Recording, platform: str) -> Iterator[str]:
        expectations = [*_pairs(self.counts), *((pattern, "0") for pattern in self.fail_on)]
        if not expectations:
            raise RuleError("it has neither counts nor failOn")
        lines = self.stage(recording, platform)
        for pattern, wanted in expectations:
            matches = _matcher(pattern, is_graph=self.phase not in recording["lowered"])
            found = sum(bool(matches(line)) for line in lines)
            if not _compares(found, wanted):
                yield f'"{pattern}": found {found}, expected {wanted}'


def _as_java(value: str | list[str]) -> str:
    return f'"{value}"' if isinstance(value, str) else f"{{{', '.join(map(_as_java, value))}}}"


def _pairs(items: list[str]) -> list[tuple[str, str]]:
    if len(items) % 2:
        raise RuleError(f"{_as_java(items)} is not a list of pairs")
    return list(zip(items[::2], items[1::2], strict=True))


def _matcher(pattern: str, is_graph: bool) -> Callable[[str], object]:
    """A graph's pattern starts at the operation and ends at a word's end. Any other may match anywhere."""
    operation = pattern.partition(" ")[0]
    if is_graph and operation.isidentifier() and operation not in OPERATIONS:
        raise RuleError(f"the graph has no operation {operation!r}")
    try:
        return re.compile(rf"{RESULT}(?:{pattern})(?!\w)").match if is_graph else re.compile(pattern).search
    except re.error as error:
        raise RuleError(f"{pattern!r} is not a regular expression: {error}") from None


def _compares(actual: int, wanted: str) -> bool:
    found = COMPARISON.fullmatch(wanted)
    if found is None:
        raise RuleError(f"{wanted!r} is not a number or a comparison such as '<= 2'")
    return COMPARISONS[found[1]](actual, int(found[2]))


def _flag_matches(flags: dict[str, str], name: str, wanted: str) -> bool:
    if name not in flags:
        raise RuleError(f"the VM has no flag {name}")
    return _compares(int(flags[name]), wanted) if re.fullmatch(r"-?\d+", flags[name]) else flags[name] == wanted


def _holds(condition: str, is_true: Callable[[str], bool]) -> bool:
    """A condition is names with `|` between, each of which `!` may negate. All are tested, to find misspellings."""
    parts = [part.strip() for part in condition.split("|")]
    return True in [is_true(part.removeprefix("!")) != part.startswith("!") for part in parts]


def _describes(name: str, platform: Platform) -> bool:
    traits = {"big-endian": platform.is_big_endian, "little-endian": not platform.is_big_endian}
    traits |= {other: other == platform.name for other in PLATFORMS}
    if name not in traits:
        raise RuleError(f"there is no platform {name!r}, only {', '.join(traits)}")
    return traits[name]
