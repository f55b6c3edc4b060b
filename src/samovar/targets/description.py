"""What the VM and the Java compiler must be told about a machine."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from samovar.lowlevel import Address, Target, build_time, inline, u64
from samovar.targets.extensions import Extensions
from samovar.targets.foreign import ForeignCalls
from samovar.targets.nops import PostCallNop


@dataclass(frozen=True, kw_only=True)
class Patchpoints:
    """How compiled Java calls, where LLVM cannot give it a statepoint that preserves no register.

    A hole then has the target's own instructions before the call and after the NOP.
    """

    convention: str
    unused_arguments: int = 0  # Those that come before the ones in a bare function's registers.
    before_size: int = 0
    after_size: int = 0
    # (code, holes, LLVM's frame size) -> how much deeper the frame is during a call. It may append to the code.
    surround: Callable[[bytearray, list[range], int], int]
    # The bottom of a frame that its callee saves registers in. The VM counts it as the callee's, so it moves with that.
    callee_area: int = 0
    # (LLVM's frame size) -> code that pops the frame and jumps to the word after the arguments, if LLVM cannot.
    leave_frame: Callable[[int], bytes] | None = None


class Veneer(NamedTuple):
    """Code that goes between a call and a function of the library that the call cannot reach."""

    call_relocation: int
    code: bytes
    relocations: tuple[tuple[int, int], ...]  # The offset and the ELF type of each that refers to the function.


@build_time
def read_register(name: str) -> str:
    return f'%result = call i64 @llvm.read_volatile_register.i64(metadata !{{!"{name}"}})'


@inline
def unchanged(word: u64) -> u64:
    return word


@dataclass(frozen=True, kw_only=True)
class Rewriting:
    """How to redirect a call while other threads may run it. Both kinds of call must have the same size."""

    is_possible: Callable[[Address], bool]
    redirect: Callable[[Address, int], None]  # As `write_call`.


@dataclass(frozen=True, kw_only=True)
class CodeGeneration:
    """The facts and the subset functions that compiled Java needs.

    The functions that write instructions touch memory only by indexing bytes, so they also run on a `memoryview`.
    """

    nop: PostCallNop
    return_address_depth: int  # How far below its caller's stack pointer a frame keeps its return address.
    pushed_by_call: int  # The bytes of a frame that LLVM does not count in its size.
    reorders_stores: bool

    call_size: int
    write_call: Callable[[Address, int], None]  # (at, the distance from there to the function)
    method_call_size: int
    write_method_call: Callable[[Address, int], None]  # (at, where the entry lies in the first argument)
    rewriting: Rewriting | None = None  # Without it, every call of a Java method goes through its entry.
    relocate: Callable[[Address, int, int, int], bool]  # (at, its address, ELF type, value) -> whether it could

    # Makes a call's result the first argument. With a call after it, this replaces the NOP of a frame that must go.
    pass_result: tuple[int, ...]
    # Follows a call, and stores the integer registers by their DWARF numbers, `saved_size` bytes below the caller.
    save_registers: tuple[int, ...]
    saved_size: int
    stack_pointer_register: int

    # (stack pointer, return address, function, word): calls function(word) as if from there.
    reenter: Callable[[Address, Address, Address, u64], u64]
    thread_pointer: Callable[[], Address]
    flush_instructions: Callable[[Address, Address], u64]  # (start, end)

    # What LLVM is told.
    patchpoints: Patchpoints | None = None
    veneer: Veneer | None = None
    unusable_features: tuple[str, ...] = ()  # Those that compiled Java must do without, even if the host has them.
    llvm_options: tuple[str, ...] = ()
    has_absolute_immediates: bool  # An instruction holds any 32-bit value. Otherwise such values go in a pool.
    saturates_conversions: bool = True  # LLVM has good code, vectors too, for Java's cast from a float to an integer.
    pool_relocation: int  # The ELF type that fills 32 bits.
    second_half_relocations: tuple[int, ...] = ()  # The ELF types that refer to the place of another relocation.
    library_symbols: tuple[str, ...] = ()  # Those that LLVM's code refers to of its own accord.
    read_thread_pointer: str = ""  # IR that defines %result, where LLVM would keep a thread-local's address.
    disassembler: tuple[str, str]  # Capstone's names for the architecture and the modes.


@dataclass(frozen=True)
class WideAtomics:
    """Plain loads and stores of 16 aligned bytes, on the CPUs that promise not to tear them."""

    are_promised: Callable[[], u64]
    move: Callable[[Address, Address], u64]  # (to, source)


@dataclass(frozen=True, kw_only=True)
class Machine(Target):
    elf_machine: int
    # How many arguments of a C function travel in registers.
    integer_argument_registers: int
    float_argument_registers: int
    floats_take_integer_places: bool = False  # Every argument has the register or stack word of its position.
    floats_overflow_to_integer_registers: bool = False
    # Between a float's bits in the low half of a word, and the bits of the register that passes it.
    float_to_register: Callable[[u64], u64] = unchanged
    float_from_register: Callable[[u64], u64] = unchanged

    features_label: str  # Of the line in /proc/cpuinfo that says which instructions the processor has.
    membarrier_syscall: int
    map_no_reserve: int = 0x4000
    signal_flags_offset: int = 136  # In a struct sigaction.
    allows_unaligned_access: bool = True
    wide_atomics: WideAtomics | None = None
    code_generation: CodeGeneration | None = None
    foreign_calls: ForeignCalls | None = None
    extensions: Extensions | None = None
