"""The cache's files, which are private, and which several processes write at once."""

# mypy: disable-error-code="empty-body"
from __future__ import annotations

from samovar.lowlevel import Address, extern, i32, libc, local
from samovar.vm.launch.files import Status, read_status

PRIVATE_FILE, PRIVATE_FOLDER = 0o600, 0o700
WRITABLE_BY_OTHERS = 0o022
LOCK_EXCLUSIVELY, LOCK_WITHOUT_WAITING, UNLOCK = 2, 4, 8


@extern
def mkdir(path: str, mode: i32) -> i32: ...
@extern
def flock(descriptor: i32, operation: i32) -> i32: ...
@extern
def pwrite(descriptor: i32, buffer: Address, count: int, offset: int) -> int: ...
@extern
def ftruncate(descriptor: i32, size: int) -> i32: ...
@extern
def dup3(descriptor: i32, copy: i32, flags: i32) -> i32: ...


def open_trusted(path: str, manner: int) -> int:
    """A descriptor, or -1. The cache holds code that will run, so nobody else may be able to change it."""
    descriptor = libc.open(path, manner | libc.O_CLOEXEC, PRIVATE_FILE)
    status = local(Status)
    if descriptor >= 0 and not (
        read_status(descriptor, status) and status.is_ours and status.mode & WRITABLE_BY_OTHERS == 0
    ):
        libc.close(descriptor)
        return -1
    return descriptor


def make_folders(path: str) -> None:
    if path and mkdir(path, PRIVATE_FOLDER) != 0 and libc.errno() == libc.ENOENT:
        make_folders(path.rpartition("/")[0])
        mkdir(path, PRIVATE_FOLDER)
