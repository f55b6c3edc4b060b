"""Handlers that choose the next instruction: branches, switches and loops."""

from __future__ import annotations

from samovar.lowlevel import BareFunction, bare, build_time, i16, i32, inline, reinterpret, tail, u32, u64, unlikely
from samovar.spec.opcodes import Op
from samovar.vm.code.saved.settings import next_period
from samovar.vm.interpreter.frames import Frame, Instruction
from samovar.vm.interpreter.handlers import Unusual, after, handler_of, named, publish, quick
from samovar.vm.interpreter.instructions import Branch, Jump, Loop, Switch, advance
from samovar.vm.launch.flags import flag
from samovar.vm.launch.options import options
from samovar.vm.threads.safepoints import reach_safepoint
from samovar.vm.threads.thread import Thread
from samovar.vm.value_classes.forms import usage
from samovar.vm.value_classes.identity import are_same
from samovar.vm.values import as_int, as_ref

LOOP_PERIOD = flag("BackEdgeThreshold", 16384, "Ask to compile a loop each time it has run this many more times.")

CONDITIONS = tuple(op for op in Op if Op.IFEQ <= op <= Op.IFLE)


@inline
def _go(pc: Branch, is_taken: bool, frame: Frame, thread: Thread) -> int:
    # Two jumps predict better than one jump to a selected target.
    if is_taken:
        pc.counts[1] += 1
        target = advance(pc, pc.distance)
        return tail(handler_of(target))(target, frame, thread)
    pc.counts[0] += 1
    following = after(pc, Branch)
    return tail(handler_of(following))(following, frame, thread)


@build_time
def _branch(condition: Op, with_constant: bool) -> BareFunction:
    """Null is the constant zero."""

    @named(condition.name.lower() + "_constant" * with_constant)
    def handler(pc: Branch, frame: Frame, thread: Thread) -> int:
        right = i16(pc.right) if with_constant else as_int(frame.words[pc.right])
        return _go(pc, _holds(condition, as_int(frame.words[pc.left]), right), frame, thread)

    return handler


@build_time
def _reference_branch(if_same: bool) -> BareFunction:
    @named("if_same_value" if if_same else "if_other_value")
    def by_value(pc: Branch, frame: Frame, thread: Thread) -> int:
        return _go(pc, are_same(as_ref(frame.words[pc.left]), as_ref(frame.words[pc.right])) == if_same, frame, thread)

    @named("if_same" if if_same else "if_other")
    def handler(pc: Branch, frame: Frame, thread: Thread) -> int:
        if unlikely(usage.has_begun):
            return tail(by_value)(pc, frame, thread)
        return _go(pc, (as_ref(frame.words[pc.left]) == as_ref(frame.words[pc.right])) == if_same, frame, thread)

    return handler


@inline
def _holds(condition: Op, left: int, right: int) -> bool:
    match condition:
        case Op.IFEQ:
            return left == right
        case Op.IFNE:
            return left != right
        case Op.IFLT:
            return left < right
        case Op.IFGE:
            return left >= right
        case Op.IFGT:
            return left > right
        case _:
            return left <= right


BRANCHES = tuple(_branch(condition, with_constant=False) for condition in CONDITIONS)
CONSTANT_BRANCHES = tuple(_branch(condition, with_constant=True) for condition in CONDITIONS)
REFERENCE_BRANCHES = (_reference_branch(if_same=True), _reference_branch(if_same=False))


@quick(Jump)
def jump(pc: Jump, frame: Frame, thread: Thread) -> Instruction:
    return advance(pc, pc.distance)


@inline
def _take(pc: Switch, position: int) -> Instruction:
    pc.counts[position] += 1
    return advance(pc, pc.distances[position])


@quick(Switch)
def table_switch(pc: Switch, frame: Frame, thread: Thread) -> Instruction:
    case = as_int(frame.words[pc.left]) - pc.keys[1]
    return _take(pc, case + 1 if u64(case) < u64(pc.case_count) else 0)


@quick(Switch)
def lookup_switch(pc: Switch, frame: Frame, thread: Thread) -> Instruction:
    key = as_int(frame.words[pc.left])
    low = 1
    high = pc.case_count + 1
    while low < high:
        middle = (low + high) >> 1
        if pc.keys[middle] == key:
            return _take(pc, middle)
        if pc.keys[middle] < key:
            low = middle + 1
        else:
            high = middle
    return _take(pc, 0)


@quick(Jump)
def subroutine_address(pc: Jump, frame: Frame, thread: Thread) -> Instruction:
    """A return address is an offset in the translated code. It passes for a reference, but lies below the heap."""
    frame.words[pc.result] = pc.distance
    return after(pc, Jump)


@quick(Instruction)
def return_from_subroutine(pc: Instruction, frame: Frame, thread: Thread) -> Instruction:
    translation = frame.method.execution.translation
    assert translation is not None
    return advance(translation.code, u32(frame.words[pc.left]))


@bare
def _busy_loop(header: Instruction, frame: Frame, thread: Thread) -> int:
    from samovar.vm.code.broker import request_compilation
    from samovar.vm.interpreter.resume import enter_loop

    pc = reinterpret(Loop, header)
    publish(pc, frame, thread)
    if thread.must_stop:
        reach_safepoint()
    if i32(pc.arrivals - pc.next_request) >= 0:
        pc.next_request = pc.arrivals + next_period(pc.arrivals, LOOP_PERIOD.value)
        if pc.left == 0 and may_compile(frame):
            if frame.method.compilations.loop_entry(pc.bci) is None:
                request_compilation(frame.method, pc.bci, pc.arrivals >= LOOP_PERIOD.value)
            entry = frame.method.compilations.loop_entry(pc.bci)
            if entry is not None:
                return tail(enter_loop)(entry, frame, thread)
    following = after(pc, Loop)
    return tail(handler_of(following))(following, frame, thread)


def may_compile(frame: Frame) -> bool:
    translation = frame.method.execution.translation
    return not options.interpret_only and translation is not None and not translation.has_subroutines


@inline
def _arrive(pc: Loop, thread: Thread) -> Instruction:
    if unlikely(i32(pc.arrivals - pc.next_request) >= 0 or thread.must_stop):
        raise Unusual()
    pc.arrivals += 1
    return after(pc, Loop)


@quick(Loop, _busy_loop)
def loop(pc: Loop, frame: Frame, thread: Thread) -> Instruction:
    return _arrive(pc, thread)


@quick(Jump, jump)
def jump_to_loop(pc: Jump, frame: Frame, thread: Thread) -> Instruction:
    """Does the header's work as well, which saves a dispatch in each iteration."""
    return _arrive(reinterpret(Loop, advance(pc, pc.distance)), thread)
