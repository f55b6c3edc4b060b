"""Taking `thread.exception` down the interpreted frames, to a handler or to the nearest exit."""

from __future__ import annotations

from samovar.lowlevel import Ref, bare, scratch_scope, tail
from samovar.vm.code.unwind import throw_in_caller
from samovar.vm.exceptions import Thrown, take_exception
from samovar.vm.interpreter.frames import Frame, Instruction
from samovar.vm.interpreter.handlers import handler_of
from samovar.vm.interpreter.instructions import ENTRY_BCI, advance
from samovar.vm.linking.classes import class_of
from samovar.vm.linking.resolution import resolve_class
from samovar.vm.linking.subtypes import is_subtype
from samovar.vm.threads.monitors import unlock
from samovar.vm.threads.thread import Thread, current_thread
from samovar.vm.values import as_ref, word_of


@bare
def unwind() -> int:
    """Where a slow handler goes when it has raised `Thrown` or `Unmounting`."""
    from samovar.vm.continuations.freeze import unmount

    thread = current_thread()
    if not thread.exception:
        return tail(unmount)()
    catcher = _pop_to_catcher(thread)
    if catcher is None:
        thread.stack.pop_exit()
        return tail(throw_in_caller)()
    return tail(handler_of(catcher))(catcher, thread.stack.top, thread)


def _pop_to_catcher(thread: Thread) -> Instruction | None:
    with scratch_scope():
        while not thread.stack.top.is_exit:
            frame = thread.stack.top
            if frame.pc.bci != ENTRY_BCI:
                catcher = _catch(frame, thread) if frame.method.handler_count else None
                if catcher is not None:
                    return catcher
                if frame.method.is_synchronized:
                    _unlock_method(frame, thread)
            thread.stack.top = frame.below
    return None


def _catches(frame: Frame, catch_index: int, exception: Ref) -> bool:
    return catch_index == 0 or is_subtype(class_of(exception), resolve_class(frame.method.pool, catch_index))


def _catch(frame: Frame, thread: Thread) -> Instruction | None:
    translation = frame.method.execution.translation
    assert translation is not None
    exception = take_exception()
    for position in range(frame.method.handler_count):
        handler = frame.method.handler(position)
        try:
            if not handler.start <= frame.pc.bci < handler.end or not _catches(frame, handler.catch_index, exception):
                continue
        except Thrown:
            # The class of the handler could not be loaded, and that error goes on in the exception's place.
            exception = take_exception()
            continue
        catch = translation.catches[position]
        translation.catches[catch.counted_in].count += 1
        frame.words[translation.stack_word] = word_of(exception)
        return advance(translation.code, catch.offset)
    thread.exception = exception
    return None


def _unlock_method(frame: Frame, thread: Thread) -> None:
    translation = frame.method.execution.translation
    assert translation is not None
    exception = take_exception()
    try:
        unlock(as_ref(frame.words[translation.lock_word]))
    except Thrown:
        return
    thread.exception = exception
