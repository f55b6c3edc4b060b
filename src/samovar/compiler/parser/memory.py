"""Fields, elements and allocation. A load reuses what the path knows memory to hold, and constants fold."""

from samovar.compiler.directory import STACK_KINDS
from samovar.compiler.graph import operations as op
from samovar.compiler.graph.entities import JavaClass, JavaObject
from samovar.compiler.graph.nodes import CONDITION, INT, REFERENCE, VOID, FrameState, Node
from samovar.compiler.graph.operations import Access, Ordering
from samovar.compiler.oracle import Field, Value
from samovar.compiler.parser.arithmetic import compare, narrow
from samovar.compiler.parser.builder import Builder, Place
from samovar.compiler.parser.checks import check
from samovar.compiler.parser.types import check_not_null, declare
from samovar.spec.layout import ARRAY_BASE_OFFSET, KIND_SHIFTS, Kind
from samovar.spec.modifiers import ACC_FINAL, ACC_STATIC, ACC_VOLATILE
from samovar.spec.questions import MemberTrait
from samovar.spec.traps import Reason

STABLE = int(MemberTrait.STABLE)
PLAIN, VOLATILE = Ordering.PLAIN, Ordering.VOLATILE
NO_POSITION = -1  # Of a Field that is one cell of a flat value.
ALLOCATIONS = (op.NEW_OBJECT, op.NEW_ARRAY)
# Reflection refuses to set the final fields of hidden classes and records, and cannot reach those of these packages.
SEALED_PACKAGES = (
    *("java/lang", "java/lang/invoke", "java/lang/reflect", "java/lang/foreign", "sun/invoke"),
    *("jdk/internal/reflect", "jdk/internal/foreign", "jdk/internal/foreign/layout"),
)
# Nor does anything set the final fields of these, which are never deserialized in place.
NEVER_PATCHED = ("java/util/stream/", "java/util/Optional", "java/util/ImmutableCollections$")
# The JDK's static finals that differ from run to run, or from machine to machine. Saved code must read them.
PER_PROCESS = frozenset(("SALT32L", "REVERSE", "NCPU", "NEXT_TID_OFFSET"))
BOUND_HANDLE = "java/lang/invoke/BoundMethodHandle$Species"
PLUMBING_PACKAGES = ("java/lang/invoke/", "jdk/internal/foreign/", "jdk/internal/misc/")
# Their numbers, such as a field's offset, come from the program's code and never from its data.
DESCRIBE_CODE = (
    *("java/lang/invoke/VarHandle", "java/lang/invoke/DirectMethodHandle", "jdk/internal/reflect/"),
    *("java/lang/reflect/Method", "java/lang/reflect/Field", "java/lang/reflect/Constructor"),
    *(f"java/util/concurrent/atomic/Atomic{kind}FieldUpdater" for kind in ("Integer", "Long", "Reference")),
    "jdk/internal/foreign/layout/ValueLayouts",
)
VALUE_CLASSES = frozenset(
    f"java/lang/{name}"
    for name in ("String", "Boolean", "Byte", "Character", "Short", "Integer", "Long", "Float", "Double")
)


def is_immutable(field: Field) -> bool:
    """Whether an instance field keeps the value that its constructor gave it."""
    holder = field.holder
    if not field.flags & ACC_FINAL:
        return False
    is_record = holder.superclass is not None and holder.superclass.name == "java/lang/Record"
    return (
        holder.is_value
        or holder.is_hidden
        or is_record
        or holder.name in VALUE_CLASSES
        or holder.name.startswith(NEVER_PATCHED)
    )


def _is_constant(field: Field) -> bool:
    """Whether the field of a known object can be read now, once and for all."""
    holder = field.holder
    if not field.flags & ACC_FINAL:
        return False
    if field.flags & ACC_STATIC:
        return not (holder.name == "java/lang/System" and field.name in ("in", "out", "err"))
    is_updater = holder.name.startswith("java/util/concurrent/atomic/") and "FieldUpdater" in holder.name
    is_enum = holder.superclass is not None and holder.superclass.name == "java/lang/Enum"
    return is_immutable(field) or (
        holder.is_boot and (is_updater or is_enum or holder.name.rpartition("/")[0] in SEALED_PACKAGES)
    )


def constant_of(builder: Builder, value: Value) -> Node:
    if value.object and value.is_private:
        value.object.private |= value.object.mirrored is None
        if value.kind is not REFERENCE:
            access = Access(value.kind, value.bits, PLAIN, "value", True)
            return builder.emit(op.LOAD_FIELD, STACK_KINDS[value.kind], [builder.object(value.object)], access)
    return builder.object(value.object) if value.object else builder.constant(STACK_KINDS[value.kind], value.bits)


def _read_constant(
    builder: Builder, holder: JavaObject, offset: int, kind: Kind, stable: bool, private: bool
) -> Node | None:
    is_number = kind is not REFERENCE and kind is not Kind.BOOLEAN
    if builder.portable and private and is_number and not holder.klass.name.startswith(DESCRIBE_CODE):
        return None
    value = builder.oracle.read(holder, offset, kind, stable)
    if value is None:
        return None
    if value.object is not None and value.object.mirrored is None:
        value.object.private |= private
    return constant_of(builder, value)


def _is_plumbing(bound: JavaObject) -> bool:
    """Whether a value that is bound into a method handle is the JDK's own, rather than the program's data."""
    name = bound.klass.name
    return bound.mirrored is not None or name.startswith(PLUMBING_PACKAGES) or "$$StringConcat" in name


def _fold_field(builder: Builder, holder: JavaObject, field: Field) -> Node | None:
    if field.name == "target" and field.holder.name == "java/lang/invoke/CallSite":
        target = builder.oracle.assume_call_site_target(holder)
        if target is not None:
            target.private |= holder.private
        return builder.object(target) if target else None
    stable, constant = bool(field.traits & STABLE), _is_constant(field)
    if (not stable and not constant) or (builder.portable and field.holder.is_boot and field.name in PER_PROCESS):
        return None
    private = holder.private or bool(field.flags & ACC_STATIC and not field.holder.is_boot)
    is_bound = field.holder.name.startswith(BOUND_HANDLE)
    private |= is_bound and field.kind is not REFERENCE
    folded = _read_constant(builder, holder, field.offset, field.kind, not constant, private)
    if folded is not None and folded.operation is op.OBJECT:
        known = folded.data
        known.stable |= stable and known.length >= 0
        # The JDK keeps properties and the environment in static strings.
        known.private |= bool(field.flags & ACC_STATIC) and known.klass.name == "java/lang/String"
        known.private |= is_bound and not _is_plumbing(known)
    return folded


def load_field(builder: Builder, holder: Node, field: Field, may_fold: bool = True) -> Node:
    if may_fold and holder.operation is op.OBJECT and (folded := _fold_field(builder, holder.data, field)):
        return folded
    place = (field.offset, holder, None)
    kind = STACK_KINDS[field.kind]
    if holder in builder.unescaped and place not in builder.written:
        return builder.constant(kind, 0)
    if field.holder.is_reference and field.name == "referent":
        referent = builder.emit(op.LOAD_FIELD, kind, [holder], Access(kind, field.offset, Ordering.OPAQUE, field.name))
        builder.emit(op.KEEP_ALIVE, VOID, [referent], True)
        return referent
    if field.name == "state" and field.holder.name == "jdk/internal/foreign/MemorySessionImpl":
        # Another thread may free the memory at any safepoint, so each access must look again.
        return builder.emit(op.LOAD_FIELD, kind, [holder], Access(kind, field.offset, Ordering.FLEETING, field.name))
    immutable, ordering = not field.flags & ACC_STATIC and is_immutable(field), PLAIN
    if field.flags & ACC_VOLATILE:
        ordering = VOLATILE
        builder.forget_memory()
    value: Node | None = builder.memory.get(place) or (builder.recall(place) if immutable else None)
    if value is None:
        access = Access(field.kind, field.offset, ordering, field.name, immutable)
        value = builder.emit(op.LOAD_FIELD, kind, [holder], access)
        if kind is REFERENCE:
            builder.expose_contents(holder)
        if kind is REFERENCE and field.position != NO_POSITION:
            declare(value, builder.oracle.field_type(field))
        builder.memory[place] = value
        if immutable:
            builder.learn(place, value)
    return value


def store_field(builder: Builder, holder: Node, field: Field, value: Node) -> None:
    value = narrow(builder, value, field.kind)
    place = (field.offset, holder, None)
    is_private = holder in builder.unescaped
    if is_private and place not in builder.written and value.operation is op.CONSTANT and not value.data:
        return
    ordering = VOLATILE if field.flags & ACC_VOLATILE and not is_private else PLAIN
    access = Access(field.kind, field.offset, ordering, field.name, initializes=holder is builder.newest)
    builder.emit(op.STORE_FIELD, VOID, [holder, value], access)
    _note_store(builder, place, value)
    if ordering is VOLATILE:
        builder.forget_memory()
    elif is_immutable(field):
        builder.learn(place, value)


def _note_store(builder: Builder, place: Place, value: Node) -> None:
    alias, holder, index = place
    unescaped = builder.unescaped
    if holder in unescaped and not holder.data.is_value:
        builder.held.setdefault(holder, []).append(value)
    else:
        builder.escape([value])
    checkpoint = builder.checkpoint
    if checkpoint is not None and (holder.number <= checkpoint.last_number or holder.operation not in ALLOCATIONS):
        builder.checkpoint = None
    is_private = holder in unescaped
    if is_private:
        builder.written.add(place)
    if index is not None or not is_private:
        memory = builder.memory
        for other in [other for other in memory if other[0] == alias]:
            if other[1] is holder:
                is_apart = (
                    index is not None and other[2] is not None and index.operation is other[2].operation is op.CONSTANT
                )
            else:
                is_apart = is_private or other[1] in unescaped
            if not is_apart:
                del memory[other]
    builder.memory[place] = value


def array_length(builder: Builder, array: Node) -> Node:
    if array.operation is op.NEW_ARRAY:
        return array.inputs[0]
    if array.operation is op.OBJECT and not (builder.portable and array.data.private):
        return builder.constant(INT, array.data.length)
    return builder.pure(op.ARRAY_LENGTH, INT, [array])


def check_index(builder: Builder, array: Node, index: Node) -> None:
    check_not_null(builder, array)
    check(builder, compare(builder, "ult", index, array_length(builder, array)), Reason.RANGE)


def load_element(builder: Builder, array: Node, index: Node, kind: Kind) -> Node:
    if array.operation is op.OBJECT and index.operation is op.CONSTANT:
        known: JavaObject = array.data
        offset = ARRAY_BASE_OFFSET + (index.data << KIND_SHIFTS[kind])
        may_fold = known.stable and 0 <= index.data < known.length
        if may_fold and (folded := _read_constant(builder, known, offset, kind, True, known.private)):
            component = known.klass.component
            if component is not None and component.is_array:
                folded.data.stable = True
            return folded
    place = (-kind, array, index)
    value = builder.memory.get(place)
    if value is None:
        value = builder.memory[place] = builder.emit(op.LOAD_ELEMENT, STACK_KINDS[kind], [array, index], Access(kind))
        builder.expose_contents(array)
        if kind is REFERENCE and (klass := builder.type_of(array)[0]):
            declare(value, klass.component)
    return value


def check_store(builder: Builder, array: Node, value: Node) -> None:
    """Check that an array of references can hold a value."""
    if value is builder.null or (value.operation is op.LOAD_ELEMENT and value.inputs[0] is array):
        return
    klass, exact = builder.type_of(array)
    if klass is not None and exact and klass.component is not None:
        stored = builder.type_of(value)[0]
        if klass.component.superclass is None or (stored is not None and stored.is_subtype_of(klass.component)):
            return
    builder.guard(builder.pure(op.CAN_STORE, CONDITION, [array, value]), Reason.CAST)


def store_element(builder: Builder, array: Node, index: Node, kind: Kind, value: Node) -> None:
    builder.emit(op.STORE_ELEMENT, VOID, [array, index, value], Access(kind, initializes=array is builder.newest))
    _note_store(builder, (-kind, array, index), narrow(builder, value, kind))


def allocate(builder: Builder, klass: JavaClass, state: FrameState, length: Node | None = None) -> Node:
    inputs = [] if length is None else [length]
    node = builder.emit(op.NEW_ARRAY if inputs else op.NEW_OBJECT, REFERENCE, inputs, klass, state)
    node.klass, node.exact, node.non_null = klass, True, True
    builder.newest = node
    if klass.is_value:
        builder.graph.has_values = True
        builder.oracle.cells(klass)
    if not klass.is_reference:
        builder.unescaped.add(node)
    return node


def check_length(builder: Builder, length: Node) -> None:
    builder.guard(compare(builder, "sge", length, builder.zero), Reason.ARITHMETIC)
