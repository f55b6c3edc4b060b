"""One self-contained page that shows a method's compilations. The page builds itself from JSON, as text alone."""

import json
import os
import subprocess
import tempfile
import zipfile
from itertools import pairwise
from pathlib import Path, PurePosixPath

from samovar.cli.ir.recordings import Recording, read_recordings, recording_flags, samovar_java
from samovar.toolchain.errors import SetupError

TEMPLATE = Path(__file__).with_name("page.html")
PLACEHOLDER = "null /* compilations */"
CONTEXT_LINES = 2
CLASS_PATH_OPTIONS = ("-cp", "-classpath", "--class-path")


def write_page(jdk: Path, method: str, java_arguments: list[str], sources: list[Path], page: Path) -> None:
    if "." not in method.strip("."):
        raise SetupError(f"{method} does not name a method: write Class.method")
    with tempfile.TemporaryDirectory(prefix="samovar-ir-") as folder:
        run = subprocess.run([samovar_java(jdk), *recording_flags([method], Path(folder)), *java_arguments])
        recordings = read_recordings(Path(folder)).get(method)
    if not recordings:
        reason = f"the program exited with {run.returncode}" if run.returncode else "it is misspelt, or never got hot"
        raise SetupError(f"{method} was not compiled: {reason}")
    source = _read_source(recordings[0], [*sources, *_likely_folders(java_arguments)], jdk)
    data = json.dumps([_compilation(recording, source) for recording in recordings]).replace("<", "\\u003c")
    page.write_text(TEMPLATE.read_text(encoding="utf-8").replace(PLACEHOLDER, data), encoding="utf-8")


def _likely_folders(java_arguments: list[str]) -> list[Path]:
    folders = [Path(argument).parent for argument in java_arguments if argument.endswith(".java")]
    for option, value in pairwise(java_arguments):
        if option in CLASS_PATH_OPTIONS:
            folders += map(Path, value.split(os.pathsep))
    return [*folders, Path(), Path("src"), Path("src/main/java")]


def _read_source(recording: Recording, folders: list[Path], jdk: Path) -> list[str]:
    """Empty if it cannot be found. A class file may name any path, so only the name's last part is used."""
    name = PurePosixPath(recording["file"]).name
    in_package = PurePosixPath(recording["class"]).parent / name
    for path in (folder / relative for folder in folders for relative in (in_package, name)):
        if path.is_file():
            return path.read_text(encoding="utf-8", errors="replace").split("\n")
    if (jdk / "lib/src.zip").is_file():
        with zipfile.ZipFile(jdk / "lib/src.zip") as archive:
            for entry in archive.namelist():
                if entry.partition("/")[2] == str(in_package):
                    return archive.read(entry).decode(errors="replace").split("\n")
    return []


def _compilation(recording: Recording, source: list[str]) -> dict[str, object]:
    """A row is its text, and whichever it has of a value's number, a bci and a source line."""
    lines = {bci: line for bci, line, _ in recording["bytecode"]}
    known = [line for line in lines.values() if 0 < line <= len(source)]
    shown = range(max(min(known) - CONTEXT_LINES, 1), min(max(known) + CONTEXT_LINES, len(source)) + 1) if known else ()
    columns: dict[str, list[dict[str, object]]] = {
        "source": [{"text": f"{line:4}  {source[line - 1]}", "line": line} for line in shown]
        or [{"text": f"{recording['file'] or 'The source'} was not found. Name its folder with --sources."}],
        "bytecode": [
            {"text": f"{bci:4}  {text}", "bci": bci, "line": line} for bci, line, text in recording["bytecode"]
        ],
    }
    for name, stage in (recording["platforms"][recording["host"]] | recording["lowered"]).items():
        bcis = [recording["origins"].get(str(value)) for _, value in stage]
        columns[name] = [
            {"text": text, "value": value, "bci": bci, "line": lines.get(bci)}
            for (text, value), bci in zip(stage, bcis, strict=True)
        ]
    title = f"{recording['class'].replace('/', '.')}.{recording['method']}{recording['descriptor']}"
    return {"title": title, "entry": recording["entry"], "columns": columns}
