"""Decodes bytecode. Short and wide forms become the general one, so `iload_2` is `iload` with operand 2."""

import struct
from collections.abc import Callable
from typing import Any

from samovar.spec.opcodes import CONDITIONAL_BRANCHES, LENGTHS, Op

SHORT = struct.Struct(">h").unpack_from
UNSIGNED_SHORT = struct.Struct(">H").unpack_from
WORD = struct.Struct(">i").unpack_from
SLOTS_WITH_SHORT_FORMS = 4
WIDE, TABLESWITCH = int(Op.WIDE), int(Op.TABLESWITCH)


class Instruction:
    __slots__ = ("bci", "handlers", "live", "opcode", "operand")

    def __init__(self, bci: int, opcode: int, operand: Any) -> None:
        self.bci = bci
        self.opcode = opcode
        self.operand = operand  # A number; a pair for iinc and multianewarray; keys, targets and default for a switch.
        self.live = 0  # The locals that are live before it, as `liveness` encodes them.
        self.handlers: tuple[tuple[int, int], ...] = ()  # The catch type and bci of those that cover it.


def _signed(byte: int) -> int:
    return (byte ^ 0x80) - 0x80


def _operand_readers() -> dict[int, Callable[[bytes, int], object]]:
    readers: dict[int, Callable[[bytes, int], object]] = {}
    for opcode in Op:
        if LENGTHS[opcode] == LENGTHS[Op.ILOAD]:
            readers[opcode] = lambda code, bci: code[bci + 1]
        elif LENGTHS[opcode] > 1:
            readers[opcode] = lambda code, bci: UNSIGNED_SHORT(code, bci + 1)[0]
    for opcode in (*CONDITIONAL_BRANCHES, Op.GOTO, Op.JSR):
        readers[opcode] = lambda code, bci: bci + SHORT(code, bci + 1)[0]
    readers[Op.GOTO_W] = readers[Op.JSR_W] = lambda code, bci: bci + WORD(code, bci + 1)[0]
    readers[Op.BIPUSH] = lambda code, bci: _signed(code[bci + 1])
    readers[Op.SIPUSH] = lambda code, bci: SHORT(code, bci + 1)[0]
    readers[Op.IINC] = lambda code, bci: (code[bci + 1], _signed(code[bci + 2]))
    readers[Op.MULTIANEWARRAY] = lambda code, bci: (UNSIGNED_SHORT(code, bci + 1)[0], code[bci + 3])
    return readers


def _general_forms() -> dict[int, tuple[int, int | None]]:
    forms: dict[int, tuple[int, int | None]] = {opcode: (opcode, None) for opcode in Op}
    for general, short in ((Op.ILOAD, Op.ILOAD_0), (Op.ISTORE, Op.ISTORE_0)):
        for position in range((Op.ALOAD - Op.ILOAD + 1) * SLOTS_WITH_SHORT_FORMS):
            kind, slot = divmod(position, SLOTS_WITH_SHORT_FORMS)
            forms[short + position] = (general + kind, slot)
    for opcode in range(Op.ICONST_M1, Op.ICONST_5 + 1):
        forms[opcode] = (Op.SIPUSH, opcode - Op.ICONST_0)
    forms[Op.BIPUSH] = (Op.SIPUSH, None)
    forms[Op.LDC_W] = forms[Op.LDC2_W] = (Op.LDC, None)
    forms[Op.GOTO_W] = (Op.GOTO, None)
    forms[Op.JSR_W] = (Op.JSR, None)
    return {opcode: (int(general), operand) for opcode, (general, operand) in forms.items()}


_READERS, _FORMS = _operand_readers(), _general_forms()
DECODINGS = [(*_FORMS[opcode], _READERS.get(opcode), LENGTHS[opcode]) for opcode in Op]


def _decode_wide(code: bytes, bci: int) -> tuple[Instruction, int]:
    opcode = code[bci + 1]
    slot = UNSIGNED_SHORT(code, bci + 2)[0]
    operand = (slot, SHORT(code, bci + 4)[0]) if opcode == Op.IINC else slot
    return Instruction(bci, opcode, operand), bci + 2 * LENGTHS[opcode]


def _decode_switch(code: bytes, bci: int) -> tuple[Instruction, int]:
    start = (bci + 4) & ~3
    if code[bci] == TABLESWITCH:
        default, low, high = struct.unpack_from(">3i", code, start)
        keys = tuple(range(low, high + 1))
        offsets = struct.unpack_from(f">{len(keys)}i", code, start + 12)
        end = start + 12 + 4 * len(keys)
    else:
        default, count = struct.unpack_from(">2i", code, start)
        pairs = struct.unpack_from(f">{2 * count}i", code, start + 8)
        keys, offsets = pairs[::2], pairs[1::2]
        end = start + 8 + 8 * count
    return Instruction(bci, TABLESWITCH, (keys, [bci + offset for offset in offsets], bci + default)), end


def decode(code: bytes) -> list[Instruction]:
    instructions = []
    bci = 0
    while bci < len(code):
        opcode, operand, read_operand, length = DECODINGS[code[bci]]
        if length:
            instructions.append(Instruction(bci, opcode, read_operand(code, bci) if read_operand else operand))
            bci += length
        else:
            instruction, bci = (_decode_wide if opcode == WIDE else _decode_switch)(code, bci)
            instructions.append(instruction)
    return instructions
