"""Running the VM so that its compiler records some methods, and reading what it wrote."""

import json
from pathlib import Path
from typing import Any

from samovar.toolchain.home import java_home
from samovar.toolchain.library import find_library

Recording = dict[str, Any]  # As samovar.compiler.recording writes it.


def samovar_java(jdk: Path) -> Path:
    return java_home(jdk, find_library()) / "bin/java"


def recording_flags(methods: list[str], folder: Path) -> list[str]:
    """Compile only these methods, at once when they get hot, and record them."""
    listed = ",".join(methods)
    return ["-Xbatch", f"-XX:CompileOnly={listed}", f"-XX:CompileDump={listed}", f"-XX:CompileDumpDirectory={folder}"]


def read_recordings(folder: Path) -> dict[str, list[Recording]]:
    """By `package.Class.method`, oldest first."""
    recordings: dict[str, list[Recording]] = {}
    for path in sorted(folder.glob("*.json")):
        recording = json.loads(path.read_text())
        recordings.setdefault(f"{recording['class'].replace('/', '.')}.{recording['method']}", []).append(recording)
    return recordings
