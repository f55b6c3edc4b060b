"""What reflection asks of a class, which often is a constant."""

from collections.abc import Callable

from samovar.compiler.graph import operations as op
from samovar.compiler.graph.entities import JavaClass
from samovar.compiler.graph.nodes import CONDITION, INT, Node
from samovar.compiler.parser import arithmetic, memory, types
from samovar.compiler.parser.builder import Builder
from samovar.compiler.parser.expansions.table import DECLINED, EXPANSIONS, expands, known_class, truth
from samovar.compiler.parser.scope import Scope
from samovar.compiler.parser.unsafe import Expansion
from samovar.spec.intrinsics import CLASS, OBJECT
from samovar.spec.modifiers import ACC_ABSTRACT
from samovar.spec.questions import MemberTrait
from samovar.spec.traps import Reason

REFLECTION = ("java/lang/reflect/Method.", "jdk/internal/reflect/")


def _class_property(holds: Callable[[JavaClass], bool]) -> Expansion:
    return lambda scope, mirror: truth(scope.builder, holds(klass)) if (klass := known_class(mirror)) else DECLINED


EXPANSIONS |= {
    "java/lang/Class.isHidden()Z": _class_property(lambda klass: klass.is_hidden),
    "java/lang/Class.isArray()Z": _class_property(lambda klass: klass.is_array),
    "java/lang/Class.isInterface()Z": _class_property(lambda klass: klass.is_interface),
    "java/lang/Class.isPrimitive()Z": _class_property(lambda klass: klass.is_primitive),
}


@expands(f"jdk/internal/reflect/Reflection.getCallerClass(){CLASS}")
def caller_class(scope: Scope) -> Node:
    """The caller of an inlined method is known, unless it may be one of the frames that only pass a call on."""
    caller = scope.caller
    if caller is None or caller.method.traits & MemberTrait.LAMBDA_FORM or caller.method.key.startswith(REFLECTION):
        return DECLINED
    return scope.builder.object(scope.builder.oracle.mirror(caller.method.holder))


@expands(f"java/lang/Object.getClass(){CLASS}")
def get_class(scope: Scope, value: Node) -> Node:
    return types.mirror_of(scope.builder, types.class_of(scope.builder, value))


@expands(f"java/lang/Class.isInstance({OBJECT})Z")
def is_instance(scope: Scope, mirror: Node, value: Node) -> Node:
    builder = scope.builder
    if klass := known_class(mirror):
        return builder.zero if klass.is_primitive else types.instance_of(builder, value, klass)
    builder.speculate(arithmetic.compare(builder, "ne", value, builder.null), Reason.INTRINSIC)
    return _is_subclass(builder, types.class_of(builder, value), types.mirrored_class(builder, mirror))


@expands(f"java/lang/Class.isAssignableFrom({CLASS})Z")
def is_assignable_from(scope: Scope, mirror: Node, other: Node) -> Node:
    builder = scope.builder
    types.check_not_null(builder, other)
    return _is_subclass(builder, types.mirrored_class(builder, other), types.mirrored_class(builder, mirror))


def _is_subclass(builder: Builder, klass: Node, superclass: Node) -> Node:
    if klass.operation is superclass.operation is op.CLASS:
        return truth(builder, klass.data.is_subtype_of(superclass.data))
    return arithmetic.convert(builder, builder.pure(op.IS_SUBCLASS, CONDITION, [klass, superclass]), INT)


@expands(f"java/lang/Class.cast({OBJECT}){OBJECT}")
def cast(scope: Scope, mirror: Node, value: Node) -> Node:
    klass = known_class(mirror)
    if klass is None or klass.is_primitive:
        return DECLINED
    types.cast(scope.builder, value, klass)
    return value


@expands(f"jdk/internal/misc/Unsafe.allocateInstance({CLASS}){OBJECT}")
def allocate_instance(scope: Scope, _unsafe: Node, mirror: Node) -> Node:
    klass = known_class(mirror)
    builder = scope.builder
    if klass is None or klass.flags & ACC_ABSTRACT or klass is builder.oracle.directory.class_class:
        return DECLINED
    return memory.allocate(builder, klass, scope.state_before()) if builder.oracle.is_initialized(klass) else DECLINED
