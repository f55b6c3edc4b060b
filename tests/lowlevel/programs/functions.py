from __future__ import annotations

from samovar.lowlevel import (
    Address,
    BareFunction,
    CFunction,
    Ptr,
    VaList,
    Variadic,
    bare,
    c_callable,
    caller_stack_pointer,
    extern,
    f32,
    fill_bytes,
    i8,
    i32,
    inline,
    libc,
    local_array,
    reinterpret,
    stack_pointer,
    tail,
    text_at,
    u8,
    u16,
)
from tests.lowlevel.programs.numbers import opaque


@extern
def qsort(start: Ptr[i32], count: int, size: int, order: CFunction[[Ptr[i32], Ptr[i32]], i32]) -> None: ...


@c_callable
def descending(left: Ptr[i32], right: Ptr[i32]) -> i32:
    return right[0] - left[0]


@c_callable
def mix(small: i8, wide: u16, flag: bool, fraction: f32) -> i8:
    return small + wide + flag + int(fraction * 2)


def check_callbacks() -> None:
    numbers = local_array(i32, 3)
    numbers[0], numbers[1], numbers[2] = -5, 9, 2
    qsort(numbers, 3, 4, descending)
    assert (numbers[0], numbers[1], numbers[2]) == (9, 2, -5)
    pointer: CFunction[[i8, u16, bool, f32], i8] = mix
    assert pointer(opaque(-1), 0x10080, True, 0.5) == mix(-1, 128, True, 0.5) == -127


def weighted_sum(pairs: int, arguments: VaList) -> float:
    return sum((arguments.next(i32) * arguments.next(float) for _ in range(pairs)), 0.0)


@c_callable
def dot(pairs: i32, arguments: Variadic) -> float:
    return weighted_sum(pairs, arguments)


@c_callable
def print_to(buffer: Address, template: Address, arguments: Variadic) -> i32:
    return libc.vsnprintf(buffer, 32, template, arguments)


def check_variadic() -> None:
    assert dot(12, *[part for n in range(12) for part in (-n, n + 0.5)]) == -539
    buffer = local_array(u8, 32)
    print_to(buffer, b"%d %s %.1f", opaque(-3), "x", 2.5)
    assert text_at(buffer) == "-3 x 2.5"


@inline
def go_on(step: BareFunction, remaining: int, total: int) -> int:
    return tail(step)(remaining - 1, total)


@bare
def even(remaining: int, total: int) -> int:
    return go_on(odd, remaining, total + 2) if remaining else total


@bare
def odd(remaining: int, total: int) -> int:
    return tail(even)(remaining - 1, total + 1)


@bare
def where() -> Address:
    return caller_stack_pointer()


def check_tail_calls() -> None:
    assert even(opaque(4_000_000), 0) == 6_000_000
    assert reinterpret(BareFunction, even)(2, 0) == 3


@bare
def where_after_jump() -> int:
    fill_bytes(local_array(u8, 999), 1, opaque(999))
    return tail(where)()


def check_caller_frame() -> None:
    assert int(where()) == where_after_jump()
    assert abs(where() - stack_pointer()) < 1024
