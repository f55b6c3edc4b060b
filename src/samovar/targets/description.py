"""What the VM and the Java compiler must be told about a machine."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from samovar.lowlevel import Address, Ptr, Target, u32, u64
from samovar.targets.nops import PostCallNop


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

    # (state, 64 bytes): SHA-256's compression, for a CPU that has the feature "sha".
    sha256_block: Callable[[Ptr[u32], Address], None] | None = None

    # What LLVM is told.
    llvm_options: tuple[str, ...] = ()
    has_absolute_immediates: bool  # An instruction holds any 32-bit value. Otherwise such values go in a pool.
    pool_relocation: int  # The ELF type that fills 32 bits.
    thread_register: str = ""  # Its name for llvm.read_volatile_register, where LLVM would cache a thread-local.
    disassembler: tuple[str, str]  # Capstone's names for the architecture and the mode.


@dataclass(frozen=True, kw_only=True)
class Machine(Target):
    # How many arguments of a C function travel in registers.
    integer_argument_registers: int
    float_argument_registers: int
    membarrier_syscall: int
    code_generation: CodeGeneration | None = None
