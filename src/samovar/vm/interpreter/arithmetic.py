"""Handlers that compute on words: moves, constants, arithmetic, conversions and comparisons.

The high half of an int's word is unspecified, so ints share the handlers of longs wherever the low half agrees.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

from samovar.lowlevel import (
    BareFunction,
    build_time,
    f32,
    i8,
    i16,
    i32,
    inline,
    trunc_div,
    trunc_rem,
    u16,
    u32,
    u64,
    unlikely,
)
from samovar.spec.layout import KIND_SLOTS, Kind
from samovar.spec.opcodes import Op
from samovar.vm.code.intrinsics.reals import remainder
from samovar.vm.exceptions import java_error
from samovar.vm.interpreter.frames import Frame, Instruction
from samovar.vm.interpreter.handlers import Unusual, after, quick, slow
from samovar.vm.interpreter.instructions import Constant
from samovar.vm.threads.thread import Thread
from samovar.vm.values import as_double, as_float, as_int, as_long, float_word, word_of

Number = TypeVar("Number", int, float)
Operation = Callable[..., Any]

INT_MIN = -(1 << 31)
INT_MAX = (1 << 31) - 1


@quick(Instruction)
def move(pc: Instruction, frame: Frame, thread: Thread) -> Instruction:
    frame.words[pc.result] = frame.words[pc.left]
    return after(pc, Instruction)


@quick(Instruction)
def small_constant(pc: Instruction, frame: Frame, thread: Thread) -> Instruction:
    frame.words[pc.result] = i16(pc.right)
    return after(pc, Instruction)


@quick(Constant)
def constant(pc: Constant, frame: Frame, thread: Thread) -> Instruction:
    frame.words[pc.result] = pc.value
    return after(pc, Constant)


@slow(Instruction)
def divide_by_zero(pc: Instruction, frame: Frame, thread: Thread) -> Instruction:
    raise java_error("java/lang/ArithmeticException", "/ by zero")


def add(left: Number, right: Number) -> Number:
    return left + right


def subtract(left: Number, right: Number) -> Number:
    return left - right


def multiply(left: Number, right: Number) -> Number:
    return left * right


def negate(value: Number) -> Number:
    return -value


def quotient(left: Number, right: Number) -> float:
    return left / right


def whole_quotient(left: int, right: int) -> int:
    if unlikely(right == 0):
        raise Unusual()
    return -left if right == -1 else trunc_div(left, right)


def whole_remainder(left: int, right: int) -> int:
    if unlikely(right == 0):
        raise Unusual()
    return 0 if right == -1 else trunc_rem(left, right)


def bitwise_and(left: int, right: int) -> int:
    return left & right


def bitwise_or(left: int, right: int) -> int:
    return left | right


def bitwise_xor(left: int, right: int) -> int:
    return left ^ right


def int_shift_left(value: int, count: int) -> int:
    return value << (count & 31)


def int_shift_right(value: int, count: int) -> int:
    return value >> (count & 31)


def int_shift_right_unsigned(value: int, count: int) -> int:
    return u32(value) >> (count & 31)


def long_shift_left(value: int, count: int) -> int:
    return value << (count & 63)


def long_shift_right(value: int, count: int) -> int:
    return value >> (count & 63)


def long_shift_right_unsigned(value: int, count: int) -> int:
    return int(u64(value) >> (count & 63))


def compare_low(left: Number, right: Number) -> int:
    """An unordered pair counts as less."""
    return 1 if left > right else 0 if left == right else -1


def compare_high(left: Number, right: Number) -> int:
    return -1 if left < right else 0 if left == right else 1


def unchanged(value: int) -> int:
    return value


def to_byte(value: int) -> int:
    return i8(value)


def to_char(value: int) -> int:
    return u16(value)


def to_short(value: int) -> int:
    return i16(value)


def to_int(value: float) -> int:
    return max(INT_MIN, min(int(value), INT_MAX))


def to_long(value: float) -> int:
    return int(value)


def to_float(value: Number) -> f32:
    return f32(value)


def to_double(value: Number) -> float:
    return float(value)


_WHOLE = {"ADD": add, "SUB": subtract, "MUL": multiply, "AND": bitwise_and, "OR": bitwise_or, "XOR": bitwise_xor}
_REAL: dict[str, Operation] = {"ADD": add, "SUB": subtract, "MUL": multiply, "DIV": quotient, "REM": remainder}

# For each opcode: how to read its operands, what to compute, and how to make a word of that.
_BINARY: dict[Op, tuple[Operation, Operation, Operation]] = {
    **{Op[f"{letter}{name}"]: (as_long, operation, word_of) for name, operation in _WHOLE.items() for letter in "IL"},
    **{Op[f"F{name}"]: (as_float, operation, float_word) for name, operation in _REAL.items()},
    **{Op[f"D{name}"]: (as_double, operation, word_of) for name, operation in _REAL.items()},
    Op.IDIV: (as_int, whole_quotient, word_of),
    Op.IREM: (as_int, whole_remainder, word_of),
    Op.LDIV: (as_long, whole_quotient, word_of),
    Op.LREM: (as_long, whole_remainder, word_of),
    Op.ISHL: (as_long, int_shift_left, word_of),
    Op.ISHR: (as_int, int_shift_right, word_of),
    Op.IUSHR: (as_long, int_shift_right_unsigned, word_of),
    Op.LSHL: (as_long, long_shift_left, word_of),
    Op.LSHR: (as_long, long_shift_right, word_of),
    Op.LUSHR: (as_long, long_shift_right_unsigned, word_of),
    Op.LCMP: (as_long, compare_low, word_of),
    Op.FCMPL: (as_float, compare_low, word_of),
    Op.FCMPG: (as_float, compare_high, word_of),
    Op.DCMPL: (as_double, compare_low, word_of),
    Op.DCMPG: (as_double, compare_high, word_of),
}

_UNARY: dict[Op, tuple[Operation, Operation, Operation]] = {
    Op.INEG: (as_long, negate, word_of),
    Op.LNEG: (as_long, negate, word_of),
    Op.FNEG: (as_float, negate, float_word),
    Op.DNEG: (as_double, negate, word_of),
    Op.I2L: (as_int, unchanged, word_of),
    Op.I2F: (as_int, to_float, float_word),
    Op.I2D: (as_int, to_double, word_of),
    Op.L2I: (as_long, unchanged, word_of),
    Op.L2F: (as_long, to_float, float_word),
    Op.L2D: (as_long, to_double, word_of),
    Op.F2I: (as_float, to_int, word_of),
    Op.F2L: (as_float, to_long, word_of),
    Op.F2D: (as_float, to_double, word_of),
    Op.D2I: (as_double, to_int, word_of),
    Op.D2L: (as_double, to_long, word_of),
    Op.D2F: (as_double, to_float, float_word),
    Op.I2B: (as_int, to_byte, word_of),
    Op.I2C: (as_int, to_char, word_of),
    Op.I2S: (as_int, to_short, word_of),
}


@build_time
def _handler(op: Op, with_constant: bool) -> BareFunction:
    is_unary = op in _UNARY
    read, operation, write = (_UNARY if is_unary else _BINARY)[op]
    inline(operation)
    otherwise = divide_by_zero if operation in (whole_quotient, whole_remainder) else None

    @quick(Instruction, otherwise, op.name.lower() + "_constant" * with_constant)
    def step(pc: Instruction, frame: Frame, thread: Thread) -> Instruction:
        left = read(frame.words[pc.left])
        if is_unary:
            frame.words[pc.result] = write(operation(left))
        elif with_constant:
            frame.words[pc.result] = write(operation(left, i32(i16(pc.right))))
        else:
            frame.words[pc.result] = write(operation(left, read(frame.words[pc.right])))
        return after(pc, Instruction)

    return step


@build_time
def _types(op: Op) -> tuple[int, int, Kind]:
    """The JVM slots of the left operand and of the right one, and the result's kind."""
    kinds = {"L": Kind.LONG, "F": Kind.FLOAT, "D": Kind.DOUBLE}
    left = kinds.get(op.name[0], Kind.INT)
    if op in _UNARY:
        return KIND_SLOTS[left], 0, kinds.get(op.name[2], Kind.INT) if op.name[1] == "2" else left
    return KIND_SLOTS[left], 1 if "SH" in op.name else KIND_SLOTS[left], Kind.INT if "CMP" in op.name else left


# Tables indexed by `opcode - FIRST`. iinc lies among these opcodes, and is an iadd with a constant.
FIRST = Op.IADD
LAST = Op.DCMPG
_OPS = tuple(Op.IADD if op == Op.IINC else op for op in Op if FIRST <= op <= LAST)
_PLAIN = {op: _handler(op, with_constant=False) for op in _OPS}
_WITH_CONSTANT = {op: _handler(op, with_constant=True) for op in _BINARY if op.name[0] in "IL"}

HANDLERS = tuple(_PLAIN[op] for op in _OPS)
TAKES_CONSTANT = tuple(op in _WITH_CONSTANT for op in _OPS)
CONSTANT_HANDLERS = tuple(_WITH_CONSTANT.get(op, _PLAIN[op]) for op in _OPS)
LEFT_SLOTS, RIGHT_SLOTS, RESULT_KINDS = zip(*map(_types, _OPS), strict=True)
