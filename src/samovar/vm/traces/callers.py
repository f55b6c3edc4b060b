"""Natives that search the current stack for one frame."""

from __future__ import annotations

from samovar.lowlevel import Ref
from samovar.vm.classfile.members import Method, Trait
from samovar.vm.classfile.symbols import known_symbol
from samovar.vm.exceptions import java_error
from samovar.vm.interpreter.walk import java_frames
from samovar.vm.linking.classes import Class
from samovar.vm.linking.known import KnownClass
from samovar.vm.natives.entry import native
from samovar.vm.threads.thread import current_thread

REFLECTED_METHOD = KnownClass("java/lang/reflect/Method")
METHOD_ACCESSOR = known_symbol("jdk/internal/reflect/MethodAccessorImpl")
INVOKE = known_symbol("invoke")


def _is_call_machinery(method: Method) -> bool:
    """Whether the frame only passes on a call that was made through reflection or a method handle."""
    if method.has(Trait.LAMBDA_FORM):
        return True
    if method.name is INVOKE and method.holder is REFLECTED_METHOD.peek():
        return True
    return method.holder.loader.is_boot and any(klass.name is METHOD_ACCESSOR for klass in method.holder.lineage())


@native("jdk/internal/reflect/Reflection", "getCallerClass", "()Ljava/lang/Class;")
def caller_class() -> Class | None:
    """The first frame is this native's, and the second is the one that wants to know its caller."""
    depth = 0
    for frame in java_frames(current_thread()):
        if depth == 1 and not frame.method.has(Trait.CALLER_SENSITIVE):
            raise java_error("java/lang/InternalError", "CallerSensitive annotation expected at frame 1")
        if depth > 1 and not _is_call_machinery(frame.method):
            return frame.method.holder
        depth += 1
    return None


@native("java/lang/Thread", "ensureMaterializedForStackWalk", "(Ljava/lang/Object;)V")
def ensure_materialized(_bindings: Ref) -> None:
    """Being an argument of a call is enough to keep the object in the heap."""
