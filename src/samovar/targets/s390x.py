"""IBM Z (z13), which is big-endian, with its ELF ABI.

A function saves registers in the bottom 160 bytes of its caller's frame, which the VM therefore counts as the callee's.
One of them is the caller's stack pointer, so compiled Java writes that again after each call, in case it has moved.
"""

# mypy: disable-error-code="empty-body"
from __future__ import annotations

import struct

from samovar.lowlevel import Address, Struct, inline, machine_code, reinterpret, u64
from samovar.targets.description import CodeGeneration, Machine, Patchpoints
from samovar.targets.encoding import fits_signed, write_number
from samovar.targets.nops import BitField, post_call_nop

INTEGER_REGISTERS, INTEGER_SAVE_OFFSET = 5, 16
FLOAT_REGISTERS, FLOAT_SAVE_OFFSET = 4, 128


class ArgumentList(Struct):
    """C's `va_list`."""

    integers_used: int
    floats_used: int
    stack: Address
    save_area: Address

    def next_on_stack(self) -> Address:
        self.stack += 8
        return self.stack - 8


def next_integer_argument(va_list: Address) -> Address:
    arguments = reinterpret(ArgumentList, va_list)
    if arguments.integers_used >= INTEGER_REGISTERS:
        return arguments.next_on_stack()
    arguments.integers_used += 1
    return arguments.save_area + INTEGER_SAVE_OFFSET + 8 * (arguments.integers_used - 1)


def next_float_argument(va_list: Address) -> Address:
    arguments = reinterpret(ArgumentList, va_list)
    if arguments.floats_used >= FLOAT_REGISTERS:
        return arguments.next_on_stack()
    arguments.floats_used += 1
    return arguments.save_area + FLOAT_SAVE_OFFSET + 8 * (arguments.floats_used - 1)


# brcl 0, imm32: a branch that is never taken.
POST_CALL_NOP = post_call_nop(bytes.fromhex("c004 00000000"), (BitField(0, 32),), slot_bits=10, big_endian=True)

SCRATCH, CALLEE, FIRST, LINK, SP = 0, 1, 2, 14, 15
SAVE_AREA_SIZE, SAVED_LINK, SAVED_SP = 160, 112, 120
LOAD, STORE, LOAD_ADDRESS = 0x04, 0x24, 0x71  # lg, stg, lay
CALL_RELATIVE, CALL_REGISTER, JUMP_REGISTER, MOVE = 0xC0E5, 0x0DE0, 0x07F0, 0xB9040000  # brasl, basr, br, lgr
R_32, R_PC32, R_PC32_HALVED, R_PLT32_HALVED = 4, 5, 19, 20
GHC_ARGUMENTS_BEFORE_R2 = 7


def long_form(operation: int, register: int, base: int, offset: int) -> int:
    """An instruction of six bytes with a 20-bit displacement."""
    return 0xE3 << 40 | register << 36 | base << 28 | (offset & 0xFFF) << 16 | (offset >> 12 & 0xFF) << 8 | operation


def memory(operation: int, register: int, base: int, offset: int) -> bytes:
    return long_form(operation, register, base, offset).to_bytes(6)


def move(result: int, source: int) -> bytes:
    return struct.pack(">I", MOVE | result << 4 | source)


def jump(register: int) -> bytes:
    return struct.pack(">H", JUMP_REGISTER | register)


def write_call(at: Address, distance: int) -> None:
    write_number(at, 0, 2, u64(CALL_RELATIVE), True)
    write_number(at, 2, 4, u64(distance >> 1), True)


def write_method_call(at: Address, entry_offset: int) -> None:
    write_number(at, 0, 6, u64(long_form(LOAD, CALLEE, FIRST, entry_offset)), True)
    write_number(at, 6, 2, u64(CALL_REGISTER | CALLEE), True)


def relocate(at: Address, address: int, form: int, value: int) -> bool:
    if form in (R_PC32_HALVED, R_PLT32_HALVED):
        write_number(at, 0, 4, u64(value - address >> 1), True)
        return fits_signed(value - address, 33) and value & 1 == 0
    if form == R_PC32:
        value -= address
    write_number(at, 0, 4, u64(value), True)
    return form in (R_32, R_PC32) and fits_signed(value, 33 if form == R_32 else 32)


def save_stack_pointer(stack_size: int) -> bytes:
    return memory(LOAD_ADDRESS, SCRATCH, SP, stack_size) + memory(STORE, SCRATCH, SP, stack_size + SAVED_SP)


def surround_calls(code: bytearray, holes: list[range], stack_size: int) -> int:
    after = save_stack_pointer(stack_size)
    for hole in holes:
        code[hole.stop - len(after) : hole.stop] = after
    return 0


@machine_code(
    memory(LOAD_ADDRESS, SP, FIRST, -SAVE_AREA_SIZE) + move(LINK, FIRST + 1) + move(FIRST, FIRST + 3) + jump(FIRST + 2)
)
def reenter(stack_pointer: Address, return_address: Address, function: Address, word: u64) -> u64: ...


@machine_code(bytes.fromhex("b24f0020 eb220020000d b24f0021") + jump(LINK))  # ear r2, a0; sllg r2, r2, 32; ear r2, a1
def thread_pointer() -> Address: ...


@machine_code(jump(LINK))  # Instruction fetch is coherent.
def flush_instructions(start: Address, end: Address) -> u64: ...


# The thread pointer lies in two access registers. Empty assembly reads them where LLVM cannot see that they are fixed.
READ_THREAD_POINTER = """\
%result.halves = call {i32, i32} asm sideeffect "", "={a0},={a1}"()
%result.first = extractvalue {i32, i32} %result.halves, 0
%result.second = extractvalue {i32, i32} %result.halves, 1
%result.high = zext i32 %result.first to i64
%result.low = zext i32 %result.second to i64
%result.shifted = shl i64 %result.high, 32
%result = or i64 %result.shifted, %result.low"""


@inline
def to_high_half(word: u64) -> u64:
    return word << 32


@inline
def from_high_half(word: u64) -> u64:
    return word >> 32


CODE_GENERATION = CodeGeneration(
    nop=POST_CALL_NOP,
    return_address_depth=SAVE_AREA_SIZE - SAVED_LINK,
    pushed_by_call=0,
    reorders_stores=False,
    call_size=6,
    write_call=write_call,
    method_call_size=8,
    write_method_call=write_method_call,
    relocate=relocate,
    pass_result=(),
    save_registers=tuple(memory(STORE, LINK, SP, SAVED_LINK) + memory(LOAD_ADDRESS, SP, SP, -SAVE_AREA_SIZE)),
    saved_size=SAVE_AREA_SIZE,
    stack_pointer_register=SP,
    reenter=reenter,
    thread_pointer=thread_pointer,
    flush_instructions=flush_instructions,
    # GHC's convention leaves nothing in a register. Only calls use it: LLVM gives such a function no frame.
    patchpoints=Patchpoints(
        convention="ghccc",
        unused_arguments=GHC_ARGUMENTS_BEFORE_R2,
        after_size=len(save_stack_pointer(0)),
        surround=surround_calls,
        callee_area=SAVE_AREA_SIZE,
    ),
    has_absolute_immediates=False,
    pool_relocation=R_32,
    read_thread_pointer=READ_THREAD_POINTER,
    disassembler=("CS_ARCH_SYSZ", "CS_MODE_BIG_ENDIAN"),
)

TARGET = Machine(
    name="s390x",
    elf_machine=22,
    triple="s390x-unknown-linux-gnu",
    cpu="z13",
    byte_order="big",
    bare_convention="ccc",
    bare_registers=4,
    preserved_registers=(*(f"r{number}" for number in range(6, LINK)), *(f"f{number}" for number in range(8, 16))),
    # The frame address is that of the back chain's slot, which is where the caller's r15 points.
    caller_frame_intrinsic="llvm.frameaddress.p0",
    caller_frame_depth=0,
    caller_frame_offset=SAVE_AREA_SIZE,
    caches_thread_pointer=True,
    next_integer_argument=next_integer_argument,
    next_float_argument=next_float_argument,
    va_list_size=32,
    futex_syscall=238,
    integer_argument_registers=INTEGER_REGISTERS,
    float_argument_registers=FLOAT_REGISTERS,
    float_to_register=to_high_half,
    float_from_register=from_high_half,
    features_label="facilities",
    membarrier_syscall=356,
    signal_flags_offset=12,
    code_generation=CODE_GENERATION,
)
