"""64-bit Arm, with the AAPCS64 ABI."""

from __future__ import annotations

from samovar.lowlevel import Address, Struct, Target, i32, reinterpret


class ArgumentList(Struct):
    """C's `va_list`. The offsets count up to zero, from below the ends of the save areas."""

    stack: Address
    integers_end: Address
    floats_end: Address
    integer_offset: i32
    float_offset: i32

    def next_on_stack(self) -> Address:
        self.stack += 8
        return self.stack - 8


def next_integer_argument(va_list: Address) -> Address:
    arguments = reinterpret(ArgumentList, va_list)
    if arguments.integer_offset >= 0:
        return arguments.next_on_stack()
    arguments.integer_offset += 8
    return arguments.integers_end + arguments.integer_offset - 8


def next_float_argument(va_list: Address) -> Address:
    arguments = reinterpret(ArgumentList, va_list)
    if arguments.float_offset >= 0:
        return arguments.next_on_stack()
    arguments.float_offset += 16
    return arguments.floats_end + arguments.float_offset - 16


TARGET = Target(
    name="aarch64",
    triple="aarch64-unknown-linux-gnu",
    cpu="generic",
    byte_order="little",
    bare_convention="preserve_nonecc",
    bare_registers=10,
    bare_attributes='"frame-pointer"="reserved"',
    caller_frame_intrinsic="llvm.sponentry.p0",
    caller_frame_offset=0,
    caches_thread_pointer=True,
    next_integer_argument=next_integer_argument,
    next_float_argument=next_float_argument,
    va_list_size=32,
    futex_syscall=98,
)
