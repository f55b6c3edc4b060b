"""Where the arguments and results of a foreign call travel.

The JDK's Java code classifies C's types, and breaks structs into primitives. It gives the VM a `VMStorage` for each
primitive, which becomes a `Move` here.
"""

from __future__ import annotations

from collections.abc import Iterator
from enum import IntEnum

from samovar.lowlevel import (
    Address,
    Inline,
    List,
    Ptr,
    Ref,
    Span,
    Struct,
    copy_bytes,
    free,
    i32,
    inline,
    local_array,
    reinterpret,
    u64,
)
from samovar.spec.layout import Kind
from samovar.targets.foreign import WORD, Registers
from samovar.vm.exceptions import java_error
from samovar.vm.heap.access import array_length, load_element
from samovar.vm.linking.classes import class_of_mirror
from samovar.vm.linking.known import KnownClass
from samovar.vm.linking.member_names import PARAMETER_TYPES

STORAGE_TYPE = "Ljdk/internal/foreign/abi/VMStorage;"
STORAGE = KnownClass("jdk/internal/foreign/abi/VMStorage")
CATEGORY = STORAGE.field("type", "B")
SIZE = STORAGE.field("segmentMaskOrSize", "S")
INDEX = STORAGE.field("indexOrOffset", "I")

ABI_TYPE = "Ljdk/internal/foreign/abi/ABIDescriptor;"
ABI = KnownClass("jdk/internal/foreign/abi/ABIDescriptor")
INPUTS = ABI.field("inputStorage", f"[[{STORAGE_TYPE}")
OUTPUTS = ABI.field("outputStorage", f"[[{STORAGE_TYPE}")
TARGET_STORAGE = ABI.field("targetAddrStorage", STORAGE_TYPE)

VECTOR_SIZE = 16  # The room that a floating-point register has in a result buffer.


class Place(IntEnum):
    """The first two are numbered as the JDK's categories are, and the last three as its `StubLocations`."""

    INTEGER = 0
    FLOAT = 1
    STACK = 2
    BASE = 3  # An array, or null, to which the next argument is an offset.
    FUNCTION = 4
    RESULT_BUFFER = 5  # The address of the results, when they take several registers.
    SAVED_STATE = 6  # Where to store errno.


class Move(Struct):
    place: Place
    index: i32  # In `Registers`, or the offset in the stack.
    size: i32  # On the stack.
    is_int: bool

    @inline
    def extended(self, word: u64) -> u64:
        return u64(i32(word)) if self.is_int else word

    @inline
    def register(self, registers: Registers) -> Ptr[u64]:
        return (registers.integers if self.place == Place.INTEGER else registers.floats) + self.index

    @inline
    def write(self, registers: Registers, word: u64) -> None:
        if self.place != Place.STACK:
            self.register(registers)[0] = self.extended(word)
            return
        value = local_array(u64, 1)
        value[0] = self.extended(word)
        copy_bytes(registers.stack + self.index, value, self.size)

    @inline
    def read(self, registers: Registers) -> u64:
        if self.place != Place.STACK:
            return self.register(registers)[0]
        value = local_array(u64, 1)
        copy_bytes(value, registers.stack + self.index, self.size)
        return value[0]


class Moves(Struct):
    arguments: Inline[List[Inline[Move]]]
    results: Inline[List[Inline[Move]]]

    def describe(self, abi: Ref, method_type: Ref, arguments: Ref, results: Ref) -> None:
        """The type's last parameters are those that `arguments` describes."""
        types = PARAMETER_TYPES.get(method_type)
        skipped = array_length(types) - array_length(arguments)
        for position in range(array_length(arguments)):
            klass = class_of_mirror(load_element(types, skipped + position))
            storage = load_element(arguments, position)
            move = self.arguments.append_zeroed()
            if not klass.is_primitive:
                move.place = Place.BASE
                continue
            # An offset has no storage of its own: its base's is for their sum.
            locate(move, storage or load_element(arguments, position - 1), abi, INPUTS.get(abi))
            move.is_int = klass.element_kind not in (Kind.LONG, Kind.FLOAT, Kind.DOUBLE)
        for position in range(array_length(results)):
            locate(self.results.append_zeroed(), load_element(results, position), abi, OUTPUTS.get(abi))

    def release(self) -> None:
        self.arguments.release()
        self.results.release()
        free(self)


def buffered_results(results: Span[Inline[Move]], buffer: Address) -> Iterator[tuple[Move, Ptr[u64]]]:
    for move in results:
        yield move, reinterpret(Ptr[u64], buffer)
        buffer += WORD if move.place == Place.INTEGER else VECTOR_SIZE


def locate(move: Move, storage: Ref, abi: Ref, registers: Ref) -> None:
    category = CATEGORY.get(storage)
    if category == CATEGORY.get(TARGET_STORAGE.get(abi)):
        move.place = Place(Place.FUNCTION + INDEX.get(storage))
    elif category <= Place.FLOAT:
        move.place = Place(category)
        move.index = position_among(load_element(registers, category), INDEX.get(storage))
    else:
        move.place = Place.STACK
        move.index = INDEX.get(storage)
        move.size = min(SIZE.get(storage), WORD)


def position_among(registers: Ref, number: int) -> int:
    for position in range(array_length(registers)):
        if INDEX.get(load_element(registers, position)) == number:
            return position
    raise java_error("java/lang/InternalError", f"register {number} is not one of the ABI's")
