"""What the compiler must be told about a machine. It names none itself."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from samovar.lowlevel.markers import build_time
from samovar.lowlevel.pointers import Address


@dataclass(frozen=True, kw_only=True)
class Target:
    """A 64-bit Linux machine."""

    name: str
    triple: str
    cpu: str
    features: str = ""
    code_model: str = "small"
    byte_order: Literal["little", "big"]

    # The LLVM convention of `@bare` functions, how many words it passes in registers, and the attributes it needs.
    bare_convention: str
    bare_registers: int
    bare_attributes: str = ""
    detour_convention: str = ""  # One in which the callee saves the integer registers, if LLVM has it here.
    # The registers that the convention preserves. A bare function need not, so a call to one saves them all.
    preserved_registers: tuple[str, ...] = ()
    # Where LLVM can only tail-call within a module: code that jumps to the word after a bare function's arguments.
    jump_stub: bytes = b""
    # The LLVM intrinsic that gives an address in the caller's frame, and the distance from it to the stack pointer.
    caller_frame_intrinsic: str
    caller_frame_depth: int | None = None  # Its argument, if it takes one.
    caller_frame_offset: int
    # Whether LLVM keeps a thread-local's address across calls, so that it must be fetched out of line.
    caches_thread_pointer: bool

    # Subset functions that advance a `va_list` and return the address of the 8-byte slot that they passed.
    next_integer_argument: Callable[[Address], Address]
    next_float_argument: Callable[[Address], Address]
    va_list_size: int  # If it is one word, C passes it by value.

    futex_syscall: int
    spin_intrinsic: str = ""  # An LLVM intrinsic with no arguments, for a loop that waits.

    @property
    def is_big_endian(self) -> bool:
        return self.byte_order == "big"


_selected: list[Target] = []


def select_target(machine: Target) -> None:
    """Choose what `target()` returns. Do it before importing modules that ask."""
    _selected[:] = [machine]


@build_time
def target() -> Target:
    """Return the target being compiled for."""
    if not _selected:
        raise LookupError("no target is selected: import samovar.targets, which selects the host")
    return _selected[0]
