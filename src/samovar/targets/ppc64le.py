"""64-bit little-endian POWER8, with the ELFv2 ABI.

LLVM has no convention here that gives up the preserved registers. So around each call, compiled Java pushes those that
it uses, and reloads them from wherever its frame then lies. r2 always holds the library's table of contents, which
reaches the code cache, and a call through r12 lets the callee compute it again.
"""

# mypy: disable-error-code="empty-body"
from __future__ import annotations

import struct
from collections.abc import Iterator

from samovar.lowlevel import Address, align_up, f32, i16, inline, machine_code, reinterpret, u32, u64
from samovar.targets.description import CodeGeneration, Machine, Patchpoints, Veneer, read_register
from samovar.targets.encoding import fits_signed, next_word, read_number, words, write_number
from samovar.targets.nops import BitField, post_call_nop

SCRATCH, SP, TOC, FIRST, CALLEE, THREAD, FRAME = 0, 1, 2, 3, 12, 13, 31
JUMP_TARGET = 10  # The argument register that a bare function leaves free.
FIRST_PRESERVED, FIRST_PRESERVED_VECTOR = 14, 20
LINKAGE_SIZE, SAVED_LINK, SAVED_TOC = 32, 16, 24  # The bottom of a frame, which its callees write.
LARGEST_FRAME = (1 << 15) - 1024  # LLVM pops a larger one through its back chain, which is a stack address.

# Primary opcodes, then the extended ones of opcode 31.
ADD_IMMEDIATE, ADD_SHIFTED, EXTENDED, LOAD_FLOAT, STORE_FLOAT, LOAD_WORD, STORE_WORD = 14, 15, 31, 50, 54, 58, 62
READ_CONDITIONS, COMPARE_UNSIGNED, CLEAN_LINE, LOAD_VECTOR, STORE_VECTOR, OR = 19, 32, 54, 103, 231, 444
STORE_DOUBLE_VECTOR, INVALIDATE_LINE = 972, 982
# These take a register, shifted by 21.
FROM_LINK, TO_LINK, TO_COUNTER, TO_CONDITIONS = 0x7C0802A6, 0x7C0803A6, 0x7C0903A6, 0x7C0FF120
JUMP_TO_COUNTER, CALL_COUNTER, RETURN, CALL, LINK_TO_NEXT = 0x4E800420, 0x4E800421, 0x4E800020, 0x48000001, 0x429F0005
NO_OPERATION, SYNC, ISYNC, BACK_THREE_IF_LESS = 0x60000000, 0x7C0004AC, 0x4C00012C, 0x4180FFF4
WITH_UPDATE, SMALLEST_CACHE_LINE = 1, 32

R_ADDR32, R_CALL, R_REL32, R_ADDR64, R_REL_LOW, R_REL_HIGH = 1, 10, 26, 38, 250, 252
R_TOC_LOW, R_TOC_HIGH, R_TOC_LOW_DS = 48, 50, 64
CALL_BITS = 26


def displaced(operation: int, register: int, base: int, offset: int) -> int:
    return operation << 26 | register << 21 | base << 16 | offset & 0xFFFF


def extended(operation: int, first: int, second: int, third: int) -> int:
    return EXTENDED << 26 | first << 21 | second << 16 | third << 11 | operation << 1


def move(result: int, source: int) -> int:
    return extended(OR, source, result, source)


def high_part(value: int) -> int:
    """What to add, shifted, to the sign-extended low half."""
    return value - i16(value) >> 16


# cmplwi cr0, r0, imm16, twice. A call leaves nothing in cr0.
POST_CALL_NOP = post_call_nop(words(0x28000000, 0x28000000), (BitField(0, 16), BitField(32, 16)), slot_bits=10)
JUMP = words(move(CALLEE, JUMP_TARGET), TO_COUNTER | CALLEE << 21, JUMP_TO_COUNTER)


def write_call(at: Address, distance: int) -> None:
    """A direct call would not reach across the code cache."""
    write_number(at, 0, 4, u64(LINK_TO_NEXT))
    write_number(at, 4, 4, u64(FROM_LINK | CALLEE << 21))
    write_number(at, 8, 4, u64(displaced(ADD_SHIFTED, CALLEE, CALLEE, high_part(distance - 4))))
    write_number(at, 12, 4, u64(displaced(ADD_IMMEDIATE, CALLEE, CALLEE, distance - 4)))
    write_number(at, 16, 8, u64(TO_COUNTER | CALLEE << 21 | CALL_COUNTER << 32))


def write_method_call(at: Address, entry_offset: int) -> None:
    write_number(at, 0, 4, u64(displaced(LOAD_WORD, CALLEE, FIRST, entry_offset)))
    write_number(at, 4, 8, u64(TO_COUNTER | CALLEE << 21 | CALL_COUNTER << 32))


def relocate(at: Address, address: int, form: int, value: int) -> bool:
    if form == R_CALL:
        write_number(at, 0, 4, read_number(at, 0, 4) | u64(value - address & (1 << CALL_BITS) - 1))
        return fits_signed(value - address, CALL_BITS)
    if form in (R_REL32, R_REL_LOW, R_REL_HIGH):
        value -= address
    elif form in (R_TOC_LOW, R_TOC_HIGH, R_TOC_LOW_DS):
        value -= int(table_of_contents())
    if form == R_ADDR64:
        write_number(at, 0, 8, u64(value))
        return True
    if form in (R_ADDR32, R_REL32):
        write_number(at, 0, 4, u64(value))
    elif form in (R_TOC_HIGH, R_REL_HIGH):
        write_number(at, 0, 2, u64(high_part(value)))
    elif form in (R_TOC_LOW, R_TOC_LOW_DS, R_REL_LOW):
        write_number(at, 0, 2, read_number(at, 0, 2) | u64(value))
    else:
        return False
    return fits_signed(value, 33 if form == R_ADDR32 else 32)


def preserved_in_use(code: bytearray) -> Iterator[tuple[int, int]]:
    """Yield how to store, and which, each preserved register that the code stores, as its prologue must to use it."""
    for (instruction,) in struct.iter_unpack("<I", code):
        primary, register, operation = instruction >> 26, instruction >> 21 & 31, instruction >> 1 & 0x3FF
        if primary in (STORE_WORD, STORE_FLOAT):
            if register >= FIRST_PRESERVED and (primary, register) != (STORE_WORD, FRAME):
                yield primary, register
        elif primary == EXTENDED and operation == READ_CONDITIONS:
            yield READ_CONDITIONS, 0
        elif primary == EXTENDED and operation in (STORE_VECTOR, STORE_DOUBLE_VECTOR):
            if register >= FIRST_PRESERVED_VECTOR:
                yield STORE_VECTOR, register


def saving_and_loading(store: int, register: int, offset: int) -> tuple[bytes, bytes]:
    if store == STORE_VECTOR:
        index = displaced(ADD_IMMEDIATE, SCRATCH, 0, offset)
        return words(index, extended(store, register, SP, SCRATCH)), words(
            index, extended(LOAD_VECTOR, register, SP, SCRATCH)
        )
    if store == READ_CONDITIONS:
        save, load = saving_and_loading(STORE_WORD, SCRATCH, offset)
        return words(extended(store, SCRATCH, 0, 0)) + save, load + words(TO_CONDITIONS | SCRATCH << 21)
    reverse = LOAD_WORD if store == STORE_WORD else LOAD_FLOAT
    return words(displaced(store, register, SP, offset)), words(displaced(reverse, register, SP, offset))


def surround_calls(code: bytearray, holes: list[range], stack_size: int) -> int:
    """Append one routine that saves the registers and one that loads them, and have each hole call both."""
    if stack_size > LARGEST_FRAME:
        raise ValueError(f"a frame of {stack_size} bytes cannot be moved")
    saves, loads, size = words(displaced(STORE_WORD, TOC, SP, SAVED_TOC)), b"", LINKAGE_SIZE
    for store, register in sorted(set(preserved_in_use(code)), reverse=True):  # Vectors come first, and stay aligned.
        save, load = saving_and_loading(store, register, size)
        saves, loads, size = saves + save, loads + load, size + (16 if store == STORE_VECTOR else 8)
    size = align_up(size, 16)
    saver, loader = len(code), len(code) + len(saves) + 4
    code += saves + words(RETURN) + loads + words(RETURN)
    for hole in holes:
        push = displaced(STORE_WORD, SP, SP, -size) | WITH_UPDATE
        code[hole.start : hole.start + 8] = words(push, CALL | saver - (hole.start + 4))
        after = (
            CALL | loader - (hole.stop - 16),
            displaced(ADD_IMMEDIATE, SP, SP, size),
            move(FRAME, SP),
            NO_OPERATION,
        )
        code[hole.stop - 16 : hole.stop] = words(*after)
    return size


def leave_frame(stack_size: int) -> bytes:
    pop, fetch = displaced(ADD_IMMEDIATE, SP, SP, stack_size), displaced(LOAD_WORD, SCRATCH, SP, SAVED_LINK)
    return words(pop, fetch, TO_LINK | SCRATCH << 21) + JUMP


def for_each_line(operation: int) -> bytes:
    """Run a cache operation from r3 to r4, and wait for it."""
    line = FIRST + 2
    step, compare = (
        displaced(ADD_IMMEDIATE, line, line, SMALLEST_CACHE_LINE),
        extended(COMPARE_UNSIGNED, 1, line, FIRST + 1),
    )
    return words(move(line, FIRST), extended(operation, 0, 0, line), step, compare, BACK_THREE_IF_LESS, SYNC)


@machine_code(
    words(displaced(ADD_IMMEDIATE, SP, FIRST, -LINKAGE_SIZE), TO_LINK | FIRST + 1 << 21)
    + words(move(JUMP_TARGET, FIRST + 2), move(FIRST, FIRST + 3))
    + JUMP
)
def reenter(stack_pointer: Address, return_address: Address, function: Address, word: u64) -> u64: ...


@machine_code(words(move(FIRST, THREAD), RETURN))
def thread_pointer() -> Address: ...


@machine_code(words(move(FIRST, TOC), RETURN))
def table_of_contents() -> Address:
    return Address.null()  # For ordinary Python, which tries `relocate` on blank code.


@machine_code(
    words(displaced(ADD_IMMEDIATE, FIRST + 1, FIRST + 1, SMALLEST_CACHE_LINE))
    + for_each_line(CLEAN_LINE)
    + for_each_line(INVALIDATE_LINE)
    + words(ISYNC, RETURN)
)
def flush_instructions(start: Address, end: Address) -> u64: ...


@inline
def widen_float(word: u64) -> u64:
    """A register holds a float in a double's format."""
    return reinterpret(u64, float(reinterpret(f32, word)))


@inline
def narrow_float(word: u64) -> u64:
    return u64(reinterpret(u32, f32(reinterpret(float, word))))


CODE_GENERATION = CodeGeneration(
    nop=POST_CALL_NOP,
    return_address_depth=LINKAGE_SIZE - SAVED_LINK,
    pushed_by_call=0,
    reorders_stores=True,
    call_size=24,
    write_call=write_call,
    method_call_size=12,
    write_method_call=write_method_call,
    relocate=relocate,
    pass_result=(),
    save_registers=tuple(
        words(
            FROM_LINK | SCRATCH << 21,
            displaced(STORE_WORD, SCRATCH, SP, SAVED_LINK),
            displaced(STORE_WORD, SP, SP, -LINKAGE_SIZE) | WITH_UPDATE,
        )
    ),
    saved_size=LINKAGE_SIZE,
    stack_pointer_register=FRAME,
    reenter=reenter,
    thread_pointer=thread_pointer,
    flush_instructions=flush_instructions,
    patchpoints=Patchpoints(
        convention="ccc",
        before_size=8,
        after_size=16,
        surround=surround_calls,
        callee_area=LINKAGE_SIZE,
        leave_frame=leave_frame,
    ),
    veneer=Veneer(
        R_CALL,
        words(displaced(ADD_SHIFTED, CALLEE, TOC, 0), displaced(ADD_IMMEDIATE, CALLEE, CALLEE, 0))
        + words(TO_COUNTER | CALLEE << 21, JUMP_TO_COUNTER),
        ((0, R_TOC_HIGH), (4, R_TOC_LOW)),
    ),
    has_absolute_immediates=False,
    pool_relocation=R_ADDR32,
    library_symbols=(".TOC.",),
    read_thread_pointer=read_register("r13"),
    disassembler=("CS_ARCH_PPC", "CS_MODE_64"),
)

TARGET = Machine(
    name="ppc64le",
    elf_machine=21,
    triple="powerpc64le-unknown-linux-gnu",
    cpu="pwr8",
    code_model="medium",
    byte_order="little",
    bare_convention="ccc",
    bare_registers=7,
    bare_attributes='"no-realign-stack"',
    preserved_registers=(
        *(f"{bank}{number}" for bank in "rf" for number in range(FIRST_PRESERVED, 32)),
        *(f"v{number}" for number in range(FIRST_PRESERVED_VECTOR, 32)),
        *("cr2", "cr3", "cr4"),
    ),
    jump_stub=JUMP,
    caller_frame_intrinsic="llvm.frameaddress.p0",
    caller_frame_depth=1,
    caller_frame_offset=LINKAGE_SIZE,
    caches_thread_pointer=True,
    next_integer_argument=next_word,
    next_float_argument=next_word,
    va_list_size=8,
    futex_syscall=221,
    map_no_reserve=0x40,
    integer_argument_registers=8,
    float_argument_registers=13,
    floats_take_integer_places=True,
    float_to_register=widen_float,
    float_from_register=narrow_float,
    features_label="cpu",
    membarrier_syscall=365,
    code_generation=CODE_GENERATION,
)
