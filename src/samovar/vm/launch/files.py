"""Reading files and folders. A failure is an answer, never an error."""

# mypy: disable-error-code="empty-body"
from __future__ import annotations

from collections.abc import Iterator
from typing import Annotated

from samovar.lowlevel import (
    Address,
    Length,
    List,
    Ptr,
    Struct,
    copy_bytes,
    extern,
    i32,
    libc,
    local,
    scratch_array,
    text_at,
    text_of,
    u8,
    u16,
    u32,
)

PIECE_SIZE = 8192
WHOLE = 1 << 62
CURRENT_FOLDER = -100
OF_DESCRIPTOR = 0x1000  # AT_EMPTY_PATH
BASIC_STATUS = 0x7FF
ROOT_USER = 0


class Status(Struct):
    """A `struct statx`, which is the same on every target."""

    mask: u32
    block_size: u32
    attributes: int
    links: u32
    user: u32
    group: u32
    mode: u16
    inode: int
    size: int
    blocks: int
    attributes_mask: int
    earlier_times: Annotated[Ptr[int], Length(6)]
    modified: int
    modified_nanos: u32
    rest: Annotated[Ptr[int], Length(16)]

    @property
    def is_ours(self) -> bool:
        return self.user in (geteuid(), ROOT_USER)


class DirectoryEntry(Struct):
    inode: int
    position: int
    size: u16
    kind: u8
    name: Annotated[Ptr[u8], Length(0)]


@extern
def statx(descriptor: i32, path: str, flags: i32, mask: u32, status: Status) -> i32: ...
@extern
def geteuid() -> u32: ...
@extern
def opendir(path: str) -> Address: ...
@extern
def readdir(directory: Address) -> DirectoryEntry | None: ...
@extern
def closedir(directory: Address) -> i32: ...


def read_status(descriptor: int, status: Status) -> bool:
    return statx(descriptor, "", OF_DESCRIPTOR, BASIC_STATUS, status) == 0


def read_status_at(path: str, status: Status) -> bool:
    return statx(CURRENT_FOLDER, path, 0, BASIC_STATUS, status) == 0


def names_in(folder: str) -> Iterator[str]:
    """Each lasts until the next."""
    directory = opendir(folder)
    if directory:
        try:
            while (entry := readdir(directory)) is not None:
                yield text_at(entry.name)
        finally:
            closedir(directory)


def read_file(path: str, enough: int = WHOLE) -> str | None:
    """In scratch memory. It stops once it has enough. None if the file cannot be read."""
    descriptor = libc.open(path, libc.O_RDONLY | libc.O_CLOEXEC)
    if descriptor < 0:
        return None
    with local(List[u8]) as content:
        count = 1
        while count > 0 and len(content) < enough:
            content.reserve(len(content) + PIECE_SIZE)
            count = libc.read(descriptor, content.elements + len(content), content.capacity - len(content))
            content.length += max(count, 0)
        libc.close(descriptor)
        copy = scratch_array(u8, len(content) + 1)
        copy_bytes(copy, content.elements, len(content))
        return None if count < 0 else text_of(copy, len(content))


def read_small_file(path: str) -> str:
    """Or the start of a large one. A file that cannot be read is empty."""
    return read_file(path, PIECE_SIZE) or ""
