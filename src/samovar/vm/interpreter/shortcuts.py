"""Methods that the interpreter does not interpret, because the VM has an intrinsic for them."""

from __future__ import annotations

import math

from samovar.lowlevel import BareFunction, Ptr, build_time, cold, static, tail, u64, unlikely
from samovar.spec.intrinsics import DECLINED
from samovar.vm.classfile.members import Method, Trait
from samovar.vm.code.intrinsics.interpreted import KERNELS, Kernel
from samovar.vm.code.intrinsics.reals import fma, fmaf
from samovar.vm.interpreter.frames import Frame, Instruction
from samovar.vm.interpreter.handlers import handler_of, named
from samovar.vm.interpreter.instructions import ENTRY_BCI
from samovar.vm.interpreter.invokes import land
from samovar.vm.threads.thread import Thread
from samovar.vm.values import as_double, as_float, float_word, word_of


@build_time
def _running(kernel: Kernel) -> BareFunction:
    run, may_decline = kernel.run, kernel.may_decline

    @named(run.__name__)
    def handler(pc: Instruction, frame: Frame, thread: Thread) -> int:
        result = run(frame.words)
        if may_decline and unlikely(result == u64(DECLINED)):
            start = _bytecode_of(frame.method, pc)
            return tail(handler_of(start))(start, frame, thread)
        caller = frame.below
        following = land(caller, result)
        return tail(handler_of(following))(following, caller, thread)

    return handler


@cold
def _bytecode_of(method: Method, shortcut: Instruction) -> Instruction:
    """For this one call. Others still take the shortcut."""
    from samovar.vm.interpreter.translator import translate

    if method.execution.translation is None:
        translate(method)
        method.execution.start.store_release(shortcut)
    translation = method.execution.translation
    assert translation is not None
    return translation.code


def _root(words: Ptr[u64]) -> u64:
    return word_of(math.sqrt(as_double(words[0])))


def _fused(words: Ptr[u64]) -> u64:
    return word_of(fma(as_double(words[0]), as_double(words[1]), as_double(words[2])))


def _fused_floats(words: Ptr[u64]) -> u64:
    return float_word(fmaf(as_float(words[0]), as_float(words[1]), as_float(words[2])))


_KERNELS = (
    Kernel("java/lang/Math", "sqrt", "(D)D", _root),
    Kernel("java/lang/StrictMath", "sqrt", "(D)D", _root),
    Kernel("java/lang/Math", "fma", "(DDD)D", _fused),
    Kernel("java/lang/Math", "fma", "(FFF)F", _fused_floats),
    *KERNELS,
)
_SHORTCUTS = tuple((kernel, static(Instruction, handler=_running(kernel), bci=ENTRY_BCI)) for kernel in _KERNELS)


def shortcut_for(method: Method) -> Instruction | None:
    """What to run in place of the method's bytecode, if anything."""
    if method.has(Trait.INTRINSIC_CANDIDATE) and method.holder.loader.is_boot:
        for kernel, start in _SHORTCUTS:
            is_named = method.name.text == kernel.name and method.descriptor.text == kernel.descriptor
            if is_named and method.holder.name.text == kernel.holder:
                return start
    return None
