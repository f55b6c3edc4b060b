"""Moving a running method between compiled code and the interpreter.

Compiled code speaks of the JVM's own frame: `max_locals` locals and then the operand stack, a word for each slot.
"""

from __future__ import annotations

from samovar.lowlevel import BareFunction, Ptr, Ref, bare, reinterpret, tail, u64
from samovar.spec.layout import Kind
from samovar.vm.classfile.members import Method
from samovar.vm.interpreter.bytecodes import translate_bytecode
from samovar.vm.interpreter.frames import Frame
from samovar.vm.interpreter.handlers import handler_of
from samovar.vm.interpreter.instructions import advance
from samovar.vm.interpreter.invokes import finish_call
from samovar.vm.interpreter.translator import translate, translated_up_to
from samovar.vm.threads.thread import Thread, current_thread
from samovar.vm.values import word_of


def push_resumed(thread: Thread, method: Method, bci: int, in_call: bool, words: Ptr[u64], lock: Ref) -> None:
    """Push a frame that is about to run the bytecode at `bci`, or that waits in the call there, less its arguments."""
    if method.execution.translation is None:
        translate(method)
    translation = method.execution.translation
    assert translation is not None
    frame = thread.stack.top.next_record(thread.stack.top.size)
    frame.method_address = reinterpret(int, method)
    with translated_up_to(method, bci) as translator:
        offset = translator.offset
        depth = translator.depth
        if in_call:
            translate_bytecode(translator)
            offset = translator.landing
            depth = translator.depth_in_call
        frame.pc = advance(translation.code, offset)
        for local in range(translator.local_count):
            frame.words[translator.local_word(local, Kind.INT)] = words[local]
        # An operand that was never settled is read from a local, which compiled code may have thought dead.
        for position in range(depth):
            if not translator.stack[position].is_constant:
                frame.words[translator.stack[position].word] = words[method.max_locals + position]
    if method.is_synchronized:
        frame.words[translation.lock_word] = word_of(lock)
    thread.stack.top = frame
    thread.stack.resumes_in_call = in_call


@bare
def continue_interpreting(result: u64) -> int:
    """Run the frames that `push_resumed` made. A top frame in a call gets the result, or `thread.exception`."""
    thread = current_thread()
    if thread.stack.resumes_in_call:
        return tail(finish_call)(result)
    frame = thread.stack.top
    return tail(handler_of(frame.pc))(frame.pc, frame, thread)


@bare
def enter_loop(entry: BareFunction, frame: Frame, thread: Thread) -> int:
    """Replace the frame, which is at a loop's header, with compiled code."""
    method = frame.method
    words = _spread(frame)
    caller = frame.below
    if caller.is_exit:
        thread.stack.top = caller.below
        return tail(entry)(method, words)
    thread.stack.top = caller
    return tail(finish_call)(entry(method, words))


def _spread(frame: Frame) -> Ptr[u64]:
    """Lay out the locals, the operands and the locked object in the free space above the frame."""
    method = frame.method
    words = frame.next_record(frame.size).words
    with translated_up_to(method, frame.pc.bci) as translator:
        for local in range(translator.local_count):
            words[local] = frame.words[translator.local_word(local, Kind.INT)]
        for position in range(translator.depth):
            words[method.max_locals + position] = frame.words[translator.stack_word + position]
        words[method.max_locals + translator.depth] = frame.words[translator.lock_word]
    return words
