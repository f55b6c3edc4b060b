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


def run_linker(target: Target, command_name: str, arguments: Sequence[str | Path]) -> None:
    package = importlib.util.find_spec("ziglang")
    if package is None or package.origin is None:
        raise SetupError("linking needs the ziglang package: pip install 'samovar[cross]'")
    # LLVM's code needs none of zig's own run-time libraries, which would take it a quarter of a minute to build.
    options = ["-lc", "-fno-compiler-rt", "-fno-ubsan-rt", "-OReleaseFast", "-fno-strip", "--eh-frame-hdr"]
    zig = Path(package.origin).with_name("zig")
    command = [
        zig,
        command_name,
        "-target",
        f"{target.triple.partition('-')[0]}-linux-gnu.{OLDEST_GLIBC}",
        *options,
        *arguments,
    ]
    outcome = subprocess.run(command, capture_output=True, text=True, check=False)
    if outcome.returncode != 0:
        raise SetupError(f"linking failed:\n{outcome.stderr.strip()}")


def link_library(target: Target, objects: Sequence[Path], exports: Iterable[str], version: str, output: Path) -> None:
    """Link a shared library in which every symbol is resolved, and only `exports` are visible."""
    with tempfile.NamedTemporaryFile("w", suffix=".map") as script:
        script.write(f"{version} {{ global: {' '.join(f'{name};' for name in exports)} local: *; }};\n")
        script.flush()
        options = ["-dynamic", "--version-script", script.name, f"-fsoname={output.name}", "--no-gc-sections"]
        run_linker(target, "build-lib", [*options, "-z", "defs", f"-femit-bin={output}", *objects])
