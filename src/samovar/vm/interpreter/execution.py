"""What running a method needs to know, kept inside the method."""

from __future__ import annotations

from typing import TYPE_CHECKING

from samovar.lowlevel import Atomic, BareFunction, Inline, Struct, u32
from samovar.vm.code.queueing import Queueing
from samovar.vm.interpreter.frames import Instruction

if TYPE_CHECKING:
    from samovar.vm.classfile.members import Method
    from samovar.vm.interpreter.instructions import Translation
    from samovar.vm.value_classes.twins import Twin


class Execution(Struct):
    entry: BareFunction  # Compiled code, or `interpret`. The code cache stores to it.
    start: Atomic[Instruction]  # Where an interpreted call begins.
    frame_size: u32
    invocations: u32  # Interpreted ones. It wraps.
    next_request: u32  # The invocation at which to ask for compilation.
    translation: Translation | None  # None until first interpreted.
    twin: Twin | None  # What compiled code calls to pass it values as their cells.
    is_twin_decided: bool
    queueing: Inline[Queueing]


def prepare_method(method: Method) -> None:
    """Make a method callable. Its bytecode is translated when it is first interpreted."""
    from samovar.vm.interpreter.entries import prepare

    prepare(method)
