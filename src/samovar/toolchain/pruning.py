"""Dropping the homes that are no longer needed."""

import contextlib
import os
import shutil
import time
from pathlib import Path

from samovar.toolchain.home import is_laid_out

BUILDS_KEPT = 4
GRACE_SECONDS = 15 * 60  # A home that was asked for this recently is about to be used, or between two uses.


def prune(homes: Path) -> None:
    """Drop the builds that are old, idle and not running. The caller holds the lock."""
    running: bytes | None = None

    def is_idle(build: Path) -> bool:
        nonlocal running
        if time.time() - build.stat().st_mtime < GRACE_SECONDS:
            return False
        running = mapped_files() if running is None else running
        return os.fsencode(build) not in running

    for family in (path for path in homes.iterdir() if path.is_dir()):
        builds = [path for path in family.iterdir() if is_laid_out(path)]
        if (family / "python").exists() and (family / "jdk").exists():
            builds.sort(key=lambda build: build.stat().st_mtime, reverse=True)
            for build in builds[BUILDS_KEPT:]:
                if build != (family / "latest").resolve() and is_idle(build):
                    retire(build)
        elif all(is_idle(build) for build in builds):
            shutil.rmtree(family, ignore_errors=True)


def retire(build: Path) -> None:
    given = (build / "given").exists()
    shutil.rmtree(build)
    if given:
        build.symlink_to("latest")


def mapped_files() -> bytes:
    """The memory maps of every process that can be seen, which name the library of each running VM."""
    maps = []
    for path in Path("/proc").glob("[0-9]*/maps"):
        with contextlib.suppress(OSError):
            maps.append(path.read_bytes())
    return b"".join(maps)
