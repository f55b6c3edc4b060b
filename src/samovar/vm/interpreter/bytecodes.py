"""What each bytecode is translated to."""

from __future__ import annotations

from typing import TypeVar

import samovar.vm.interpreter.arithmetic as arithmetic
import samovar.vm.interpreter.control as control
import samovar.vm.interpreter.invokes as invokes
import samovar.vm.interpreter.memory as memory
import samovar.vm.interpreter.objects as objects
from samovar.lowlevel import (
    Address,
    BareFunction,
    Inline,
    List,
    Ptr,
    address_of,
    align_up,
    f32,
    i8,
    i16,
    i32,
    inline,
    offset_of,
    panic,
    reinterpret,
    scratch_array,
    size_of,
    u16,
    u32,
    u64,
)
from samovar.spec.layout import KIND_SLOTS, WORD_SIZE, Kind
from samovar.spec.opcodes import Op
from samovar.vm.classfile.bytecode import (
    FAMILY_KINDS,
    case_count,
    case_key,
    increment_at,
    jump_target,
    load_at,
    local_operand,
    next_bci,
    operation_at,
    pool_operand,
    store_at,
)
from samovar.vm.classfile.constants import Tag, u2_at
from samovar.vm.classfile.descriptors import kind_of, signature_of
from samovar.vm.interpreter.blocks import Flow
from samovar.vm.interpreter.frames import Frame, Instruction
from samovar.vm.interpreter.instructions import (
    EAGER_ARGUMENTS,
    LANDING_OVERLAP,
    NO_WORD,
    Allocation,
    Branch,
    Constant,
    FieldAccess,
    Invoke,
    Jump,
    Switch,
    TypeCheck,
)
from samovar.vm.interpreter.profiles import Site, SiteKind, TypeProfile
from samovar.vm.values import float_word, word_of

Counts = TypeVar("Counts")

SWITCH_TABLES = 3
CONDITION_COUNT = Op.IF_ICMPEQ - Op.IFEQ


class Translator(Flow):
    sites: Inline[List[Inline[Site]]]  # Until the code has its place, `counts` is an offset.
    landing: int  # The offset of the latest call's landing.
    lowest_depths: Ptr[u16]  # If wanted, for each bci: how many operands its bytecode leaves untouched.
    last_result: int  # The word that `push_result` chose.
    depth_in_call: int  # Of the operand stack during that call.

    @property
    def frame_size(self) -> int:
        return size_of(Frame) + WORD_SIZE * self.word_count

    def profile(self, kind: SiteKind, counts: Counts, length: int) -> None:
        site = self.sites.append_zeroed()
        site.counts = reinterpret(Ptr[u32], reinterpret(Address, counts) - reinterpret(Address, self.at(0)))
        site.length = length
        site.bci = self.bci
        site.kind = kind

    def push_result(self, kind: Kind) -> int:
        """Choose the word for the present bytecode's result: a local's, if the next bytecode stores it there."""
        word = self.stack_word + self.depth
        following = next_bci(self.method.code, self.bci)
        if kind != Kind.VOID and following < self.method.code_length and self.blocks[following] is None:
            store = store_at(self.method.code, following)
            if store.kind == kind and not self.is_on_stack(self.local_word(store.local, kind)):
                word = self.local_word(store.local, kind)
        self.push(word, kind)
        self.last_result = word
        return word

    def jump_to(self, bci: int) -> None:
        self.settle_from(0)
        origin = self.offset
        jump = self.emit(Jump, control.jump_to_loop if self.block_at(bci).is_loop else control.jump)
        self.link(address_of(jump.distance), origin, bci)


def translate_bytecode(to: Translator) -> None:
    code = to.method.code
    op = operation_at(code, to.bci)
    if op <= Op.LDC2_W:
        _constant(to, op)
    elif op < Op.IALOAD:
        load = load_at(code, to.bci)
        to.push(to.local_word(load.local, load.kind), load.kind)
    elif op < Op.ISTORE:
        _element_load(to, op - Op.IALOAD)
    elif op < Op.IASTORE:
        store = store_at(code, to.bci)
        to.store_local(store.local, store.kind)
    elif op < Op.POP:
        _element_store(to, op - Op.IASTORE)
    elif op <= Op.SWAP:
        _shuffle(to, op)
    elif op == Op.IINC:
        word = to.local_word(local_operand(code, to.bci), Kind.INT)
        to.before_overwriting(word)
        to.emit(Instruction, arithmetic.CONSTANT_HANDLERS[0], word, word, increment_at(code, to.bci))
    elif op <= arithmetic.LAST:
        _arithmetic(to, op - arithmetic.FIRST)
    elif op <= Op.IF_ACMPNE or op == Op.IFNULL or op == Op.IFNONNULL:
        _branch(to, op)
    elif op <= Op.LOOKUPSWITCH or op >= Op.GOTO_W:
        _transfer(to, op)
    elif op <= Op.RETURN:
        _return(to)
    elif op <= Op.PUTFIELD:
        _field_access(to, op)
    elif op <= Op.INVOKEDYNAMIC:
        _invoke(to, op)
    else:
        _object_operation(to, op)


def _push_word(to: Translator, word: u64, kind: Kind) -> None:
    if i16(word) == int(word):
        to.push_constant(int(word), kind)
    else:
        to.emit(Constant, arithmetic.constant, to.push_result(kind)).value = word


def _constant(to: Translator, op: Op) -> None:
    code = to.method.code
    if op == Op.NOP:
        return
    if op == Op.ACONST_NULL:
        to.push_constant(0, Kind.REFERENCE)
    elif op <= Op.ICONST_5:
        to.push_constant(op - Op.ICONST_0, Kind.INT)
    elif op <= Op.LCONST_1:
        to.push_constant(op - Op.LCONST_0, Kind.LONG)
    elif op <= Op.FCONST_2:
        _push_word(to, float_word(f32(op - Op.FCONST_0)), Kind.FLOAT)
    elif op <= Op.DCONST_1:
        _push_word(to, word_of(float(op - Op.DCONST_0)), Kind.DOUBLE)
    elif op == Op.BIPUSH:
        to.push_constant(i8(code[to.bci + 1]), Kind.INT)
    elif op == Op.SIPUSH:
        to.push_constant(i16(u2_at(code + to.bci + 1)), Kind.INT)
    else:
        _pool_constant(to, pool_operand(code, to.bci))


def _pool_constant(to: Translator, index: int) -> None:
    pool = to.method.pool
    tag = pool.tag_at(index)
    if tag == Tag.INTEGER or tag == Tag.FLOAT:
        _push_word(to, u64(pool.int_at(index)), Kind.INT if tag == Tag.INTEGER else Kind.FLOAT)
    elif tag == Tag.LONG or tag == Tag.DOUBLE:
        _push_word(to, u64(pool.long_at(index)), Kind.LONG if tag == Tag.LONG else Kind.DOUBLE)
    else:
        kind = kind_of(pool.member_descriptor_at(index).text) if tag == Tag.DYNAMIC else Kind.REFERENCE
        to.emit(Constant, objects.resolve_ldc, to.push_result(_on_stack(kind)), kind)


@inline
def _on_stack(kind: Kind) -> Kind:
    return Kind.INT if kind in (Kind.BOOLEAN, Kind.BYTE, Kind.CHAR, Kind.SHORT) else kind


def _element_load(to: Translator, family: int) -> None:
    index = to.pop()
    array = to.pop()
    result = to.push_result(_on_stack(FAMILY_KINDS[family]))
    if FAMILY_KINDS[family] == Kind.REFERENCE:
        _type_check(to, memory.load_object, result, array, index)
    else:
        to.emit(Instruction, memory.ELEMENT_LOADS[family], result, array, index)


def _element_store(to: Translator, family: int) -> None:
    value = to.pop(KIND_SLOTS[FAMILY_KINDS[family]])
    index = to.pop()
    array = to.pop()
    if FAMILY_KINDS[family] == Kind.REFERENCE:
        _type_check(to, memory.store_object, value, array, index)
    else:
        to.emit(Instruction, memory.ELEMENT_STORES[family], value, array, index)


def _type_check(to: Translator, handler: BareFunction, result: int, left: int, right: int) -> None:
    to.profile(SiteKind.TYPES, to.emit(TypeCheck, handler, result, left, right).types, 0)


def _shuffle(to: Translator, op: Op) -> None:
    if op <= Op.POP2:
        to.depth -= 1 + (op - Op.POP)
    elif op == Op.SWAP:
        to.swap()
    else:
        forms = Op.DUP2 - Op.DUP
        to.duplicate(1 + (op - Op.DUP) // forms, (op - Op.DUP) % forms)


def _arithmetic(to: Translator, number: int) -> None:
    handler = arithmetic.HANDLERS[number]
    right_slots = arithmetic.RIGHT_SLOTS[number]
    right = 0
    if arithmetic.TAKES_CONSTANT[number] and to.has_constant(right_slots):
        handler = arithmetic.CONSTANT_HANDLERS[number]
        right = to.pop_constant(right_slots)
    elif right_slots:
        right = to.pop(right_slots)
    left = to.pop(arithmetic.LEFT_SLOTS[number])
    to.emit(Instruction, handler, to.push_result(arithmetic.RESULT_KINDS[number]), left, right)


def _branch(to: Translator, op: Op) -> None:
    with_constant = True
    right = 0
    if Op.IF_ICMPEQ <= op <= Op.IF_ACMPNE:
        with_constant = to.has_constant()
        right = to.pop_constant() if with_constant else to.pop()
    left = to.pop()
    to.settle_from(0)
    condition = op - Op.IFNULL if op >= Op.IFNULL else (op - Op.IFEQ) % CONDITION_COUNT
    handler = control.CONSTANT_BRANCHES[condition] if with_constant else control.BRANCHES[condition]
    if Op.IF_ACMPEQ <= op <= Op.IF_ACMPNE and not with_constant:
        handler = control.REFERENCE_BRANCHES[condition]
    origin = to.offset
    branch = to.emit(Branch, handler, 0, left, right)
    to.profile(SiteKind.BRANCH, branch.counts, 2)
    to.link(address_of(branch.distance), origin, jump_target(to.method.code, to.bci, 0))


def _transfer(to: Translator, op: Op) -> None:
    code = to.method.code
    match op:
        case Op.TABLESWITCH | Op.LOOKUPSWITCH:
            _switch(to, control.table_switch if op == Op.TABLESWITCH else control.lookup_switch)
            return
        case Op.RET:
            to.settle_from(0)
            word = to.local_word(local_operand(code, to.bci), Kind.REFERENCE)
            to.emit(Instruction, control.return_from_subroutine, 0, word)
            return
        case Op.JSR | Op.JSR_W:
            to.settle_from(0)
            word = to.stack_word + to.depth
            call = to.emit(Jump, control.subroutine_address, word)
            if next_bci(code, to.bci) < to.method.code_length:
                to.link(address_of(call.distance), 0, next_bci(code, to.bci))
            to.push(word, Kind.REFERENCE)
    to.jump_to(jump_target(code, to.bci, 0))


def _switch(to: Translator, handler: BareFunction) -> None:
    code = to.method.code
    key = to.pop()
    to.settle_from(0)
    cases = case_count(code, to.bci)
    origin = to.offset
    size = offset_of(Switch, "distances") + SWITCH_TABLES * size_of(i32) * (cases + 1)
    switch = reinterpret(Switch, to.emit_sized(size, handler, 0, key, 0))
    switch.case_count = cases
    for case in range(cases):
        switch.keys[case + 1] = case_key(code, to.bci, case)
    for position in range(cases + 1):
        to.link(switch.distances + position, origin, jump_target(code, to.bci, position))
    to.profile(SiteKind.SWITCH, switch.counts, cases + 1)


def _return(to: Translator) -> None:
    kind = to.method.result_kind
    value = to.pop(KIND_SLOTS[kind]) if kind != Kind.VOID else 0
    if to.method.is_synchronized:
        to.emit(Instruction, objects.exit_monitor, 0, to.lock_word)
    to.emit(Instruction, invokes.RETURNS[kind], 0, value)


def _field_access(to: Translator, op: Op) -> None:
    kind = kind_of(to.method.pool.member_descriptor_at(pool_operand(to.method.code, to.bci)).text)
    is_write = op == Op.PUTFIELD or op == Op.PUTSTATIC
    value = to.pop(KIND_SLOTS[kind]) if is_write else 0
    holder = to.pop() if op >= Op.GETFIELD else 0
    result = 0 if is_write else to.push_result(_on_stack(kind))
    to.emit(FieldAccess, memory.resolve_field_access, result, holder, value)


def _invoke(to: Translator, op: Op) -> None:
    signature = signature_of(to.method.pool.member_descriptor_at(pool_operand(to.method.code, to.bci)))
    kinds = signature.argument_kinds(op != Op.INVOKESTATIC and op != Op.INVOKEDYNAMIC)
    words = scratch_array(u16, len(kinds) + 1)
    for position in reversed(range(len(kinds))):
        words[position] = to.pop(KIND_SLOTS[kinds[position]])
    to.depth_in_call = to.depth

    has_types = op == Op.INVOKEVIRTUAL or op == Op.INVOKEINTERFACE
    arguments_end = offset_of(Invoke, "arguments") + size_of(u16) * max(len(kinds), EAGER_ARGUMENTS)
    to_landing = align_up(arguments_end + has_types * size_of(TypeProfile), WORD_SIZE) - LANDING_OVERLAP
    to.landing = to.offset + to_landing
    size = to_landing + size_of(Instruction)
    call = reinterpret(Invoke, to.emit_sized(size, invokes.resolve_invoke, NO_WORD, len(kinds), to_landing))
    call.frame_size = to.frame_size
    for position in range(len(kinds)):
        call.arguments[position] = words[position]
    call.landing.bci = to.bci
    call.landing.result = to.push_result(_on_stack(signature.result_kind))
    if has_types:
        to.profile(SiteKind.TYPES, call.types, 0)
    else:
        to.profile(SiteKind.CALL, address_of(call.calls), 1)


def _object_operation(to: Translator, op: Op) -> None:
    if op == Op.NEW:
        to.emit(Allocation, objects.resolve_new, to.push_result(Kind.REFERENCE))
        return
    if op == Op.MULTIANEWARRAY:
        dimensions = to.method.code[to.bci + 3]
        to.settle_from(to.depth - dimensions)
        to.depth -= dimensions
        lengths = to.stack_word + to.depth
        to.emit(Instruction, objects.allocate_nested_arrays, to.push_result(Kind.REFERENCE), lengths, dimensions)
        return
    operand = to.pop()
    match op:
        case Op.NEWARRAY | Op.ANEWARRAY:
            to.emit(Allocation, objects.resolve_new_array, to.push_result(Kind.REFERENCE), operand)
        case Op.ARRAYLENGTH:
            to.emit(Instruction, memory.length_of_array, to.push_result(Kind.INT), operand)
        case Op.ATHROW:
            to.emit(Instruction, objects.throw_object, 0, operand)
        case Op.CHECKCAST | Op.INSTANCEOF:
            result = to.push_result(Kind.REFERENCE if op == Op.CHECKCAST else Kind.INT)
            _type_check(to, objects.resolve_type_check, result, operand, 0)
        case Op.MONITORENTER:
            to.emit(Instruction, objects.enter_monitor, 0, operand)
        case Op.MONITOREXIT:
            to.emit(Instruction, objects.exit_monitor, 0, operand)
        case _:
            panic(f"opcode {int(op)} in {to.method.holder}.{to.method.name} is not one of the JVM's")
