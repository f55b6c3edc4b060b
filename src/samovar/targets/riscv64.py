"""64-bit RISC-V (RV64GC), with the LP64D ABI.

LLVM gives a function in GHC's convention no frame, so bare functions use C's. Compiled Java only *calls* in GHC's,
which leaves nothing in a register, and then moves the arguments to where C wants them.
"""

# mypy: disable-error-code="empty-body"
from __future__ import annotations

import struct

from samovar.lowlevel import Address, inline, machine_code, u32, u64
from samovar.targets.description import CodeGeneration, Machine, Patchpoints, read_register
from samovar.targets.encoding import fits_signed, next_word, read_number, words, write_number
from samovar.targets.nops import BitField, post_call_nop

ZERO, RA, SP, TP, T1, A0, A1, A2, A3, A7 = 0, 1, 2, 4, 6, 10, 11, 12, 13, 17
GHC_ARGUMENTS = (9, *range(18, 25))
ADD_IMMEDIATE, LOAD_WORD, STORE_WORD, JUMP_AND_LINK, ADD_UPPER_TO_PC = 0x13, 0x3003, 0x3023, 0x67, 0x17
SYSTEM_CALL, COMPRESSED_MOVE = 0x73, 0x8002
FLUSH_INSTRUCTIONS_SYSCALL = 259
LOW_BITS, LOW_MASK = 12, 0xFFF
R_32, R_CALL_PLT, R_PCREL_HIGH, R_PCREL_LOW_I, R_PCREL_LOW_S = 1, 19, 23, 24, 25
R_ADD32, R_SUB32, R_32_PCREL = 35, 39, 57


def immediate_form(operation: int, result: int, source: int, immediate: int) -> int:
    return operation | result << 7 | source << 15 | (immediate & LOW_MASK) << 20


def move(result: int, source: int) -> int:
    return immediate_form(ADD_IMMEDIATE, result, source, 0)


def store_offset(offset: int) -> int:
    return (offset & 0x1F) << 7 | (offset >> 5 & 0x7F) << 25


def upper_part(value: int) -> int:
    """What to add to the sign-extended low twelve bits."""
    return u32(value + (1 << LOW_BITS - 1)) & ~LOW_MASK


RETURN = immediate_form(JUMP_AND_LINK, ZERO, RA, 0)
# lui zero, imm20; addiw zero, zero, imm12
POST_CALL_NOP = post_call_nop(words(0x37, 0x1B), (BitField(12, 20), BitField(52, 12)), slot_bits=10)
MOVE_ARGUMENTS = b"".join(
    struct.pack("<H", COMPRESSED_MOVE | A0 + position << 7 | source << 2)
    for position, source in enumerate(GHC_ARGUMENTS)
)


def write_call(at: Address, distance: int) -> None:
    write_number(at, 0, 4, u64(ADD_UPPER_TO_PC | RA << 7 | upper_part(distance)))
    write_number(at, 4, 4, u64(immediate_form(JUMP_AND_LINK, RA, RA, distance)))


def write_method_call(at: Address, entry_offset: int) -> None:
    write_number(at, 0, 4, u64(immediate_form(LOAD_WORD, T1, A0, entry_offset)))
    write_number(at, 4, 4, u64(immediate_form(JUMP_AND_LINK, RA, T1, 0)))


def add_to(at: Address, start: int, bits: int) -> None:
    write_number(at, start, 4, read_number(at, start, 4) + bits)


def relocate(at: Address, address: int, form: int, value: int) -> bool:
    distance = value - address
    if form in (R_32, R_ADD32, R_SUB32):
        add_to(at, 0, -value if form == R_SUB32 else value)
        return form != R_32 or fits_signed(value, 33)
    if form == R_32_PCREL:
        add_to(at, 0, distance)
    elif form == R_PCREL_LOW_S:
        add_to(at, 0, store_offset(distance))
    elif form == R_PCREL_LOW_I:
        add_to(at, 0, distance << 20)
    elif form in (R_PCREL_HIGH, R_CALL_PLT):
        add_to(at, 0, upper_part(distance))
        if form == R_CALL_PLT:
            add_to(at, 4, distance << 20)
    else:
        return False
    return fits_signed(distance, 31)


def surround_calls(code: bytearray, holes: list[range], stack_size: int) -> int:
    for hole in holes:
        code[hole.start : hole.start + len(MOVE_ARGUMENTS)] = MOVE_ARGUMENTS
    return 0


@machine_code(words(move(SP, A0), move(RA, A1), move(A0, A3), immediate_form(JUMP_AND_LINK, ZERO, A2, 0)))
def reenter(stack_pointer: Address, return_address: Address, function: Address, word: u64) -> u64: ...


@machine_code(words(move(A0, TP), RETURN))
def thread_pointer() -> Address: ...


# Only the kernel can make every hart execute fence.i.
@machine_code(
    words(move(A2, ZERO), immediate_form(ADD_IMMEDIATE, A7, ZERO, FLUSH_INSTRUCTIONS_SYSCALL), SYSTEM_CALL, RETURN)
)
def flush_instructions(start: Address, end: Address) -> u64: ...


@inline
def box_float(word: u64) -> u64:
    """A float in a register must look like a double that is a NaN."""
    return word | 0xFFFFFFFF << 32


CODE_GENERATION = CodeGeneration(
    nop=POST_CALL_NOP,
    return_address_depth=8,
    pushed_by_call=0,
    reorders_stores=True,
    call_size=8,
    write_call=write_call,
    method_call_size=8,
    write_method_call=write_method_call,
    relocate=relocate,
    pass_result=(),
    save_registers=tuple(
        words(immediate_form(ADD_IMMEDIATE, SP, SP, -16), STORE_WORD | SP << 15 | RA << 20 | store_offset(8))
    ),
    saved_size=16,
    stack_pointer_register=SP,
    reenter=reenter,
    thread_pointer=thread_pointer,
    flush_instructions=flush_instructions,
    patchpoints=Patchpoints(convention="ghccc", before_size=len(MOVE_ARGUMENTS), surround=surround_calls),
    has_absolute_immediates=False,
    pool_relocation=R_32,
    second_half_relocations=(R_PCREL_LOW_I, R_PCREL_LOW_S),
    read_thread_pointer=read_register("tp"),
    disassembler=("CS_ARCH_RISCV", "CS_MODE_RISCV64|CS_MODE_RISCVC"),
)

TARGET = Machine(
    name="riscv64",
    elf_machine=243,
    triple="riscv64-unknown-linux-gnu",
    cpu="generic-rv64",
    features="+m,+a,+f,+d,+c",
    byte_order="little",
    bare_convention="ccc",
    bare_registers=8,
    preserved_registers=tuple(f"{bank}{number}" for bank in "xf" for number in (8, 9, *range(18, 28))),
    caller_frame_intrinsic="llvm.frameaddress.p0",
    caller_frame_depth=0,
    caller_frame_offset=0,
    caches_thread_pointer=True,
    next_integer_argument=next_word,
    next_float_argument=next_word,
    va_list_size=8,
    futex_syscall=98,
    integer_argument_registers=8,
    float_argument_registers=8,
    floats_overflow_to_integer_registers=True,
    float_to_register=box_float,
    features_label="isa",
    membarrier_syscall=283,
    allows_unaligned_access=False,
    code_generation=CODE_GENERATION,
)
