"""Finding the built VM: a folder with libjvm.so and the snippets that the compiler inlines.

A wheel carries one. A checkout builds its own whenever the VM's source has changed.
"""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

from samovar.toolchain.cache import locked, relink
from samovar.toolchain.errors import SetupError

LIBRARY_NAME = "libjvm.so"
PACKAGE = Path(__file__).parent.parent
PACKAGED_LIBRARY = PACKAGE / "built"
CHECKOUT_BUILDS = PACKAGE.parent.parent / "build/library"
SOURCES = (
    "lowlevel/**/*.py",
    "targets/**/*.py",
    "spec/**/*.py",
    "vm/**/*.py",
    *(f"toolchain/{name}.py" for name in ("build", "link", "objects")),
)
BUILDS_KEPT = 8


def find_library() -> Path:
    """$SAMOVAR_LIBRARY, else the installed build, else the checkout's."""
    if chosen := os.environ.get("SAMOVAR_LIBRARY"):
        if not Path(chosen, LIBRARY_NAME).is_file():
            raise SetupError(f"SAMOVAR_LIBRARY is {chosen}, which has no {LIBRARY_NAME}")
        return Path(chosen).resolve()
    return PACKAGED_LIBRARY if PACKAGED_LIBRARY.is_dir() else checkout_library()


def checkout_library() -> Path:
    if (library := CHECKOUT_BUILDS / source_digest()).exists():
        return library
    with locked(CHECKOUT_BUILDS / "lock"):
        library = CHECKOUT_BUILDS / source_digest()  # It may have changed during the wait.
        if not library.exists():
            print("samovar: building the VM from its source", file=sys.stderr)
            unfinished = CHECKOUT_BUILDS / "unfinished"
            shutil.rmtree(unfinished, ignore_errors=True)
            build_library(unfinished)
            unfinished.rename(library)
            relink(CHECKOUT_BUILDS / "latest", library.name)
            builds = [path for path in CHECKOUT_BUILDS.iterdir() if path.is_dir() and not path.is_symlink()]
            for old in sorted(builds, key=os.path.getmtime)[:-BUILDS_KEPT]:
                shutil.rmtree(old)
    return library


def source_digest() -> str:
    digest = hashlib.sha256()
    for source in sorted(source for pattern in SOURCES for source in PACKAGE.glob(pattern)):
        digest.update(os.fsencode(source.relative_to(PACKAGE)) + b"\0" + source.read_bytes() + b"\0")
    return digest.hexdigest()[:16]


def build_library(folder: Path) -> None:
    """In a process of its own, because importing the VM fixes its target and fills its registries."""
    search_path = os.pathsep.join(filter(None, [str(PACKAGE.parent), os.environ.get("PYTHONPATH")]))
    command = [sys.executable, "-P", "-m", "samovar.toolchain.build", "--output", str(folder)]
    if subprocess.run(command, env=os.environ | {"PYTHONPATH": search_path}, stdout=sys.stderr.fileno()).returncode:
        raise SetupError("the VM did not build")
