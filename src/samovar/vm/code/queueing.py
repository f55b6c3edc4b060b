"""What the broker keeps in each method."""

from __future__ import annotations

from enum import IntEnum
from typing import TYPE_CHECKING

from samovar.lowlevel import Ptr, Struct, u16
from samovar.spec.questions import WHOLE_METHOD

if TYPE_CHECKING:
    from samovar.vm.classfile.members import Method


class Verdict(IntEnum):
    """What came of looking for saved code."""

    UNTRIED = 0
    ABSENT = 1
    AGREES = 2
    NOT_YET = 3
    DISAGREES = 4
    EDITED = 5  # A class that it mentions has other bytes now.
    NO_ROOM = 6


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
    can_improve: bool  # A thorough compilation would do better than its code.
    running_nanos: int  # That samples have found in that code.
    is_thorough: bool

    # For saved code.
    is_sought: bool
    is_wished_for: bool  # An earlier run found it hot.
    verdict: Verdict
    searches: int
    search_patience: int
    horizon: int  # How many classes had been initialized when it was first asked for.

    @property
    def has_code(self) -> bool:
        compilations = self.method.compilations
        if self.bci == WHOLE_METHOD:
            return compilations.whole is not None
        return compilations.loop_entry(self.bci) is not None


class Queueing(Struct):
    requests: Request | None
    traps: Ptr[u16]  # For each bci, a bit for each Reason. Null until the first trap.
