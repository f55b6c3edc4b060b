"""The table of what parses each instruction, and the instructions that only move and compute values."""

import struct

from samovar.compiler.bytecode.liveness import LOCAL_KINDS
from samovar.compiler.graph import operations as op
from samovar.compiler.graph.nodes import DOUBLE, FLOAT, INT, LONG, REFERENCE
from samovar.compiler.graph.operations import Operation
from samovar.compiler.parser import arithmetic, calls, control, objects
from samovar.compiler.parser.checks import check
from samovar.compiler.parser.scope import Parse, Scope
from samovar.compiler.parser.threading import threaded
from samovar.spec.layout import KIND_SLOTS, Kind
from samovar.spec.opcodes import INVOKES, RETURNS, Op
from samovar.spec.traps import Reason

NUMERIC_KINDS = (INT, LONG, FLOAT, DOUBLE)
NARROW_KINDS = (Kind.BYTE, Kind.CHAR, Kind.SHORT)


def push_constant(kind: Kind, bits: int) -> Parse:
    return lambda scope, _: scope.push(scope.builder.constant(kind, bits))


def push_int(scope: Scope, value: int) -> None:
    scope.stack.append(scope.builder.constant(INT, value))


def load_local(scope: Scope, slot: int) -> None:
    scope.stack.append(scope.locals[slot])


def load_wide_local(scope: Scope, slot: int) -> None:
    scope.stack += (scope.locals[slot], None)


def store_local(scope: Scope, slot: int) -> None:
    scope.locals[slot] = scope.stack.pop() or scope.stack.pop()


def increment(scope: Scope, operand: tuple[int, int]) -> None:
    slot, step = operand
    value = scope.locals[slot]
    assert value is not None
    scope.locals[slot] = arithmetic.binary(scope.builder, op.ADD, value, scope.builder.constant(INT, step))


def drop(slots: int) -> Parse:
    def parse(scope: Scope, _: None) -> None:
        del scope.stack[-slots:]

    return parse


def duplicate(slots: int, beneath: int) -> Parse:
    def parse(scope: Scope, _: None) -> None:
        place = len(scope.stack) - slots - beneath
        scope.stack[place:place] = scope.stack[-slots:]

    return parse


def swap(scope: Scope, _: None) -> None:
    scope.stack.append(scope.stack.pop(-2))


def binary(operation: Operation) -> Parse:
    def parse(scope: Scope, _: None) -> None:
        right = scope.pop()
        scope.push(arithmetic.binary(scope.builder, operation, scope.pop(), right))

    return parse


def divide(operation: Operation, kind: Kind) -> Parse:
    compute = binary(operation)

    def parse(scope: Scope, _: None) -> None:
        builder, divisor = scope.builder, scope.stack[-KIND_SLOTS[kind]]
        check(builder, arithmetic.compare(builder, "ne", divisor, builder.constant(kind, 0)), Reason.ARITHMETIC)
        compute(scope, None)

    return parse


def negate(scope: Scope, _: None) -> None:
    builder, value = scope.builder, scope.pop()
    if value.kind is INT or value.kind is LONG:
        scope.push(arithmetic.binary(builder, op.SUBTRACT, builder.constant(value.kind, 0), value))
    else:
        scope.push(builder.pure(op.NEGATE, value.kind, [value]))


def convert(kind: Kind) -> Parse:
    change = arithmetic.narrow if kind in NARROW_KINDS else arithmetic.convert
    return lambda scope, _: scope.push(change(scope.builder, scope.pop(), kind))


def unsupported(scope: Scope, _: object) -> None:
    raise NotImplementedError(f"{Op(scope.instruction.opcode).name.lower()} is only ever interpreted")


def _values() -> dict[int, Parse]:
    table: dict[int, Parse] = {
        Op.NOP: lambda _scope, _: None,
        Op.ACONST_NULL: push_constant(REFERENCE, 0),
        Op.SIPUSH: push_int,
        Op.IINC: increment,
        Op.POP: drop(1),
        Op.POP2: drop(2),
        Op.SWAP: swap,
    }
    for number in (0, 1):
        table[Op.LCONST_0 + number] = push_constant(LONG, number)
        table[Op.DCONST_0 + number] = push_constant(DOUBLE, struct.unpack("q", struct.pack("d", number))[0])
    for number in (0, 1, 2):
        table[Op.FCONST_0 + number] = push_constant(FLOAT, struct.unpack("i", struct.pack("f", number))[0])
        table[Op.DUP + number] = duplicate(1, number)
        table[Op.DUP2 + number] = duplicate(2, number)
    for position, kind in enumerate(LOCAL_KINDS):
        table[Op.ILOAD + position] = load_local if KIND_SLOTS[kind] == 1 else load_wide_local
        table[Op.ISTORE + position] = store_local
    return table


def _computations() -> dict[int, Parse]:
    table: dict[int, Parse] = {}
    for position, kind in enumerate(NUMERIC_KINDS):
        for first, operation in ((Op.IADD, op.ADD), (Op.ISUB, op.SUBTRACT), (Op.IMUL, op.MULTIPLY)):
            table[first + position] = binary(operation)
        for first, operation in ((Op.IDIV, op.DIVIDE), (Op.IREM, op.REMAINDER)):
            table[first + position] = divide(operation, kind) if kind in (INT, LONG) else binary(operation)
        table[Op.INEG + position] = negate
    bitwise = (op.SHIFT_LEFT, op.SHIFT_RIGHT, op.SHIFT_RIGHT_UNSIGNED, op.AND, op.OR, op.XOR)
    table.update(enumerate((binary(operation) for operation in bitwise for _ in (INT, LONG)), Op.ISHL))
    results = [result for source in NUMERIC_KINDS for result in NUMERIC_KINDS if result is not source]
    table.update(enumerate(map(convert, (*results, *NARROW_KINDS)), Op.I2L))
    return table


def _if_zero(predicate: str) -> Parse:
    return threaded(control.if_zero(predicate), 1)


def _if_related(predicate: str) -> Parse:
    return threaded(control.if_related(predicate), 2)


def _control() -> dict[int, Parse]:
    return {
        **dict(enumerate(map(_if_zero, control.PREDICATES), Op.IFEQ)),
        **dict(enumerate(map(_if_related, (*control.PREDICATES, "eq", "ne")), Op.IF_ICMPEQ)),
        **dict.fromkeys(RETURNS, control.leave),
        **dict.fromkeys(INVOKES, calls.invoke),
        Op.IFNULL: _if_zero("eq"),
        Op.IFNONNULL: _if_zero("ne"),
        Op.LCMP: control.three_way(2, 0),
        Op.FCMPL: control.three_way(1, -1),
        Op.FCMPG: control.three_way(1, 1),
        Op.DCMPL: control.three_way(2, -1),
        Op.DCMPG: control.three_way(2, 1),
        Op.GOTO: Scope.go_to,
        Op.TABLESWITCH: threaded(control.switch, 1),
        Op.ATHROW: control.throw,
    }


def _objects() -> dict[int, Parse]:
    element_kinds = (*LOCAL_KINDS, *NARROW_KINDS)
    return {
        **dict(enumerate(map(objects.load_element, element_kinds), Op.IALOAD)),
        **dict(enumerate(map(objects.store_element, element_kinds), Op.IASTORE)),
        Op.LDC: objects.load_constant,
        Op.GETSTATIC: objects.get_static,
        Op.PUTSTATIC: objects.put_static,
        Op.GETFIELD: objects.get_field,
        Op.PUTFIELD: objects.put_field,
        Op.NEW: objects.new_object,
        Op.NEWARRAY: objects.new_primitive_array,
        Op.ANEWARRAY: objects.new_reference_array,
        Op.MULTIANEWARRAY: objects.new_multi_array,
        Op.ARRAYLENGTH: objects.array_length,
        Op.CHECKCAST: objects.check_cast,
        Op.INSTANCEOF: objects.instance_of,
        Op.MONITORENTER: objects.enter_monitor,
        Op.MONITOREXIT: objects.exit_monitor,
    }


_TABLE = _values() | _computations() | _control() | _objects()
PARSERS = [_TABLE.get(opcode, unsupported) for opcode in Op]
