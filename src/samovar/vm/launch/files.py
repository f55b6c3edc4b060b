"""Small files that the VM reads whole."""

from __future__ import annotations

from samovar.lowlevel import libc, scratch_array, text_of, u8

PIECE_SIZE = 8192


def read_file(path: str) -> str | None:
    """In scratch memory. None if it cannot be read."""
    descriptor = libc.open(path, libc.O_RDONLY | libc.O_CLOEXEC)
    if descriptor < 0:
        return None
    text, piece = "", scratch_array(u8, PIECE_SIZE)
    while (length := libc.read(descriptor, piece, PIECE_SIZE)) > 0:
        text = text + text_of(piece, length)
    libc.close(descriptor)
    return text if length == 0 else None


def read_small_file(path: str) -> str:
    """A file that cannot be read is empty."""
    return read_file(path) or ""
