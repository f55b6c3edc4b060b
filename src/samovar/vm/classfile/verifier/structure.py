"""Finding where instructions start, and checking that the method's tables point only there."""

from __future__ import annotations

from samovar.lowlevel import align_up
from samovar.spec.opcodes import Op
from samovar.vm.classfile.attributes import LOCAL_VARIABLE_TABLE, attributes_in
from samovar.vm.classfile.bytecode import case_count, next_bci
from samovar.vm.classfile.constants import u2_at
from samovar.vm.classfile.format.members import VARIABLE_SIZE
from samovar.vm.classfile.verifier.context import THROWABLE
from samovar.vm.classfile.verifier.state import Mark, State
from samovar.vm.classfile.verifier.types import named


def mark_instructions(state: State) -> None:
    """Afterwards every instruction is known to be whole, so bytecode.py can decode it."""
    state.bci = 0
    while state.bci < state.method.code_length:
        state.require(_has_length(state, state.bci), "Bad instruction")
        following = next_bci(state.code, state.bci)
        state.require(following <= state.method.code_length, "Bad instruction")
        state.marks[state.bci] = Mark.INSTRUCTION
        state.bci = following


def _has_length(state: State, bci: int) -> bool:
    code = state.code
    length = state.method.code_length
    if code[bci] == Op.TABLESWITCH:
        return align_up(bci + 1, 4) + 12 <= length and case_count(code, bci) > 0
    if code[bci] == Op.LOOKUPSWITCH:
        return align_up(bci + 1, 4) + 8 <= length and case_count(code, bci) >= 0
    if code[bci] == Op.WIDE:
        op = code[bci + 1] if bci + 1 < length else 0
        return Op.ILOAD <= op <= Op.ALOAD or Op.ISTORE <= op <= Op.ASTORE or op == Op.IINC or op == Op.RET
    return code[bci] <= Op.JSR_W


def check_handlers(state: State) -> None:
    for handler in state.method.handlers():
        if not state.starts_instruction(handler.start):
            raise state.format_error(f"Illegal exception table start_pc {handler.start}")
        if not _ends_instruction(state, handler.end):
            raise state.format_error(f"Illegal exception table end_pc {handler.end}")
        if not state.starts_instruction(handler.target):
            raise state.format_error(f"Illegal exception table handler_pc {handler.target}")
        if handler.catch_index and not state.is_assignable(state.class_type(handler.catch_index), named(THROWABLE)):
            state.bci = handler.target
            raise state.error(f"Catch type is not a subclass of Throwable in exception handler {handler.target}")
        state.marks[handler.start] |= Mark.TRY_START


def check_variable_ranges(state: State) -> None:
    for name, body in attributes_in(state.pool, state.method.code_attributes):
        if name is LOCAL_VARIABLE_TABLE:
            for offset in range(2, len(body), VARIABLE_SIZE):
                start, length = u2_at(body.start + offset), u2_at(body.start + offset + 2)
                if not state.starts_instruction(start):
                    raise state.format_error(f"Illegal local variable table start_pc {start}")
                if not _ends_instruction(state, start + length):
                    raise state.format_error(f"Illegal local variable table length {length}")


def _ends_instruction(state: State, bci: int) -> bool:
    return bci == state.method.code_length or state.starts_instruction(bci)
