"""Entries that take a native method's words straight to its C function.

Each is compiled for one count of arguments, so it has no loop. A method gets one once it is bound. Anything unusual,
such as a full stack or a pending exception, is left to `interpret`.
"""

from __future__ import annotations

from collections.abc import Callable

from samovar.lowlevel import (
    Address,
    BareFunction,
    Error,
    build_time,
    caller_stack_pointer,
    i32,
    inline,
    local_array,
    reinterpret,
    return_address,
    signature,
    size_of,
    stack_pointer,
    tail,
    u64,
    unlikely,
)
from samovar.spec.layout import Kind
from samovar.targets.description import unchanged
from samovar.vm.classfile.members import Method
from samovar.vm.code.cache import cache
from samovar.vm.code.entrance import set_entry
from samovar.vm.interpreter.calls import REGISTER_ARGUMENTS
from samovar.vm.interpreter.entries import interpret, shared_starts
from samovar.vm.interpreter.frames import Exit, exit_above
from samovar.vm.interpreter.handlers import named, publish
from samovar.vm.interpreter.unwinding import unwind
from samovar.vm.natives.calls import (
    CLASS_PLACE,
    ENV_PLACE,
    FIRST_STACK_PLACE,
    INTEGER_PLACES,
    MACHINE,
    call_in_registers,
    jump_with,
    result_word,
)
from samovar.vm.natives.handles import handle_at, handle_scope, in_native
from samovar.vm.threads.thread import Thread, current_thread
from samovar.vm.values import as_ref

FLOATS_PASS_AS_WORDS = MACHINE.float_to_register is unchanged and not MACHINE.floats_take_integer_places
COUNTS = tuple(range(min(REGISTER_ARGUMENTS, 8) + 1))

jump_in_registers, jump_in_integers = jump_with(0), jump_with(0, has_floats=False)


@build_time
def direct_entry(name: str, count: int, is_ready: Callable[..., bool], call: Callable[..., u64]) -> BareFunction:
    """Both functions take the thread, the method and its words."""
    positions = tuple(range(count))

    @named(f"{name}_of_{count}")
    @signature([u64] * REGISTER_ARGUMENTS, int)
    def enter(method: Method, *words: u64) -> int:
        thread = current_thread()
        stack = thread.stack
        below, size = stack.top, stack.top.size
        is_limited = reinterpret(u64, stack_pointer()) < thread.poll_limit[0]
        if unlikely(
            is_limited or reinterpret(Address, below) + size > stack.side_limit or bool(thread.pending_exception)
        ):
            return tail(interpret)(method, *words)
        if unlikely(not is_ready(thread, method, *[words[at] for at in positions])):
            return tail(interpret)(method, *words)
        leaving = exit_above(below, size, caller_stack_pointer(), return_address())
        frame = leaving.header.next_record(size_of(Exit))
        frame.method_address = reinterpret(int, method)
        for position in positions:
            frame.words[position] = words[position]
        publish(shared_starts.native, frame, thread)
        try:
            result = call(thread, method, *[words[at] for at in positions])
        except Error:
            return tail(unwind)()
        stack.top = below
        return int(result)

    return enter


def use_entry(method: Method, entry: BareFunction) -> None:
    with cache.lock:
        set_entry(method, entry)


@inline
def is_registered(thread: Thread, method: Method, *words: u64) -> bool:
    return bool(method.native.function) and thread.handles.count + len(words) < thread.handles.capacity


@build_time
def jni_entries(name: str, is_static: bool, has_floats: bool) -> tuple[BareFunction, ...]:
    """With no floats, the arguments take the integer registers in order. Otherwise each register fetches its own."""
    first = CLASS_PLACE + 1
    skipped = 0 if is_static else 1
    jump = jump_in_registers if has_floats else jump_in_integers

    @inline
    def call(thread: Thread, method: Method, *words: u64) -> u64:
        function, passing = method.native.function, method.native.passing
        references, ints = passing.reference_places, passing.int_places
        places = local_array(u64, FIRST_STACK_PLACE)
        stored = thread.stack.top.words
        with handle_scope(thread) as start:
            table, count = thread.handles.table, start + 1
            table[start] = method.holder.mirror if is_static else as_ref(words[0])
            places[ENV_PLACE], places[CLASS_PLACE] = reinterpret(u64, thread), handle_at(start)
            for index, word in enumerate(words):
                place = first + index - skipped
                if first <= place < INTEGER_PLACES:
                    passed = stored[passing.sources[place]] if has_floats else word
                    places[place] = u64(i32(passed)) if ints >> place & 1 else passed
                    if unlikely(references >> place & 1):
                        table[count] = as_ref(passed)
                        places[place] = handle_at(count) if as_ref(passed) else u64(0)
                        count += 1
                if has_floats and index >= skipped and index - skipped < FIRST_STACK_PLACE - INTEGER_PLACES:
                    place = INTEGER_PLACES + index - skipped
                    places[place] = stored[passing.sources[place]]
            thread.handles.count = count
            with in_native(thread):
                returned = jump(function, places, method.result_kind)
            return result_word(thread, method.result_kind, returned)

    counts = COUNTS if has_floats else COUNTS[: INTEGER_PLACES - first + skipped + 1]
    return tuple(direct_entry(name, count, is_registered, call) for count in counts[skipped:])


JNI_ENTRIES = tuple(
    (is_static, has_floats, count, entry)
    for is_static, kind in ((False, "instance"), (True, "static"))
    for has_floats, suffix in ((False, ""), (True, "_with_floats"))
    for count, entry in enumerate(jni_entries(f"call_{kind}_jni{suffix}", is_static, has_floats), not is_static)
)


def enter_directly(method: Method) -> None:
    """Give a method that has been bound to a JNI function the entry that suits it, if there is one."""
    if method.is_synchronized or method.native.caller != call_in_registers:
        return
    floats = (Kind.FLOAT, Kind.DOUBLE)
    uses_floats = method.result_kind in floats or any(kind in floats for kind in method.argument_kinds)
    if uses_floats and not FLOATS_PASS_AS_WORDS:
        return
    for is_static, has_floats, count, entry in JNI_ENTRIES:
        if method.is_static == is_static and uses_floats == has_floats and method.argument_count == count:
            use_entry(method, entry)
