"""Calls from Java to a C function. `linkToNative` is a native method whose last argument says how to make the call."""

from __future__ import annotations

from typing import Annotated

from samovar.lowlevel import (
    Address,
    CFunction,
    Length,
    Ptr,
    Ref,
    align_up,
    i32,
    inline,
    libc,
    local,
    local_array,
    new,
    reinterpret,
    scratch_array,
    u8,
    u32,
    u64,
    variable,
)
from samovar.spec.layout import Kind
from samovar.targets.foreign import STACK_ALIGNMENT, WORD, Registers
from samovar.vm.classfile.members import Method
from samovar.vm.foreign.moves import ABI_TYPE, STORAGE_TYPE, Move, Moves, Place, buffered_results
from samovar.vm.foreign.stubs import ROUTINES, new_stub
from samovar.vm.linking.known import KnownClass
from samovar.vm.natives.calls import FIRST_STACK_PLACE, INTEGER_PLACES
from samovar.vm.natives.direct import COUNTS, direct_entry, jump_in_registers
from samovar.vm.natives.entry import native
from samovar.vm.natives.handles import in_native
from samovar.vm.threads.thread import Thread, current_thread
from samovar.vm.values import as_ref

ENTRY_POINT = "jdk/internal/foreign/abi/NativeEntryPoint"
DOWNCALL = KnownClass(ENTRY_POINT).field("downcallStubAddress", "J")

PLACES = tuple(range(FIRST_STACK_PLACE))

Routine = CFunction[[Registers], None]
routine = variable(Address, Address.null())


class Downcall(Moves):
    stack_size: int
    is_critical: bool  # The thread stays RUNNING, so the function may be given addresses in the heap.
    is_plain: bool  # It is the function's address and then registers alone, as for a C function that is not variadic.
    int_places: u32  # These two are as in a native method's `Passing`.
    sources: Annotated[Ptr[u8], Length(FIRST_STACK_PLACE)]
    result_kind: Kind  # DOUBLE for any result in a floating-point register.


@native(ENTRY_POINT, "makeDowncallStub", f"(Ljava/lang/invoke/MethodType;{ABI_TYPE}[{STORAGE_TYPE}[{STORAGE_TYPE}ZIZ)J")
def make_downcall(
    method_type: Ref, abi: Ref, arguments: Ref, results: Ref, is_buffered: bool, _saved: i32, needs_transition: bool
) -> int:
    """Zero means that there is no memory."""
    if not routine.value:
        stub = new_stub(ROUTINES.downcall)
        if not stub:
            return 0
        routine.value = stub
    downcall = new(Downcall, is_critical=not needs_transition)
    downcall.describe(abi, method_type, arguments, results)
    for move in downcall.arguments:
        if move.place == Place.STACK:
            downcall.stack_size = max(downcall.stack_size, align_up(move.index + WORD, STACK_ALIGNMENT))
    downcall.is_plain = not is_buffered and all(fits_plainly(at, move) for at, move in enumerate(downcall.arguments))
    for position, move in enumerate(downcall.arguments):
        if downcall.is_plain and position > 0:
            place = move.index + (INTEGER_PLACES if move.place == Place.FLOAT else 0)
            downcall.sources[place] = position
            downcall.int_places |= int(move.is_int) << place
    downcall.result_kind = Kind.DOUBLE if any(move.place == Place.FLOAT for move in downcall.results) else Kind.LONG
    return reinterpret(int, downcall)


def fits_plainly(position: int, move: Move) -> bool:
    if position == 0:
        return move.place == Place.FUNCTION
    is_register = move.place == Place.FLOAT or (move.place == Place.INTEGER and move.index < INTEGER_PLACES)
    return is_register and move.index < position


@native(ENTRY_POINT, "freeDowncallStub0", "(J)Z")
def free_downcall(downcall: Downcall) -> bool:
    downcall.release()
    return True


@native(ENTRY_POINT, "registerNatives", "()V")
def register_natives() -> None:
    """The methods above are bound by name."""


@inline
def downcall_of(entry_point: u64) -> Downcall:
    """The frame's words keep the entry point, and so its `Downcall`, alive."""
    return reinterpret(Downcall, DOWNCALL.get(as_ref(entry_point)))


def link_to_native(method: Method, words: Ptr[u64]) -> u64:
    downcall = downcall_of(words[method.argument_count - 1])
    registers = local(Registers, stack_size=downcall.stack_size)
    if downcall.stack_size > 0:
        registers.stack = scratch_array(u8, downcall.stack_size)
    result_buffer = saved_state = Address.null()
    base = u64(0)
    for position, move in enumerate(downcall.arguments):
        word = words[position] + base
        base = u64(0)
        match move.place:
            case Place.BASE:
                base = reinterpret(u64, as_ref(word).address)
            case Place.FUNCTION:
                registers.function = reinterpret(Address, word)
            case Place.RESULT_BUFFER:
                result_buffer = reinterpret(Address, word)
            case Place.SAVED_STATE:
                saved_state = reinterpret(Address, word)
            case _:
                move.write(registers, word)
    if downcall.is_critical:
        call_function(registers, saved_state)
    else:
        with in_native(current_thread()):
            call_function(registers, saved_state)
    if result_buffer:
        for move, slot in buffered_results(downcall.results.span, result_buffer):
            slot.store_unaligned(move.read(registers))
    elif len(downcall.results) > 0:
        return downcall.results[0].read(registers)
    return u64(0)


@inline
def call_function(registers: Registers, saved_state: Address) -> None:
    reinterpret(Routine, routine.value)(registers)
    if saved_state:
        reinterpret(Ptr[i32], saved_state).store_unaligned(libc.errno())


@inline
def has_plain_downcall(_thread: Thread, _method: Method, *words: u64) -> bool:
    return downcall_of(words[len(words) - 1]).is_plain


@inline
def call_plainly(thread: Thread, _method: Method, *words: u64) -> u64:
    downcall = downcall_of(words[len(words) - 1])
    places, stored = local_array(u64, FIRST_STACK_PLACE), thread.stack.top.words
    for place in PLACES:
        if (place if place < INTEGER_PLACES else place - INTEGER_PLACES) < len(words) - 2:
            word = stored[downcall.sources[place]]
            places[place] = u64(i32(word)) if place < INTEGER_PLACES and downcall.int_places >> place & 1 else word
    function, result_kind = reinterpret(Address, words[0]), downcall.result_kind
    if downcall.is_critical:
        return jump_in_registers(function, places, result_kind)
    with in_native(thread):
        return jump_in_registers(function, places, result_kind)


ENTRIES = tuple((count, direct_entry("downcall", count, has_plain_downcall, call_plainly)) for count in COUNTS[2:])


def bind_linker(method: Method) -> None:
    """Make a new `linkToNative` callable."""
    method.native.caller = link_to_native
    method.native.function = reinterpret(Address, method)  # Each call names its own, but this looks bound.
    for count, entry in ENTRIES:
        if method.argument_count == count:
            method.execution.entry = entry
