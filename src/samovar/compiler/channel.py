"""The compiler's end of the pipes: messages and facts as `samovar.spec.questions` lays them out."""

import struct
from typing import BinaryIO, NamedTuple

from samovar.spec.questions import FACT_HEADER_WORDS, MESSAGE_HEADER_WORDS, WORD_SIZE, Message

MESSAGE_HEADER = struct.Struct(f"<{MESSAGE_HEADER_WORDS}q")


class Fact(NamedTuple):
    question: int
    subject: int
    handles: tuple[int, ...]
    numbers: tuple[int, ...]
    text: bytes
    encoded: bytes


def pack_words(*words: int) -> bytes:
    return struct.pack(f"<{len(words)}q", *words)


def unpack_words(content: bytes) -> tuple[int, ...]:
    return struct.unpack(f"<{len(content) // WORD_SIZE}q", content)


def padded(content: bytes) -> bytes:
    return content + bytes(-len(content) % WORD_SIZE)


def decode_facts(content: bytes) -> list[Fact]:
    words = unpack_words(content)
    facts = []
    start = 0
    while start < len(words):
        handles = start + FACT_HEADER_WORDS
        question, subject, _, _, handle_count, number_count, text_length = words[start:handles]
        numbers = handles + handle_count
        text = numbers + number_count
        end = text + (text_length + WORD_SIZE - 1) // WORD_SIZE
        facts.append(
            Fact(
                question,
                subject,
                words[handles:numbers],
                words[numbers:text],
                content[text * WORD_SIZE : text * WORD_SIZE + text_length],
                content[start * WORD_SIZE : end * WORD_SIZE],
            )
        )
        start = end
    return facts


class Channel:
    """Raises EOFError or BrokenPipeError once the VM has gone."""

    def __init__(self, incoming: BinaryIO, outgoing: BinaryIO) -> None:
        self._incoming = incoming
        self._outgoing = outgoing

    def send(self, message: Message, content: bytes = b"") -> None:
        self._outgoing.write(MESSAGE_HEADER.pack(message, len(content) // WORD_SIZE) + content)
        self._outgoing.flush()

    def receive(self) -> bytes:
        """Give the next message's content. Whose turn it is says what its type must be."""
        _, length = MESSAGE_HEADER.unpack(self._read(MESSAGE_HEADER.size))
        return self._read(length * WORD_SIZE)

    def ask(self, questions: bytes) -> bytes:
        self.send(Message.QUESTIONS, questions)
        return self.receive()

    def _read(self, size: int) -> bytes:
        content = self._incoming.read(size)
        if len(content) < size:
            raise EOFError
        return content
