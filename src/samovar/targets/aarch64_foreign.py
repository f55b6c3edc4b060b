"""Foreign calls (foreign.py) in the procedure call standard of AArch64."""

from samovar.targets.foreign import FLOATS, FUNCTION, INTEGERS, REGISTERS_SIZE, STACK, STACK_SIZE, WORD, ForeignCalls

X9, X10, X19, SP = 9, 10, 19, 31
INTEGER_ARGUMENTS = 9  # The last, x8, is the address of a large result.
FLOAT_ARGUMENTS = 8
INTEGER_RESULTS = 2
FLOAT_RESULTS = 4
INSTRUCTION_SIZE = 4

LOAD, STORE = 0xF940_0000, 0xF900_0000
OF_FLOAT = 0x0400_0000

ENTER = [0xA9BE7BFD, 0x910003FD]  # stp x29, x30, [sp, #-32]!; mov x29, sp
FRAME_SIZE = 32
LEAVE = [0x910003BF, 0xA8C27BFD, 0xD65F03C0]  # mov sp, x29; ldp x29, x30, [sp], #32; ret
CALL_X9 = 0xD63F0120


def access(opcode: int, register: int, base: int, offset: int) -> int:
    return opcode | offset // WORD << 10 | base << 5 | register


def move_all(opcode: int, integers: int, floats: int, base: int) -> list[int]:
    return [
        *(access(opcode, number, base, INTEGERS + WORD * number) for number in range(integers)),
        *(access(opcode | OF_FLOAT, number, base, FLOATS + WORD * number) for number in range(floats)),
    ]


def encoded(instructions: list[int]) -> bytes:
    return b"".join(word.to_bytes(INSTRUCTION_SIZE, "little") for word in instructions)


def downcall() -> list[int]:
    return [
        *ENTER,
        0xF9000BB3,  # str x19, [x29, #16]
        0xAA0003F3,  # mov x19, x0
        access(LOAD, X9, X19, STACK),
        access(LOAD, X10, X19, STACK_SIZE),
        0xB40000AA,  # cbz x10, past the loop that copies the stack
        0xD100414A,  # sub x10, x10, #16
        0x3CEA6920,  # ldr q0, [x9, x10]
        0x3C9F0FE0,  # str q0, [sp, #-16]!
        0xB5FFFFAA,  # cbnz x10, back to the sub
        *move_all(LOAD, INTEGER_ARGUMENTS, FLOAT_ARGUMENTS, X19),
        access(LOAD, X9, X19, FUNCTION),
        CALL_X9,
        *move_all(STORE, INTEGER_RESULTS, FLOAT_RESULTS, X19),
        0xF9400BB3,  # ldr x19, [x29, #16]
        *LEAVE,
    ]


def upcall() -> list[int]:
    code = [
        *ENTER,
        0xD10003FF | REGISTERS_SIZE << 10,  # sub sp, sp, #…
        *move_all(STORE, INTEGER_ARGUMENTS, FLOAT_ARGUMENTS, SP),
        0x910003A9 | FRAME_SIZE << 10,  # add x9, x29, #…
        access(STORE, X9, SP, STACK),
        0x910003E1,  # mov x1, sp
    ]
    for register, distance in ((0, 2 * WORD), (X9, WORD)):
        back = -(len(code) + distance // INSTRUCTION_SIZE)
        code.append(0x5800_0000 | back % (1 << 19) << 5 | register)  # ldr, relative to the instruction
    return [*code, CALL_X9, *move_all(LOAD, INTEGER_RESULTS, FLOAT_RESULTS, SP), *LEAVE]


FOREIGN_CALLS = ForeignCalls(encoded(downcall()), encoded(upcall()))
