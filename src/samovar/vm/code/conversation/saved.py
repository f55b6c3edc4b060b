"""Keeps compilations in files, for later processes. A file is a checksum, then the content of a COMPILED message.

The checksum starts from the library's bytes and the CPU's features, so a file from another build or machine looks damaged.
"""

# mypy: disable-error-code="empty-body"
from __future__ import annotations

from samovar.lowlevel import (
    Address,
    Inline,
    Span,
    Struct,
    bytes_of,
    extern,
    i32,
    libc,
    local,
    local_array,
    reinterpret,
    rotate_left,
    scratch_array,
    scratch_scope,
    static,
    text_at,
    text_of,
    u8,
)
from samovar.spec.questions import WORD_SIZE
from samovar.vm.classfile.members import Method
from samovar.vm.code.conversation.descriptions import digest_of
from samovar.vm.code.conversation.process import LONGEST_MESSAGE, transfer
from samovar.vm.code.conversation.words import Words, words_for
from samovar.vm.code.flags import CODE_CACHE_FOLDER

MIXER = 0x2545F4914F6CDD1D
CPU_DESCRIPTION_SIZE = 1 << 13
FEATURE_LINES = ("flags", "Features", "features", "isa")
PRIVATE_FILE, PRIVATE_FOLDER = 0o600, 0o700


@extern
def rename(old: str, new: str) -> i32: ...
@extern
def mkdir(path: str, mode: i32) -> i32: ...


class Saved(Struct):
    seed: int
    buffer: Inline[Words]


saved = static(Saved)


def checksum(seed: int, words: Span[int]) -> int:
    for word in words:
        seed = rotate_left((seed ^ word) * MIXER, 29, 64)
    return seed


def read_file(path: str, content: Words) -> bool:
    content.clear()
    descriptor = libc.open(path, libc.O_RDONLY | libc.O_CLOEXEC)
    if descriptor < 0:
        return False
    size = libc.lseek(descriptor, 0, libc.SEEK_END)
    is_sane = 0 < size <= LONGEST_MESSAGE * WORD_SIZE and libc.lseek(descriptor, 0, libc.SEEK_SET) == 0
    is_read = is_sane and transfer(descriptor, content.grow(words_for(size)), size, False)
    libc.close(descriptor)
    return is_read


def append_cpu_features(content: Words) -> None:
    description = scratch_array(u8, CPU_DESCRIPTION_SIZE)
    descriptor = libc.open("/proc/cpuinfo", libc.O_RDONLY | libc.O_CLOEXEC)
    size = max(libc.read(descriptor, description, CPU_DESCRIPTION_SIZE), 0)
    libc.close(descriptor)
    for line in text_of(description, size).split("\n"):
        if any(line.startswith(label) for label in FEATURE_LINES):
            content.append_bytes(bytes_of(line), len(line))
            return


def seed() -> int:
    if not saved.seed:
        library = local(libc.DlInfo)
        libc.dladdr(reinterpret(Address, saved), library)
        read_file(text_at(library.file_name), saved.buffer)
        append_cpu_features(saved.buffer)
        saved.seed = checksum(MIXER, saved.buffer.items.span)
        saved.buffer.items.release()
    return saved.seed


def path_of(method: Method, bci: int) -> str:
    return f"{CODE_CACHE_FOLDER.value}/{digest_of(method.holder):x}-{method.index}-{bci + 1}.code"


def load(method: Method, bci: int, compiled: Words) -> bool:
    with scratch_scope():
        if not read_file(path_of(method, bci), compiled):
            return False
        expected = compiled.items.pop(0)
        return checksum(seed(), compiled.items.span) == expected


def save(method: Method, bci: int, compiled: Words) -> bool:
    """A reader sees the whole file or none of it."""
    with scratch_scope():
        path = path_of(method, bci)
        draft = f"{path}.{libc.getpid()}"
        mkdir(CODE_CACHE_FOLDER.value, PRIVATE_FOLDER)
        descriptor = libc.open(draft, libc.O_WRONLY | libc.O_CREAT | libc.O_EXCL | libc.O_CLOEXEC, PRIVATE_FILE)
        if descriptor < 0:
            return False
        header = local_array(int, 1)
        header[0] = checksum(seed(), compiled.items.span)
        is_written = transfer(descriptor, reinterpret(Address, header), WORD_SIZE, True) and transfer(
            descriptor, compiled.address(0), len(compiled) * WORD_SIZE, True
        )
        if libc.close(descriptor) == 0 and is_written and rename(draft, path) == 0:
            return True
        libc.unlink(draft)
        return False
