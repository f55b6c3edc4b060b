"""Giving a thread its side stack, and the limits of both its stacks."""

from __future__ import annotations

from samovar.lowlevel import Address, libc, reinterpret
from samovar.targets import machine
from samovar.vm.interpreter.frames import Frame, JavaStack, exit_code
from samovar.vm.launch.options import KIB, MIB

# Below the native limit the runtime still has to load classes, collect, and run the JDK's C code.
NATIVE_RESERVE = 128 * KIB
# Above the side limit lie the arguments of a call that overflows, and the frames that deoptimization adds unchecked.
SIDE_RESERVE = 4 * MIB
LARGEST_SIDE_STACK = 1024 * MIB


def open_java_stack(stack: JavaStack, native_low: Address, native_high: Address) -> bool:
    """False if there is no memory. Only the pages that are used cost anything."""
    native_size = native_high - native_low
    size = min(native_size, LARGEST_SIDE_STACK)
    flags = libc.MAP_PRIVATE | libc.MAP_ANONYMOUS | machine().map_no_reserve
    base = libc.mmap(Address.null(), size + SIDE_RESERVE, libc.PROT_READ | libc.PROT_WRITE, flags, -1, 0)
    if int(base) == libc.MAP_FAILED:
        return False
    stack.base = reinterpret(Frame, base)
    stack.base.pc = exit_code.landing
    stack.top = stack.base
    stack.reserved = size + SIDE_RESERVE
    stack.side_limit = base + size
    stack.native_limit = native_low + min(NATIVE_RESERVE, native_size // 2)
    stack.native_calls = 0
    stack.mount = None
    return True


def close_java_stack(stack: JavaStack) -> None:
    libc.munmap(reinterpret(Address, stack.base), stack.reserved)
