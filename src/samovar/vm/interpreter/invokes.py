"""Handlers that call and return.

A call copies its arguments to a new frame above the caller's. For an interpreted callee that is all. For a compiled
one, `call_compiled` takes the arguments from there, and the frame is never pushed.
"""

from __future__ import annotations

from collections.abc import Callable

from samovar.lowlevel import (
    BareFunction,
    Error,
    Ref,
    bare,
    build_time,
    inline,
    likely,
    reinterpret,
    release_fence,
    tail,
    u64,
    unlikely,
)
from samovar.spec.layout import KIND_NAMES, Kind
from samovar.spec.opcodes import Op
from samovar.spec.questions import Linker
from samovar.vm.classfile.members import Method
from samovar.vm.exceptions import null_pointer
from samovar.vm.interpreter.calls import REGISTER_ARGUMENTS
from samovar.vm.interpreter.frames import Frame, Instruction
from samovar.vm.interpreter.handlers import Unusual, after, handler_of, named, quick, quicken, resolver
from samovar.vm.interpreter.instructions import EAGER_ARGUMENTS, Invoke
from samovar.vm.interpreter.memory import throw_null_pointer
from samovar.vm.linking.call_sites import link_call_site
from samovar.vm.linking.classes import Dispatch, class_of
from samovar.vm.linking.dispatch import cached_selection, check_receiver, select_interface, select_virtual
from samovar.vm.linking.initialization import initialize
from samovar.vm.linking.subtypes import is_subtype
from samovar.vm.linking.vtables import vtable_entry
from samovar.vm.threads.thread import Thread, current_thread
from samovar.vm.values import as_ref, narrowed, word_of


@bare
def call_compiled(entry: BareFunction, callee: Frame, thread: Thread) -> int:
    method = callee.method
    for position in range(REGISTER_ARGUMENTS, method.argument_count):
        thread.stack.arguments[position] = callee.words[position]
    caller = callee.below
    if caller.is_exit:
        thread.stack.top = caller.below
        return tail(entry)(method, *[callee.words[position] for position in range(REGISTER_ARGUMENTS)])
    thread.stack.top = caller
    result = entry(method, *[callee.words[position] for position in range(REGISTER_ARGUMENTS)])
    return tail(finish_call)(result)


@bare
def finish_call(result: u64) -> int:
    """Give the top frame the outcome of its call. The frame may have moved, even to another thread."""
    from samovar.vm.interpreter.unwinding import unwind

    thread = current_thread()
    if unlikely(bool(thread.exception)):
        return tail(unwind)()
    frame = thread.stack.top
    following = land(frame, result)
    return tail(handler_of(following))(following, frame, thread)


@inline
def land(caller: Frame, result: u64) -> Instruction:
    landing = caller.pc
    caller.words[landing.result] = result
    return after(landing, Instruction)


@build_time
def calling(otherwise: BareFunction, name: str) -> Callable[[Callable[[Instruction, Frame], Frame]], BareFunction]:
    """A handler whose step prepares the callee's frame. The handler then starts the callee, however it runs."""

    def decorate(step: Callable[[Instruction, Frame], Frame]) -> BareFunction:
        inline(step)

        @named(name)
        def handler(pc: Instruction, frame: Frame, thread: Thread) -> int:
            from samovar.vm.interpreter.entries import interpret

            try:
                callee = step(pc, frame)
            except Error:
                return tail(otherwise)(pc, frame, thread)
            execution = callee.method.execution
            entry = execution.entry
            if reinterpret(int, entry) != reinterpret(int, interpret):
                return tail(call_compiled)(entry, callee, thread)
            start = execution.start.load_acquire()
            return tail(handler_of(start))(start, callee, thread)

        return handler

    return decorate


@inline
def _prepare(pc: Invoke, frame: Frame, method: Method) -> Frame:
    callee = frame.next_record(pc.frame_size)
    callee.method_address = reinterpret(int, method)
    for position in range(EAGER_ARGUMENTS):
        callee.words[position] = frame.words[pc.arguments[position]]
    position = EAGER_ARGUMENTS
    while position < pc.left:
        callee.words[position] = frame.words[pc.arguments[position]]
        position += 1
    frame.pc = pc.landing
    return callee


@inline
def _receiver(pc: Invoke, frame: Frame) -> Ref:
    receiver = as_ref(frame.words[pc.arguments[0]])
    if unlikely(not receiver):
        raise Unusual()
    return receiver


@calling(throw_null_pointer, "invoke_static")
def invoke_static(instruction: Instruction, frame: Frame) -> Frame:
    pc = reinterpret(Invoke, instruction)
    pc.calls += 1
    return _prepare(pc, frame, pc.target)


@calling(throw_null_pointer, "invoke_special")
def invoke_special(instruction: Instruction, frame: Frame) -> Frame:
    pc = reinterpret(Invoke, instruction)
    _receiver(pc, frame)
    pc.calls += 1
    return _prepare(pc, frame, pc.target)


@quick(Invoke, invoke_special)
def invoke_empty(pc: Invoke, frame: Frame, thread: Thread) -> Instruction:
    """Object's constructor has work to do for some classes, and an agent may give any method some."""
    if unlikely(class_of(_receiver(pc, frame)).has_finalizer or pc.target.replacement is not None):
        raise Unusual()
    pc.calls += 1
    return after(pc.landing, Instruction)


@calling(throw_null_pointer, "invoke_final")
def invoke_final(instruction: Instruction, frame: Frame) -> Frame:
    pc = reinterpret(Invoke, instruction)
    pc.types.record(class_of(_receiver(pc, frame)))
    return _prepare(pc, frame, pc.target)


@calling(throw_null_pointer, "invoke_linked")
def invoke_linked(instruction: Instruction, frame: Frame) -> Frame:
    """An invokedynamic, or a call to a signature-polymorphic method."""
    pc = reinterpret(Invoke, instruction)
    op = frame.method.code[pc.bci]
    if op == Op.INVOKEVIRTUAL:
        _receiver(pc, frame)
        pc.types.others += 1
    pc.calls += 1
    callee = _prepare(pc, frame, pc.target)
    appendix = pc.site.appendix
    if appendix is not None:
        callee.words[pc.left] = word_of(appendix.get())
    return callee


def _select(pc: Invoke, frame: Frame) -> Method:
    receiver = as_ref(frame.words[pc.arguments[0]])
    if not receiver:
        raise null_pointer()
    klass = class_of(receiver)
    check_receiver(pc.site, klass)
    if pc.site.dispatch == Dispatch.DIRECT:
        return pc.target
    return (
        select_virtual(klass, pc.target) if pc.site.dispatch == Dispatch.VIRTUAL else select_interface(klass, pc.target)
    )


@calling(throw_null_pointer, "invoke_selected")
def _invoke_selected(instruction: Instruction, frame: Frame) -> Frame:
    """Calls the method that `_dispatch_slowly` left above the frame."""
    pc = reinterpret(Invoke, instruction)
    if frame.method.code[pc.bci] != Op.INVOKESPECIAL:
        pc.types.record(class_of(_receiver(pc, frame)))
    pc.calls += 1
    return _prepare(pc, frame, frame.next_record(pc.frame_size).method)


@resolver(Invoke)
def _dispatch_slowly(pc: Invoke, frame: Frame) -> BareFunction:
    method = _select(pc, frame)
    frame.next_record(pc.frame_size).method_address = reinterpret(int, method)
    return _invoke_selected


@calling(_dispatch_slowly, "invoke_virtual")
def invoke_virtual(instruction: Instruction, frame: Frame) -> Frame:
    pc = reinterpret(Invoke, instruction)
    klass = class_of(_receiver(pc, frame))
    method = vtable_entry(klass, pc.target.vtable_index)
    if unlikely(method.is_abstract):
        raise Unusual()
    pc.types.record(klass)
    return _prepare(pc, frame, method)


@calling(_dispatch_slowly, "invoke_interface")
def invoke_interface(instruction: Instruction, frame: Frame) -> Frame:
    pc = reinterpret(Invoke, instruction)
    klass = class_of(_receiver(pc, frame))
    required = pc.site.receiver_check
    if required is not None and unlikely(not is_subtype(klass, required)):
        raise Unusual()
    method = pc.target if pc.site.dispatch == Dispatch.DIRECT else cached_selection(klass, pc.target)
    if method is None:
        raise Unusual()
    pc.types.record(klass)
    return _prepare(pc, frame, method)


def _handler_for(op: Op, pc: Invoke) -> BareFunction:
    site = pc.site
    if op == Op.INVOKEDYNAMIC or site.appendix is not None or site.target.polymorphic != Linker.NONE:
        return invoke_linked
    if op == Op.INVOKESTATIC:
        return invoke_static
    if op == Op.INVOKESPECIAL:
        if site.receiver_check is not None:
            return _dispatch_slowly
        is_empty = site.target.code_length == 1 and site.target.code[0] == Op.RETURN
        return invoke_empty if is_empty and not site.target.is_synchronized else invoke_special
    if site.dispatch == Dispatch.VIRTUAL:
        return invoke_virtual if site.receiver_check is None else _dispatch_slowly
    return invoke_final if site.dispatch == Dispatch.DIRECT and site.receiver_check is None else invoke_interface


@resolver(Invoke)
def resolve_invoke(pc: Invoke, frame: Frame) -> BareFunction:
    op = Op(frame.method.code[pc.bci])
    site = link_call_site(frame.method, pc.bci)
    if op == Op.INVOKESTATIC:
        initialize(site.target.holder)
    pc.site = site
    pc.target = site.target
    handler = _handler_for(op, pc)
    if likely(op != Op.INVOKESTATIC or site.target.holder.is_initialized):
        quicken(pc, handler)
    return handler


@build_time
def _return(kind: Kind) -> BareFunction:
    @named(f"return_{KIND_NAMES[kind]}")
    def handler(pc: Instruction, frame: Frame, thread: Thread) -> int:
        if kind == Kind.VOID:
            release_fence()  # A constructor's final fields must be visible before its object is.
        caller = frame.below
        following = land(caller, narrowed(frame.words[pc.left], kind))
        return tail(handler_of(following))(following, caller, thread)

    return handler


_return_word = _return(Kind.LONG)
_NARROW_RETURNS = {int(kind): _return(kind) for kind in (Kind.VOID, Kind.BOOLEAN, Kind.BYTE, Kind.CHAR, Kind.SHORT)}
RETURNS = tuple(_NARROW_RETURNS.get(number, _return_word) for number in range(max(Kind) + 1))  # Indexed by Kind.
