"""The folder where samovar keeps what it fetches and lays out, which many processes may use at once."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    """$SAMOVAR_CACHE, else the user's cache folder."""
    return Path(os.environ.get("SAMOVAR_CACHE") or platformdirs.user_cache_dir("samovar")).resolve()


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Hold the lock file `path`, waiting for other processes. The lock dies with its holder, so it is never stale."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def relink(link: Path, target: str | Path) -> None:
    """Point a symbolic link at `target` in one step. The caller holds a lock."""
    fresh = link.with_name(f"{link.name}.new")
    fresh.unlink(missing_ok=True)
    fresh.symlink_to(target)
    fresh.replace(link)
