"""Foreign calls (foreign.py) in the System V convention of x86-64."""

from samovar.targets.foreign import FLOATS, FUNCTION, INTEGERS, REGISTERS_SIZE, STACK, STACK_SIZE, WORD, ForeignCalls

RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9 = range(10)
ARGUMENTS = (RDI, RSI, RDX, RCX, R8, R9, RAX)  # The last tells a variadic function how many floats it has.
RESULTS = (RAX, RDX)
FLOAT_ARGUMENTS = 8
FLOAT_RESULTS = 2

LOAD, STORE, ADDRESS_OF = 0x8B, 0x89, 0x8D
FLOAT_OPCODES = {LOAD: "f2 0f 10", STORE: "f2 0f 11"}
CALL_EXTENSION = 2

ENTER = bytes.fromhex("55 48 89 e5")  # push rbp; mov rbp, rsp
LEAVE = bytes.fromhex("c9 c3")  # leave; ret


def operands(register: int, base: int, offset: int) -> bytes:
    return bytes([0x80 | register % 8 << 3 | base]) + offset.to_bytes(4, "little", signed=True)


def access(opcode: int, register: int, base: int, offset: int) -> bytes:
    return bytes([0x48 | register // 8 << 2, opcode]) + operands(register, base, offset)


def move_all(opcode: int, integers: tuple[int, ...], floats: int, base: int, start: int) -> bytes:
    code = b"".join(access(opcode, name, base, start + INTEGERS + WORD * at) for at, name in enumerate(integers))
    for number in range(floats):
        code += bytes.fromhex(FLOAT_OPCODES[opcode]) + operands(number, base, start + FLOATS + WORD * number)
    return code


def downcall() -> bytes:
    copy_stack = (
        bytes.fromhex("48 29 cc 48 89 e7")  # sub rsp, rcx; mov rdi, rsp
        + access(LOAD, RSI, RBX, STACK)
        + bytes.fromhex("f3 a4")  # rep movsb
    )
    return (
        ENTER
        + bytes.fromhex("53 53 48 89 fb")  # push rbx, twice for alignment; mov rbx, rdi
        + access(LOAD, RCX, RBX, STACK_SIZE)
        + bytes([0xE3, len(copy_stack)])  # jrcxz
        + copy_stack
        + move_all(LOAD, ARGUMENTS, FLOAT_ARGUMENTS, RBX, 0)
        + b"\xff"
        + operands(CALL_EXTENSION, RBX, FUNCTION)
        + move_all(STORE, RESULTS, FLOAT_RESULTS, RBX, 0)
        + access(LOAD, RBX, RBP, -WORD)
        + LEAVE
    )


def referring_back(code: bytes, instruction: str, distance: int) -> bytes:
    """Add an instruction whose operand lies `distance` bytes before the code."""
    code += bytes.fromhex(instruction)
    return code + (-(distance + len(code) + 4)).to_bytes(4, "little", signed=True)


def upcall() -> bytes:
    code = (
        ENTER
        + access(ADDRESS_OF, RSP, RBP, -REGISTERS_SIZE)
        + move_all(STORE, ARGUMENTS, FLOAT_ARGUMENTS, RBP, -REGISTERS_SIZE)
        + access(ADDRESS_OF, RAX, RBP, 2 * WORD)
        + access(STORE, RAX, RBP, STACK - REGISTERS_SIZE)
        + access(ADDRESS_OF, RSI, RBP, -REGISTERS_SIZE)
    )
    code = referring_back(code, "48 8b 3d", 2 * WORD)  # mov rdi, [rip + …]
    code = referring_back(code, "ff 15", WORD)  # call [rip + …]
    return code + move_all(LOAD, RESULTS, FLOAT_RESULTS, RBP, -REGISTERS_SIZE) + LEAVE


FOREIGN_CALLS = ForeignCalls(downcall(), upcall())
