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
from samovar.vm.natives.binding import Argument, Builtin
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
def scatter(thread: Thread, method: Method, words: Ptr[u64], places: Ptr[u64]) -> None:
    places[ENV_PLACE] = reinterpret(u64, thread)
    if method.is_static:
        places[CLASS_PLACE] = local_handle(thread, method.holder.mirror)
    arguments = method.native.arguments
    for index in range(method.argument_count):
        argument = arguments[index]
        word = words[index]
        if argument.kind == Kind.REFERENCE:
            word = local_handle(thread, as_ref(word))
        elif argument.kind != Kind.LONG and argument.kind != Kind.DOUBLE:
            word = u64(i32(word))
            if argument.kind == Kind.FLOAT and INTEGER_PLACES <= argument.place < FIRST_STACK_PLACE:
                word = MACHINE.float_to_register(word)
        places[argument.place] = word


@inline
def result_word(thread: Thread, kind: Kind, returned: u64) -> u64:
    if unlikely(thread.pending_exception):
        raise throw(thread.take_pending_exception())
    if kind == Kind.REFERENCE:
        return word_of(resolve_handle(thread, returned))
    if kind == Kind.FLOAT:
        return MACHINE.float_from_register(returned)
    if kind == Kind.BOOLEAN:
        return u64(1 if u8(returned) != 0 else 0)
    return narrowed(returned, kind)


@build_time
def caller_with(stack_words: int) -> Caller:
    """The floats come last, so that they disturb the place of no other argument."""
    integers = tuple(range(INTEGER_PLACES))
    floats = tuple(range(INTEGER_PLACES, FIRST_STACK_PLACE))
    stack = tuple(range(FIRST_STACK_PLACE, FIRST_STACK_PLACE + stack_words))
    parameters = [u64] * len(integers) + [u64] * len(stack) + [float] * len(floats)
    c_function: Any = CFunction
    returning_word = c_function[parameters, u64]
    returning_float = c_function[parameters, float]

    @inline
    def jump(function_type: type[Any], method: Method, places: Ptr[u64]) -> u64:
        function = reinterpret(function_type, method.native.function)
        result = function(
            *[places[place] for place in integers],
            *[places[place] for place in stack],
            *[reinterpret(float, places[place]) for place in floats],
        )
        return reinterpret(u64, result)

    def call_c(method: Method, words: Ptr[u64]) -> u64:
        thread = current_thread()
        kind = method.result_kind
        places = local_array(u64, FIRST_STACK_PLACE + stack_words)
        with handle_scope(thread):
            scatter(thread, method, words, places)
            with in_native(thread):
                if kind in (Kind.FLOAT, Kind.DOUBLE):
                    returned = jump(returning_float, method, places)
                else:
                    returned = jump(returning_word, method, places)
            return result_word(thread, kind, returned)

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
        arguments[index].kind = kind
        has_float_register = is_float and next_float < FIRST_STACK_PLACE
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
    method.native.arguments = arguments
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
    binding = method.native
    binding.builtin = find_builtin(method)
    if binding.builtin is None:
        if not binding.function:
            binding.function = libraries.find_native_function(method)
        if binding.caller is None:
            place_arguments(method)
