"""A program that runs the check that its argument names. A check is a function `check_*` that asserts."""

from __future__ import annotations

from samovar.lowlevel import Address, Ptr, export, i32, libc, scratch_scope, text_at, write_text
from tests.lowlevel.programs import control, families, functions, memory, numbers, references, text

CHECKS = {
    f"{module.__name__.rpartition('.')[2]}.{name.removeprefix('check_')}": function
    for module in (control, families, functions, memory, numbers, references, text)
    for name, function in vars(module).items()
    if name.startswith("check_")
}


def fail(count: int) -> None:
    assert count == 0, f"count is {count}"


@export
def main(count: i32, arguments: Ptr[Address]) -> i32:
    for name, check in CHECKS.items():
        if name == text_at(arguments[1]):
            with scratch_scope():
                check()
            write_text(libc.STDOUT, "passed")
            return 0
    fail(count)
    return 1
