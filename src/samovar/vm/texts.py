"""Text that grows piece by piece, and outlasts any scratch scope."""

from __future__ import annotations

from samovar.lowlevel import List, bytes_of, copy_bytes, text_of, u8


def add_text(pieces: List[u8], text: str) -> None:
    start = len(pieces)
    pieces.reserve(start + len(text))
    pieces.length = start + len(text)
    copy_bytes(pieces.span.start + start, bytes_of(text), len(text))


def text_in(pieces: List[u8]) -> str:
    return text_of(pieces.span.start, len(pieces))
