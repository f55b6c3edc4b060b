"""What a native method is bound to. It is embedded in `Method`, so it holds data alone; `calls.py` makes the call."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from samovar.lowlevel import Address, Inline, Ptr, Struct, u16, u64
from samovar.spec.layout import Kind

if TYPE_CHECKING:
    from samovar.vm.classfile.members import Method

Builtin = Callable[[Ptr[u64]], u64]


class Argument(Struct):
    kind: Kind
    place: u16  # Its index among the integer registers, then the floating-point registers, then the stack's words.


class NativeBinding(Struct):
    builtin: Builtin | None  # The VM's own implementation, which takes words and needs no transition.
    function: Address  # Otherwise a JNI function, once it has been found or registered.
    arguments: Ptr[Inline[Argument]]  # One for each word.
    caller: Callable[[Method, Ptr[u64]], u64] | None  # Makes a C call of the right shape.
