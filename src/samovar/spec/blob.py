"""A compiled method as it travels from the compiler to the VM. It holds no address, so any process can install it.

    Header | constants | sites | scopes | virtual objects | cells, to an even count | relocations | image | listing

All is in the target's byte order. The *image* is machine code, then its read-only data. Each call in it is a hole,
which the installer fills with the call and its post-call NOP. *Cells* are 16-bit words: the tables point into them for
their lists, which equal lists share. A *name* indexes the table of classes, methods and objects that comes with a blob.
"""

from enum import IntEnum

from samovar.lowlevel import Struct, i32, u8, u16, u32

IMAGE_ALIGNMENT = 64
CODE_HEADER_SIZE = 128  # What the code cache puts before an image.
NO_SCOPE = -1

# A cell that describes a value: a `Source` over an index.
INDEX_BITS = 13
INDEX_LIMIT = 1 << INDEX_BITS
# A slot's index counts units from this far below the stack pointer, because a trap saves the registers there.
SLOT_UNIT = 4
SLOT_BIAS = 512


class Source(IntEnum):
    """Where deoptimization finds a value."""

    ZERO = 0  # Also for a dead value.
    SLOT = 1  # 32 bits of the frame.
    WIDE_SLOT = 2
    CONSTANT = 3
    OBJECT = 4  # A name.
    VIRTUAL = 5  # One of the site's virtual objects.


class Referent(IntEnum):
    """What a relocation stands for."""

    IMAGE = 0  # The index is an offset in the image.
    LIBRARY = 1  # A function or a global that a snippet uses. The index is its offset in the library.
    ROUTINE = 2
    METADATA = 3  # The address of a named class or method.
    PINNED = 4  # The bits of a reference to a named object that never moves.
    OBJECT_SLOT = 5  # The address of the root that holds a named object.
    THREAD_OFFSET = 6  # From the thread pointer to the word that holds the current Thread.


class Routine(IntEnum):
    """What compiled code can call. Up to LOCK, each is `@bare`."""

    JAVA = 0  # The entry of the Method that is the first argument.
    KNOWN = 1  # The same, for the Method that the site names, so the installer may call its code directly.
    TRAP = 2  # Deoptimize now. The state's values may lie in registers.
    INTERPRET = 3  # These two are only jumped to.
    THROW = 4
    POLL = 5
    NEW_OBJECT = 6
    NEW_ARRAY = 7
    NEW_MULTI_ARRAY = 8
    LOCK = 9
    # C functions that LLVM may call of its own accord.
    MEMCPY = 10
    MEMMOVE = 11
    MEMSET = 12
    FMOD = 13
    FMODF = 14
    FMA = 15
    FMAF = 16


class Handling(IntEnum):
    """What an exception does to a frame that waits at a site."""

    PASS = 0
    CATCH = 1  # The call returns, and the code after it tests for the exception.
    DEOPTIMIZE = 2  # The interpreter finds the handler, or releases the monitor.


class Header(Struct):
    frame_size: u32  # From the frame's stack pointer to its caller's.
    code_size: u32
    image_size: u32
    listing_size: u32  # Of the text for -XX:+PrintAssembly.
    constant_count: u32
    relocation_count: u32
    site_count: u32
    scope_count: u32
    virtual_count: u32
    cell_count: u32
    objects: u32  # Cells: a count, then those names that stand for objects.
    padding: u32


class Relocation(Struct):
    offset: u32
    addend: i32
    index: u32
    form: u16  # The target's ELF relocation type.
    referent: u16


class Site(Struct):
    """A call. Sites are in the order of their addresses."""

    return_offset: u32
    references: u32  # Cells, the oop map: a count, then the slots that hold references.
    scope: u32  # The innermost.
    first_virtual: u32
    virtual_count: u16
    subject: u16  # A trap's Reason, or the name of a known callee.
    routine: u8
    handling: u8
    returns_reference: u8
    invalidates: u8  # Of a trap.


class Scope(Struct):
    """One interpreter frame that a compiled frame stands for."""

    caller: i32
    values: u32  # Cells: the monitor, the locals, then the operands.
    value_count: u16
    method: u16  # A name.
    bci: u16
    in_call: u16


class VirtualObject(Struct):
    """An object that compiled code did without, and deoptimization must build."""

    length: i32  # Negative unless it is an array.
    fields: u32  # Cells: a count, then the offset, Kind and value of each field.
    klass: u16  # A name.
    locks: u16
