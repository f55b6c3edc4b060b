"""Deoptimization: replacing the top compiled frame with the interpreter frames that it stands for.

It is *eager* when compiled code calls a trap, or an exception arrives where no handler was compiled. It is *lazy* when
code is invalidated under its frames: the NOP after each call becomes a call to `deoptimize_on_return`, so a frame goes
only once it is on top again, wherever it has been in between.
"""

from __future__ import annotations

import samovar.vm.interpreter.resume as resume
from samovar.lowlevel import (
    NULL,
    Address,
    Ptr,
    Ref,
    Span,
    bare,
    caller_stack_pointer,
    inline,
    libc,
    panic,
    reinterpret,
    return_address,
    scratch_array,
    scratch_scope,
    tail,
    u8,
    u16,
    u32,
    u64,
    write_text,
)
from samovar.spec.blob import INDEX_BITS, INDEX_LIMIT, NO_SCOPE, Routine, Source
from samovar.spec.layout import KIND_SHIFTS, Kind
from samovar.spec.traps import Reason
from samovar.vm.classfile.members import Method
from samovar.vm.code.cache import object_roots
from samovar.vm.code.frames import GENERATION, CompiledFrame, frame_at, pc_slot, search_frame
from samovar.vm.code.traps import code_trapped, record_trap, speculation_failed
from samovar.vm.code.unwind import throw_in_caller
from samovar.vm.exceptions import Thrown
from samovar.vm.heap.access import field_at, load_element, store_element, store_ref
from samovar.vm.heap.allocation import new_array, new_object
from samovar.vm.launch.flags import flag
from samovar.vm.launch.statistics import counter
from samovar.vm.linking.arrays import array_class_of
from samovar.vm.linking.classes import Class
from samovar.vm.linking.common import OBJECT
from samovar.vm.threads.monitors import lock, unlock
from samovar.vm.threads.thread import current_thread
from samovar.vm.value_classes.forms import IN_BUFFER
from samovar.vm.values import as_ref, word_of

CELLS_PER_FIELD = 3
REASON_NAMES = tuple(reason.name.lower() for reason in Reason)
TRACE_DEOPTIMIZATION = flag("TraceDeoptimization", False, "Print a line whenever a compiled frame is deoptimized.")
DEOPTIMIZATIONS = counter("compiler", "deoptimizations")


@bare
def deoptimize_at_trap() -> u64:
    """Called by the stub that has saved the registers below the compiled frame."""
    stack_pointer = caller_stack_pointer() + GENERATION.saved_size
    frame = frame_at(stack_pointer, pc_slot(stack_pointer)[0])
    note_trap(frame)
    continuation, word = rebuild(frame, u64(0))
    return tail(GENERATION.reenter)(frame.caller_stack_pointer, frame.caller_pc, continuation, word)


@bare
def deoptimize_on_return(result: u64) -> u64:
    frame = search_frame(caller_stack_pointer(), return_address() - len(GENERATION.pass_result) - GENERATION.call_size)
    trace(frame, "invalidated")
    continuation, word = rebuild(frame, result)
    return tail(GENERATION.reenter)(frame.caller_stack_pointer, frame.caller_pc, continuation, word)


@bare
def deoptimize_for_exception() -> u64:
    frame = frame_at(caller_stack_pointer(), return_address())
    note_exception(frame)
    continuation, word = rebuild(frame, u64(0))
    return tail(GENERATION.reenter)(frame.caller_stack_pointer, frame.caller_pc, continuation, word)


def note_trap(frame: CompiledFrame) -> None:
    trace(frame, REASON_NAMES[frame.site.subject])
    scope = frame.code.scopes[frame.site.scope]
    code_trapped(
        frame.code, method_named(frame, scope.method), scope.bci, frame.site.subject, frame.site.invalidates != 0
    )


def note_exception(frame: CompiledFrame) -> None:
    """Have the handlers that this exception can reach compiled next time."""
    trace(frame, REASON_NAMES[Reason.EXCEPTION])
    if frame.site.routine not in (Routine.JAVA, Routine.KNOWN):
        return
    for position in frame.scopes():
        is_covered = any(handler.start <= position.bci < handler.end for handler in position.method.handlers())
        if is_covered or position.method.is_synchronized:
            record_trap(position.method, position.bci, Reason.EXCEPTION)
    speculation_failed(frame.code)


def trace(frame: CompiledFrame, cause: str) -> None:
    DEOPTIMIZATIONS.add()
    if TRACE_DEOPTIMIZATION.value:
        scope = frame.code.scopes[frame.site.scope]
        inner, outer = method_named(frame, scope.method), frame.code.method
        with scratch_scope():
            place = f"{inner.holder}.{inner.name.text}@{scope.bci} in {outer.holder}.{outer.name.text}"
            write_text(libc.STDOUT, f"deoptimized: {cause} at {place}\n")


def rebuild(frame: CompiledFrame, result: u64) -> tuple[Address, u64]:
    """Push the interpreter's frames. Give the function that goes on in the compiled frame's place, and its argument."""
    thread = current_thread()
    returned = as_ref(result) if frame.site.returns_reference and not thread.exception else NULL
    with scratch_scope():
        if returned.bits == IN_BUFFER:
            returned = NULL  # The collector must not see it.
            returned = buffered_result(frame)
        virtuals = NULL
        if frame.site.virtual_count > 0:
            virtuals = build_virtuals(frame)
            if not virtuals:
                release_monitors(frame)
                return reinterpret(Address, throw_in_caller), u64(0)
        thread.stack.push_exit(frame.caller_stack_pointer, frame.caller_pc)
        try:
            push_scope(frame, frame.site.scope, virtuals)
        except Thrown:
            panic("a compiled method is too large to interpret")
    return reinterpret(Address, resume.continue_interpreting), word_of(returned) if returned else result


def buffered_result(frame: CompiledFrame) -> Ref:
    """The value that a call returned as cells. Null, with the error pending, if the heap has no room."""
    import samovar.vm.value_classes.twins as twins

    thread = current_thread()
    thread.stack.push_exit(frame.stack_pointer, frame.pc)
    try:
        return twins.result_from_buffer(thread)
    except Thrown:
        return NULL
    finally:
        thread.stack.pop_exit()


def push_scope(frame: CompiledFrame, index: int, virtuals: Ref) -> None:
    scope = frame.code.scopes[index]
    if scope.caller != NO_SCOPE:
        push_scope(frame, scope.caller, virtuals)
    method = method_named(frame, scope.method)
    cells = frame.code.cells + scope.values
    words = scratch_array(u64, scope.value_count)
    for position in range(1, scope.value_count):
        words[position - 1] = value_of(frame, cells[position], virtuals)
    monitor = as_ref(value_of(frame, cells[0], virtuals))
    resume.push_resumed(
        current_thread(), method, scope.bci, scope.in_call != 0, Span[u64](words, scope.value_count - 1), monitor
    )


def value_of(frame: CompiledFrame, cell: int, virtuals: Ref) -> u64:
    index = cell & INDEX_LIMIT - 1
    match cell >> INDEX_BITS:
        case Source.SLOT:
            return u64(reinterpret(Ptr[u32], frame.slot(index))[0])
        case Source.WIDE_SLOT:
            return reinterpret(Ptr[u64], frame.slot(index))[0]
        case Source.CONSTANT:
            return frame.code.constants[index]
        case Source.OBJECT:
            return word_of(object_roots[frame.code.names[index]])
        case Source.VIRTUAL:
            return word_of(load_element(virtuals, index) if virtuals else NULL)
        case _:
            return u64(0)


def local_of(frame: CompiledFrame, depth: int, local: int) -> u64:
    """A local of the scope that lies `depth` out from the innermost. It is zero if dead, or if never allocated."""
    scope = frame.code.scopes[frame.site.scope]
    for _ in range(depth):
        scope = frame.code.scopes[scope.caller]
    return value_of(frame, frame.code.cells[scope.values + 1 + local], NULL)


def build_virtuals(frame: CompiledFrame) -> Ref:
    """An array of the objects that escape analysis removed. Null, with the error pending, if the heap has no room."""
    thread = current_thread()
    pending = thread.exception
    thread.exception = NULL
    thread.stack.push_exit(frame.stack_pointer, frame.pc)
    try:
        virtuals = allocate_virtuals(frame)
        for index in range(frame.site.virtual_count):
            fill_virtual(frame, index, virtuals)
    except Thrown:
        return NULL
    finally:
        thread.stack.pop_exit()
    thread.exception = pending
    return virtuals


def allocate_virtuals(frame: CompiledFrame) -> Ref:
    virtuals = new_array(array_class_of(OBJECT.get()), frame.site.virtual_count)
    for index in range(frame.site.virtual_count):
        virtual = frame.code.virtuals[frame.site.first_virtual + index]
        klass = reinterpret(Class, int(frame.code.names[virtual.klass]))
        built = new_object(klass) if virtual.length < 0 else new_array(klass, virtual.length)
        store_element(virtuals, index, built)
    return virtuals


def fill_virtual(frame: CompiledFrame, index: int, virtuals: Ref) -> None:
    virtual = frame.code.virtuals[frame.site.first_virtual + index]
    built = load_element(virtuals, index)
    cells = frame.code.cell_list(virtual.fields)
    for start in range(0, len(cells), CELLS_PER_FIELD):
        store_word(built, cells[start], cells[start + 1], value_of(frame, cells[start + 2], virtuals))
    for _ in range(virtual.locks):
        lock(built)


def store_word(holder: Ref, offset: int, kind: int, word: u64) -> None:
    if kind == Kind.REFERENCE:
        store_ref(holder, offset, as_ref(word))
    elif KIND_SHIFTS[kind] == 0:
        field_at(u8, holder, offset)[0] = word
    elif KIND_SHIFTS[kind] == 1:
        field_at(u16, holder, offset)[0] = word
    elif KIND_SHIFTS[kind] == KIND_SHIFTS[Kind.INT]:
        field_at(u32, holder, offset)[0] = word
    else:
        field_at(u64, holder, offset)[0] = word


def release_monitors(frame: CompiledFrame) -> None:
    """Leave the synchronized methods of a frame that is dropped because it cannot be rebuilt."""
    index: int = frame.site.scope
    while index != NO_SCOPE:
        scope = frame.code.scopes[index]
        monitor = as_ref(value_of(frame, frame.code.cells[scope.values], NULL))
        try:
            if monitor:
                unlock(monitor)
        except Thrown:
            return
        index = scope.caller


@inline
def method_named(frame: CompiledFrame, name: int) -> Method:
    return reinterpret(Method, int(frame.code.names[name]))
