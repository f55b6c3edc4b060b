"""Making, cloning and copying arrays, and the chars that lie in an array of bytes. Objects are cloned here too."""

from samovar.compiler.graph import operations as op
from samovar.compiler.graph.entities import JavaClass
from samovar.compiler.graph.nodes import INT, LONG, REFERENCE, VOID, Node
from samovar.compiler.graph.operations import Access, Ordering
from samovar.compiler.parser import arithmetic, memory, types, unsafe, values
from samovar.compiler.parser.builder import Builder
from samovar.compiler.parser.expansions.table import DECLINED, expands, known_class
from samovar.compiler.parser.scope import Scope
from samovar.spec.intrinsics import CLASS, OBJECT
from samovar.spec.layout import ARRAY_BASE_OFFSET, HEADER_SIZE, OBJECT_ALIGNMENT, Kind
from samovar.spec.modifiers import ACC_ABSTRACT
from samovar.spec.traps import Reason

LARGEST_CLONE = 128  # Bytes.
SHORT_COPY = 6  # Elements that are copied one by one, which escape analysis can see through.


@expands(f"java/lang/reflect/Array.newArray({CLASS}I){OBJECT}")
def new_array(scope: Scope, mirror: Node, length: Node) -> Node:
    component = known_class(mirror)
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
