"""What a native method is bound to. It is embedded in `Method`, so it holds data alone; `calls.py` makes the call."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated

from samovar.lowlevel import Address, Inline, Length, Ptr, Struct, u8, u16, u32, u64
from samovar.spec.layout import Kind

if TYPE_CHECKING:
    from samovar.vm.classfile.members import Method

MOST_REGISTERS = 24

Builtin = Callable[[Ptr[u64]], u64]


class Argument(Struct):
    kind: Kind  # INT for all that is passed as one is.
    place: u16  # Its index among the integer registers, then the floating-point registers, then the stack's words.


class Passing(Struct):
    """Where a JNI function takes a method's arguments."""

    arguments: Ptr[Inline[Argument]]  # One for each word.
    # For `direct.py`: a bit for each place that takes a reference or an int, and the argument that each register takes.
    reference_places: u32
    int_places: u32
    sources: Annotated[Ptr[u8], Length(MOST_REGISTERS)]


class NativeBinding(Struct):
    builtin: Builtin | None  # The VM's own implementation, which takes words and needs no transition.
    function: Address  # Otherwise a JNI function, once it has been found or registered.
    passing: Passing
    caller: Callable[[Method, Ptr[u64]], u64] | None  # Makes a C call of the right shape.
