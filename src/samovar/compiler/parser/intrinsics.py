"""Calls that need no call: an expansion, or what the back end lowers. DECLINED means that the method is called."""

from samovar.compiler.backend.intrinsics import INTRINSICS as MACHINE_INTRINSICS
from samovar.compiler.backend.intrinsics import OPERATIONS
from samovar.compiler.directory import STACK_KINDS
from samovar.compiler.graph import operations as op
from samovar.compiler.graph.entities import JavaMethod
from samovar.compiler.graph.nodes import DOUBLE, INT, LONG, VOID, Node
from samovar.compiler.parser import arithmetic, types
from samovar.compiler.parser.builder import Builder
from samovar.compiler.parser.expansions import DECLINED, EXPANSIONS
from samovar.compiler.parser.scope import Scope
from samovar.spec.intrinsics import DECLINED as DECLINED_WORD
from samovar.spec.intrinsics import Effect
from samovar.spec.layout import HEADER_SIZE
from samovar.spec.traps import Reason

OBJECT_CONSTRUCTOR = "java/lang/Object.<init>()V"
BOXING = {"java/lang/Integer.valueOf(I)Ljava/lang/Integer;", "java/lang/Long.valueOf(J)Ljava/lang/Long;"}


def expand(scope: Scope, method: JavaMethod, arguments: list[Node]) -> Node | None:
    if method.key == OBJECT_CONSTRUCTOR:
        return _construct(scope, arguments[0]) if method.size == 1 else DECLINED
    expansion = EXPANSIONS.get(method.key)
    if expansion is not None and not scope.has_trapped(Reason.INTRINSIC):
        result = expansion(scope, *arguments)
        if result is not DECLINED:
            return result
    intrinsic = MACHINE_INTRINSICS.get(method.key)
    if intrinsic is None or (
        intrinsic.may_fail and (not intrinsic.seldom_fails or scope.has_trapped(Reason.INTRINSIC))
    ):
        return DECLINED
    builder, kind = scope.builder, STACK_KINDS[method.result_kind]
    emit = builder.pure if intrinsic.effect is Effect.NONE else builder.emit
    result = emit(OPERATIONS[intrinsic.effect], LONG if intrinsic.may_fail else kind, arguments.copy(), method.key)
    builder.escape(arguments)
    if intrinsic.effect is Effect.WRITES:
        builder.note_effect()
    if intrinsic.may_fail:
        succeeded = arithmetic.compare(builder, "ne", result, builder.constant(LONG, DECLINED_WORD))
        builder.speculate(succeeded, Reason.INTRINSIC)
    if kind is VOID or kind is result.kind:
        return None if kind is VOID else result
    return builder.pure(op.REINTERPRET if kind is DOUBLE else op.CONVERT, kind, [result])


def _construct(scope: Scope, new: Node) -> Node | None:
    """Object's constructor is called only to register a finalizer, or if an agent has given it code."""
    builder = scope.builder
    klass, exact = builder.type_of(new)
    if klass is not None and (exact or klass.has_finalizer):
        return DECLINED if klass.has_finalizer else None
    if scope.has_trapped(Reason.INTRINSIC):
        return DECLINED
    needs_it = builder.pure(op.PURE_INTRINSIC, INT, [types.class_of(builder, new)], "has_finalizer")
    builder.speculate(arithmetic.compare(builder, "eq", needs_it, builder.zero), Reason.INTRINSIC)
    return None


def is_left_to_back_end(method: JavaMethod) -> bool:
    """The back end puts a snippet before the call, which then is seldom made."""
    return method.key in MACHINE_INTRINSICS


def note_box(builder: Builder, box: Node, value: Node) -> None:
    """Whether it came from the cache or is new, a box holds what it was made from."""
    builder.learn((HEADER_SIZE, box, None), value)
    builder.learn(box, True)
