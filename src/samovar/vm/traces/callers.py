"""Natives that search the current stack for one frame."""

from __future__ import annotations

from samovar.lowlevel import NULL, Ref
from samovar.vm.classfile.members import Method, Trait
from samovar.vm.classfile.symbols import known_symbol
from samovar.vm.code.deoptimize import local_of
from samovar.vm.exceptions import java_error
from samovar.vm.interpreter.walk import activations, java_frames
from samovar.vm.linking.classes import Class
from samovar.vm.linking.known import KnownClass
from samovar.vm.natives.entry import native
from samovar.vm.threads.thread import current_thread
from samovar.vm.values import as_ref

REFLECTED_METHOD = KnownClass("java/lang/reflect/Method")
METHOD_ACCESSOR = known_symbol("jdk/internal/reflect/MethodAccessorImpl")
RUN_WITH = known_symbol("runWith")  # Its first argument is the bindings.
BINDING_CLASSES = ("java/lang/Thread", "java/lang/VirtualThread", "java/lang/ScopedValue$Carrier")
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


def _binds_values(method: Method) -> bool:
    return method.name is RUN_WITH and method.holder.loader.is_boot and method.holder.name.text in BINDING_CLASSES


@native("java/lang/Thread", "findScopedValueBindings", "()Ljava/lang/Object;")
def find_scoped_value_bindings() -> Ref:
    """After a stack overflow, which may have cut short the code that restores them, the frames have the truth."""
    for activation in activations(current_thread()):
        frame = activation.interpreted
        depth = 0
        for position in activation.positions():
            if _binds_values(position.method):
                word = frame.words[1] if frame is not None else local_of(activation.compiled, depth, 1)
                return as_ref(word)
            depth += 1
    return NULL
