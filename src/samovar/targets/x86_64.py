"""x86-64, with the System V ABI."""

from __future__ import annotations

from samovar.lowlevel import Address, Struct, Target, reinterpret, u32

INTEGER_SAVE_AREA_END = 48
FLOAT_SAVE_AREA_END = 176


class ArgumentList(Struct):
    """C's `va_list`."""

    integer_offset: u32
    float_offset: u32
    stack: Address
    save_area: Address

    def next_on_stack(self) -> Address:
        self.stack += 8
        return self.stack - 8


def next_integer_argument(va_list: Address) -> Address:
    arguments = reinterpret(ArgumentList, va_list)
    if arguments.integer_offset >= INTEGER_SAVE_AREA_END:
        return arguments.next_on_stack()
    arguments.integer_offset += 8
    return arguments.save_area + arguments.integer_offset - 8


def next_float_argument(va_list: Address) -> Address:
    arguments = reinterpret(ArgumentList, va_list)
    if arguments.float_offset >= FLOAT_SAVE_AREA_END:
        return arguments.next_on_stack()
    arguments.float_offset += 16
    return arguments.save_area + arguments.float_offset - 16


TARGET = Target(
    name="x86_64",
    triple="x86_64-unknown-linux-gnu",
    cpu="x86-64-v2",
    byte_order="little",
    bare_convention="ghccc",
    bare_registers=10,
    bare_attributes='"no-realign-stack"',
    caller_frame_intrinsic="llvm.addressofreturnaddress.p0",
    caller_frame_offset=8,
    caches_thread_pointer=False,
    next_integer_argument=next_integer_argument,
    next_float_argument=next_float_argument,
    va_list_size=24,
    futex_syscall=202,
)
