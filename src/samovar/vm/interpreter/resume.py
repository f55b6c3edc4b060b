"""Moving a running method between compiled code and the interpreter.

Compiled code speaks of the JVM's own frame: `max_locals` locals and then the operand stack, a word for each slot.
"""

from __future__ import annotations

from samovar.lowlevel import (
    BareFunction,
    Ptr,
    Ref,
    Span,
    bare,
    fill_bytes,
    new_array,
    reinterpret,
    size_of,
    tail,
    u8,
    u16,
    u64,
)
from samovar.spec.layout import Kind
from samovar.vm.classfile.bytecode import is_invoke
from samovar.vm.classfile.members import Method
from samovar.vm.interpreter.bytecodes import translate_bytecode
from samovar.vm.interpreter.frames import Frame, Instruction
from samovar.vm.interpreter.handlers import handler_of
from samovar.vm.interpreter.instructions import NO_WORD, Resumption, advance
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
    point, stack = resumption_at(method, bci), thread.stack
    frame = stack.top.next_record(stack.top.size)
    frame.method_address = reinterpret(int, method)
    frame.pc = point.pc
    fill_bytes(frame.words, 0, method.execution.frame_size - size_of(Frame))
    for slot in range(min(len(words), point.slot_count)):
        if point.words[slot] != NO_WORD:
            frame.words[point.words[slot]] = words[slot]
    stack.resume_at = point.after if is_under_way else point.before
    stack.resume_word = point.result_word if is_under_way else point.spare_word
    if method.is_synchronized:
        frame.words[point.lock_word] = word_of(lock)
    stack.top = frame


def resumption_at(method: Method, bci: int) -> Resumption:
    """Working one out takes as long as translating the method, so it is kept."""
    translation = method.execution.translation
    assert translation is not None
    known = translation.resumptions.load_acquire()
    while known is not None:
        if known.bci == bci:
            return known
        known = known.next
    fresh = _new_resumption(method, translation.code, bci)
    while True:
        fresh.next = translation.resumptions.load_acquire()
        if translation.resumptions.compare_exchange(fresh.next, fresh) is fresh.next:
            return fresh


def _new_resumption(method: Method, code: Instruction, bci: int) -> Resumption:
    with translated_up_to(method, bci) as translator:
        count = method.max_locals + translator.depth
        point = reinterpret(Resumption, new_array(u8, size_of(Resumption) + size_of(u16) * count))
        point.bci, point.slot_count, point.lock_word = bci, count, translator.lock_word
        for local in range(method.max_locals):
            point.words[local] = translator.local_word(local, Kind.INT) if local < translator.local_count else NO_WORD
        # An operand that was never settled is read from a local, which compiled code may have thought dead.
        for position in range(translator.depth):
            operand = translator.stack[position]
            point.words[method.max_locals + position] = NO_WORD if operand.is_constant else operand.word
        point.before = advance(code, translator.offset)
        point.spare_word = translator.last_result = translator.word_count - 1
        translate_bytecode(translator)
        point.pc = advance(code, translator.landing if is_invoke(method.code[bci]) else translator.latest)
        point.after, point.result_word = advance(code, translator.offset), translator.last_result
        return point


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
    point = resumption_at(method, frame.pc.bci)
    for local in range(method.max_locals):
        if point.words[local] != NO_WORD:
            words[local] = frame.words[point.words[local]]
    words[method.max_locals] = frame.words[point.lock_word]
    return words
