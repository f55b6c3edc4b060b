"""What a target supplies for calls between Java and C functions of any type.

Both directions pass a `Registers`, so two short routines serve every signature.
"""

from typing import Annotated, NamedTuple

from samovar.lowlevel import Address, Length, Ptr, Struct, offset_of, size_of, u64

WORD = 8
STACK_ALIGNMENT = 16


class Registers(Struct):
    """Arguments and then results, each at the position that the JDK's description of the ABI gives its register."""

    integers: Annotated[Ptr[u64], Length(9)]
    floats: Annotated[Ptr[u64], Length(8)]
    function: Address
    stack: Address  # The arguments that have no register.
    stack_size: int  # A multiple of STACK_ALIGNMENT.


INTEGERS, FLOATS, FUNCTION, STACK, STACK_SIZE = (
    offset_of(Registers, name) for name in ("integers", "floats", "function", "stack", "stack_size")
)
REGISTERS_SIZE = size_of(Registers)


class ForeignCalls(NamedTuple):
    downcall: bytes  # A C function of a Registers, which calls its `function`.
    # Any C function. It calls the address in the word before itself, with the word before that and a Registers.
    upcall: bytes
