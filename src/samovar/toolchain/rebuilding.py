"""Building the VM whenever its source has changed, as a checkout does."""

import hashlib
import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path

from samovar.toolchain.cache import locked, relink
from samovar.toolchain.errors import SetupError
from samovar.toolchain.library import CHECKOUT_BUILDS, PACKAGE

SOURCES = (
    "lowlevel/**/*.py",
    "targets/**/*.py",
    "spec/**/*.py",
    "vm/**/*.py",
    *(f"toolchain/{name}.py" for name in ("build", "link", "objects")),
)
BUILDS_KEPT = 8


def checkout_library() -> Path:
    return current_build(CHECKOUT_BUILDS, None)


def current_build(folder: Path, target: str | None) -> Path:
    if (library := folder / source_digest()).exists():
        return library
    with locked(folder / "lock"):
        library = folder / source_digest()  # It may have changed during the wait.
        if not library.exists():
            if importlib.util.find_spec("ziglang") is None:
                raise SetupError("building the VM needs a linker: pip install 'samovar[cross]'")
            print("samovar: building the VM from its source", file=sys.stderr)
            unfinished = folder / "unfinished"
            shutil.rmtree(unfinished, ignore_errors=True)
            build_library(unfinished, target)
            unfinished.rename(library)
            relink(folder / "latest", library.name)
            builds = [path for path in folder.iterdir() if path.is_dir() and not path.is_symlink()]
            for old in sorted(builds, key=os.path.getmtime)[:-BUILDS_KEPT]:
                shutil.rmtree(old)
    return library


def source_digest() -> str:
    digest = hashlib.sha256()
    for source in sorted(source for pattern in SOURCES for source in PACKAGE.glob(pattern)):
        digest.update(os.fsencode(source.relative_to(PACKAGE)) + b"\0" + source.read_bytes() + b"\0")
    return digest.hexdigest()[:16]


def build_library(folder: Path, target: str | None = None) -> None:
    """In a process of its own, because importing the VM fixes its target and fills its registries."""
    search_path = os.pathsep.join(filter(None, [str(PACKAGE.parent), os.environ.get("PYTHONPATH")]))
    command = [sys.executable, "-P", "-m", "samovar.toolchain.build", "--output", str(folder)]
    command += ["--target", target] if target else []
    if subprocess.run(command, env=os.environ | {"PYTHONPATH": search_path}, stdout=sys.stderr.fileno()).returncode:
        raise SetupError("the VM did not build")
