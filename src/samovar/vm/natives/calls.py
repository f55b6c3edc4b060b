"""Calling native methods.

No code is generated. A C function finds its arguments in integer registers, floating-point registers and stack words,
and ignores those that it has no use for. So a few C function types, which differ in how many stack words they pass,
serve every signature: binding works out each argument's place once, and a call scatters the words there.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import samovar.vm.natives.libraries as libraries
from samovar.lowlevel import (
    Address,
    CFunction,
    Dict,
    Inline,
    Mutex,
    Ptr,
    Struct,
    build_time,
    cold,
    i32,
    inline,
    likely,
    local_array,
    reinterpret,
    release_fence,
    scratch_scope,
    static,
    u8,
    u64,
    unlikely,
)
from samovar.spec.layout import Kind
from samovar.targets import machine
from samovar.vm.classfile.members import Method
from samovar.vm.exceptions import throw
from samovar.vm.natives.binding import Argument, Builtin, Passing
from samovar.vm.natives.entry import BUILTINS
from samovar.vm.natives.handles import handle_scope, in_native, local_handle, resolve_handle
from samovar.vm.threads.thread import Thread, current_thread
from samovar.vm.values import as_ref, narrowed, word_of

Caller = Callable[[Method, Ptr[u64]], u64]

MACHINE = machine()
INTEGER_PLACES = MACHINE.integer_argument_registers
FIRST_STACK_PLACE = INTEGER_PLACES + MACHINE.float_argument_registers
FEW_STACK_WORDS = 12
MOST_STACK_WORDS = 256
ENV_PLACE = 0
CLASS_PLACE = 1
WHOLE_RESULTS = sum(1 << kind for kind in (Kind.VOID, Kind.INT, Kind.LONG, Kind.DOUBLE))  # They need no conversion.


def call_native(method: Method, words: Ptr[u64]) -> u64:
    """Run a native method whose frame is on the side stack, so that `words` are roots."""
    with scratch_scope():
        binding = method.native
        if binding.builtin is None and unlikely(binding.caller is None or not binding.function):
            bind(method)
        if (builtin := binding.builtin) is not None:
            return builtin(words)
        caller = binding.caller
        assert caller is not None
        if unlikely(current_thread().pending_exception):
            return call_hiding_pending_exception(caller, method, words)
        return caller(method, words)


@cold
def call_hiding_pending_exception(caller: Caller, method: Method, words: Ptr[u64]) -> u64:
    """Careless native code further down the stack has called Java with an exception pending."""
    thread = current_thread()
    pending = thread.take_pending_exception()
    try:
        return caller(method, words)
    finally:
        thread.pending_exception = pending


@inline
def c_word(thread: Thread, kind: Kind, word: u64) -> u64:
    if kind == Kind.REFERENCE:
        return local_handle(thread, as_ref(word))
    if kind == Kind.INT:
        return u64(i32(word))
    return MACHINE.float_to_register(word) if kind == Kind.FLOAT else word


@inline
def result_word(thread: Thread, kind: Kind, returned: u64) -> u64:
    if unlikely(thread.pending_exception):
        raise throw(thread.take_pending_exception())
    if likely(WHOLE_RESULTS >> kind & 1):
        return returned
    if kind == Kind.REFERENCE:
        return word_of(resolve_handle(thread, returned))
    if kind == Kind.FLOAT:
        return MACHINE.float_from_register(returned)
    if kind == Kind.BOOLEAN:
        return u64(1 if u8(returned) != 0 else 0)
    return narrowed(returned, kind)


@build_time
def jump_with(stack_words: int, has_floats: bool = True) -> Callable[[Address, Ptr[u64], Kind], u64]:
    """Call a C function with the words at some places. The floats come last, so they disturb no other's place."""
    integers = (*range(INTEGER_PLACES), *range(FIRST_STACK_PLACE, FIRST_STACK_PLACE + stack_words))
    floats = tuple(range(INTEGER_PLACES, FIRST_STACK_PLACE)) if has_floats else ()
    parameters = [u64] * len(integers) + [float] * len(floats)
    c_function: Any = CFunction
    returning_word = c_function[parameters, u64]
    returning_float = c_function[parameters, float]

    @inline
    def jump_as(function_type: type[Any], function: Address, places: Ptr[u64]) -> u64:
        result = reinterpret(function_type, function)(
            *[places[place] for place in integers], *[reinterpret(float, places[place]) for place in floats]
        )
        return reinterpret(u64, result)

    @inline
    def jump(function: Address, places: Ptr[u64], result_kind: Kind) -> u64:
        if has_floats and result_kind in (Kind.FLOAT, Kind.DOUBLE):
            return jump_as(returning_float, function, places)
        return jump_as(returning_word, function, places)

    return jump


@build_time
def caller_with(stack_words: int) -> Caller:
    jump = jump_with(stack_words)

    def call_c(method: Method, words: Ptr[u64]) -> u64:
        thread = current_thread()
        places = local_array(u64, FIRST_STACK_PLACE + stack_words)
        with handle_scope(thread):
            places[ENV_PLACE] = reinterpret(u64, thread)
            if method.is_static:
                places[CLASS_PLACE] = local_handle(thread, method.holder.mirror)
            for index in range(method.argument_count):
                argument = method.native.passing.arguments[index]
                places[argument.place] = c_word(thread, argument.kind, words[index])
            with in_native(thread):
                returned = jump(method.native.function, places, method.result_kind)
            return result_word(thread, method.result_kind, returned)

    return call_c


call_in_registers = caller_with(0)
call_with_few_on_stack = caller_with(FEW_STACK_WORDS)
call_with_many_on_stack = caller_with(MOST_STACK_WORDS)


def place_arguments(method: Method) -> None:
    arguments = method.holder.home.arena.structs(Argument, method.argument_count)
    next_integer = CLASS_PLACE + 1 if method.is_static else CLASS_PLACE
    next_float = INTEGER_PLACES
    next_stack = FIRST_STACK_PLACE
    for index, kind in enumerate(method.argument_kinds):
        is_float = kind in (Kind.FLOAT, Kind.DOUBLE)
        has_float_register = is_float and next_float < FIRST_STACK_PLACE
        is_int = kind not in (Kind.REFERENCE, Kind.LONG, Kind.DOUBLE) and not has_float_register
        arguments[index].kind = Kind.INT if is_int else kind
        if not has_float_register or MACHINE.floats_take_integer_places:
            may_have_register = not is_float or MACHINE.floats_overflow_to_integer_registers or has_float_register
            if may_have_register and next_integer < INTEGER_PLACES:
                arguments[index].place = next_integer
                next_integer += 1
            else:
                arguments[index].place = next_stack
                next_stack += 1
        if has_float_register:
            arguments[index].place = next_float
            next_float += 1
    passing = method.holder.home.arena.new(Passing)
    passing.arguments = arguments
    for index in range(method.argument_count):
        if (place := arguments[index].place) < FIRST_STACK_PLACE:
            passing.sources[place] = index
            passing.reference_places |= int(arguments[index].kind == Kind.REFERENCE) << place
            passing.int_places |= int(arguments[index].kind == Kind.INT) << place
    method.native.passing = passing
    release_fence()
    if next_stack == FIRST_STACK_PLACE:
        method.native.caller = call_in_registers
    elif next_stack <= FIRST_STACK_PLACE + FEW_STACK_WORDS:
        method.native.caller = call_with_few_on_stack
    else:
        method.native.caller = call_with_many_on_stack


class BuiltinTable(Struct):
    lock: Inline[Mutex]
    by_name: Inline[Dict[str, Builtin]]


builtin_table = static(BuiltinTable)


def find_builtin(method: Method) -> Builtin | None:
    if not method.holder.loader.is_boot:
        return None
    with builtin_table.lock:
        if len(builtin_table.by_name) == 0:
            for name, builtin in BUILTINS.items():
                add_builtin(name, builtin)
        return builtin_table.by_name.get(f"{method.holder.name}.{method.name}{method.descriptor}")


@cold
def add_builtin(name: str, builtin: Builtin) -> None:
    builtin_table.by_name[name] = builtin


@cold
def bind(method: Method) -> None:
    """Raises UnsatisfiedLinkError."""
    from samovar.vm.natives.direct import enter_directly

    binding = method.native
    binding.builtin = find_builtin(method)
    if binding.builtin is None:
        if not binding.function:
            binding.function = libraries.find_native_function(method)
        if binding.caller is None:
            place_arguments(method)
            enter_directly(method)
