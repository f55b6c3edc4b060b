"""What the broker keeps in each method."""

from __future__ import annotations

from typing import TYPE_CHECKING

from samovar.lowlevel import Ptr, Struct, u16

if TYPE_CHECKING:
    from samovar.vm.classfile.members import Method


class Request(Struct):
    """A wish to have a method compiled, whole or from one loop. It is never freed, and the queue's lock guards it."""

    method: Method
    bci: int
    next: Request | None  # Of the same method.
    heat: int  # About how many bytecodes the wait had cost by `last_heard`.
    last_heard: int  # In nanoseconds.
    attempts: int
    invocations: int  # Of the method, when a loop was last asked for.
    patience: int  # How many more times it must be asked for.
    failed_speculations: int  # By the code that is installed.
    is_pending: bool  # In the queue, or being compiled.
    is_refused: bool
    was_installed: bool


class Queueing(Struct):
    requests: Request | None
    traps: Ptr[u16]  # For each bci, a bit for each Reason. Null until the first trap.
