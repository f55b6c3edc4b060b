"""java.lang.StackWalker. A walk notes the frames at its start, and hands them to Java in batches."""

from __future__ import annotations

from samovar.lowlevel import NULL, Inline, List, Ref, Struct, i32, local, reinterpret, u64
from samovar.vm.classfile.members import Method, Trait
from samovar.vm.classfile.symbols import known_symbol
from samovar.vm.code.frames import Position
from samovar.vm.continuations.chunks import PARENT_OF, SCOPE_OF, frozen_activations
from samovar.vm.exceptions import java_error
from samovar.vm.heap.access import array_length, load_element
from samovar.vm.heap.strings import intern_text
from samovar.vm.interpreter.calls import call_ref
from samovar.vm.interpreter.walk import java_frames
from samovar.vm.linking.classes import Class
from samovar.vm.linking.handles import new_resolved_method, resolved_target
from samovar.vm.linking.known import KnownClass
from samovar.vm.linking.subtypes import is_subtype
from samovar.vm.natives.entry import native
from samovar.vm.threads.thread import current_thread
from samovar.vm.traces.backtraces import STRING, describe, is_shown, packed, unpacked

WALKER_NAME = "java/lang/StackStreamFactory$AbstractStackWalker"
WALKER = KnownClass(WALKER_NAME)
CONSUME = WALKER.method("doStackWalk", "(JIIII)Ljava/lang/Object;")
STACK_WALKER = known_symbol("java/lang/StackWalker")
CLASS_FRAME = KnownClass("java/lang/ClassFrameInfo")
SUBJECT = CLASS_FRAME.field("classOrMemberName", "Ljava/lang/Object;")
FLAGS = CLASS_FRAME.field("flags", "I")
STACK_FRAME = KnownClass("java/lang/StackFrameInfo")
BCI = STACK_FRAME.field("bci", "I")
NAME = STACK_FRAME.field("name", STRING)
TYPE = STACK_FRAME.field("type", "Ljava/lang/Object;")

CLASS_INFO_ONLY = 0x2
SHOW_HIDDEN_FRAMES = 0x20
FILL_LIVE_STACK_FRAMES = 0x100
CALLER_SENSITIVE_MEMBER = 0x0010_0000
HIDDEN_MEMBER = 0x0040_0000
SCOPE = "Ljdk/internal/vm/ContinuationScope;"
CONTINUATION = "Ljdk/internal/vm/Continuation;"


class Walk(Struct):
    frames: Inline[List[u64]]
    next: int


def _is_walker(holder: Class, walker_class: Class) -> bool:
    return (holder.name is STACK_WALKER and holder.loader.is_boot) or is_subtype(holder, walker_class)


def _note_frames(walk: Walk, mode: int, scope: Ref, continuation: Ref) -> None:
    """Those of the continuation and its parents if there is one, else the thread's; as far as the scope's."""
    if not continuation:
        is_inside_walker = True
        walker_class = WALKER.get()
        for frame in java_frames(current_thread(), scope):
            is_inside_walker = is_inside_walker and _is_walker(frame.method.holder, walker_class)
            if not is_inside_walker:
                _note(walk, mode, frame)
    while continuation:
        for activation in frozen_activations(continuation):
            for frame in activation.positions():
                _note(walk, mode, frame)
        continuation = NULL if SCOPE_OF.get(continuation) == scope else PARENT_OF.get(continuation)


def _note(walk: Walk, mode: int, frame: Position) -> None:
    if mode & SHOW_HIDDEN_FRAMES or is_shown(frame.method):
        walk.frames.append(packed(frame))


def _fill(info: Ref, position: Position, mode: int) -> None:
    method = position.method
    traits = CALLER_SENSITIVE_MEMBER * method.has(Trait.CALLER_SENSITIVE) | HIDDEN_MEMBER * method.has(Trait.HIDDEN)
    FLAGS.set(info, FLAGS.get(info) | method.flags | traits)
    if mode & CLASS_INFO_ONLY:
        SUBJECT.set(info, method.holder.mirror)
    else:
        SUBJECT.set(info, new_resolved_method(method))
        BCI.set(info, position.bci)


def _fill_batch(walk: Walk, mode: int, size: int, start: int, infos: Ref) -> int:
    if not infos or array_length(infos) < size:
        raise java_error("java/lang/IllegalArgumentException", "not enough space in buffers")
    count = min(size - start, len(walk.frames) - walk.next)
    for position in range(count):
        _fill(load_element(infos, start + position), unpacked(walk.frames[walk.next + position]), mode)
    walk.next += count
    return count


@native(WALKER_NAME, "callStackWalk", f"(II{SCOPE}{CONTINUATION}II[Ljava/lang/Object;)Ljava/lang/Object;")
def call_stack_walk(
    walker: Ref, mode: i32, skipped: i32, scope: Ref, continuation: Ref, size: i32, start: i32, infos: Ref
) -> Ref:
    if mode & FILL_LIVE_STACK_FRAMES:
        raise java_error("java/lang/UnsupportedOperationException", "samovar does not implement LiveStackFrame")
    walk = local(Walk, next=skipped)
    try:
        _note_frames(walk, mode, scope, continuation)
        count = _fill_batch(walk, mode, size, start, infos)
        return call_ref(CONSUME.get(), walker, reinterpret(int, walk), skipped, count, start, start + count)
    finally:
        walk.frames.release()


@native(WALKER_NAME, "fetchStackFrames", "(IJIII[Ljava/lang/Object;)I")
def fetch_stack_frames(_walker: Ref, mode: i32, walk: Walk, _fetched: i32, size: i32, start: i32, infos: Ref) -> i32:
    return _fill_batch(walk, mode, size, start, infos)


@native(WALKER_NAME, "setContinuation", f"(J[Ljava/lang/Object;{CONTINUATION})V")
def set_continuation(_walker: Ref, _walk: Walk, _infos: Ref, _continuation: Ref) -> None:
    """The walk already has the frames of the parent continuations."""


def _method_of(info: Ref) -> Method:
    return resolved_target(SUBJECT.get(info))


@native("java/lang/StackFrameInfo", "expandStackFrameInfo", "()V")
def expand_stack_frame_info(info: Ref) -> None:
    if NAME.get(info) == NULL:
        NAME.set(info, intern_text(_method_of(info).name.text))
    if TYPE.get(info) == NULL:
        TYPE.set(info, intern_text(_method_of(info).descriptor.text))


@native(
    "java/lang/StackTraceElement", "initStackTraceElement", "(Ljava/lang/StackTraceElement;Ljava/lang/StackFrameInfo;)V"
)
def init_stack_trace_element(element: Ref, info: Ref) -> None:
    describe(element, Position(_method_of(info), BCI.get(info)))
