"""Which instruction pushed each slot of the operand stack, found by a forward pass over a method's bytecode.

The pass stops on reaching the instruction in question. Everything lies in scratch memory.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from samovar.lowlevel import Ptr, Struct, build_time, copy_bytes, i32, scratch, scratch_array, size_of, u64
from samovar.spec.layout import KIND_SLOTS, Kind
from samovar.spec.opcodes import Op
from samovar.vm.classfile.bytecode import (
    falls_through,
    is_invoke,
    jump_targets,
    next_bci,
    operation_at,
    pool_operand,
    store_at,
)
from samovar.vm.classfile.descriptors import kind_of, signature_of
from samovar.vm.classfile.members import Method

UNKNOWN = -1
TRACKED_LOCALS = 64


class Effect(NamedTuple):
    """In slots."""

    popped: int
    pushed: int


# A pattern for opcode names, then the operands and the result in the letters of those names.
EFFECTS_BY_PATTERN = {
    r"([ILFDA])(CONST_.*|LOAD|LOAD_.)": r":\1",
    r"[BS]IPUSH|LDC|LDC_W|NEW|JSR|JSR_W": ":I",
    r"LDC2_W": ":L",
    r"([ILFDA])(STORE|STORE_.)": r"\1:",
    r"(.)ALOAD": r"AI:\1",
    r"(.)ASTORE": r"AI\1:",
    r"(.)(ADD|SUB|MUL|DIV|REM|AND|OR|XOR)": r"\1\1:\1",
    r"(.)NEG": r"\1:\1",
    r"(.)U?SH[LR]": r"\1I:\1",
    r"([ILFD])2(.)": r"\1:\2",
    r"(.)CMP[LG]?": r"\1\1:I",
    r"IF_.*|POP2": "II:",
    r"IF.*|POP|.*SWITCH|MONITOR.*": "I:",
    r"A?NEWARRAY|ARRAYLENGTH|INSTANCEOF": "I:I",
}


@build_time
def effect_of(op: Op) -> Effect:
    for pattern, template in EFFECTS_BY_PATTERN.items():
        if found := re.fullmatch(pattern, op.name):
            sides = found.expand(template).split(":")
            return Effect(*(sum(2 if letter in "LD" else 1 for letter in side) for side in sides))
    return Effect(0, 0)


EFFECTS = tuple(effect_of(op) for op in Op)


class State(Struct):
    """What holds before an instruction."""

    origins: Ptr[i32]
    depth: int
    written: u64  # A bit for each of the first locals that has been stored to.

    def origin(self, slots_down: int) -> int:
        return self.origins[self.depth - 1 - slots_down] if slots_down < self.depth else UNKNOWN

    def is_written(self, local: int) -> bool:
        return local >= TRACKED_LOCALS or self.written >> local & 1 != 0

    def apply(self, effect: Effect, bci: int) -> None:
        self.depth -= effect.popped
        for _ in range(effect.pushed):
            self.origins[self.depth] = bci
            self.depth += 1

    def duplicate(self, count: int, skipped: int) -> None:
        """Copy the top `count` slots to below the `skipped` slots that are under them."""
        start = self.origins + (self.depth - count - skipped)
        copy_bytes(start + count, start, (count + skipped) * size_of(i32))
        copy_bytes(start, self.origins + self.depth, count * size_of(i32))
        self.depth += count


class Origins(Struct):
    method: Method
    states: Ptr[State | None]  # By bci.
    reached: int

    def copy_of(self, state: State, room: int) -> State:
        origins = scratch_array(i32, state.depth + room)
        copy_bytes(origins, state.origins, state.depth * size_of(i32))
        return scratch(State, origins=origins, depth=state.depth, written=state.written)

    def flow_to(self, bci: int, incoming: State) -> None:
        state = self.states[bci]
        if state is None:
            self.states[bci] = self.copy_of(incoming, 0)
            self.reached += 1
            return
        state.written |= incoming.written
        for slot in range(min(state.depth, incoming.depth)):
            if state.origins[slot] != incoming.origins[slot]:
                state.origins[slot] = UNKNOWN

    def step(self, bci: int, before: State) -> None:
        code = self.method.code
        op = operation_at(code, bci)
        after = self.copy_of(before, KIND_SLOTS[Kind.LONG])
        if Op.DUP <= op <= Op.DUP2_X2:
            forms = Op.DUP2 - Op.DUP
            after.duplicate(1 + (op - Op.DUP) // forms, (op - Op.DUP) % forms)
        elif op == Op.SWAP:
            after.duplicate(1, 1)
            after.depth -= 1
        else:
            after.apply(effect_at(self.method, bci), bci)
        store = store_at(code, bci)
        if store.kind != Kind.VOID and store.local < TRACKED_LOCALS:
            after.written |= u64((1 << KIND_SLOTS[store.kind]) - 1) << store.local
        for target in jump_targets(code, bci):
            self.flow_to(target, after)
        if falls_through(op):
            self.flow_to(next_bci(code, bci), after)
        elif op in (Op.JSR, Op.JSR_W) and next_bci(code, bci) < self.method.code_length:
            self.flow_to(next_bci(code, bci), before)


def argument_slots(method: Method, bci: int) -> int:
    """Of an invocation, without the receiver."""
    return signature_of(method.pool.member_descriptor_at(pool_operand(method.code, bci))).slot_count


def field_slots(method: Method, bci: int) -> int:
    return KIND_SLOTS[kind_of(method.pool.member_descriptor_at(pool_operand(method.code, bci)).text)]


def effect_at(method: Method, bci: int) -> Effect:
    op = operation_at(method.code, bci)
    if is_invoke(op):
        result = signature_of(method.pool.member_descriptor_at(pool_operand(method.code, bci))).result_kind
        receivers = 0 if op in (Op.INVOKESTATIC, Op.INVOKEDYNAMIC) else 1
        return Effect(argument_slots(method, bci) + receivers, KIND_SLOTS[result])
    match op:
        case Op.GETSTATIC | Op.GETFIELD:
            return Effect(1 if op == Op.GETFIELD else 0, field_slots(method, bci))
        case Op.PUTSTATIC | Op.PUTFIELD:
            return Effect(field_slots(method, bci) + (1 if op == Op.PUTFIELD else 0), 0)
        case Op.MULTIANEWARRAY:
            return Effect(method.code[bci + 3], 1)
        case _:
            return EFFECTS[op]


def origins_up_to(method: Method, goal: int) -> Origins:
    origins = scratch(Origins, method=method, states=scratch_array(State | None, method.code_length))
    origins.flow_to(0, scratch(State))
    for handler in method.handlers():
        caught = scratch(State, origins=scratch_array(i32, 1))
        caught.apply(Effect(0, 1), UNKNOWN)
        origins.flow_to(handler.target, caught)
    reached = 0
    while reached < origins.reached:
        reached = origins.reached
        bci = 0
        while bci < method.code_length:
            if (state := origins.states[bci]) is not None:
                if bci == goal:
                    return origins
                origins.step(bci, state)
            bci = next_bci(method.code, bci)
    return origins
