"""Decoding the instructions of a method whose code is known to be well formed."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from samovar.lowlevel import Address, align_up, i8, i16, i32, inline
from samovar.spec.layout import Kind
from samovar.spec.opcodes import LENGTHS, Op
from samovar.vm.classfile.constants import u2_at, u4_at

# The order in which a family of opcodes, such as the loads or the returns, lists its types.
FAMILY_KINDS = (Kind.INT, Kind.LONG, Kind.FLOAT, Kind.DOUBLE, Kind.REFERENCE, Kind.BYTE, Kind.CHAR, Kind.SHORT)
SHORT_FORMS = 4  # Locals 0 to 3 have opcodes of their own.


class LocalAccess(NamedTuple):
    kind: Kind  # VOID if the instruction is not the kind of access that was asked about.
    local: int


@inline
def s4_at(position: Address) -> int:
    return i32(u4_at(position))


@inline
def operation_at(code: Address, bci: int) -> Op:
    """The opcode, or the one that `wide` modifies."""
    return Op(code[bci + 1] if code[bci] == Op.WIDE else code[bci])


@inline
def local_operand(code: Address, bci: int) -> int:
    return u2_at(code + bci + 2) if code[bci] == Op.WIDE else code[bci + 1]


@inline
def increment_at(code: Address, bci: int) -> int:
    return i16(u2_at(code + bci + 4)) if code[bci] == Op.WIDE else i8(code[bci + 2])


@inline
def pool_operand(code: Address, bci: int) -> int:
    return code[bci + 1] if code[bci] == Op.LDC else u2_at(code + bci + 1)


@inline
def _local_access(code: Address, bci: int, first: Op, first_short: Op) -> LocalAccess:
    families = Op.ALOAD - Op.ILOAD + 1
    op = operation_at(code, bci)
    if first <= op < first + families:
        return LocalAccess(FAMILY_KINDS[op - first], local_operand(code, bci))
    if first_short <= op < first_short + families * SHORT_FORMS:
        return LocalAccess(FAMILY_KINDS[(op - first_short) // SHORT_FORMS], (op - first_short) % SHORT_FORMS)
    return LocalAccess(Kind.VOID, 0)


@inline
def load_at(code: Address, bci: int) -> LocalAccess:
    return _local_access(code, bci, Op.ILOAD, Op.ILOAD_0)


@inline
def store_at(code: Address, bci: int) -> LocalAccess:
    return _local_access(code, bci, Op.ISTORE, Op.ISTORE_0)


@inline
def _switch_table(code: Address, bci: int) -> Address:
    return code + align_up(bci + 1, 4)


def case_count(code: Address, bci: int) -> int:
    table = _switch_table(code, bci)
    return s4_at(table + 8) - s4_at(table + 4) + 1 if code[bci] == Op.TABLESWITCH else s4_at(table + 4)


def case_key(code: Address, bci: int, case: int) -> int:
    table = _switch_table(code, bci)
    return s4_at(table + 4) + case if code[bci] == Op.TABLESWITCH else s4_at(table + 8 + 8 * case)


@inline
def _case_size(code: Address, bci: int) -> int:
    return 4 if code[bci] == Op.TABLESWITCH else 8


@inline
def next_bci(code: Address, bci: int) -> int:
    op = code[bci]
    if LENGTHS[op] != 0:
        return bci + LENGTHS[op]
    if op == Op.WIDE:
        return bci + (6 if code[bci + 1] == Op.IINC else 4)
    header = 12 if op == Op.TABLESWITCH else 8
    return align_up(bci + 1, 4) + header + _case_size(code, bci) * case_count(code, bci)


@inline
def jump_count(code: Address, bci: int) -> int:
    op = code[bci]
    if Op.IFEQ <= op <= Op.JSR or op >= Op.IFNULL:
        return 1
    return 1 + case_count(code, bci) if op == Op.TABLESWITCH or op == Op.LOOKUPSWITCH else 0


def jump_target(code: Address, bci: int, position: int) -> int:
    """Where the instruction may jump. A switch lists its default and then its cases."""
    match Op(code[bci]):
        case Op.TABLESWITCH | Op.LOOKUPSWITCH:
            offset = 12 + _case_size(code, bci) * (position - 1) if position else 0
            return bci + s4_at(_switch_table(code, bci) + offset)
        case Op.GOTO_W | Op.JSR_W:
            return bci + s4_at(code + bci + 1)
        case _:
            return bci + i16(u2_at(code + bci + 1))


def jump_targets(code: Address, bci: int) -> Iterator[int]:
    for position in range(jump_count(code, bci)):
        yield jump_target(code, bci, position)


@inline
def falls_through(op: Op) -> bool:
    """Whether the next instruction may follow at once. After `jsr` it does not."""
    return not (Op.GOTO <= op <= Op.RETURN or op == Op.ATHROW or op >= Op.GOTO_W)


@inline
def is_invoke(op: int) -> bool:
    return Op.INVOKEVIRTUAL <= op <= Op.INVOKEDYNAMIC
