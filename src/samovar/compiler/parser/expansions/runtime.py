"""The library's hints to the VM, and the current thread."""

from samovar.compiler.graph import operations as op
from samovar.compiler.graph.nodes import REFERENCE, VOID, Node
from samovar.compiler.parser.expansions.table import expands, truth
from samovar.compiler.parser.scope import Scope
from samovar.spec.intrinsics import OBJECT

CURRENT_THREAD = "java/lang/Thread.currentThread()Ljava/lang/Thread;"


@expands(f"java/lang/invoke/MethodHandleImpl.isCompileConstant({OBJECT})Z")
def is_constant(scope: Scope, value: Node) -> Node:
    return truth(scope.builder, value.operation is op.OBJECT)


@expands("java/lang/invoke/MethodHandleImpl.profileBoolean(Z[I)Z")
def unprofiled(_scope: Scope, result: Node, _counters: Node) -> Node:
    return result


@expands(f"java/lang/ref/Reference.reachabilityFence({OBJECT})V")
def reachability_fence(scope: Scope, value: Node) -> None:
    if value is not scope.builder.null:
        scope.builder.emit(op.KEEP_ALIVE, VOID, [value], False)


@expands(*(f"java/lang/VirtualThread.notifyJvmti{event}()V" for event in ("Start", "End")))
@expands(*(f"java/lang/VirtualThread.notifyJvmti{event}(Z)V" for event in ("Mount", "Unmount", "DisableSuspend")))
def notify_nobody(_scope: Scope, *_arguments: Node) -> None:
    """No agent listens to virtual threads."""


@expands(f"java/lang/Thread.ensureMaterializedForStackWalk({OBJECT})V")
def materialize(scope: Scope, value: Node) -> None:
    reachability_fence(scope, value)
    scope.builder.escape([value])


@expands(CURRENT_THREAD)
def current_thread(scope: Scope) -> Node:
    """It is remembered as a field would be, since only a call or another intrinsic can change it."""
    builder = scope.builder
    place = (0, builder.null, None)
    if place not in builder.memory:
        builder.memory[place] = builder.emit(op.READING_INTRINSIC, REFERENCE, [], CURRENT_THREAD)
        builder.memory[place].non_null = True
    return builder.memory[place]
