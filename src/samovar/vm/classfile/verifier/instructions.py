"""What each instruction takes from the state, and what it leaves there (JVMS 4.10.1.9)."""

from __future__ import annotations

import re
from typing import NamedTuple

from samovar.lowlevel import build_time
from samovar.spec.layout import KIND_LETTERS, Kind
from samovar.spec.opcodes import Op
from samovar.vm.classfile import bytecode
from samovar.vm.classfile.constants import Tag
from samovar.vm.classfile.descriptors import dimensions_of, kind_of
from samovar.vm.classfile.format.grammar import MOST_DIMENSIONS
from samovar.vm.classfile.symbols import JAVA_LANG_OBJECT, intern, known_symbol
from samovar.vm.classfile.verifier import types
from samovar.vm.classfile.verifier.context import THROWABLE
from samovar.vm.classfile.verifier.flow import check_jumps, check_return, check_switch
from samovar.vm.classfile.verifier.members import check_field_access, check_invoke
from samovar.vm.classfile.verifier.state import BAD_LOCAL, BAD_OPERAND, State
from samovar.vm.classfile.verifier.types import INT, NULL_TYPE, PRIMITIVE_TYPES, VOID, Type, is_array, named

STRING = known_symbol("java/lang/String")
CLASS = known_symbol("java/lang/Class")
METHOD_HANDLE = known_symbol("java/lang/invoke/MethodHandle")
METHOD_TYPE = known_symbol("java/lang/invoke/MethodType")

ANY_REFERENCE = types.TOP  # As an operand in the table below.


class Effect(NamedTuple):
    """The stack effect of an instruction that needs nothing more said. VOID stands for no value."""

    is_plain: bool
    top: Type
    second: Type
    result: Type


# A pattern for opcode names, then the operands and the result in the letters of those names.
_PLAIN = {
    r"NOP|GOTO|GOTO_W": ":",
    r"ACONST_NULL": ":N",
    r"[BS]IPUSH": ":I",
    r"([ILFD])CONST_.*": r":\1",
    r"([ILFD])(ADD|SUB|MUL|DIV|REM|AND|OR|XOR)": r"\1\1:\1",
    r"([ILFD])NEG": r"\1:\1",
    r"([IL])(SHL|SHR|USHR)": r"\1I:\1",
    r"([ILFD])2([ILFD])": r"\1:\2",
    r"I2[BCS]": "I:I",
    r"([LFD])CMP[LG]?": r"\1\1:I",
    r"IF(EQ|NE|LT|GE|GT|LE)|(TABLE|LOOKUP)SWITCH": "I:",
    r"IF_([IA])CMP..": r"\1\1:",
    r"IF(NON)?NULL|MONITOR(ENTER|EXIT)": "A:",
}
_TYPES = {"I": INT, "L": types.LONG, "F": types.FLOAT, "D": types.DOUBLE, "A": ANY_REFERENCE, "N": NULL_TYPE}


@build_time
def _effect_of(op: Op) -> Effect:
    for pattern, template in _PLAIN.items():
        if found := re.fullmatch(pattern, op.name):
            operands, result = found.expand(template).split(":")
            second, top = (_TYPES.get(letter, VOID) for letter in operands.rjust(2))
            return Effect(True, top, second, _TYPES.get(result, VOID))
    return Effect(False, VOID, VOID, VOID)


_EFFECTS = tuple(_effect_of(op) for op in Op)


def check_instruction(state: State, op: Op) -> None:
    effect = _EFFECTS[op]
    if effect.is_plain:
        _pop_operand(state, effect.top)
        _pop_operand(state, effect.second)
        if effect.result != VOID:
            state.push(effect.result)
        if op == Op.TABLESWITCH or op == Op.LOOKUPSWITCH:
            check_switch(state)
        check_jumps(state)
    elif Op.ILOAD <= op <= Op.ALOAD_3:
        _check_load(state, bytecode.load_at(state.code, state.bci))
    elif Op.ISTORE <= op <= Op.ASTORE_3:
        access = bytecode.store_at(state.code, state.bci)
        is_reference = access.kind == Kind.REFERENCE
        state.store(access.local, state.pop_reference() if is_reference else state.pop(PRIMITIVE_TYPES[access.kind]))
    elif Op.IALOAD <= op <= Op.SALOAD:
        state.push(_pop_element(state, bytecode.FAMILY_KINDS[op - Op.IALOAD]))
    elif Op.IASTORE <= op <= Op.SASTORE:
        kind = bytecode.FAMILY_KINDS[op - Op.IASTORE]
        state.pop(named(JAVA_LANG_OBJECT) if kind == Kind.REFERENCE else PRIMITIVE_TYPES[kind])
        _pop_element(state, kind)
    elif Op.POP <= op <= Op.SWAP:
        _check_shuffle(state, op)
    elif Op.IRETURN <= op <= Op.RETURN:
        check_return(state, op)
    elif Op.GETSTATIC <= op <= Op.PUTFIELD:
        check_field_access(state, op, _pool_operand(state))
    elif bytecode.is_invoke(op):
        check_invoke(state, op, _pool_operand(state))
    else:
        _check_other(state, op)


def _check_other(state: State, op: Op) -> None:
    match op:
        case Op.LDC | Op.LDC_W | Op.LDC2_W:
            constant = _constant_type(state, _pool_operand(state))
            if types.is_wide(constant) != (op == Op.LDC2_W):
                raise state.bad_entry(_pool_operand(state))
            state.push(constant)
        case Op.IINC:
            state.check_primitive_local(bytecode.local_operand(state.code, state.bci), INT)
        case Op.NEW:
            state.require(not is_array(state.class_type(_pool_operand(state))), "Illegal new instruction")
            state.push(types.uninitialized(state.bci))
        case Op.NEWARRAY | Op.ANEWARRAY | Op.MULTIANEWARRAY:
            array = _created_array(state, op)
            for _ in range(state.code[state.bci + 3] if op == Op.MULTIANEWARRAY else 1):
                state.pop(INT)
            state.push(array)
        case Op.ARRAYLENGTH:
            array = state.pop_reference()
            state.require(array == NULL_TYPE or is_array(array), f"{BAD_OPERAND} in arraylength")
            state.push(INT)
        case Op.ATHROW:
            state.pop(named(THROWABLE))
        case Op.CHECKCAST | Op.INSTANCEOF:
            wanted = state.class_type(_pool_operand(state))
            state.pop(named(JAVA_LANG_OBJECT))
            state.push(wanted if op == Op.CHECKCAST else INT)
        case _:
            raise state.error(f"Bad instruction: {int(op):x}")


def _pool_operand(state: State) -> int:
    return bytecode.pool_operand(state.code, state.bci)


def _pop_operand(state: State, wanted: Type) -> None:
    if wanted == ANY_REFERENCE:
        state.pop_reference()
    elif wanted != VOID:
        state.pop(wanted)


def _check_load(state: State, access: bytecode.LocalAccess) -> None:
    value = state.local(access.local)
    if access.kind != Kind.REFERENCE:
        state.check_primitive_local(access.local, PRIMITIVE_TYPES[access.kind])
    elif not types.is_reference(value):
        raise state.mismatch(BAD_LOCAL, "reference type", access.local)
    state.push(value)


def _pop_element(state: State, kind: Kind) -> Type:
    """Pop an index and an array of this kind, and return the type of its elements."""
    state.pop(INT)
    array = state.pop_reference()
    if array == NULL_TYPE:
        return NULL_TYPE if kind == Kind.REFERENCE else PRIMITIVE_TYPES[kind]
    actual = kind_of(types.component_descriptor(array)) if is_array(array) else Kind.VOID
    if actual != kind and not (actual == Kind.BOOLEAN and kind == Kind.BYTE):
        raise state.mismatch(BAD_OPERAND, "the instruction's array type")
    return types.type_of(types.component_descriptor(array))


def _check_shuffle(state: State, op: Op) -> None:
    """`pop`, `dup` and `swap` move groups of one or two words, and may not split a long or a double."""
    if op == Op.POP or op == Op.POP2:
        _check_group(state, 0, op - Op.POP + 1)
        state.depth -= op - Op.POP + 1
        return
    moved = 2 if Op.DUP2 <= op <= Op.DUP2_X2 else 1
    passed = 1 if op == Op.SWAP else op - (Op.DUP if moved == 1 else Op.DUP2)
    _check_group(state, 0, moved)
    _check_group(state, moved, passed)
    stack = state.stack + (state.depth - moved - passed)
    if op == Op.SWAP:
        stack[0], stack[1] = stack[1], stack[0]
        return
    for index in range(moved):
        state.push_word(stack[passed + index])
    for index in reversed(range(passed)):
        stack[moved + index] = stack[index]
    for index in range(moved):
        stack[index] = stack[moved + passed + index]


def _check_group(state: State, above: int, size: int) -> None:
    state.require(state.depth >= above + size, "Operand stack underflow")
    group = state.stack + (state.depth - above - size)
    if not (size == 2 and types.is_wide(group[0])):
        for index in reversed(range(size)):
            if not types.is_narrow(group[index]):
                state.depth -= above + size - index
                raise state.mismatch(BAD_OPERAND, "category1 type")


def _constant_type(state: State, index: int) -> Type:
    match state.pool.tag_at(index) if index < state.pool.count else Tag.UNUSABLE:
        case Tag.INTEGER:
            return INT
        case Tag.FLOAT:
            return types.FLOAT
        case Tag.LONG:
            return types.LONG
        case Tag.DOUBLE:
            return types.DOUBLE
        case Tag.STRING:
            return named(STRING)
        case Tag.CLASS:
            return named(CLASS)
        case Tag.METHOD_HANDLE:
            return named(METHOD_HANDLE)
        case Tag.METHOD_TYPE:
            return named(METHOD_TYPE)
        case Tag.DYNAMIC:
            return state.member_types(index)[0]
        case _:
            raise state.bad_entry(index)


def _created_array(state: State, op: Op) -> Type:
    if op == Op.NEWARRAY:
        kind = state.code[state.bci + 1]
        state.require(Kind.BOOLEAN <= kind <= Kind.LONG, "Illegal newarray instruction")
        return named(intern(f"[{KIND_LETTERS[kind]}"))
    operand = state.class_type(_pool_operand(state))
    dimensions = dimensions_of(types.name_of(operand).text)
    if op == Op.ANEWARRAY:
        state.require(dimensions < MOST_DIMENSIONS, "Illegal anewarray instruction, array has more than 255 dimensions")
        return types.array_of(operand)
    state.require(0 < state.code[state.bci + 3] <= dimensions, "Illegal dimension in multianewarray instruction")
    return operand
