"""Methods that the interpreter does not interpret, because the library's bytecode only emulates one instruction."""

from __future__ import annotations

import math
from collections.abc import Callable

from samovar.lowlevel import BareFunction, Ptr, build_time, extern, f32, static, tail, u64
from samovar.vm.classfile.members import Method, Trait
from samovar.vm.interpreter.frames import Frame, Instruction
from samovar.vm.interpreter.handlers import handler_of, named
from samovar.vm.interpreter.instructions import ENTRY_BCI
from samovar.vm.interpreter.invokes import land
from samovar.vm.threads.thread import Thread
from samovar.vm.values import as_double, as_float, float_word, word_of


@extern
def fma(left: float, right: float, addend: float) -> float: ...


@extern
def fmaf(left: f32, right: f32, addend: f32) -> f32: ...


@build_time
def _returning(name: str, compute: Callable[[Ptr[u64]], u64]) -> BareFunction:
    @named(name)
    def handler(pc: Instruction, frame: Frame, thread: Thread) -> int:
        caller = frame.below
        following = land(caller, compute(frame.words))
        return tail(handler_of(following))(following, caller, thread)

    return handler


def _root(words: Ptr[u64]) -> u64:
    return word_of(math.sqrt(as_double(words[0])))


def _fused(words: Ptr[u64]) -> u64:
    return word_of(fma(as_double(words[0]), as_double(words[1]), as_double(words[2])))


def _fused_floats(words: Ptr[u64]) -> u64:
    return float_word(fmaf(as_float(words[0]), as_float(words[1]), as_float(words[2])))


_SHORTCUTS = tuple(
    (name, descriptor, static(Instruction, handler=_returning(compute.__name__, compute), bci=ENTRY_BCI))
    for name, descriptor, compute in (
        ("sqrt", "(D)D", _root),
        ("fma", "(DDD)D", _fused),
        ("fma", "(FFF)F", _fused_floats),
    )
)


def shortcut_for(method: Method) -> Instruction | None:
    """What to run in place of the method's bytecode, if anything."""
    if method.has(Trait.INTRINSIC_CANDIDATE) and method.holder.name.text in ("java/lang/Math", "java/lang/StrictMath"):
        for name, descriptor, start in _SHORTCUTS:
            if method.name.text == name and method.descriptor.text == descriptor:
                return start
    return None
