"""Links object files with the linker that ziglang carries, against a C library that needs no sysroot."""

from __future__ import annotations

import importlib.util
import subprocess
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from samovar.lowlevel import Target
from samovar.toolchain.errors import SetupError

OLDEST_GLIBC = "2.28"


def run_linker(zig_target: str, arguments: Sequence[str | Path]) -> None:
    package = importlib.util.find_spec("ziglang")
    if package is None or package.origin is None:
        raise SetupError("linking needs the ziglang package: pip install ziglang")
    command = [Path(package.origin).with_name("zig"), "cc", "-target", zig_target, *arguments]
    outcome = subprocess.run(command, capture_output=True, text=True, check=False)
    if outcome.returncode != 0:
        raise SetupError(f"linking failed:\n{outcome.stderr.strip()}")


def link_library(target: Target, objects: Sequence[Path], exports: Iterable[str], version: str, output: Path) -> None:
    """Link a shared library in which every symbol is resolved, and only `exports` are visible."""
    with tempfile.NamedTemporaryFile("w", suffix=".map") as script:
        script.write(f"{version} {{ global: {' '.join(f'{name};' for name in exports)} local: *; }};\n")
        script.flush()
        options = [f"--version-script={script.name}", f"-soname,{output.name}", "-z,defs", "--no-gc-sections"]
        arguments: list[str | Path] = ["-shared", "-o", output, *objects, *(f"-Wl,{option}" for option in options)]
        run_linker(f"{target.name}-linux-gnu.{OLDEST_GLIBC}", arguments)
