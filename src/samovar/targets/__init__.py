"""One module per instruction set: encodings, stubs, registers and byte order. Importing this selects the host."""

import importlib
import os
from typing import cast

from samovar.lowlevel import build_time, select_target, target
from samovar.targets.description import CodeGeneration, Machine

MACHINE_NAMES = ("x86_64", "aarch64", "s390x")


def machine_named(name: str) -> Machine:
    if name not in MACHINE_NAMES:
        raise LookupError(f"samovar has no target for {name}: it knows {', '.join(MACHINE_NAMES)}")
    return cast(Machine, importlib.import_module(f"samovar.targets.{name}").TARGET)


@build_time
def machine() -> Machine:
    """The selected target."""
    return cast(Machine, target())


@build_time
def code_generation() -> CodeGeneration:
    """How the selected target runs compiled Java."""
    generation = machine().code_generation
    if generation is None:
        raise LookupError(f"samovar cannot compile Java for {machine().name}")
    return generation


if os.uname().machine in MACHINE_NAMES:
    select_target(machine_named(os.uname().machine))
