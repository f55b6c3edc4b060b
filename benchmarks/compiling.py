"""Compiling Java sources with the JDK's own javac, on HotSpot, once for each distinct input; and JNI libraries."""

import hashlib
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from samovar.toolchain.cache import locked
from samovar.toolchain.errors import SetupError

ROOT = Path(__file__).parent.parent
CLASS_CACHE = ROOT / "build/classes"
QUICK_START = ("-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-proc:none")


def compile_java(jdk: Path, sources: Sequence[Path], javac_flags: Sequence[str] = ()) -> Path:
    """The folder of the classes, which the caller must not change."""
    inputs = [str(jdk), *javac_flags, *((source.name, source.read_bytes()) for source in sources)]
    classes = CLASS_CACHE / f"{sources[0].stem}-{hashlib.sha256(repr(inputs).encode()).hexdigest()[:12]}"
    if classes.exists():
        return classes
    with locked(classes.with_suffix(".lock")):
        if not classes.exists():
            unfinished = classes.with_suffix(".unfinished")
            shutil.rmtree(unfinished, ignore_errors=True)
            command: list[str | Path] = [jdk / "bin/javac", *QUICK_START, *javac_flags, "-d", unfinished, *sources]
            javac = subprocess.run(command, capture_output=True, text=True)
            if javac.returncode:
                raise SetupError(f"javac failed:\n{javac.stdout}{javac.stderr}")
            unfinished.rename(classes)
    return classes


def build_library(module: str, output: Path, *machine: str) -> Path:
    """In a process of its own, since the subset's compiler takes every export that has been imported."""
    subprocess.run([sys.executable, "-m", module, output, *machine], cwd=ROOT, check=True)
    return output
