"""Setting a flag from an -XX option, and listing the flags."""

from __future__ import annotations

from samovar.lowlevel import List, build_time, libc, reinterpret, scratch_array, static, write_text
from samovar.vm.launch.flags import DECLARATIONS, Flag, FlagKind, NumberFlag, SwitchFlag, TextFlag, flag
from samovar.vm.launch.foreign_flags import REPORTS, TUNING, UNSUPPORTED, matches
from samovar.vm.launch.numbers import MALFORMED, parse_number
from samovar.vm.launch.refusals import Refusal, refuse, warn

IGNORE_UNRECOGNIZED = flag("IgnoreUnrecognizedVMOptions", False, "Skip options that are not recognized.")

FOREIGN = TUNING + REPORTS + UNSUPPORTED
MISSPELT_SHARE = 3  # A suggestion differs from the name in at most one letter in this many.

all_flags = static(List[Flag])  # In the order of their names.


@build_time
def declared_flags() -> list[Flag]:
    return [DECLARATIONS[name].flag for name in sorted(DECLARATIONS)]


def list_flags() -> None:
    for declared in declared_flags():
        all_flags.append(declared)


def find_flag(name: str) -> Flag | None:
    for candidate in all_flags:
        if candidate.name == name:
            return candidate
    return None


def flag_text(declared: Flag) -> str:
    if declared.kind == FlagKind.SWITCH:
        return "true" if reinterpret(SwitchFlag, declared).value else "false"
    if declared.kind == FlagKind.NUMBER:
        return f"{reinterpret(NumberFlag, declared).value}"
    return reinterpret(TextFlag, declared).value


def option_text(declared: Flag) -> str:
    if declared.kind == FlagKind.SWITCH:
        return f"-XX:{'+' if reinterpret(SwitchFlag, declared).value else '-'}{declared.name}"
    return f"-XX:{declared.name}={flag_text(declared)}"


def print_flags() -> None:
    write_text(libc.STDOUT, "[Global flags]\n")
    for declared in all_flags:
        origin = "command line" if declared.given else "default"
        write_text(libc.STDOUT, f"{declared.name.ljust(40)} = {flag_text(declared).ljust(20)} {{{origin}}}\n")


def set_flag(setting: str) -> None:
    """`setting` follows "-XX:", and lasts for good."""
    is_switch = setting.startswith("+") or setting.startswith("-")
    shown = setting[1:] if is_switch else setting
    name, equals, value = shown.partition("=")
    declared = find_flag(name)
    if declared is None:
        accept_foreign_flag(name.partition(":")[0], setting, shown)
        return
    if declared.kind == FlagKind.SWITCH:
        if not is_switch:
            raise refuse(f"Missing +/- setting for VM option '{shown}'")
        if equals:
            raise improperly_specified(shown)
        reinterpret(SwitchFlag, declared).value = setting.startswith("+")
    elif is_switch:
        raise refuse(f"Unexpected +/- setting in VM option '{shown}'")
    elif not equals:
        raise improperly_specified(shown)
    elif declared.kind == FlagKind.NUMBER:
        magnitude = parse_number(value.removeprefix("-"))
        if magnitude == MALFORMED:
            raise improperly_specified(shown)
        reinterpret(NumberFlag, declared).value = -magnitude if value.startswith("-") else magnitude
    else:
        reinterpret(TextFlag, declared).value = value
    declared.given = True


def improperly_specified(setting: str) -> Refusal:
    return refuse(f"Improperly specified VM option '{setting}'")


def accept_foreign_flag(name: str, setting: str, shown: str) -> None:
    is_wanted = not setting.startswith("-")
    for index in range(len(FOREIGN)):
        if matches(name, FOREIGN[index]):
            if is_wanted and index >= len(TUNING) + len(REPORTS):
                raise refuse(f"Unsupported VM option '{shown}': samovar does not have this feature")
            if is_wanted and index >= len(TUNING):
                warn(f"ignoring -XX:{setting}, a report that samovar does not write")
            return
    if not IGNORE_UNRECOGNIZED.value:
        nearest = nearest_flag(name)
        raise refuse(f"Unrecognized VM option '{shown}'" + (f"\nDid you mean '{nearest}'?" if nearest else ""))


def nearest_flag(name: str) -> str:
    nearest = ""
    best = len(name) // MISSPELT_SHARE + 1
    for declared in all_flags:
        if (distance := edit_distance(name, declared.name)) < best:
            best = distance
            nearest = f"(+/-){declared.name}" if declared.kind == FlagKind.SWITCH else f"{declared.name}=<value>"
    for index in range(len(FOREIGN)):
        if not FOREIGN[index].endswith("*") and (distance := edit_distance(name, FOREIGN[index])) < best:
            best = distance
            nearest = FOREIGN[index]
    return nearest


def edit_distance(first: str, second: str) -> int:
    """Levenshtein's, ignoring case. `row[n]` is the distance from a prefix of `first` to `second[:n]`."""
    first = first.lower()
    second = second.lower()
    row = scratch_array(int, len(second) + 1)
    for column in range(len(second) + 1):
        row[column] = column
    for letter in first:
        diagonal = row[0]
        row[0] += 1
        for column in range(len(second)):
            substituted = diagonal + (0 if letter == second[column] else 1)
            diagonal = row[column + 1]
            row[column + 1] = min(substituted, min(diagonal, row[column]) + 1)
    return row[len(second)]
