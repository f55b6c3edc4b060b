"""64-bit Arm, with the AAPCS64 ABI."""

# mypy: disable-error-code="empty-body"
from __future__ import annotations

from samovar.lowlevel import Address, Struct, i32, machine_code, reinterpret, u64
from samovar.targets.aarch64_foreign import FOREIGN_CALLS
from samovar.targets.description import CodeGeneration, Machine, read_register
from samovar.targets.encoding import fits_signed, read_number, words, write_number
from samovar.targets.nops import BitField, post_call_nop


class ArgumentList(Struct):
    """C's `va_list`. The offsets count up to zero, from below the ends of the save areas."""

    stack: Address
    integers_end: Address
    floats_end: Address
    integer_offset: i32
    float_offset: i32

    def next_on_stack(self) -> Address:
        self.stack += 8
        return self.stack - 8


def next_integer_argument(va_list: Address) -> Address:
    arguments = reinterpret(ArgumentList, va_list)
    if arguments.integer_offset >= 0:
        return arguments.next_on_stack()
    arguments.integer_offset += 8
    return arguments.integers_end + arguments.integer_offset - 8


def next_float_argument(va_list: Address) -> Address:
    arguments = reinterpret(ArgumentList, va_list)
    if arguments.float_offset >= 0:
        return arguments.next_on_stack()
    arguments.float_offset += 16
    return arguments.floats_end + arguments.float_offset - 16


# Compiled Java. The arguments of a `@bare` function start at x20, and its result is in x0.

# movk xzr, imm16, twice
POST_CALL_NOP = post_call_nop(words(0xF280001F, 0xF280001F), (BitField(5, 16), BitField(37, 16)), slot_bits=10)
BRANCH_AND_LINK = 0x94000000
LOAD_X16_FROM_X20 = 0xF9400290
CALL_X16 = 0xD63F0200
STORE_PAIR_AT_SP = 0xA90003E0
PAGE_SHIFT = 12
R_ABS32, R_PREL32, R_PAGE, R_ADD_LOW, R_JUMP26, R_CALL26 = 258, 261, 275, 277, 282, 283
R_LOAD8_LOW, R_LOAD16_LOW, R_LOAD32_LOW, R_LOAD64_LOW, R_LOAD128_LOW = 278, 284, 285, 286, 299

SAVE_REGISTERS = words(
    0xD10403FF,  # sub sp, sp, #256
    *(STORE_PAIR_AT_SP | first << 15 | first + 1 << 10 | first for first in range(0, 30, 2)),
    0xF9007BFE,  # str x30, [sp, #240]
)


def for_each_line(instruction: int) -> bytes:
    """Run the instruction for x0 in steps of 16 bytes from x20 to x21, then wait for it to take effect."""
    # and x0, x20, #-16; the instruction; add x0, x0, #16; cmp x0, x21; b.lo -12; dsb ish
    return words(0x927CEE80, instruction, 0x91004000, 0xEB15001F, 0x54FFFFA3, 0xD5033B9F)


def write_call(at: Address, distance: int) -> None:
    write_number(at, 0, 4, u64(BRANCH_AND_LINK | distance >> 2 & (1 << 26) - 1))


def write_method_call(at: Address, entry_offset: int) -> None:
    write_number(at, 0, 4, u64(LOAD_X16_FROM_X20 | entry_offset // 8 << 10))
    write_number(at, 4, 4, u64(CALL_X16))


def fill_field(at: Address, shift: int, width: int, value: int) -> None:
    write_number(at, 0, 4, read_number(at, 0, 4) | u64((value & (1 << width) - 1) << shift))


def relocate(at: Address, address: int, form: int, value: int) -> bool:
    if form == R_ABS32:
        write_number(at, 0, 4, u64(value))
        return fits_signed(value, 33)
    if form == R_PREL32:
        write_number(at, 0, 4, u64(value - address))
        return fits_signed(value - address, 32)
    if form in (R_JUMP26, R_CALL26):
        fill_field(at, 0, 26, value - address >> 2)
        return fits_signed(value - address, 28)
    if form == R_PAGE:
        pages = (value >> PAGE_SHIFT) - (address >> PAGE_SHIFT)
        fill_field(at, 29, 2, pages)
        fill_field(at, 5, 19, pages >> 2)
        return fits_signed(pages, 21)
    scale = low_bits_scale(form)
    if scale >= 0:
        fill_field(at, 10, PAGE_SHIFT - scale, value >> scale)
    return scale >= 0


def low_bits_scale(form: int) -> int:
    """The shift by which a relocation scales an offset in a page, or -1 if it holds no such thing."""
    if form in (R_ADD_LOW, R_LOAD8_LOW):
        return 0
    if R_LOAD16_LOW <= form <= R_LOAD64_LOW:
        return form - R_LOAD16_LOW + 1
    return 4 if form == R_LOAD128_LOW else -1


@machine_code(words(0x9100029F, 0xAA1503FE, 0xAA1703F4, 0xD61F02C0))  # mov sp, x20; mov x30, x21; mov x20, x23; br x22
def reenter(stack_pointer: Address, return_address: Address, function: Address, word: u64) -> u64: ...


@machine_code(words(0xD53BD040, 0xD65F03C0))  # mrs x0, tpidr_el0; ret
def thread_pointer() -> Address: ...


# dc cvau; ic ivau; isb; ret
@machine_code(for_each_line(0xD50B7B20) + for_each_line(0xD50B7520) + words(0xD5033FDF, 0xD65F03C0))
def flush_instructions(start: Address, end: Address) -> u64: ...


CODE_GENERATION = CodeGeneration(
    nop=POST_CALL_NOP,
    return_address_depth=16,
    pushed_by_call=0,
    reorders_stores=True,
    call_size=4,
    write_call=write_call,
    method_call_size=8,
    write_method_call=write_method_call,
    relocate=relocate,
    pass_result=tuple(words(0xAA0003F4)),  # mov x20, x0
    save_registers=tuple(SAVE_REGISTERS),
    saved_size=256,
    stack_pointer_register=31,
    reenter=reenter,
    thread_pointer=thread_pointer,
    flush_instructions=flush_instructions,
    unusable_features=("sve", "sme"),  # A scalable vector would give a frame no fixed size.
    has_absolute_immediates=False,
    pool_relocation=R_ABS32,
    read_thread_pointer=read_register("tpidr_el0"),
    disassembler=("CS_ARCH_ARM64", "CS_MODE_ARM"),
)

TARGET = Machine(
    name="aarch64",
    elf_machine=183,
    triple="aarch64-unknown-linux-gnu",
    cpu="generic",
    byte_order="little",
    bare_convention="preserve_nonecc",
    bare_registers=10,
    bare_attributes='"frame-pointer"="reserved"',
    detour_convention="preserve_mostcc",
    caller_frame_intrinsic="llvm.sponentry.p0",
    caller_frame_offset=0,
    caches_thread_pointer=True,
    next_integer_argument=next_integer_argument,
    next_float_argument=next_float_argument,
    va_list_size=32,
    foreign_calls=FOREIGN_CALLS,
    futex_syscall=98,
    integer_argument_registers=8,
    float_argument_registers=8,
    features_label="Features",
    membarrier_syscall=283,
    code_generation=CODE_GENERATION,
)
