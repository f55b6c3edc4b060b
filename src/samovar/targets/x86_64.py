"""x86-64, with the System V ABI."""

# mypy: disable-error-code="empty-body"
from __future__ import annotations

from samovar.lowlevel import (
    Address,
    Ptr,
    Struct,
    machine_code,
    reinterpret,
    u32,
    u64,
)
from samovar.targets.description import CodeGeneration, Machine, Rewriting, WideAtomics
from samovar.targets.encoding import fits_signed, write_number
from samovar.targets.nops import BitField, post_call_nop
from samovar.targets.x86_64_extensions import EXTENSIONS
from samovar.targets.x86_64_foreign import FOREIGN_CALLS

INTEGER_SAVE_AREA_END = 48
FLOAT_SAVE_AREA_END = 176


class ArgumentList(Struct):
    """C's `va_list`."""

    integer_offset: u32
    float_offset: u32
    stack: Address
    save_area: Address

    def next_on_stack(self) -> Address:
        self.stack += 8
        return self.stack - 8


def next_integer_argument(va_list: Address) -> Address:
    arguments = reinterpret(ArgumentList, va_list)
    if arguments.integer_offset >= INTEGER_SAVE_AREA_END:
        return arguments.next_on_stack()
    arguments.integer_offset += 8
    return arguments.save_area + arguments.integer_offset - 8


def next_float_argument(va_list: Address) -> Address:
    arguments = reinterpret(ArgumentList, va_list)
    if arguments.float_offset >= FLOAT_SAVE_AREA_END:
        return arguments.next_on_stack()
    arguments.float_offset += 16
    return arguments.save_area + arguments.float_offset - 16


# Compiled Java. The arguments of a `@bare` function start r13, rbp, r12, rbx, and its result is in rax.

# nop dword [rax + rax + disp32]
POST_CALL_NOP = post_call_nop(bytes.fromhex("0f1f8400 00000000"), (BitField(32, 32),), slot_bits=10)
CALL, CALL_SIZE = 0xE8, 5
CALL_THROUGH_R13 = 0x55FF412E  # call [r13 + disp8], with an idle prefix that makes it as long as a direct call
FETCH_BLOCK = 16
R_64, R_PC32, R_PLT32, R_32, R_32S, R_TPOFF32 = 1, 2, 4, 10, 11, 23

PUSH_HIGH_REGISTERS = "4157 4156 4155 4154 4153 4152 4151 4150"  # r15 to r8
PUSH_LOW_REGISTERS = "54 55 57 56 53 51 52 50"  # rsp, rbp, rdi, rsi, rbx, rcx, rdx, rax
ALIGN_STACK = "50"


def write_call(at: Address, distance: int) -> None:
    at[0] = CALL
    write_number(at, 1, 4, u64(distance - CALL_SIZE))


def write_method_call(at: Address, entry_offset: int) -> None:
    assert fits_signed(entry_offset, 8)
    write_number(at, 0, 4, u64(CALL_THROUGH_R13))
    at[4] = entry_offset


def is_fetched_whole(call: Address) -> bool:
    """Whether a call's distance lies in one block, so that a thread sees either the old or the new."""
    return int(call + 1) % FETCH_BLOCK + 4 <= FETCH_BLOCK


def redirect_call(at: Address, distance: int) -> None:
    reinterpret(Ptr[u32], at + 1).store_unaligned(distance - CALL_SIZE)


def relocate(at: Address, address: int, form: int, value: int) -> bool:
    if form == R_64:
        write_number(at, 0, 8, u64(value))
        return True
    if form in (R_PC32, R_PLT32):
        value -= address
    elif form not in (R_32, R_32S, R_TPOFF32):
        return False
    write_number(at, 0, 4, u64(value))
    return value >> 32 == 0 if form == R_32 else fits_signed(value, 32)


@machine_code(bytes.fromhex("4c89ec 55 4989dd 41ffe4"))  # mov rsp, r13; push rbp; mov r13, rbx; jmp r12
def reenter(stack_pointer: Address, return_address: Address, function: Address, word: u64) -> u64: ...


@machine_code(bytes.fromhex("64488b042500000000 c3"))  # mov rax, fs:[0]; ret
def thread_pointer() -> Address: ...


@machine_code(bytes.fromhex("c3"))  # ret, since instruction fetch is coherent
def flush_instructions(start: Address, end: Address) -> u64: ...


CODE_GENERATION = CodeGeneration(
    nop=POST_CALL_NOP,
    return_address_depth=8,
    pushed_by_call=8,
    reorders_stores=False,
    call_size=CALL_SIZE,
    write_call=write_call,
    method_call_size=CALL_SIZE,
    rewriting=Rewriting(is_possible=is_fetched_whole, redirect=redirect_call),
    write_method_call=write_method_call,
    relocate=relocate,
    pass_result=tuple(bytes.fromhex("4989c5")),  # mov r13, rax
    save_registers=tuple(bytes.fromhex(ALIGN_STACK + PUSH_HIGH_REGISTERS + PUSH_LOW_REGISTERS)),
    saved_size=144,
    stack_pointer_register=7,
    reenter=reenter,
    thread_pointer=thread_pointer,
    flush_instructions=flush_instructions,
    llvm_options=(
        "-no-x86-call-frame-opt",
        "-disable-x86-domain-reassignment",
        "-disable-x86-lea-opt",
        "-x86-br-merging-base-cost=-1",
    ),
    has_absolute_immediates=True,
    saturates_conversions=False,
    pool_relocation=R_32,
    disassembler=("CS_ARCH_X86", "CS_MODE_64"),
)


# mov eax, 1; cpuid; mov eax, ecx; shr eax, 28; and eax, 1; ret
@machine_code(bytes.fromhex("b801000000 0fa2 89c8 c1e81c 83e001 c3"))
def has_avx() -> u64:
    """Intel and AMD both promise that with AVX an aligned 16-byte move is atomic."""
    ...


# movdqa xmm0, [rbp]; movdqa [r13], xmm0; ret
@machine_code(bytes.fromhex("660f6f4500 66410f7f4500 c3"))
def move_sixteen_bytes(to: Address, source: Address) -> u64: ...


TARGET = Machine(
    name="x86_64",
    elf_machine=62,
    triple="x86_64-unknown-linux-gnu",
    cpu="x86-64-v2",
    byte_order="little",
    bare_convention="ghccc",
    bare_registers=10,
    bare_attributes='"no-realign-stack"',
    detour_convention="preserve_mostcc",
    caller_frame_intrinsic="llvm.addressofreturnaddress.p0",
    caller_frame_offset=8,
    caches_thread_pointer=False,
    next_integer_argument=next_integer_argument,
    next_float_argument=next_float_argument,
    va_list_size=24,
    foreign_calls=FOREIGN_CALLS,
    futex_syscall=202,
    spin_intrinsic="llvm.x86.sse2.pause",
    integer_argument_registers=6,
    float_argument_registers=8,
    features_label="flags",
    membarrier_syscall=324,
    wide_atomics=WideAtomics(has_avx, move_sixteen_bytes),
    code_generation=CODE_GENERATION,
    extensions=EXTENSIONS,
)
