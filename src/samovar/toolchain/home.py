"""Java homes whose launchers run samovar.

A home never changes once it is made: another build gets another home.

    homes/FAMILY/           One Python installation of samovar with one JDK.
        python, jdk         Links to the two. The family is dropped when either is gone.
        latest              A link to the newest build.
        BUILD/jdk/          The home.
        BUILD/given         `samovar home` printed it. When it is retired, BUILD becomes a link to `latest`.
"""

import contextlib
import hashlib
import os
import sys
from collections.abc import Iterable
from pathlib import Path

from samovar.toolchain.cache import cache_folder, locked
from samovar.toolchain.library import LIBRARY_NAME, PACKAGE

COMPILER_PARTS = ("compiler", "spec", "targets")


def java_home(jdk: Path, library: Path, *, lasting: bool = False) -> Path:
    """The home that runs `jdk` on the build in the folder `library`. A `lasting` path works after newer builds too."""
    family = cache_folder() / "homes" / digest([sys.prefix, PACKAGE, jdk])
    inputs = [
        PACKAGE / "toolchain/laying_out.py",
        *program_files(library),
        jdk / "release",
        jdk / "lib/modules",
        jdk / "bin/java",
    ]
    build = family / digest((path.name, (status := path.stat()).st_size, status.st_mtime_ns) for path in inputs)
    if not is_laid_out(build):
        # Every `samovar run` comes this way, and these are slow to import.
        from samovar.toolchain.laying_out import add_build
        from samovar.toolchain.pruning import prune

        with locked(family.parent / "lock"):
            if not is_laid_out(build):
                add_build(build, jdk, library)
                prune(family.parent)
    with contextlib.suppress(OSError):  # A read-only cache is never pruned.
        os.utime(build)
        if lasting:
            (build / "given").touch()
    return build / "jdk"


def digest(parts: Iterable[object]) -> str:
    return hashlib.sha256(repr([str(part) for part in parts]).encode(errors="replace")).hexdigest()[:12]


def program_files(library: Path) -> list[Path]:
    return [
        *sorted(library.iterdir()),
        *sorted(file for part in COMPILER_PARTS for file in PACKAGE.glob(f"{part}/**/*.py")),
    ]


def build_digest(library: Path) -> str:
    return digest(hashlib.sha256(path.read_bytes()).hexdigest() for path in program_files(library))


def is_laid_out(build: Path) -> bool:
    return not build.is_symlink() and (build / "jdk/lib/server" / LIBRARY_NAME).is_file()
