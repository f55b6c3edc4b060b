"""The folder of saved code, as the `cache` commands see it. The VM alone reads what is inside a store."""

import fcntl
import gzip
import os
import re
import shutil
import stat
import tarfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from samovar.toolchain.cache import cache_folder
from samovar.toolchain.errors import SetupError

STORE_NAME = re.compile(r"[0-9a-f]+-[0-9a-f]+\.code")
PRIVATE_FILE, PRIVATE_FOLDER = 0o600, 0o700
SHARED_FILE, SHARED_FOLDER = 0o644, 0o755
ROOT_USER = 0
BLOCK_SIZE = 512


def code_folder() -> Path:
    return cache_folder() / "code"


def stores() -> list[Path]:
    """The most recently written first."""
    found = [path for path in code_folder().glob("*.code") if STORE_NAME.fullmatch(path.name)]
    return sorted(found, key=os.path.getmtime, reverse=True)


def build_of(store: Path) -> str:
    return store.name.partition("-")[0]


def size_on_disk(path: Path) -> int:
    return path.stat().st_blocks * BLOCK_SIZE


def is_trusted(path: Path) -> bool:
    """The VM's own test: nobody else may be able to change code that it will run."""
    status = path.stat()
    return status.st_uid in (os.geteuid(), ROOT_USER) and not status.st_mode & (stat.S_IWGRP | stat.S_IWOTH)


def is_compiling() -> bool:
    """Whether a run that has ended still has a process at work."""
    try:
        with (code_folder() / "compiling.lock").open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except FileNotFoundError:
        pass
    return False


def clear() -> int:
    """Give the bytes that it frees."""
    freed = 0
    for path in code_folder().glob("*.code*"):
        freed += size_on_disk(path)
        path.unlink(missing_ok=True)
    return freed


@contextmanager
def unchanging(store: Path) -> Iterator[BinaryIO]:
    with store.open("rb") as file:
        fcntl.flock(file, fcntl.LOCK_SH)
        yield file


def export_stores(archive: Path, build: str) -> int:
    """Write one build's stores to a compressed archive, and give their number."""
    chosen = [store for store in stores() if build_of(store) == build]
    if not chosen:
        raise SetupError(f"{code_folder()} has no code for this build of samovar: run a program, or `samovar warm`")
    with tarfile.open(archive, "w:gz", compresslevel=1) as output:
        for store in chosen:
            with unchanging(store) as file:
                member = tarfile.TarInfo(store.name)
                member.size = os.fstat(file.fileno()).st_size
                output.addfile(member, file)
    return len(chosen)


def import_stores(archive: Path, shared: bool) -> list[Path]:
    """Each replaces the store of its name. A `shared` folder can be read by every user."""
    folder = code_folder()
    folder.mkdir(PRIVATE_FOLDER, parents=True, exist_ok=True)
    if shared:
        folder.chmod(SHARED_FOLDER)
    try:
        with tarfile.open(archive, "r:gz") as source:
            members = source.getmembers()
            if not members or not all(member.isfile() and STORE_NAME.fullmatch(member.name) for member in members):
                raise tarfile.ReadError
            return [unpack(source, member, folder, SHARED_FILE if shared else PRIVATE_FILE) for member in members]
    except (tarfile.TarError, EOFError, zlib.error, gzip.BadGzipFile):
        raise SetupError(f"{archive} is not a file that `samovar cache export` wrote, or it is damaged") from None


def unpack(source: tarfile.TarFile, member: tarfile.TarInfo, folder: Path, mode: int) -> Path:
    draft = folder / f"{member.name}.{os.getpid()}"
    content = source.extractfile(member)
    assert content is not None
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, PRIVATE_FILE), "wb") as file:
            shutil.copyfileobj(content, file)
        draft.chmod(mode)
        return draft.replace(folder / member.name)
    finally:
        draft.unlink(missing_ok=True)
