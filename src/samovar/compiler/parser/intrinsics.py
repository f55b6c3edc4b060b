"""Library methods that become graph nodes. An expansion that cannot help gives DECLINED, and the method is called."""

from collections.abc import Callable

from samovar.compiler.backend.intrinsics import INTRINSICS as MACHINE_INTRINSICS
from samovar.compiler.backend.intrinsics import OPERATIONS
from samovar.compiler.directory import STACK_KINDS
from samovar.compiler.graph import operations as op
from samovar.compiler.graph.entities import JavaClass, JavaMethod
from samovar.compiler.graph.nodes import CONDITION, DOUBLE, FLOAT, INT, LONG, REFERENCE, VOID, Node
from samovar.compiler.graph.operations import Access, Ordering
from samovar.compiler.parser import arithmetic, memory, types, unsafe, values
from samovar.compiler.parser.builder import Builder
from samovar.compiler.parser.scope import Scope
from samovar.compiler.parser.unsafe import Expansion
from samovar.spec.intrinsics import DECLINED as DECLINED_WORD
from samovar.spec.intrinsics import Effect
from samovar.spec.layout import ARRAY_BASE_OFFSET, HEADER_SIZE, OBJECT_ALIGNMENT, Kind
from samovar.spec.modifiers import ACC_ABSTRACT
from samovar.spec.questions import MemberTrait
from samovar.spec.traps import Reason

DECLINED = Node(0, op.CONSTANT, VOID, [])
OBJECT, CLASS = "Ljava/lang/Object;", "Ljava/lang/Class;"
EXPANSIONS: dict[str, Expansion] = dict(unsafe.EXPANSIONS)
REFLECTION = ("java/lang/reflect/Method.", "jdk/internal/reflect/")
OBJECT_CONSTRUCTOR = "java/lang/Object.<init>()V"
LARGEST_CLONE = 128  # Bytes.
SHORT_COPY = 6  # Elements that are copied one by one, which escape analysis can see through.
CURRENT_THREAD = "java/lang/Thread.currentThread()Ljava/lang/Thread;"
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


def expands(*keys: str) -> Callable[[Expansion], Expansion]:
    def register(expansion: Expansion) -> Expansion:
        EXPANSIONS.update(dict.fromkeys(keys, expansion))
        return expansion

    return register


def _known_class(mirror: Node) -> JavaClass | None:
    klass: JavaClass | None = mirror.data.mirrored if mirror.operation is op.OBJECT else None
    return klass


def _truth(builder: Builder, holds: bool) -> Node:
    return builder.constant(INT, int(holds))


def _reinterpretation(kind: Kind) -> Expansion:
    def expansion(scope: Scope, value: Node) -> Node:
        if value.operation is op.CONSTANT:
            return scope.builder.constant(kind, value.data)
        return scope.builder.pure(op.REINTERPRET, kind, [value])

    return expansion


def _class_property(holds: Callable[[JavaClass], bool]) -> Expansion:
    return lambda scope, mirror: _truth(scope.builder, holds(klass)) if (klass := _known_class(mirror)) else DECLINED


EXPANSIONS |= {
    "java/lang/Float.floatToRawIntBits(F)I": _reinterpretation(INT),
    "java/lang/Float.intBitsToFloat(I)F": _reinterpretation(FLOAT),
    "java/lang/Double.doubleToRawLongBits(D)J": _reinterpretation(LONG),
    "java/lang/Double.longBitsToDouble(J)D": _reinterpretation(DOUBLE),
    "java/lang/Class.isHidden()Z": _class_property(lambda klass: klass.is_hidden),
    "java/lang/Class.isArray()Z": _class_property(lambda klass: klass.is_array),
    "java/lang/Class.isInterface()Z": _class_property(lambda klass: klass.is_interface),
    "java/lang/Class.isPrimitive()Z": _class_property(lambda klass: klass.is_primitive),
    "java/lang/invoke/MethodHandleImpl.profileBoolean(Z[I)Z": lambda _scope, result, _counters: result,
}


@expands(f"java/lang/invoke/MethodHandleImpl.isCompileConstant({OBJECT})Z")
def is_constant(scope: Scope, value: Node) -> Node:
    return _truth(scope.builder, value.operation is op.OBJECT)


@expands(f"java/lang/ref/Reference.reachabilityFence({OBJECT})V")
def reachability_fence(scope: Scope, value: Node) -> None:
    if value is not scope.builder.null:
        scope.builder.emit(op.KEEP_ALIVE, VOID, [value], False)


@expands(f"jdk/internal/reflect/Reflection.getCallerClass(){CLASS}")
def caller_class(scope: Scope) -> Node:
    """The caller of an inlined method is known, unless it may be one of the frames that only pass a call on."""
    caller = scope.caller
    if caller is None or caller.method.traits & MemberTrait.LAMBDA_FORM or caller.method.key.startswith(REFLECTION):
        return DECLINED
    return scope.builder.object(scope.builder.oracle.mirror(caller.method.holder))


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


def _char_place(builder: Builder, value: Node, index: Node) -> list[Node]:
    types.check_not_null(builder, value)
    offset = arithmetic.binary(
        builder, op.SHIFT_LEFT, arithmetic.convert(builder, index, LONG), builder.constant(INT, 1)
    )
    return [value, arithmetic.binary(builder, op.ADD, offset, builder.constant(LONG, ARRAY_BASE_OFFSET))]


@expands("java/lang/StringUTF16.getChar([BI)C")
def get_char(scope: Scope, value: Node, index: Node) -> Node:
    """Its callers check the index."""
    return unsafe.raw_access(scope.builder, op.LOAD_RAW, Access(Kind.CHAR), _char_place(scope.builder, value, index))


@expands("java/lang/StringUTF16.putChar([BII)V")
def put_char(scope: Scope, value: Node, index: Node, char: Node) -> None:
    unsafe.raw_access(scope.builder, op.STORE_RAW, Access(Kind.CHAR), [*_char_place(scope.builder, value, index), char])


def _unsigned_division(instruction: str) -> Expansion:
    def expansion(scope: Scope, dividend: Node, divisor: Node) -> Node:
        builder = scope.builder
        builder.speculate(
            arithmetic.compare(builder, "ne", divisor, builder.constant(divisor.kind, 0)), Reason.INTRINSIC
        )
        return builder.pure(op.PURE_INTRINSIC, divisor.kind, [dividend, divisor], instruction)

    return expansion


EXPANSIONS |= {
    f"java/lang/{holder}.{name}Unsigned({letter}{letter}){letter}": _unsigned_division(instruction)
    for holder, letter in (("Integer", "I"), ("Long", "J"))
    for name, instruction in (("divide", "udiv"), ("remainder", "urem"))
}


@expands("java/lang/Math.multiplyExact(JJ)J")
def multiply_exactly(scope: Scope, left: Node, right: Node) -> Node:
    builder = scope.builder
    low = arithmetic.binary(builder, op.MULTIPLY, left, right)
    high = builder.pure(op.PURE_INTRINSIC, LONG, [left, right], "java/lang/Math.multiplyHigh(JJ)J")
    sign = arithmetic.binary(builder, op.SHIFT_RIGHT, low, builder.constant(INT, -1))
    builder.speculate(arithmetic.compare(builder, "eq", high, sign), Reason.INTRINSIC)
    return low


@expands(f"java/lang/Object.getClass(){CLASS}")
def get_class(scope: Scope, value: Node) -> Node:
    return types.mirror_of(scope.builder, types.class_of(scope.builder, value))


@expands(f"java/lang/Class.isInstance({OBJECT})Z")
def is_instance(scope: Scope, mirror: Node, value: Node) -> Node:
    builder = scope.builder
    if klass := _known_class(mirror):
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
        return _truth(builder, klass.data.is_subtype_of(superclass.data))
    return arithmetic.convert(builder, builder.pure(op.IS_SUBCLASS, CONDITION, [klass, superclass]), INT)


@expands(f"java/lang/Class.cast({OBJECT}){OBJECT}")
def cast(scope: Scope, mirror: Node, value: Node) -> Node:
    klass = _known_class(mirror)
    if klass is None or klass.is_primitive:
        return DECLINED
    types.cast(scope.builder, value, klass)
    return value


@expands("jdk/internal/util/Preconditions.checkIndex(IILjava/util/function/BiFunction;)I")
@expands("jdk/internal/util/Preconditions.checkIndex(JJLjava/util/function/BiFunction;)J")
def check_index(scope: Scope, index: Node, length: Node, _formatter: Node) -> Node:
    builder = scope.builder
    builder.guard(arithmetic.compare(builder, "sge", length, builder.constant(length.kind, 0)), Reason.INTRINSIC)
    builder.guard(arithmetic.compare(builder, "ult", index, length), Reason.INTRINSIC)
    return index


@expands(f"jdk/internal/misc/Unsafe.allocateInstance({CLASS}){OBJECT}")
def allocate_instance(scope: Scope, _unsafe: Node, mirror: Node) -> Node:
    klass = _known_class(mirror)
    builder = scope.builder
    if klass is None or klass.flags & ACC_ABSTRACT or klass is builder.oracle.directory.class_class:
        return DECLINED
    return memory.allocate(builder, klass, scope.state_before()) if builder.oracle.is_initialized(klass) else DECLINED


@expands(f"java/lang/reflect/Array.newArray({CLASS}I){OBJECT}")
def new_array(scope: Scope, mirror: Node, length: Node) -> Node:
    component = _known_class(mirror)
    klass = scope.builder.oracle.array_class(component) if component else None
    if klass is None:
        return DECLINED
    memory.check_length(scope.builder, length)
    return memory.allocate(scope.builder, klass, scope.state_before(), length)


@expands(f"java/lang/reflect/Array.getLength({OBJECT})I")
def get_length(scope: Scope, array: Node) -> Node:
    if _array_class(scope.builder, array) is None:
        return DECLINED
    types.check_not_null(scope.builder, array)
    return memory.array_length(scope.builder, array)


def _array_class(builder: Builder, value: Node) -> JavaClass | None:
    klass = builder.type_of(value)[0]
    return klass if klass is not None and klass.is_array else None


@expands(f"java/lang/Object.clone(){OBJECT}")
def clone(scope: Scope, original: Node) -> Node:
    klass = scope.builder.type_of(original)[0]
    if klass is None:
        return DECLINED
    return _clone_array(scope, original, klass) if klass.is_array else _clone_object(scope, original, klass)


def _clone_object(scope: Scope, original: Node, klass: JavaClass) -> Node:
    """No safepoint follows the allocation, so references can be copied as bits, with the fields beside them."""
    builder = scope.builder
    is_plain = not (klass.flags & ACC_ABSTRACT or klass.has_finalizer or klass.is_reference or klass.is_value)
    is_cloneable = any(supertype.name == "java/lang/Cloneable" for supertype in klass.supertypes)
    if not is_plain or not is_cloneable or klass.instance_size > LARGEST_CLONE:
        return DECLINED
    builder.speculate(types.has_type(builder, original, klass, exact=True), Reason.INTRINSIC)
    copy = memory.allocate(builder, klass, scope.state_before())
    for offset in range(HEADER_SIZE, klass.instance_size, OBJECT_ALIGNMENT):
        place = builder.constant(LONG, offset)
        word = unsafe.raw_access(builder, op.LOAD_RAW, Access(LONG), [original, place])
        unsafe.raw_access(builder, op.STORE_RAW, Access(LONG), [copy, place, word])
    builder.emit(op.FENCE, VOID, [copy], Ordering.RELEASE)
    return copy


def _clone_array(scope: Scope, array: Node, klass: JavaClass) -> Node:
    builder = scope.builder
    if klass.is_flat:
        return DECLINED
    builder.speculate(types.has_type(builder, array, klass, exact=True), Reason.INTRINSIC)
    length = memory.array_length(builder, array)
    copy = memory.allocate(builder, klass, scope.state_before(), length)
    _copy(builder, klass, [array, builder.zero, copy, builder.zero, length])
    return copy


@expands(f"java/lang/System.arraycopy({OBJECT}I{OBJECT}II)V")
def array_copy(scope: Scope, source: Node, start: Node, destination: Node, place: Node, length: Node) -> Node | None:
    builder = scope.builder
    klass = _array_class(builder, destination) or _array_class(builder, source)
    if klass is None or klass.is_flat:
        return DECLINED
    known = _array_class(builder, source)
    if known is not None and builder.type_of(destination)[1] and not known.is_subtype_of(klass):
        return DECLINED  # Each element probably needs a check.
    for array in (source, destination):
        types.check_not_null(builder, array)
        if klass.component and values.may_be_flat(builder, array):
            values.require_plain_places(builder, array, Reason.INTRINSIC)
    source_class, destination_class = types.class_of(builder, source), types.class_of(builder, destination)
    if not (known and destination_class.operation is op.CLASS and known.is_subtype_of(klass)):
        fits = arithmetic.compare(builder, "eq", source_class, destination_class)
        builder.speculate(fits, Reason.INTRINSIC)
    signs = arithmetic.binary(builder, op.OR, arithmetic.binary(builder, op.OR, start, place), length)
    builder.guard(arithmetic.compare(builder, "sge", signs, builder.zero), Reason.RANGE)
    for array, first in ((source, start), (destination, place)):
        end = arithmetic.binary(builder, op.ADD, first, length)
        builder.guard(arithmetic.compare(builder, "ule", end, memory.array_length(builder, array)), Reason.RANGE)
    _copy(builder, klass, [source, start, destination, place, length])
    return None


def _copy(builder: Builder, klass: JavaClass, operands: list[Node]) -> None:
    kind = Kind.BYTE if klass.element_kind is Kind.BOOLEAN else klass.element_kind
    source, start, destination, place, length = operands
    if length.operation is op.CONSTANT and length.data <= SHORT_COPY:
        steps = [builder.constant(INT, step) for step in range(length.data)]
        copied = [
            memory.load_element(builder, source, arithmetic.binary(builder, op.ADD, start, step), kind)
            for step in steps
        ]
        for step, element in zip(steps, copied, strict=True):
            memory.store_element(builder, destination, arithmetic.binary(builder, op.ADD, place, step), kind, element)
        return
    builder.emit(op.COPY_ELEMENTS, VOID, operands, REFERENCE if klass.component else kind)
    builder.expose_contents(operands[0])
    builder.note_stores(kind)
