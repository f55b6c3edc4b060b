"""One module per instruction set: encodings, stubs, registers and byte order. Importing this selects the host."""

import importlib
import os
from pathlib import Path
from typing import cast

from samovar.lowlevel import build_time, select_target, target
from samovar.targets.description import CodeGeneration, Machine

# Each module here that describes a machine. They are found, not listed, so that adding one touches no other file.
MACHINE_NAMES = tuple(
    sorted(path.stem for path in Path(__file__).parent.glob("*.py") if b"\nTARGET =" in path.read_bytes())
)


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
