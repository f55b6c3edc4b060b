"""Checking that the state fits wherever control may go: branch targets, handlers and the caller."""

from __future__ import annotations

from samovar.lowlevel import align_up, local_array
from samovar.spec.layout import Kind
from samovar.spec.opcodes import Op
from samovar.vm.classfile.bytecode import FAMILY_KINDS, case_count, case_key, jump_targets
from samovar.vm.classfile.verifier.context import THROWABLE
from samovar.vm.classfile.verifier.state import State
from samovar.vm.classfile.verifier.types import PRIMITIVE_TYPES, VOID, Type, describe, named
from samovar.vm.classfile.versions import JAVA_7


def check_jumps(state: State) -> None:
    for target in jump_targets(state.code, state.bci):
        state.check_flow(target, state.stack, state.depth, "Inconsistent stackmap frames at branch target")


def check_switch(state: State) -> None:
    code, bci = state.code, state.bci
    if state.file.major_version < JAVA_7:
        for position in range(bci + 1, align_up(bci + 1, 4)):
            state.require(code[position] == 0, "Nonzero padding byte in lookupswitch or tableswitch")
    for case in range(1, case_count(code, bci)):
        state.require(case_key(code, bci, case - 1) < case_key(code, bci, case), "Bad lookupswitch instruction")


def check_throws(state: State) -> None:
    """Check the locals against every handler that covers this instruction."""
    caught = local_array(Type, 1)
    for handler in state.method.handlers():
        if handler.start <= state.bci < handler.end:
            caught[0] = state.class_type(handler.catch_index) if handler.catch_index else named(THROWABLE)
            state.check_flow(handler.target, caught, 1, "Stack map does not match the one at exception handler")
    state.locals_changed = False


def check_return(state: State, op: Op) -> None:
    if op == Op.RETURN:
        state.require(state.result_type == VOID, "Method expects a return value")
        unfinished = state.method.is_constructor and state.this_uninitialized
        state.require(not unfinished, "Constructor must call super() or this() before return")
        return
    kind = FAMILY_KINDS[op - Op.IRETURN]
    value = state.pop_reference() if kind == Kind.REFERENCE else state.pop(PRIMITIVE_TYPES[kind])
    if state.result_type == VOID:
        raise state.mismatch("Method does not expect a return value", "top (from method signature)")
    if not state.is_assignable(value, state.result_type):
        raise state.mismatch("Bad return type", f"{describe(state.result_type)} (from method signature)")
