"""Translated code: the form in which the interpreter runs a method.

An instruction begins with the address of its handler, and names its operands by their words in the frame. So the loads
and stores of bytecode mostly vanish: `iload a; iload b; iadd; istore c` is one instruction. An instruction that needs
resolving starts with a handler that resolves it, fills it in, and only then installs the quick handler.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

from samovar.lowlevel import (
    Address,
    Atomic,
    Inline,
    Length,
    List,
    Ptr,
    Struct,
    i32,
    inline,
    offset_of,
    reinterpret,
    size_of,
    u16,
    u32,
    u64,
)
from samovar.vm.interpreter.frames import Instruction
from samovar.vm.interpreter.profiles import Site, TypeProfile

if TYPE_CHECKING:
    from samovar.vm.classfile.members import Method
    from samovar.vm.linking.classes import CallSite, Class

ENTRY_BCI = 0xFFFF  # Of an instruction that runs before the method's first bytecode, when only its arguments exist.
NO_WORD = 0xFFFF
EAGER_ARGUMENTS = 3  # Every call copies this many words, which is cheaper than counting them.
LANDING_OVERLAP = offset_of(Instruction, "bci")


@inline
def advance(pc: Instruction, distance: int) -> Instruction:
    return reinterpret(Instruction, reinterpret(Address, pc) + distance)


class Constant(Instruction):
    value: u64  # A word, or the address of the Root that holds an object.


class Jump(Instruction):
    distance: i32


class Branch(Jump):
    """Compares `left` with `right`, which may be a word or a signed constant."""

    counts: Annotated[Ptr[u32], Length(2)]


class Loop(Instruction):
    """A loop's header. The frame may move to compiled code here if `left`, the depth of its operand stack, is zero."""

    arrivals: u32
    next_request: u32


class Switch(Instruction):
    """Three tables follow, each with the default's entry and then one for each case."""

    case_count: i32
    distances: Annotated[Ptr[i32], Length(0)]

    @property
    @inline
    def counts(self) -> Ptr[u32]:
        return reinterpret(Ptr[u32], self.distances + (self.case_count + 1))

    @property
    @inline
    def keys(self) -> Ptr[i32]:
        return self.distances + 2 * (self.case_count + 1)


class FieldAccess(Instruction):
    """Reads to `result`, or writes `right`. An instance's field is in `left`."""

    offset: u32
    mirror_bits: u32  # Holds a static field. Mirrors never move.


class Allocation(Instruction):
    klass: Class


class TypeCheck(Allocation):
    types: Inline[TypeProfile]


class Invoke(Instruction):
    """`left` is the number of arguments, and `right` the distance to the call's *landing*.

    The landing ends the instruction. It is the caller's `pc` during the call, and says where the result goes. It has
    no handler, so its start overlaps what comes before: the arguments' words or, with a receiver, a TypeProfile.
    """

    target: Method
    site: CallSite
    frame_size: u32
    calls: u32
    arguments: Annotated[Ptr[u16], Length(0)]

    @property
    @inline
    def landing(self) -> Instruction:
        return advance(self, self.right)

    @property
    @inline
    def types(self) -> TypeProfile:
        return reinterpret(TypeProfile, advance(self.landing, LANDING_OVERLAP - size_of(TypeProfile)))


class Catch(Struct):
    """Belongs to the entry of the exception table that has the same position."""

    offset: u32
    count: u32  # Kept in the first entry that has this target.
    counted_in: u32


class ReferenceMap(Struct):
    """Which words of a frame hold references while it is at one instruction."""

    pc: Instruction
    next: ReferenceMap | None
    count: int
    words: Annotated[Ptr[u16], Length(0)]


class Resumption(Struct):
    """How a frame lies at one bytecode, for deoptimization and for entering a compiled loop."""

    next: Resumption | None
    bci: int
    pc: Instruction  # What the frame shows while the bytecode is under way.
    before: Instruction
    after: Instruction
    result_word: u16
    spare_word: u16
    lock_word: u16
    slot_count: u32
    words: Annotated[Ptr[u16], Length(0)]  # For each of the JVM's locals and operands; or NO_WORD.


class Translation(Struct):
    code: Instruction
    sites: Inline[List[Inline[Site]]]
    catches: Ptr[Inline[Catch]]
    maps: Atomic[ReferenceMap | None]  # Those that a collection has needed.
    resumptions: Atomic[Resumption | None]
    lock_word: int  # Holds the object that a synchronized method has locked.
    stack_word: int  # The bottom of the operand stack.
    has_subroutines: bool
