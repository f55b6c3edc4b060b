"""The instructions that use the constant pool, objects and arrays. What is unresolved is left to the interpreter."""

from typing import TypeVar

from samovar.compiler.bytecode.instructions import Instruction
from samovar.compiler.graph import operations as op
from samovar.compiler.graph.entities import JavaClass
from samovar.compiler.graph.nodes import CONDITION, INT, REFERENCE, VOID, Node
from samovar.compiler.oracle import Field
from samovar.compiler.parser import arithmetic, control, flat, memory, types, values
from samovar.compiler.parser.builder import Builder, PathEnds
from samovar.compiler.parser.scope import Parse, Scope
from samovar.spec.layout import KIND_SLOTS, Kind
from samovar.spec.modifiers import ACC_ABSTRACT, ACC_FINAL
from samovar.spec.questions import MemberTrait
from samovar.spec.traps import Reason

T = TypeVar("T")

FLAT, NULL_RESTRICTED = int(MemberTrait.FLAT), int(MemberTrait.NULL_RESTRICTED)
HANDLE_PACKAGES = ("java/lang/invoke/", "java/lang/foreign/")
FREQUENT = 0.5  # Runs of a block for each run of the method.
CELL_LOADS = (op.LOAD_CELL, op.UNPACK)  # They have no type until they are read as a field.


def resolved(scope: Scope, answer: T | None) -> T:
    if answer is None:
        scope.builder.trap(Reason.UNRESOLVED)
    return answer


def _is_settled(builder: Builder, klass: JavaClass) -> bool:
    """Whether code may assume that a class is initialized. Saved code is installed before a late one will be."""
    return not (builder.portable and builder.oracle.is_late(klass)) and builder.oracle.is_initialized(klass)


def require_initialized(scope: Scope, klass: JavaClass) -> None:
    """A late class is tested as the code runs. So is one whose initializer is running, which may itself be hot."""
    builder = scope.builder
    if _is_settled(builder, klass):
        return
    if not (builder.portable and builder.oracle.is_late(klass)):
        if not builder.oracle.is_initializing(klass):
            builder.trap(Reason.UNRESOLVED)
        builder.graph.can_improve = not builder.graph.is_thorough
    may_use = builder.pure(op.MAY_USE, CONDITION, [builder.klass(klass)])
    builder.speculate(arithmetic.decided(builder, may_use), Reason.CAST)


def _class(scope: Scope, index: int) -> JavaClass:
    return resolved(scope, scope.builder.oracle.klass(scope.method.holder, index))


def _field(scope: Scope, index: int) -> Field:
    return resolved(scope, scope.builder.oracle.field(scope.method, index, scope.instruction.opcode))


def load_constant(scope: Scope, index: int) -> None:
    value = resolved(scope, scope.builder.oracle.constant(scope.method.holder, index))
    scope.push(memory.constant_of(scope.builder, value))


def _statics(scope: Scope, field: Field) -> Node:
    require_initialized(scope, field.holder)
    return scope.builder.object(scope.builder.oracle.mirror(field.holder))


def _is_worth_waiting_for(scope: Scope, field: Field) -> bool:
    """Whether saved code should wait even for a late class. A handle or a layout is many times faster as a constant."""
    builder = scope.builder
    if not builder.portable or field.kind is not REFERENCE or not field.flags & ACC_FINAL:
        return False
    if not scope.method.traits & MemberTrait.LAMBDA_FORM:
        is_frequent = builder.block.frequency >= FREQUENT and builder.oracle.is_late(field.holder)
        declared = builder.oracle.field_type(field) if is_frequent else None
        if declared is None or not declared.name.startswith(HANDLE_PACKAGES):
            return False
    return builder.oracle.is_initialized(field.holder)


def get_static(scope: Scope, index: int) -> None:
    builder, field = scope.builder, _field(scope, index)
    is_settled = _is_settled(builder, field.holder) or _is_worth_waiting_for(scope, field)
    statics = builder.object(builder.oracle.mirror(field.holder)) if is_settled else _statics(scope, field)
    scope.push(memory.load_field(builder, statics, field, is_settled))


def _check_stored(scope: Scope, field: Field) -> None:
    if field.traits & NULL_RESTRICTED and field.kind is REFERENCE:
        types.check_not_null(scope.builder, scope.stack[-1])
    elif field.holder.is_reference and field.name == "referent":
        values.require_identity(scope.builder, scope.stack[-1])


def put_static(scope: Scope, index: int) -> None:
    field = _field(scope, index)
    holder = _statics(scope, field)
    _check_stored(scope, field)
    memory.store_field(scope.builder, holder, field, scope.pop())


def get_field(scope: Scope, index: int) -> None:
    field = _field(scope, index)
    types.check_not_null(scope.builder, scope.stack[-1])
    builder, holder = scope.builder, scope.stack[-1]
    if field.traits & FLAT:
        scope.stack[-1] = flat.load(scope, builder.oracle.flat(field.holder, field.position), [holder], field)
        return
    scope.push(memory.load_field(builder, scope.stack.pop(), field))
    if field.holder.is_value and field.kind is REFERENCE and scope.stack[-1].operation in CELL_LOADS:
        types.declare(scope.stack[-1], builder.oracle.field_type(field))


def put_field(scope: Scope, index: int) -> None:
    field = _field(scope, index)
    holder = scope.stack[-1 - KIND_SLOTS[field.kind]]
    types.check_not_null(scope.builder, holder)
    _check_stored(scope, field)
    if field.traits & FLAT:
        flat.store(scope, scope.builder.oracle.flat(field.holder, field.position), [holder], scope.pop(), field)
    else:
        memory.store_field(scope.builder, holder, field, scope.pop())
    scope.stack.pop()
    if (field.flags & ACC_FINAL or field.traits & memory.STABLE) and holder is scope.receiver:
        scope.published = holder


def load_element(kind: Kind) -> Parse:
    def parse(scope: Scope, _: None) -> None:
        array, index = scope.stack[-2:]
        memory.check_index(scope.builder, array, index)
        if kind is REFERENCE and values.may_be_flat(scope.builder, array):
            element = values.load_element(scope, array, index)
        else:
            element = memory.load_element(scope.builder, array, index, kind)
        del scope.stack[-2:]
        scope.push(element)

    return parse


def store_element(kind: Kind) -> Parse:
    slots = 2 + KIND_SLOTS[kind]

    def parse(scope: Scope, _: None) -> None:
        builder = scope.builder
        array, index, value = scope.stack[-slots:][:3]
        memory.check_index(builder, array, index)
        if kind is REFERENCE:
            _speculate_on_array_class(scope, array)
        if kind is REFERENCE and values.may_be_flat(builder, array):
            values.store_element(scope, array, index, value)
        else:
            if kind is REFERENCE:
                memory.check_store(builder, array, value)
            elif kind is Kind.BYTE:
                value = _as_byte_or_boolean(builder, array, value)
            memory.store_element(builder, array, index, kind, value)
        del scope.stack[-slots:]

    return parse


def _speculate_on_array_class(scope: Scope, array: Node) -> None:
    """An array nearly always has the very class that it was declared with, and then a store needs no subtype test."""
    builder, value = scope.builder, scope.stack[-1]
    klass, exact = builder.type_of(array)
    if klass is None or klass.component is None or exact or value is builder.null:
        return
    stored = builder.type_of(value)[0]
    fits = klass.component.superclass is None or (stored is not None and stored.is_subtype_of(klass.component))
    # Library code stores into arrays of any class through Object[], unless it made them itself.
    is_own = klass.component.superclass is not None or array.operation is op.LOAD_FIELD
    if fits and is_own and not scope.has_trapped(Reason.RECEIVER):
        builder.speculate(types.has_type(builder, array, klass, exact=True), Reason.RECEIVER)


def _as_byte_or_boolean(builder: Builder, array: Node, value: Node) -> Node:
    """One instruction stores to both kinds of array, and only the lowest bit to one of booleans."""
    klass = builder.type_of(array)[0]
    if klass is not None and klass.element_kind is Kind.BYTE:
        return value
    bit = arithmetic.narrow(builder, value, Kind.BOOLEAN)
    if bit is value:
        return value
    return arithmetic.select(
        builder, types.has_type(builder, array, builder.oracle.well_known(Kind.BOOLEAN)), bit, value
    )


def array_length(scope: Scope, _: None) -> None:
    types.check_not_null(scope.builder, scope.stack[-1])
    scope.push(memory.array_length(scope.builder, scope.stack.pop()))


def new_object(scope: Scope, index: int) -> None:
    klass = _class(scope, index)
    if klass.flags & ACC_ABSTRACT or klass.is_interface:
        scope.builder.trap(Reason.CAST)
    require_initialized(scope, klass)
    scope.push(memory.allocate(scope.builder, klass, scope.state_during()))


def _new_array(scope: Scope, klass: JavaClass) -> None:
    memory.check_length(scope.builder, scope.stack[-1])
    length = scope.stack.pop()
    scope.push(memory.allocate(scope.builder, klass, scope.state_during(), length))


def new_primitive_array(scope: Scope, kind: int) -> None:
    _new_array(scope, scope.builder.oracle.well_known(Kind(kind)))


def new_reference_array(scope: Scope, index: int) -> None:
    _new_array(scope, resolved(scope, scope.builder.oracle.array_class(_class(scope, index))))


def new_multi_array(scope: Scope, operand: tuple[int, int]) -> None:
    builder = scope.builder
    index, dimensions = operand
    klass = _class(scope, index)
    ints = builder.oracle.well_known(INT)
    lengths = memory.allocate(builder, ints, scope.state_before(), builder.constant(INT, dimensions))
    for position, length in enumerate(scope.stack[-dimensions:]):
        memory.store_element(builder, lengths, builder.constant(INT, position), INT, length)
    del scope.stack[-dimensions:]
    array = builder.emit(op.NEW_MULTI_ARRAY, REFERENCE, [lengths], klass, scope.state_during())
    array.klass, array.exact, array.non_null = klass, True, True
    builder.newest = None
    scope.push(array)


def _speculate_on_operand(scope: Scope, klass: JavaClass) -> None:
    """Make a type test cheap: guard against null if none was seen, and for an interface's only class."""
    builder, value = scope.builder, scope.stack[-1]
    if value is builder.null or scope.has_trapped(Reason.RECEIVER):
        return
    seen = scope.profile.types(scope.instruction.bci)
    if not control.is_one_way(builder, seen.nulls, seen.total):
        return
    builder.guard(arithmetic.compare(builder, "ne", value, builder.null), Reason.RECEIVER)
    if klass.is_interface and len(seen.rows) == 1 and types.known_outcome(builder, value, klass) is None:
        matches = types.has_type(builder, value, seen.rows[0][1], exact=True)
        if matches is not builder.false:
            builder.guard(matches, Reason.RECEIVER)


def check_cast(scope: Scope, index: int) -> None:
    builder, value = scope.builder, scope.stack[-1]
    klass = builder.oracle.klass(scope.method.holder, index)
    if klass is None:
        builder.guard(types.is_null(builder, value), Reason.UNRESOLVED)
    elif types.known_outcome(builder, value, klass) is not builder.true:
        _speculate_on_operand(scope, klass)
        types.cast(builder, value, klass)


def instance_of(scope: Scope, operand: tuple[int, Instruction | None]) -> None:
    builder, value = scope.builder, scope.stack[-1]
    index, jump = operand
    klass = builder.oracle.klass(scope.method.holder, index)
    if klass is None:
        builder.guard(types.is_null(builder, value), Reason.UNRESOLVED)
    else:
        _speculate_on_operand(scope, klass)
    if jump is not None:
        control.branch_on_type(scope, jump, lambda: types.has_type(builder, value, klass) if klass else builder.false)
        raise PathEnds
    scope.stack[-1] = types.instance_of(builder, value, klass) if klass else builder.zero


def enter_monitor(scope: Scope, _: None) -> None:
    types.check_not_null(scope.builder, scope.stack[-1])
    values.require_identity(scope.builder, scope.stack[-1])
    scope.builder.emit(op.LOCK, VOID, [scope.stack.pop()], None, scope.state_during())
    scope.builder.note_effect()


def exit_monitor(scope: Scope, _: None) -> None:
    types.check_not_null(scope.builder, scope.stack[-1])
    state = scope.state_before()
    scope.builder.emit(op.UNLOCK, VOID, [scope.stack.pop()], None, state)
    scope.builder.checkpoint = scope.builder.newest = None
