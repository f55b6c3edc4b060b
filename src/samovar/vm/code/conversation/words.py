"""Messages and facts, as `samovar.spec.questions` lays them out."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from samovar.lowlevel import (
    Address,
    Inline,
    List,
    Ptr,
    Span,
    Struct,
    byte_swap,
    copy_bytes,
    reinterpret,
    target,
    text_of,
    u8,
    u64,
)
from samovar.spec.questions import COMPILED_HEADER_WORDS, FACT_HEADER_WORDS, QUESTION_WORDS, WORD_SIZE


def little_endian(word: int) -> int:
    """Convert to or from the order of the wire."""
    if target().is_big_endian:
        return int(byte_swap(u64, word))
    return word


def words_for(size: int) -> int:
    return (size + WORD_SIZE - 1) // WORD_SIZE


class Words(Struct):
    """A growing message, in the order of the wire."""

    items: Inline[List[int]]

    def __len__(self) -> int:
        return len(self.items)

    def __getitem__(self, index: int) -> int:
        return little_endian(self.items[index])

    def __setitem__(self, index: int, word: int) -> None:
        self.items[index] = little_endian(word)

    def append(self, word: int) -> None:
        self.items.append(little_endian(word))

    def append_bytes(self, start: Address, size: int) -> None:
        copy_bytes(self.grow(words_for(size)), start, size)

    def grow(self, count: int) -> Address:
        """Add zeros, and give their address."""
        for _ in range(count):
            self.items.append(0)
        return self.address(len(self) - count)

    def address(self, index: int) -> Address:
        return reinterpret(Address, self.items.span.start + index)

    def clear(self) -> None:
        self.items.clear()


class Fact(Struct):
    """A question and its answer, where they lie in a message."""

    first_word: int

    def word(self, index: int) -> int:
        return little_endian(reinterpret(Ptr[int], self)[index])

    @property
    def handle_count(self) -> int:
        return self.word(QUESTION_WORDS)

    @property
    def number_count(self) -> int:
        return self.word(QUESTION_WORDS + 1)

    def handle(self, position: int) -> int:
        return self.word(FACT_HEADER_WORDS + position)

    def number(self, position: int) -> int:
        return self.word(FACT_HEADER_WORDS + self.handle_count + position)

    @property
    def text(self) -> str:
        start = reinterpret(Ptr[int], self) + FACT_HEADER_WORDS + self.handle_count + self.number_count
        return text_of(reinterpret(Address, start), self.word(QUESTION_WORDS + 2))

    @property
    def word_count(self) -> int:
        return FACT_HEADER_WORDS + self.handle_count + self.number_count + words_for(len(self.text))


def facts_in(words: Span[int]) -> Iterator[Fact]:
    position = 0
    while position < len(words):
        fact = reinterpret(Fact, words.start + position)
        yield fact
        position += fact.word_count


class Compiled(NamedTuple):
    """The parts of a COMPILED message."""

    name_words: Span[int]
    fact_words: Span[int]
    blob: Span[u8]
    can_improve: bool


def parts_of(message: Words) -> Compiled:
    facts_start = COMPILED_HEADER_WORDS + message[0]
    blob_start = facts_start + message[1]
    words, blob = message.items.span, Span[u8](message.address(blob_start), message[2])
    return Compiled(words[COMPILED_HEADER_WORDS:facts_start], words[facts_start:blob_start], blob, message[3] != 0)
