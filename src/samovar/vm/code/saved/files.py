"""The system calls that the cache needs. Every failure is an answer, never an error: the cache is only a help."""

# mypy: disable-error-code="empty-body"
from __future__ import annotations

from collections.abc import Iterator
from typing import Annotated

from samovar.lowlevel import (
    Address,
    CFunction,
    Length,
    Ptr,
    Struct,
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

PRIVATE_FILE, PRIVATE_FOLDER = 0o600, 0o700
WRITABLE_BY_OTHERS = 0o022
LOCK_EXCLUSIVELY, LOCK_WITHOUT_WAITING, UNLOCK = 2, 4, 8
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

    @property
    def is_trusted(self) -> bool:
        """The cache holds code that will run, so nobody else may be able to change it."""
        return self.is_ours and self.mode & WRITABLE_BY_OTHERS == 0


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
def mkdir(path: str, mode: i32) -> i32: ...
@extern
def rename(old: str, new: str) -> i32: ...
@extern
def flock(descriptor: i32, operation: i32) -> i32: ...
@extern
def pwrite(descriptor: i32, buffer: Address, count: int, offset: int) -> int: ...
@extern
def ftruncate(descriptor: i32, size: int) -> i32: ...
@extern
def dup3(descriptor: i32, copy: i32, flags: i32) -> i32: ...
@extern
def qsort(start: Address, count: int, size: int, compare: CFunction[[Address, Address], i32]) -> None: ...
@extern
def opendir(path: str) -> Address: ...
@extern
def readdir(directory: Address) -> DirectoryEntry | None: ...
@extern
def closedir(directory: Address) -> i32: ...


def read_status(descriptor: int, status: Status) -> bool:
    return statx(descriptor, "", OF_DESCRIPTOR, BASIC_STATUS, status) == 0


def read_status_at(path: str, status: Status) -> bool:
    """The path is absolute."""
    return statx(-1, path, 0, BASIC_STATUS, status) == 0


def open_trusted(path: str, manner: int) -> int:
    """A descriptor, or -1."""
    descriptor = libc.open(path, manner | libc.O_CLOEXEC, PRIVATE_FILE)
    status = local(Status)
    if descriptor >= 0 and not (read_status(descriptor, status) and status.is_trusted):
        libc.close(descriptor)
        return -1
    return descriptor


def make_folders(path: str) -> None:
    if path and mkdir(path, PRIVATE_FOLDER) != 0 and libc.errno() == libc.ENOENT:
        make_folders(path.rpartition("/")[0])
        mkdir(path, PRIVATE_FOLDER)


def names_in(folder: str) -> Iterator[str]:
    """Each lasts until the next."""
    directory = opendir(folder)
    if directory:
        try:
            while (entry := readdir(directory)) is not None:
                yield text_at(entry.name)
        finally:
            closedir(directory)


def read_text(path: str, limit: int) -> str:
    """The start of a file that may come in pieces, in scratch memory."""
    descriptor = libc.open(path, libc.O_RDONLY | libc.O_CLOEXEC)
    content = scratch_array(u8, limit)
    size = 0
    while size < limit and (count := libc.read(descriptor, content + size, limit - size)) > 0:
        size += count
    libc.close(descriptor)
    return text_of(content, size)
