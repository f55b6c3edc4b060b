"""Moving a running method between compiled code and the interpreter.

Compiled code speaks of the JVM's own frame: `max_locals` locals and then the operand stack, a word for each slot.
"""

from __future__ import annotations

from samovar.lowlevel import BareFunction, Ptr, Ref, Span, bare, fill_bytes, reinterpret, size_of, tail, u64
from samovar.spec.layout import Kind
from samovar.vm.classfile.bytecode import is_invoke
from samovar.vm.classfile.members import Method
from samovar.vm.interpreter.bytecodes import Translator, translate_bytecode
from samovar.vm.interpreter.frames import Frame
from samovar.vm.interpreter.handlers import handler_of
from samovar.vm.interpreter.instructions import advance
from samovar.vm.interpreter.invokes import finish_call
from samovar.vm.interpreter.translator import translate, translated_up_to
from samovar.vm.interpreter.unwinding import unwind
from samovar.vm.threads.thread import Thread, current_thread
from samovar.vm.values import word_of


def push_resumed(thread: Thread, method: Method, bci: int, is_under_way: bool, words: Span[u64], lock: Ref) -> None:
    """Push a frame that is about to run the bytecode at `bci`, or has taken its operands and awaits its outcome.

    If an exception is to be thrown there, `words` may end before the operands.
    """
    if method.execution.translation is None:
        translate(method)
    translation = method.execution.translation
    assert translation is not None
    stack = thread.stack
    frame = stack.top.next_record(stack.top.size)
    frame.method_address = reinterpret(int, method)
    fill_bytes(frame.words, 0, method.execution.frame_size - size_of(Frame))
    with translated_up_to(method, bci) as translator:
        _fill(frame, translator, words)
        stack.resume_at = advance(translation.code, translator.offset)
        stack.resume_word = translator.word_count - 1
        translator.last_result = stack.resume_word
        translate_bytecode(translator)
        frame.pc = advance(translation.code, translator.landing if is_invoke(method.code[bci]) else translator.latest)
        if is_under_way:
            stack.resume_at = advance(translation.code, translator.offset)
            stack.resume_word = translator.last_result
    if method.is_synchronized:
        frame.words[translation.lock_word] = word_of(lock)
    stack.top = frame


def _fill(frame: Frame, translator: Translator, words: Span[u64]) -> None:
    for local in range(translator.local_count):
        frame.words[translator.local_word(local, Kind.INT)] = words[local]
    # An operand that was never settled is read from a local, which compiled code may have thought dead.
    for position, word in enumerate(words[frame.method.max_locals :]):
        if not translator.stack[position].is_constant:
            frame.words[translator.stack[position].word] = word


@bare
def continue_interpreting(result: u64) -> int:
    """Run the frames that `push_resumed` made. The top one gets the result, or `thread.exception`."""
    thread = current_thread()
    if thread.exception:
        return tail(unwind)()
    stack = thread.stack
    stack.top.words[stack.resume_word] = result
    return tail(handler_of(stack.resume_at))(stack.resume_at, stack.top, thread)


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
    """Lay out the locals and the locked object in the free space above the frame."""
    method = frame.method
    words = frame.next_record(frame.size).words
    with translated_up_to(method, frame.pc.bci) as translator:
        for local in range(translator.local_count):
            words[local] = frame.words[translator.local_word(local, Kind.INT)]
        words[method.max_locals] = frame.words[translator.lock_word]
    return words
