"""Linux's signal numbers and `sigaction`."""

# mypy: disable-error-code="empty-body"
from __future__ import annotations

from typing import Annotated

from samovar.lowlevel import Address, Length, Ptr, Struct, extern, i32, local, reinterpret, u32, u64
from samovar.targets import machine

NAMES = tuple(
    """
    HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM STKFLT CHLD CONT STOP TSTP TTIN TTOU URG XCPU
    XFSZ VTALRM PROF WINCH IO PWR SYS
    """.split()
)
SIGNAL_LIMIT = len(NAMES) + 1
SIGILL, SIGTRAP, SIGBUS, SIGFPE, SIGXFSZ = (NAMES.index(name) + 1 for name in ("ILL", "TRAP", "BUS", "FPE", "XFSZ"))

SA_SIGINFO = 0x4
SA_ONSTACK = 0x0800_0000
SA_NODEFER = 0x4000_0000
SA_RESETHAND = 0x8000_0000


class SignalAction(Struct):
    handler: int
    rest: Annotated[Ptr[u64], Length(18)]  # A mask, the flags and a restorer, in an order that differs by machine.

    def set_flags(self, flags: int) -> None:
        reinterpret(Ptr[u32], reinterpret(Address, self) + machine().signal_flags_offset)[0] = flags


class SignalInfo(Struct):
    number: i32
    error: i32
    code: i32  # Positive when the processor raised the signal, and no process sent it.
    fault_address: u64


@extern
def sigaction(number: i32, action: SignalAction | None, previous: SignalAction | None) -> i32: ...


@extern("raise")
def raise_signal(number: i32) -> i32: ...


def current_handler(number: int) -> int:
    action = local(SignalAction)
    sigaction(number, None, action)
    return action.handler


def signal_name(number: int) -> str:
    """Without the SIG."""
    return NAMES[number - 1]


def signal_number(name: str) -> int:
    """-1 if there is no such signal."""
    for number in range(1, SIGNAL_LIMIT):
        if signal_name(number) == name.removeprefix("SIG"):
            return number
    return -1
