"""The ways into an interpreted frame, and the way back out to native code.

A method's `start` is its first translated instruction, or one that it shares with others of its kind: untranslated,
native, abstract, replaced, or one of the synthetic methods through which method handles call.
"""

from __future__ import annotations

from samovar.lowlevel import (
    Address,
    BareFunction,
    Error,
    Inline,
    Struct,
    bare,
    caller_stack_pointer,
    i32,
    inline,
    reinterpret,
    return_address,
    signature,
    size_of,
    stack_pointer,
    static,
    tail,
    u64,
    unlikely,
)
from samovar.spec.layout import Kind
from samovar.spec.modifiers import ACC_NATIVE, ACC_STATIC
from samovar.spec.questions import Linker
from samovar.vm.classfile.members import Method, Trait
from samovar.vm.classfile.symbols import intern
from samovar.vm.code.saved.settings import FIRST_CALLS, next_period
from samovar.vm.exceptions import java_error, null_pointer, stack_overflow
from samovar.vm.interpreter.calls import REGISTER_ARGUMENTS
from samovar.vm.interpreter.control import may_compile
from samovar.vm.interpreter.frames import Exit, Frame, Instruction, JavaStack, exit_code
from samovar.vm.interpreter.handlers import Unusual, after, handler_of, publish, quick, resolver, slow
from samovar.vm.interpreter.instructions import ENTRY_BCI, NO_WORD
from samovar.vm.interpreter.invokes import RETURNS, calling, land
from samovar.vm.interpreter.memory import throw_null_pointer
from samovar.vm.interpreter.objects import enter_monitor
from samovar.vm.interpreter.shortcuts import shortcut_for
from samovar.vm.interpreter.unwinding import unwind
from samovar.vm.launch.flags import flag
from samovar.vm.linking.classes import Class, class_of
from samovar.vm.linking.dispatch import select_interface, select_virtual
from samovar.vm.linking.handles import form_target, member_target
from samovar.vm.linking.messages import method_text
from samovar.vm.natives.calls import call_native
from samovar.vm.threads.monitors import lock, unlock
from samovar.vm.threads.safepoints import reach_safepoint
from samovar.vm.threads.thread import Thread, current_thread
from samovar.vm.values import as_ref

CALL_PERIOD = flag("CompileThreshold", 1024, "Ask to compile a method each time it has had this many more calls.")

CRITICAL_RESERVE = 16 << 10
CRITICAL_DEPTH = 32  # How far down a critical section is looked for.


@inline
def _frame_above(leaving: Exit, stack: JavaStack, method: Method, *words: u64) -> Frame:
    frame = leaving.header.next_record(size_of(Exit))
    frame.method_address = reinterpret(int, method)
    for register, word in enumerate(words):
        frame.words[register] = word
    for position in range(REGISTER_ARGUMENTS, method.argument_count):
        frame.words[position] = stack.arguments[position]
    return frame


@inline
def _is_past_limits(frame: Frame, stack: JavaStack) -> bool:
    return stack_pointer() < stack.native_limit or reinterpret(Address, frame) > stack.side_limit


@bare
@signature([u64] * REGISTER_ARGUMENTS, int)
def interpret(method: Method, *words: u64) -> int:
    """The `entry` of every method that has no compiled code."""
    thread = current_thread()
    stack = thread.stack
    frame = _frame_above(stack.push_exit(caller_stack_pointer(), return_address()), stack, method, *words)
    start = method.execution.start.load_acquire()
    if unlikely(_is_past_limits(frame, stack)):
        return tail(_overflow)(start, frame, thread)
    return tail(handler_of(start))(start, frame, thread)


@bare
@signature([u64] * REGISTER_ARGUMENTS, int)
def enter_native(method: Method, *words: u64) -> int:
    """What `interpret` does for a plain native method, with no trip through the handlers."""
    thread = current_thread()
    stack = thread.stack
    leaving = stack.push_exit(caller_stack_pointer(), return_address())
    frame = _frame_above(leaving, stack, method, *words)
    if unlikely(_is_past_limits(frame, stack)):
        return tail(_overflow)(shared_starts.native, frame, thread)
    publish(shared_starts.native, frame, thread)
    try:
        result = _call_polling(frame, thread)
    except Error:
        return tail(unwind)()
    stack.top = leaving.header.below
    return int(result)


def is_plain_native(method: Method) -> bool:
    return method.execution.start.load_acquire() is shared_starts.native and not method.is_synchronized


@inline
def _call_polling(frame: Frame, thread: Thread) -> u64:
    """A compiled loop leaves its poll to the methods that it calls."""
    if unlikely(thread.must_stop):
        reach_safepoint()
    return call_native(frame.method, frame.words)


@bare
def _leave(pc: Instruction, record: Exit, thread: Thread) -> int:
    thread.stack.top = record.header.below
    return int(record.result)


@bare
def _overflow(following: Instruction, unentered: Frame, thread: Thread) -> int:
    thread.stack.top = unentered.below
    if _may_use_reserve(unentered, thread):
        return tail(handler_of(following))(following, unentered, thread)
    stack_overflow()
    return tail(unwind)()


def _may_use_reserve(unentered: Frame, thread: Thread) -> bool:
    """A critical section of the library, such as taking a lock, may go a little past the limits."""
    from samovar.vm.interpreter.walk import java_frames

    stack = thread.stack
    end = reinterpret(Address, unentered) + unentered.size
    if stack_pointer() < stack.native_limit - CRITICAL_RESERVE or end > stack.side_limit + CRITICAL_RESERVE:
        return False
    depth = 0
    for caller in java_frames(thread):
        depth += 1
        if caller.method.has(Trait.RESERVED_STACK_ACCESS) or depth == CRITICAL_DEPTH:
            return caller.method.has(Trait.RESERVED_STACK_ACCESS)
    return False


@inline
def _overflows(frame: Frame, thread: Thread) -> bool:
    return reinterpret(Address, frame) + frame.method.execution.frame_size > thread.stack.side_limit


@inline
def _is_due(method: Method) -> bool:
    return i32(method.execution.invocations - method.execution.next_request) >= 0


@calling(throw_null_pointer, "restart")
def restart(pc: Instruction, frame: Frame) -> Frame:
    """Begin the call again, now that the frame's method, or the way to run it, has changed."""
    return frame


@bare
def _enter_slowly(pc: Instruction, frame: Frame, thread: Thread) -> int:
    from samovar.vm.code.broker import request_compilation

    if _overflows(frame, thread):
        return tail(_overflow)(after(pc, Instruction), frame, thread)
    publish(pc, frame, thread)
    if thread.must_stop:
        reach_safepoint()
    method = frame.method
    if _is_due(method):
        invocations = method.execution.invocations
        method.execution.next_request = invocations + next_period(invocations, CALL_PERIOD.value)
        if may_compile(frame):
            request_compilation(method, -1, invocations >= CALL_PERIOD.value)
    following = after(pc, Instruction)
    return tail(handler_of(following))(following, frame, thread)


@quick(Instruction, _enter_slowly)
def enter(pc: Instruction, frame: Frame, thread: Thread) -> Instruction:
    """The first instruction of all translated code."""
    method = frame.method
    method.execution.invocations += 1
    if unlikely(_is_due(method) or _overflows(frame, thread) or thread.must_stop):
        raise Unusual()
    return after(pc, Instruction)


@resolver(Instruction)
def _translate(pc: Instruction, frame: Frame) -> BareFunction:
    from samovar.vm.interpreter.translator import translate

    frame.method.execution.next_request = next_period(FIRST_CALLS, CALL_PERIOD.value)
    if (shortcut := shortcut_for(frame.method)) is not None:
        frame.method.execution.start.store_release(shortcut)
    elif not translate(frame.method):
        message = f"'{method_text(frame.method)}' needs more than {NO_WORD - 1} locals and operands"
        raise java_error("java/lang/StackOverflowError", message)
    return restart


@slow(Instruction)
def _refuse_abstract(pc: Instruction, frame: Frame, thread: Thread) -> Instruction:
    error = "java/lang/NoSuchMethodError" if frame.method.is_deleted else "java/lang/AbstractMethodError"
    raise java_error(error, f"'{method_text(frame.method)}'")


def _run_synchronized(frame: Frame) -> u64:
    monitor = frame.method.holder.mirror if frame.method.is_static else as_ref(frame.words[0])
    lock(monitor)
    try:
        result = _call_polling(frame, current_thread())
    except Error:
        unlock(monitor)
        raise
    # Unlocking may not collect: nothing protects a reference in `result`.
    unlock(monitor)
    return result


@bare
def _run_native(pc: Instruction, frame: Frame, thread: Thread) -> int:
    publish(pc, frame, thread)
    method = frame.method
    try:
        result = _run_synchronized(frame) if unlikely(method.is_synchronized) else _call_polling(frame, thread)
    except Error:
        return tail(unwind)()
    caller = frame.below
    following = land(caller, result)
    return tail(handler_of(following))(following, caller, thread)


def _linked_method(frame: Frame) -> Method:
    """The method that a synthetic one stands for. It takes the same arguments, less a trailing MemberName."""
    linker = frame.method
    has_receiver = linker.polymorphic != Linker.LINK_TO_STATIC
    if has_receiver and not as_ref(frame.words[0]):
        raise null_pointer()
    last = as_ref(frame.words[linker.argument_count - 1])
    match linker.polymorphic:
        case Linker.INVOKE_BASIC:
            return form_target(as_ref(frame.words[0]))
        case Linker.LINK_TO_VIRTUAL:
            return select_virtual(class_of(as_ref(frame.words[0])), member_target(last))
        case Linker.LINK_TO_INTERFACE:
            return select_interface(class_of(as_ref(frame.words[0])), member_target(last))
        case _:
            return member_target(last)


@resolver(Instruction)
def _link(pc: Instruction, frame: Frame) -> BareFunction:
    frame.method_address = reinterpret(int, _linked_method(frame))
    return restart


@resolver(Instruction)
def _forward(pc: Instruction, frame: Frame) -> BareFunction:
    frame.method_address = reinterpret(int, frame.method.current)
    return restart


class SharedStarts(Struct):
    replaced: Inline[Instruction]
    untranslated: Inline[Instruction]
    abstract: Inline[Instruction]
    native: Inline[Instruction]
    linker: Inline[Instruction]
    lock: Inline[Instruction]
    after_lock: Inline[Instruction]
    locker: Method


shared_starts = static(SharedStarts)


def _begin_with(start: Instruction, handler: BareFunction) -> None:
    start.handler = handler
    start.bci = ENTRY_BCI


def start_interpreter() -> None:
    _begin_with(shared_starts.untranslated, _translate)
    _begin_with(shared_starts.replaced, _forward)
    _begin_with(shared_starts.abstract, _refuse_abstract)
    _begin_with(shared_starts.native, _run_native)
    _begin_with(shared_starts.linker, _link)
    _begin_with(shared_starts.lock, enter_monitor)
    _begin_with(shared_starts.after_lock, RETURNS[Kind.VOID])
    exit_code.leave.handler = _leave


def make_locker(holder: Class) -> None:
    """Make the synthetic method that `lock_in_interpreter` runs."""
    locker = holder.loader.arena.new(Method)
    locker.declare(intern("lock"), intern("(Ljava/lang/Object;)V"), ACC_STATIC | ACC_NATIVE)
    locker.holder = holder
    locker.traits = Trait.HIDDEN
    prepare(locker)
    locker.execution.start.store_relaxed(shared_starts.lock)
    shared_starts.locker = locker


@bare
def lock_in_interpreter(monitor: u64) -> int:
    """Compiled code's way to wait for a monitor: in a frame of its own, where a virtual thread can unmount."""
    return tail(shared_starts.locker.execution.entry)(shared_starts.locker, monitor)


def prepare(method: Method) -> None:
    execution = method.execution
    execution.entry = interpret
    execution.frame_size = size_of(Frame) + size_of(u64) * method.argument_count
    if method.polymorphic not in (Linker.NONE, Linker.LINK_TO_NATIVE):
        execution.start.store_relaxed(shared_starts.linker)
    elif method.is_native:
        execution.start.store_relaxed(shared_starts.native)
    else:
        execution.start.store_relaxed(shared_starts.abstract if method.is_abstract else shared_starts.untranslated)


def forward(method: Method, replacement: Method) -> None:
    """Pass on its calls from now on. The world is stopped, and it has no compiled code."""
    method.replacement = replacement
    method.execution.start.store_release(shared_starts.replaced)
