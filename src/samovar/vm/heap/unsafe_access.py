"""jdk.internal.misc.Unsafe's loads, stores and bulk operations.

A place is an object and an offset. Null's address is zero, so the same sum serves for memory outside the heap.
"""

from typing import Any

from samovar.lowlevel import (
    Address,
    Ref,
    build_time,
    byte_swap,
    copy_bytes,
    fill_bytes,
    full_fence,
    has_spare_memory,
    i8,
    i16,
    i32,
    libc,
    size_of,
    u8,
    u16,
    u32,
    u64,
)
from samovar.vm.heap.access import (
    field_at,
)
from samovar.vm.natives.entry import native
from samovar.vm.value_classes.access import compare_exchange_any, load_any, store_any

UNSAFE = "jdk/internal/misc/Unsafe"
OBJECT = "Ljava/lang/Object;"
PLACE = f"{OBJECT}J"


@build_time
def _define_accessors(name: str, letter: str, stored: Any) -> None:
    """A float travels in a word as its bits, so the accessors of an integer of its size serve for it."""

    @native(UNSAFE, f"get{name}", f"({PLACE}){letter}")
    def load(_unsafe: Ref, holder: Ref, offset: int) -> int:
        return int(field_at(stored, holder, offset).load_unaligned())

    @native(UNSAFE, f"put{name}", f"({PLACE}{letter})V")
    def store(_unsafe: Ref, holder: Ref, offset: int, value: int) -> None:
        field_at(stored, holder, offset).store_unaligned(value)

    @native(UNSAFE, f"get{name}Volatile", f"({PLACE}){letter}")
    def load_volatile(_unsafe: Ref, holder: Ref, offset: int) -> int:
        return int(field_at(stored, holder, offset).load_sequential())

    @native(UNSAFE, f"put{name}Volatile", f"({PLACE}{letter})V")
    def store_volatile(_unsafe: Ref, holder: Ref, offset: int, value: int) -> None:
        field_at(stored, holder, offset).store_sequential(value)


@build_time
def _define_exchanges(name: str, letter: str, stored: Any) -> None:
    @native(UNSAFE, f"compareAndExchange{name}", f"({PLACE}{letter}{letter}){letter}")
    def compare_and_exchange(_unsafe: Ref, holder: Ref, offset: int, expected: int, value: int) -> int:
        return int(field_at(stored, holder, offset).compare_exchange(expected, value))

    @native(UNSAFE, f"compareAndSet{name}", f"({PLACE}{letter}{letter})Z")
    def compare_and_set(unsafe: Ref, holder: Ref, offset: int, expected: int, value: int) -> bool:
        return compare_and_exchange(unsafe, holder, offset, expected, value) == int(stored(expected))


_define_accessors("Byte", "B", i8)
_define_accessors("Char", "C", u16)
_define_accessors("Short", "S", i16)
_define_accessors("Int", "I", i32)
_define_accessors("Long", "J", int)
_define_accessors("Float", "F", i32)
_define_accessors("Double", "D", int)
_define_exchanges("Int", "I", i32)
_define_exchanges("Long", "J", int)


@native(UNSAFE, "getBoolean", f"({PLACE})Z")
@native(UNSAFE, "getBooleanVolatile", f"({PLACE})Z")
def load_boolean(_unsafe: Ref, holder: Ref, offset: int) -> bool:
    return field_at(u8, holder, offset).load_sequential() != 0


@native(UNSAFE, "putBoolean", f"({PLACE}Z)V")
@native(UNSAFE, "putBooleanVolatile", f"({PLACE}Z)V")
def store_boolean(_unsafe: Ref, holder: Ref, offset: int, value: bool) -> None:
    field_at(u8, holder, offset).store_sequential(1 if value else 0)


@native(UNSAFE, "getReference", f"({PLACE}){OBJECT}")
@native(UNSAFE, "getReferenceVolatile", f"({PLACE}){OBJECT}")
def load_reference(_unsafe: Ref, holder: Ref, offset: int) -> Ref:
    return load_any(holder, offset)


@native(UNSAFE, "putReference", f"({PLACE}{OBJECT})V")
def store_reference(_unsafe: Ref, holder: Ref, offset: int, value: Ref) -> None:
    store_any(holder, offset, value)


@native(UNSAFE, "putReferenceVolatile", f"({PLACE}{OBJECT})V")
def store_reference_volatile(_unsafe: Ref, holder: Ref, offset: int, value: Ref) -> None:
    store_any(holder, offset, value, True)


@native(UNSAFE, "compareAndExchangeReference", f"({PLACE}{OBJECT}{OBJECT}){OBJECT}")
def compare_and_exchange_reference(_unsafe: Ref, holder: Ref, offset: int, expected: Ref, value: Ref) -> Ref:
    return compare_exchange_any(holder, offset, expected, value)


@native(UNSAFE, "compareAndSetReference", f"({PLACE}{OBJECT}{OBJECT})Z")
def compare_and_set_reference(_unsafe: Ref, holder: Ref, offset: int, expected: Ref, value: Ref) -> bool:
    return compare_exchange_any(holder, offset, expected, value) == expected


@native(UNSAFE, "fullFence", "()V")
def fence(_unsafe: Ref) -> None:
    full_fence()


@native(UNSAFE, "allocateMemory0", "(J)J")
def allocate_memory(_unsafe: Ref, size: int) -> int:
    return int(libc.malloc(size)) if has_spare_memory() else 0


@native(UNSAFE, "reallocateMemory0", "(JJ)J")
def reallocate_memory(_unsafe: Ref, block: Address, size: int) -> int:
    return int(libc.realloc(block, size)) if has_spare_memory() else 0


@native(UNSAFE, "freeMemory0", "(J)V")
def free_memory(_unsafe: Ref, block: Address) -> None:
    libc.free(block)


@native(UNSAFE, "setMemory0", f"({PLACE}JB)V")
def set_memory(_unsafe: Ref, holder: Ref, offset: int, size: int, value: u8) -> None:
    fill_bytes(holder.address + offset, value, size)


@native(UNSAFE, "copyMemory0", f"({PLACE}{PLACE}J)V")
def copy_memory(_unsafe: Ref, source: Ref, source_offset: int, target: Ref, target_offset: int, size: int) -> None:
    copy_bytes(target.address + target_offset, source.address + source_offset, size)


@native(UNSAFE, "copySwapMemory0", f"({PLACE}{PLACE}JJ)V")
def copy_swapping(
    unsafe: Ref, source: Ref, source_offset: int, target: Ref, target_offset: int, size: int, element_size: int
) -> None:
    copy_memory(unsafe, source, source_offset, target, target_offset, size)
    if element_size == size_of(u16):
        _swap_each(u16, target, target_offset, size)
    elif element_size == size_of(u32):
        _swap_each(u32, target, target_offset, size)
    else:
        _swap_each(u64, target, target_offset, size)


def _swap_each(kind: type[int], holder: Ref, offset: int, size: int) -> None:
    first = field_at(kind, holder, offset)
    for index in range(size // size_of(kind)):
        (first + index).store_unaligned(byte_swap(kind, (first + index).load_unaligned()))
