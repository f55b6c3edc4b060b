"""The slow paths that compiled code calls. Each records where it left compiled code, so it may collect or throw."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from samovar.lowlevel import (
    Address,
    Ptr,
    Ref,
    bare,
    build_time,
    c_callable,
    caller_stack_pointer,
    copy_bytes,
    f32,
    fill_bytes,
    i32,
    inline,
    reinterpret,
    return_address,
    scratch_array,
    scratch_scope,
    signature,
    size_of,
    static,
    tail,
    u16,
    u32,
    u64,
)
from samovar.spec.blob import Routine
from samovar.targets import machine
from samovar.vm.classfile.members import Method
from samovar.vm.code.intrinsics.reals import fma, fmaf
from samovar.vm.code.intrinsics.reals import remainder as exact_remainder
from samovar.vm.code.unwind import throw_in_caller
from samovar.vm.exceptions import Thrown
from samovar.vm.heap.access import array_length, elements
from samovar.vm.heap.allocation import new_array, new_multi_array, new_object
from samovar.vm.interpreter.calls import REGISTER_ARGUMENTS
from samovar.vm.interpreter.entries import interpret, lock_in_interpreter
from samovar.vm.linking.classes import Class, class_of
from samovar.vm.linking.dispatch import select_interface
from samovar.vm.threads.monitors import lock
from samovar.vm.threads.safepoints import reach_safepoint
from samovar.vm.threads.thread import current_thread
from samovar.vm.values import as_int, as_ref, word_of

T = TypeVar("T", bound=int)

Body = Callable[[u64, u64], u64]


@build_time
def routine(body: Body) -> Body:
    @bare
    def leave_compiled_code(first: u64, second: u64) -> u64:
        current_thread().stack.push_exit(caller_stack_pointer(), return_address())
        result = u64(0)
        is_throwing = False
        try:
            result = body(first, second)
        except Thrown:
            is_throwing = True
        current_thread().stack.pop_exit()
        if is_throwing:
            return tail(throw_in_caller)()
        return result

    return leave_compiled_code


@routine
def poll_slowly(_first: u64, _second: u64) -> u64:
    reach_safepoint()
    return u64(0)


@routine
def allocate_object(klass: u64, _second: u64) -> u64:
    return word_of(new_object(reinterpret(Class, klass)))


@routine
def allocate_array(klass: u64, length: u64) -> u64:
    with scratch_scope():
        return word_of(new_array(reinterpret(Class, klass), as_int(length)))


@routine
def allocate_multi_array(klass: u64, lengths: u64) -> u64:
    dimensions = array_length(as_ref(lengths))
    with scratch_scope():
        copy = scratch_array(i32, dimensions)
        copy_bytes(copy, elements(i32, as_ref(lengths)), dimensions * size_of(i32))
        return word_of(new_multi_array(reinterpret(Class, klass), copy, dimensions))


@routine
def lock_on_carrier(holder: u64, _second: u64) -> u64:
    lock(as_ref(holder))
    return u64(0)


@bare
def lock_slowly(holder: u64) -> u64:
    if current_thread().object != current_thread().carrier:
        return tail(lock_in_interpreter)(holder)
    return tail(lock_on_carrier)(holder, u64(0))


@bare
def throw(exception: u64) -> u64:
    current_thread().exception = as_ref(exception)
    return tail(throw_in_caller)()


@bare
@signature([u64] * REGISTER_ARGUMENTS, int)
def select_and_call(_selector: Method, *words: u64) -> int:
    """Finish an interface call whose receiver's class has no cached target. The buffer holds the interface method."""
    stack = current_thread().stack
    stack.push_exit(caller_stack_pointer(), return_address())
    target = selected_target(as_ref(words[0]), reinterpret(Method, stack.arguments[0]))
    stack.pop_exit()
    if target is None:
        return tail(throw_in_caller)()
    return tail(target.execution.entry)(target, *words)


def selected_target(receiver: Ref, method: Method) -> Method | None:
    try:
        with scratch_scope():
            return select_interface(class_of(receiver), method)
    except Thrown:
        return None


selector = static(Method)  # A method that has only an entry.


def open_selector() -> None:
    selector.execution.entry = select_and_call


# The C library is out of a direct call's reach, so compiled code goes through these.


@c_callable
def move_bytes(to: Address, source: Address, count: int) -> Address:
    """Most copies are of short strings, for which the way into the C library costs more than the copy."""
    if count > 16 or not machine().allows_unaligned_access:
        copy_bytes(to, source, count)
    elif count >= 8:
        _move_ends(u64, to, source, count)
    elif count >= 4:
        _move_ends(u32, to, source, count)
    elif count >= 2:
        _move_ends(u16, to, source, count)
    elif count == 1:
        to[0] = source[0]
    return to


@inline
def _move_ends(piece: type[T], to: Address, source: Address, count: int) -> None:
    last = count - size_of(piece)
    first, final = reinterpret(Ptr[T], source).load_unaligned(), reinterpret(Ptr[T], source + last).load_unaligned()
    reinterpret(Ptr[T], to).store_unaligned(first)
    reinterpret(Ptr[T], to + last).store_unaligned(final)


@c_callable
def set_bytes(to: Address, byte: i32, count: int) -> Address:
    fill_bytes(to, byte, count)
    return to


@c_callable
def double_remainder(dividend: float, divisor: float) -> float:
    return exact_remainder(dividend, divisor)


@c_callable
def float_remainder(dividend: f32, divisor: f32) -> f32:
    return f32(exact_remainder(dividend, divisor))


@c_callable
def double_fused(left: float, right: float, addend: float) -> float:
    return fma(left, right, addend)


@c_callable
def float_fused(left: f32, right: f32, addend: f32) -> f32:
    return fmaf(left, right, addend)


ROUTINES = (
    (Routine.INTERPRET, interpret),
    (Routine.THROW, throw),
    (Routine.POLL, poll_slowly),
    (Routine.NEW_OBJECT, allocate_object),
    (Routine.NEW_ARRAY, allocate_array),
    (Routine.NEW_MULTI_ARRAY, allocate_multi_array),
    (Routine.LOCK, lock_slowly),
    (Routine.MEMCPY, move_bytes),
    (Routine.MEMMOVE, move_bytes),
    (Routine.MEMSET, set_bytes),
    (Routine.FMOD, double_remainder),
    (Routine.FMODF, float_remainder),
    (Routine.FMA, double_fused),
    (Routine.FMAF, float_fused),
)


def routine_address(number: int) -> Address:
    for known, function in ROUTINES:
        if number == known:
            return reinterpret(Address, function)
    return Address.null()
