"""Small files that the VM reads whole."""

from __future__ import annotations

from samovar.lowlevel import libc, scratch_array, text_of, u8

LONGEST_FILE = 8192


def read_small_file(path: str) -> str:
    """The start of a file, in scratch memory. A file that cannot be read is empty."""
    descriptor = libc.open(path, libc.O_RDONLY | libc.O_CLOEXEC)
    if descriptor < 0:
        return ""
    content = scratch_array(u8, LONGEST_FILE)
    length = libc.read(descriptor, content, LONGEST_FILE)
    libc.close(descriptor)
    return text_of(content, max(length, 0))
