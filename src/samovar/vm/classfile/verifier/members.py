"""The instructions that use a field or call a method."""

from __future__ import annotations

from samovar.lowlevel import Ptr
from samovar.spec.opcodes import Op
from samovar.vm.classfile.constants import Tag, u2_at
from samovar.vm.classfile.descriptors import signature_of
from samovar.vm.classfile.symbols import INIT, JAVA_LANG_OBJECT
from samovar.vm.classfile.verifier import strict_fields
from samovar.vm.classfile.verifier.flow import check_throws
from samovar.vm.classfile.verifier.state import State
from samovar.vm.classfile.verifier.types import (
    UNINITIALIZED_THIS,
    VOID,
    Type,
    creation_of,
    describe,
    is_array,
    is_uninitialized,
    name_of,
    named,
)
from samovar.vm.classfile.versions import JAVA_8
from samovar.vm.exceptions import Thrown
from samovar.vm.linking.lookup import find_field


def check_field_access(state: State, op: Op, index: int) -> None:
    state.expect(index, Tag.FIELD)
    owner = state.class_type(state.pool.member_class_index(index))
    field_type = state.member_types(index)[0]
    if op == Op.GETSTATIC:
        state.push(field_type)
    elif op == Op.PUTSTATIC:
        state.pop(field_type)
    elif is_array(owner):
        raise state.error(f"Expecting reference to class in class {state.klass} at constant pool index {index}")
    elif op == Op.GETFIELD:
        state.check_protected(owner, index, state.pop(owner), "data in getfield")
        state.push(field_type)
    else:
        state.pop(field_type)
        _check_put_receiver(state, owner, index)


def _check_put_receiver(state: State, owner: Type, index: int) -> None:
    """A constructor may set its own class's fields before it calls another."""
    receiver = state.pop_word()
    file = state.file
    field = file.declared_field(state.pool.member_name_at(index), state.pool.member_descriptor_at(index))
    if field is not None:
        if receiver == UNINITIALIZED_THIS and owner == state.this_type:
            state.unset = strict_fields.without(file, state.unset, field)
            return
        is_frozen = field.is_strict and field.is_final
        if is_frozen and find_field(state.load(name_of(owner)), field.name, field.descriptor) is field:
            raise state.error(f"Strict final field {field.name} is set after super()")
    if not state.is_assignable(receiver, owner):
        raise state.mismatch(
            "Bad type on operand stack in putfield",
            f"{describe(owner)} (constant pool {index})",
        )
    state.check_protected(owner, index, receiver, "data in putfield")


def check_invoke(state: State, op: Op, index: int) -> None:
    _check_operands(state, op, index)
    name = state.pool.member_name_at(index)
    owner = VOID if op == Op.INVOKEDYNAMIC else state.class_type(state.pool.member_class_index(index))
    if name.text.startswith("<"):
        state.require(op == Op.INVOKESPECIAL and name is INIT, "Illegal call to internal method")
    elif op == Op.INVOKESPECIAL:
        _check_special_owner(state, owner)
    types = state.member_types(index)
    result = types[len(types) - 1]
    for parameter in reversed(types[: len(types) - 1]):
        state.pop(parameter)
    if name is INIT:
        _check_construction(state, owner, index)
        state.require(result == VOID, "Return type must be void in <init> method")
    elif op == Op.INVOKESPECIAL:
        state.pop(state.this_type)
    elif op == Op.INVOKEINTERFACE:
        state.pop(owner)
    elif op == Op.INVOKEVIRTUAL:
        state.check_protected(owner, index, state.pop(owner), "data in invokevirtual")
    if result != VOID:
        state.push(result)


def _check_operands(state: State, op: Op, index: int) -> None:
    extra = state.code + state.bci + 3
    if op == Op.INVOKEINTERFACE:
        state.expect(index, Tag.INTERFACE_METHOD)
        slots = signature_of(state.pool.member_descriptor_at(index)).slot_count + 1
        state.require(extra[0] == slots, "Inconsistent args count operand in invokeinterface")
        state.require(extra[1] == 0, "Fourth operand byte of invokeinterface must be zero")
    elif op == Op.INVOKEDYNAMIC:
        state.expect(index, Tag.INVOKE_DYNAMIC)
        state.require(u2_at(extra) == 0, "Third and fourth operand bytes of invokedynamic must be zero")
    else:
        may_name_interface = op != Op.INVOKEVIRTUAL and state.file.major_version >= JAVA_8
        if not (may_name_interface and state.pool.has(index, Tag.INTERFACE_METHOD)):
            state.expect(index, Tag.METHOD)


def _is_this_or_super(state: State, owner: Type) -> bool:
    return owner == state.this_type or name_of(owner) is state.file.super_name


def _check_special_owner(state: State, owner: Type) -> None:
    if _is_this_or_super(state, owner) or any(named(direct.name) == owner for direct in state.klass.interfaces):
        return
    if not state.is_assignable(state.this_type, owner):
        raise state.error("Bad invokespecial instruction: current class isn't assignable to reference class.")
    if name_of(owner) is not JAVA_LANG_OBJECT and state.load(name_of(owner)).is_interface:
        raise state.error(
            "Bad invokespecial instruction: interface method to invoke is not in a direct superinterface."
        )


def _check_construction(state: State, owner: Type, index: int) -> None:
    """A handler sees the object either before or after, since a constructor that throws may have done any part."""
    receiver = state.pop_reference()
    if not is_uninitialized(receiver):
        raise state.mismatch("Bad operand type when invoking <init>", "an uninitialized object")
    if receiver == UNINITIALIZED_THIS:
        if not _is_this_or_super(state, owner):
            raise _wrong_class(state, "Bad <init> method call", owner, state.this_type)
        unset = strict_fields.first_outside(state.file, state.unset, Ptr[bool].null())
        if unset is not None and owner != state.this_type:
            raise state.error(f"Strict field {unset.name} is not set before super()")
        check_throws(state)
        state.initialize(receiver, state.this_type)
        check_throws(state)
        state.this_uninitialized = False
        state.unset = Ptr[bool].null()
    else:
        created = state.class_type(u2_at(state.code + creation_of(receiver) + 1))
        if created != owner:
            raise _wrong_class(state, "Call to wrong <init> method", created, owner)
        if not state.may_use(owner, index, created):
            raise _wrong_class(state, "Bad access to protected <init> method", created, state.this_type)
        check_throws(state)
        state.initialize(receiver, created)


def _wrong_class(state: State, problem: str, actual: Type, wanted: Type) -> Thrown:
    return state.error(problem, f"Type {describe(actual)} is not assignable to {describe(wanted)}")
