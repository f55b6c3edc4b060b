"""A compilation as it is saved: the blob, and the facts that must hold again before it is installed.

    Entry | blob | names | steps

A *step* is a fact with its handles renumbered from zero, and with the rest of its answer reduced to a hash. A class
that came from a profile is on no path of questions from the method, so a FIND step names it first.
"""

from __future__ import annotations

from collections.abc import Iterator
from enum import IntEnum
from typing import Annotated

from samovar.lowlevel import (
    Address,
    Dict,
    Inline,
    Length,
    Ptr,
    Span,
    Struct,
    align_up,
    bytes_of,
    copy_bytes,
    i32,
    local,
    reinterpret,
    scratch_array,
    size_of,
    text_of,
    u8,
    u16,
    u32,
)
from samovar.spec.questions import TAKE_TWO_HANDLES, Question
from samovar.vm.code.conversation.handles import MIRROR_BIT, handles
from samovar.vm.code.conversation.words import Compiled, Fact, facts_in, little_endian
from samovar.vm.code.saved.hashing import combine, hash_text
from samovar.vm.code.saved.identities import class_identity, stable_name
from samovar.vm.code.saved.store import ALIGNMENT, Buffer
from samovar.vm.linking.classes import Class

FIND = 0  # In place of a question.

# A saved handle is an index over two bits: the MIRROR_BIT, and this. Index 0 is null, and index 1 the method.
OBJECT_BIT = 2
INDEX_SHIFT = 2
ROOT_INDEX = 1


class Content(IntEnum):
    CODE = 0
    FAILURE = 1  # The method did not compile.
    WISH = 2  # The method was hot, and there was no time for it.
    SCRIPT = 3  # See rehearsing.py.


class Step(Struct):
    question: u16
    handle_count: u16  # For FIND, the length of the name that lies in their place.
    subject: u32
    first: i32  # For FIND, the class's birthplace.
    second: i32  # For FIND, whether it is the boot loader's.
    digest: int  # For FIND, the class's identity.
    handles: Annotated[Ptr[u32], Length(0)]

    @property
    def name(self) -> str:
        return text_of(reinterpret(Address, self.handles), self.handle_count)

    @property
    def following(self) -> Step:
        trailing_size = self.handle_count * (1 if self.question == FIND else size_of(u32))
        return reinterpret(Step, reinterpret(Address, self) + size_of(Step) + align_up(trailing_size, ALIGNMENT))


class Entry(Struct):
    content: Content
    setbacks: u32  # How badly the entries that this one replaced served.
    index_count: u32
    name_count: u32
    blob_size: u32
    step_count: u32
    is_thorough: bool
    can_improve: bool

    @property
    def blob(self) -> Span[u8]:
        return Span[u8](reinterpret(Address, self) + align_up(size_of(Entry), ALIGNMENT), self.blob_size)

    @property
    def names(self) -> Span[u32]:
        return Span[u32](reinterpret(Ptr[u32], self.blob.start + align_up(self.blob_size, ALIGNMENT)), self.name_count)

    @property
    def first_step(self) -> Step:
        return reinterpret(Step, align_up(int(self.names.start + self.name_count), ALIGNMENT))

    def steps(self) -> Iterator[Step]:
        step = self.first_step
        for _ in range(self.step_count):
            yield step
            step = step.following


def entry_in(buffer: Buffer) -> Entry:
    return reinterpret(Entry, buffer.content)


def begin_entry(buffer: Buffer, content: Content, setbacks: int) -> None:
    buffer.clear()
    buffer.grow(size_of(Entry))
    entry_in(buffer).content = content
    entry_in(buffer).setbacks = setbacks


def digest_of_answer(text: str, numbers: Span[int]) -> int:
    digest = hash_text(len(numbers), text)
    for number in numbers:
        digest = combine(digest, number)
    return digest


def add_step(buffer: Buffer, question: int, trailing_size: int) -> Step:
    entry_in(buffer).step_count += 1
    step = reinterpret(Step, buffer.grow(size_of(Step) + trailing_size))
    step.question = question
    return step


def add_find_step(buffer: Buffer, klass: Class) -> Step:
    name = stable_name(klass)
    step = add_step(buffer, FIND, len(name))
    step.handle_count = len(name)
    step.first = klass.birthplace
    step.second = klass.loader.is_boot
    step.digest = class_identity(klass)
    copy_bytes(step.handles, bytes_of(name), len(name))
    return step


class Packer(Struct):
    buffer: Buffer
    indexes: Inline[Dict[int, int]]  # By handle, without the MIRROR_BIT.
    has_only_boot_classes: bool

    def knows(self, handle: int) -> bool:
        return handle == 0 or (handle & ~MIRROR_BIT if handle > 0 else handle) in self.indexes

    def number(self, handle: int) -> int:
        if handle == 0:
            return 0
        bits = handle & MIRROR_BIT if handle > 0 else OBJECT_BIT
        key = handle & ~MIRROR_BIT if handle > 0 else handle
        if key not in self.indexes:
            index = len(self.indexes) + 1
            self.indexes[key] = index
        return self.indexes[key] << INDEX_SHIFT | bits

    def add_fact(self, fact: Fact) -> bool:
        """False if no other process could tell what it is about."""
        question, subject, first = fact.word(0), fact.word(1), fact.word(2)
        if question == Question.DESCRIBE_CLASS:
            self.has_only_boot_classes &= handles.klass(subject).loader.is_boot
            if not self.knows(subject):
                add_find_step(self.buffer, handles.klass(subject)).subject = self.number(subject)
        if not self.knows(subject) or (question in TAKE_TWO_HANDLES and not self.knows(first)):
            return False
        step = add_step(self.buffer, question, fact.handle_count * size_of(u32))
        step.subject = self.number(subject)
        step.handle_count = fact.handle_count
        step.first = self.number(first) if question in TAKE_TWO_HANDLES else first
        step.second = fact.word(3)
        numbers = Span[int](scratch_array(int, fact.number_count), fact.number_count)
        for position in range(fact.number_count):
            numbers[position] = fact.number(position)
        step.digest = digest_of_answer(fact.text, numbers)
        for position in range(fact.handle_count):
            step.handles[position] = self.number(fact.handle(position))
        return True

    def pack(self, compiled: Compiled) -> bool:
        name_count, blob_size = len(compiled.name_words), len(compiled.blob)
        copy_bytes(self.buffer.grow(blob_size), compiled.blob.start, blob_size)
        self.buffer.grow(name_count * size_of(u32))
        self.number(little_endian(compiled.name_words[0]))
        if not all(self.add_fact(fact) for fact in facts_in(compiled.fact_words)):
            return False
        entry = entry_in(self.buffer)
        entry.blob_size, entry.name_count, entry.index_count = blob_size, name_count, len(self.indexes) + 1
        entry.can_improve = compiled.can_improve
        for position, word in enumerate(compiled.name_words):
            if not self.knows(little_endian(word)):
                return False
            entry.names[position] = self.number(little_endian(word))
        return True


def pack_entry(buffer: Buffer, compiled: Compiled, setbacks: int) -> tuple[bool, bool]:
    """Give whether it could be done, and whether the entry mentions only boot classes."""
    begin_entry(buffer, Content.CODE, setbacks)
    packer = local(Packer, buffer=buffer, has_only_boot_classes=True)
    with packer.indexes:
        is_packed = packer.pack(compiled)
    return is_packed, packer.has_only_boot_classes
