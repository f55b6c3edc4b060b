"""Executable memory for copies of the target's two routines (targets/foreign.py)."""

from __future__ import annotations

from samovar.lowlevel import Address, Const, Inline, List, Mutex, Struct, libc, static
from samovar.targets import machine
from samovar.targets.foreign import STACK_ALIGNMENT, WORD, ForeignCalls
from samovar.vm.code.frames import GENERATION
from samovar.vm.natives.entry import jvm_leaf

IS_SUPPORTED = machine().foreign_calls is not None
ROUTINES = machine().foreign_calls or ForeignCalls(b"\0", b"\0")
PREFIX_SIZE = 2 * WORD
STUB_SIZE = PREFIX_SIZE + -(-max(map(len, ROUTINES)) // STACK_ALIGNMENT) * STACK_ALIGNMENT
BLOCK_SIZE = 64 << 10


class Stubs(Struct):
    lock: Inline[Mutex]
    unused: Inline[List[Address]]


stubs = static(Stubs)


@jvm_leaf("JVM_IsForeignLinkerSupported")
def is_foreign_linker_supported() -> bool:
    """If not, the class library throws UnsupportedOperationException from `Linker.nativeLinker`."""
    return IS_SUPPORTED


def new_stub(code: Const[bytes]) -> Address:
    """A copy of the code, with PREFIX_SIZE free bytes before it. Null if there is no memory."""
    with stubs.lock:
        if len(stubs.unused) == 0:
            protection = libc.PROT_READ | libc.PROT_WRITE | libc.PROT_EXEC
            block = libc.mmap(Address.null(), BLOCK_SIZE, protection, libc.MAP_PRIVATE | libc.MAP_ANONYMOUS, -1, 0)
            if int(block) == libc.MAP_FAILED:
                return Address.null()
            for offset in range(PREFIX_SIZE, BLOCK_SIZE - STUB_SIZE, STUB_SIZE):
                stubs.unused.append(block + offset)
        stub = stubs.unused.pop()
    for position in range(len(code)):
        stub[position] = code[position]
    GENERATION.flush_instructions(stub, stub + len(code))
    return stub


def release_stub(stub: Address) -> None:
    with stubs.lock:
        stubs.unused.append(stub)
