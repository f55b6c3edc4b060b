"""The translator's output, and its picture of the operand stack.

Pushing a local or a small constant emits nothing: the stack only notes where the value can be found, and whoever pops
it reads it from there. Such an operand is *settled*, copied to its own word, when that note would go stale.

A frame's words are:

    arguments | other locals | reference locals, if it has subroutines | lock | operand stack | a spare

The stack has a word for each JVM slot. A long or a double lies in the first of its two, but an argument takes only one.
"""

from __future__ import annotations

from typing import TypeVar

from samovar.lowlevel import (
    BareFunction,
    Inline,
    List,
    Ptr,
    Struct,
    TypeOf,
    align_up,
    i16,
    inline,
    reinterpret,
    scratch_array,
    size_of,
    u16,
    u64,
)
from samovar.spec.layout import KIND_SLOTS, WORD_SIZE, Kind
from samovar.vm.classfile.members import Method
from samovar.vm.interpreter.arithmetic import move, small_constant
from samovar.vm.interpreter.frames import Instruction

Shape = TypeVar("Shape", bound=Instruction)


class Operand(Struct):
    word: u16  # Where the value is: in its own word, a lower operand's, or a local's.
    value: i16
    is_constant: bool  # Then it is `value`, and in no word.
    is_reference: bool


class Emitter(Struct):
    method: Method
    bci: int
    output: Inline[List[u64]]
    latest: int  # The offset of the last instruction.

    argument_words: Ptr[u16]  # For each local that the arguments occupy.
    local_count: int
    # A subroutine's callers may disagree on a local's type. So there each local has a second word, for references.
    reference_bank: int
    lock_word: int
    stack_word: int
    stack: Ptr[Inline[Operand]]
    depth: int
    lowest: int  # The least depth, counting what is duplicated as popped, since someone last reset it.

    def lay_out_frame(self, local_count: int, has_subroutines: bool) -> None:
        method = self.method
        self.argument_words = scratch_array(u16, method.argument_slots + 1)
        local = 0
        unused = method.argument_count
        for position, kind in enumerate(method.argument_kinds):
            self.argument_words[local] = position
            if KIND_SLOTS[kind] == 2:
                self.argument_words[local + 1] = unused
                unused += 1
            local += KIND_SLOTS[kind]
        self.local_count = local_count
        self.reference_bank = local_count if has_subroutines else 0
        self.lock_word = local_count + self.reference_bank
        self.stack_word = self.lock_word + method.is_synchronized
        self.stack = scratch_array(Inline[Operand], method.max_stack + 1)

    @property
    def word_count(self) -> int:
        return self.stack_word + self.method.max_stack + 1

    @inline
    def local_word(self, local: int, kind: Kind) -> int:
        word = self.argument_words[local] if local < self.method.argument_slots else local
        return word + self.reference_bank if kind == Kind.REFERENCE else word

    @property
    def offset(self) -> int:
        """Of the next instruction."""
        return WORD_SIZE * len(self.output)

    def at(self, offset: int) -> Instruction:
        """Valid until the next instruction is emitted."""
        return reinterpret(Instruction, self.output.span.start + offset // WORD_SIZE)

    def emit_sized(self, size: int, handler: BareFunction, result: int, left: int, right: int) -> Instruction:
        self.latest = self.offset
        for _ in range(align_up(size, WORD_SIZE) // WORD_SIZE):
            self.output.append(u64(0))
        instruction = self.at(self.latest)
        instruction.handler = handler
        instruction.bci = self.bci
        instruction.result = result
        instruction.left = left
        instruction.right = right
        return instruction

    @inline
    def emit(
        self, shape: TypeOf[Shape], handler: BareFunction, result: int = 0, left: int = 0, right: int = 0
    ) -> Shape:
        return reinterpret(shape, self.emit_sized(size_of(shape), handler, result, left, right))

    def push(self, word: int, kind: Kind) -> None:
        """Push a value that is, or is about to be, in this word."""
        self.lowest = min(self.lowest, self.depth)
        for slot in range(KIND_SLOTS[kind]):
            operand = self.stack[self.depth]
            operand.word = word if slot == 0 else self.stack_word + self.depth
            operand.is_constant = False
            operand.is_reference = kind == Kind.REFERENCE
            self.depth += 1

    def push_constant(self, value: int, kind: Kind) -> None:
        operand = self.stack[self.depth]
        self.push(self.stack_word + self.depth, kind)
        operand.is_constant = True
        operand.value = value

    def pop(self, slots: int = 1) -> int:
        """Pop a value, and give the word that holds it."""
        self.depth -= slots
        if self.stack[self.depth].is_constant:
            self.settle(self.depth)
        return self.stack[self.depth].word

    def has_constant(self, slots: int = 1) -> bool:
        return self.stack[self.depth - slots].is_constant

    def pop_constant(self, slots: int = 1) -> int:
        self.depth -= slots
        return self.stack[self.depth].value

    def copy_operand(self, position: int, word: int) -> None:
        operand = self.stack[position]
        if operand.is_constant:
            self.emit(Instruction, small_constant, word, 0, operand.value)
        elif operand.word != word:
            self.emit(Instruction, move, word, operand.word)

    def settle(self, position: int) -> None:
        self.copy_operand(position, self.stack_word + position)
        self.stack[position].word = self.stack_word + position
        self.stack[position].is_constant = False

    def settle_from(self, first: int) -> None:
        for position in range(first, self.depth):
            self.settle(position)

    def is_on_stack(self, word: int) -> bool:
        return any(self.stack[position].word == word for position in range(self.depth))

    def before_overwriting(self, word: int) -> None:
        for position in range(self.depth):
            if self.stack[position].word == word:
                self.settle(position)

    def store_local(self, local: int, kind: Kind) -> None:
        word = self.local_word(local, kind)
        self.depth -= KIND_SLOTS[kind]
        self.before_overwriting(word)
        self.copy_operand(self.depth, word)

    def _move_operand(self, source: int, destination: int) -> None:
        self.emit(Instruction, move, self.stack_word + destination, self.stack_word + source)
        self.stack[destination].word = self.stack_word + destination
        self.stack[destination].is_constant = False
        self.stack[destination].is_reference = self.stack[source].is_reference

    def duplicate(self, count: int, beneath: int) -> None:
        """Copy the top `count` slots to below the next `beneath`."""
        first = self.depth - count - beneath
        self.lowest = min(self.lowest, first)
        if beneath == 0:
            for position in range(first, self.depth):
                original = self.stack[position]
                copy = self.stack[position + count]
                copy.word = original.word
                copy.value = original.value
                copy.is_constant = original.is_constant
                copy.is_reference = original.is_reference
        else:
            self.settle_from(first)
            for position in reversed(range(first, self.depth)):
                self._move_operand(position, position + count)
            for position in range(count):
                self._move_operand(self.depth + position, first + position)
        self.depth += count

    def swap(self) -> None:
        self.duplicate(1, 1)
        self.depth -= 1
