"""How handlers are made. Each ends by jumping to the next, so the interpreter has no loop and no native frame.

A *quick* handler calls nothing. When it meets anything rare it raises `Unusual`, and its *slow* twin starts the
instruction again. A slow handler publishes the frame first, so it may collect, call Java and throw.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from samovar.lowlevel import (
    BareFunction,
    Error,
    TypeOf,
    address_of,
    bare,
    build_time,
    inline,
    reinterpret,
    scratch_scope,
    size_of,
    tail,
)
from samovar.vm.interpreter.frames import Frame, Instruction
from samovar.vm.interpreter.instructions import advance
from samovar.vm.threads.thread import Thread

Step = Callable[[Any, Frame, Thread], Instruction]  # Does an instruction's work, and gives the one to run next.


class Unusual(Error):
    """The instruction has had no effect yet, and needs its slow handler."""


@inline
def handler_of(pc: Instruction) -> BareFunction:
    return address_of(pc.handler).load_acquire()


@inline
def quicken(pc: Instruction, handler: BareFunction) -> None:
    """Install the handler for operands that have just been filled in."""
    address_of(pc.handler).store_release(handler)


@inline
def after(pc: Instruction, shape: TypeOf[Instruction]) -> Instruction:
    return advance(pc, (size_of(shape) + 7) // 8 * 8)


@build_time
def named(name: str) -> Callable[[Any], BareFunction]:
    """Make a `@bare` function, under the name that profilers will show."""

    def decorate(function: Any) -> BareFunction:
        function.__name__ = function.__qualname__ = name
        handler: BareFunction = bare(function)
        return handler

    return decorate


@build_time
def quick(
    shape: type[Instruction], otherwise: BareFunction | None = None, name: str = ""
) -> Callable[[Step], BareFunction]:
    def decorate(step: Step) -> BareFunction:
        inline(step)

        @named(name or step.__name__)
        def handler(pc: Instruction, frame: Frame, thread: Thread) -> int:
            if otherwise is None:
                following = step(reinterpret(shape, pc), frame, thread)
            else:
                try:
                    following = step(reinterpret(shape, pc), frame, thread)
                except Error:
                    return tail(otherwise)(pc, frame, thread)
            return tail(handler_of(following))(following, frame, thread)

        return handler

    return decorate


@build_time
def slow(shape: type[Instruction]) -> Callable[[Step], BareFunction]:
    def decorate(step: Step) -> BareFunction:
        @named(step.__name__)
        def handler(pc: Instruction, frame: Frame, thread: Thread) -> int:
            from samovar.vm.interpreter.unwinding import unwind

            publish(pc, frame, thread)
            try:
                with scratch_scope():
                    following = step(reinterpret(shape, pc), frame, thread)
            except Error:
                return tail(unwind)()
            return tail(handler_of(following))(following, frame, thread)

        return handler

    return decorate


@build_time
def resolver(shape: type[Instruction]) -> Callable[[Callable[[Any, Frame], BareFunction]], BareFunction]:
    """A slow handler whose step prepares the instruction, and names the handler that is to run it this time."""

    def decorate(step: Callable[[Any, Frame], BareFunction]) -> BareFunction:
        @named(step.__name__)
        def handler(pc: Instruction, frame: Frame, thread: Thread) -> int:
            from samovar.vm.interpreter.unwinding import unwind

            publish(pc, frame, thread)
            try:
                with scratch_scope():
                    chosen = step(reinterpret(shape, pc), frame)
            except Error:
                return tail(unwind)()
            return tail(chosen)(pc, frame, thread)

        return handler

    return decorate


@inline
def publish(pc: Instruction, frame: Frame, thread: Thread) -> None:
    """Let stack walks see the frame."""
    frame.pc = pc
    thread.stack.top = frame
