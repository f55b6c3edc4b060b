"""IBM Z, which is big-endian, with its ELF ABI."""

from __future__ import annotations

from samovar.lowlevel import Address, Struct, reinterpret
from samovar.targets.description import Machine
from samovar.targets.nops import BitField, post_call_nop

INTEGER_REGISTERS, INTEGER_SAVE_OFFSET = 5, 16
FLOAT_REGISTERS, FLOAT_SAVE_OFFSET = 4, 128


class ArgumentList(Struct):
    """C's `va_list`."""

    integers_used: int
    floats_used: int
    stack: Address
    save_area: Address

    def next_on_stack(self) -> Address:
        self.stack += 8
        return self.stack - 8


def next_integer_argument(va_list: Address) -> Address:
    arguments = reinterpret(ArgumentList, va_list)
    if arguments.integers_used >= INTEGER_REGISTERS:
        return arguments.next_on_stack()
    arguments.integers_used += 1
    return arguments.save_area + INTEGER_SAVE_OFFSET + 8 * (arguments.integers_used - 1)


def next_float_argument(va_list: Address) -> Address:
    arguments = reinterpret(ArgumentList, va_list)
    if arguments.floats_used >= FLOAT_REGISTERS:
        return arguments.next_on_stack()
    arguments.floats_used += 1
    return arguments.save_area + FLOAT_SAVE_OFFSET + 8 * (arguments.floats_used - 1)


# brcl 0, imm32: a branch that is never taken.
POST_CALL_NOP = post_call_nop(bytes.fromhex("c004 00000000"), (BitField(0, 32),), slot_bits=10, big_endian=True)

TARGET = Machine(
    name="s390x",
    triple="s390x-unknown-linux-gnu",
    cpu="z13",
    byte_order="big",
    bare_convention="ccc",
    bare_registers=4,
    # The frame address is that of the back chain's slot, which is where the caller's stack pointer points.
    caller_frame_intrinsic="llvm.frameaddress.p0",
    caller_frame_offset=0,
    caches_thread_pointer=True,
    next_integer_argument=next_integer_argument,
    next_float_argument=next_float_argument,
    va_list_size=32,
    futex_syscall=238,
    integer_argument_registers=INTEGER_REGISTERS,
    float_argument_registers=FLOAT_REGISTERS,
    membarrier_syscall=356,
)
