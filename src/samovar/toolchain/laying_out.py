"""Making a home.

It mirrors a JDK with symbolic links. Only the launchers are copies, because a launcher looks for the VM beside its real
path, and `lib/server` is samovar's.
"""

import contextlib
import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Literal

from samovar.toolchain.annotations import write_annotations
from samovar.toolchain.cache import relink
from samovar.toolchain.errors import SetupError
from samovar.toolchain.home import build_digest
from samovar.toolchain.library import LIBRARY_NAME, PACKAGE, PACKAGED_LIBRARY

COMPILER_COMMAND_FILE = "compiler.command"  # Beside the library, one word a line.
BUILD_DIGEST_FILE = "build.digest"  # Of the library and the compiler. Saved code serves only the same build.
COMPILER_DEPENDENCIES = ("llvmlite", "elftools")
LAUNCHER_CONFIGURATION = "-server KNOWN\n-client IGNORE\n"  # A JDK's own may list other VMs.
# jshell's own default runs snippets in a second VM, which it drives through a debugger.
JSHELL_SCRIPT = """#!/bin/sh
case " $* " in *" --execution"*) ;; *) set -- --execution local "$@" ;; esac
exec "$(dirname "$(readlink -f "$0")")/.jshell" "$@"
"""
ARCHIVE_SECONDS = 60
EXECUTABLE = 0o755
ELF_BYTE_ORDER, ELF_MACHINE = slice(5, 6), slice(18, 20)
ELF_BIG_ENDIAN = b"\2"


def add_build(build: Path, jdk: Path, library: Path) -> None:
    """Lay out a home out of sight, then publish it with one rename."""
    check_machine(jdk, machine_of(library / LIBRARY_NAME))
    family = build.parent
    unfinished = family / "unfinished"
    shutil.rmtree(unfinished, ignore_errors=True)
    mirror(jdk, unfinished / "jdk")
    server = unfinished / "jdk/lib/server"
    shutil.copytree(library, server)
    (server / BUILD_DIGEST_FILE).write_text(build_digest(library))
    sources = PACKAGE.parent
    if library == PACKAGED_LIBRARY:  # An upgrade would replace the compiler that this build of the VM agrees with.
        shutil.copytree(PACKAGE, unfinished / PACKAGE.name, ignore=shutil.ignore_patterns("vm", library.name))
        sources = build
    command = compiler_command(sources, build / "jdk/lib/server")
    (server / COMPILER_COMMAND_FILE).write_bytes(b"".join(os.fsencode(word) + b"\n" for word in command))
    write_archive(unfinished / "jdk")
    if build.is_symlink():
        (unfinished / "given").touch()
        build.unlink()
    shutil.rmtree(build, ignore_errors=True)
    unfinished.rename(build)
    for name, target in (("python", sys.executable), ("jdk", jdk), ("latest", build.name)):
        relink(family / name, target)


def write_archive(home: Path) -> None:
    """The VM starts more slowly without one, but as well, so a failure is no error."""
    with contextlib.suppress(OSError, subprocess.SubprocessError):
        subprocess.run(
            [home / "bin/java", "-Xshare:dump"], env={}, capture_output=True, timeout=ARCHIVE_SECONDS, check=False
        )


def compiler_command(sources: Path, library: Path) -> list[str]:
    """-I keeps the program's folder from supplying modules. It hides a user's own packages too, so they are named."""
    specifications = filter(None, map(importlib.util.find_spec, COMPILER_DEPENDENCIES))
    packages = sorted({str(Path(found.origin).parent.parent) for found in specifications if found.origin})
    start = (
        f"import runpy, sys; sys.path = [{str(sources)!r}, *sys.path, *{packages!r}]; "
        "runpy.run_module('samovar.compiler', run_name='__main__', alter_sys=True)"
    )
    return [sys.executable, "-I", "-c", start, str(library)]


def machine_of(executable: Path) -> str:
    from samovar.targets import MACHINE_NAMES, machine_named  # Slow to import, and needed only for a new home.

    with executable.open("rb") as file:
        header = file.read(ELF_MACHINE.stop)
    order: Literal["big", "little"] = "big" if header[ELF_BYTE_ORDER] == ELF_BIG_ENDIAN else "little"
    identity = int.from_bytes(header[ELF_MACHINE], order), order
    known: dict[tuple[int, str], str] = {
        (each.elf_machine, each.byte_order): each.name for each in map(machine_named, MACHINE_NAMES)
    }
    return known.get(identity, "an unknown processor")


def check_machine(jdk: Path, target: str) -> None:
    if (found := machine_of(jdk / "bin/java")) != target:
        raise SetupError(f"{jdk} is a JDK for {found}, but the target is {target}")


def mirror(jdk: Path, home: Path) -> None:
    link_entries(jdk, home, but=("bin", "lib"))
    link_entries(jdk / "lib", home / "lib", but=("server", "jvm.cfg", "libjli.so"))
    shutil.copy(jdk / "lib/libjli.so", home / "lib")  # The launchers' library may go by its own real path too.
    (home / "lib/jvm.cfg").write_text(LAUNCHER_CONFIGURATION)
    write_annotations(home)
    shutil.copytree(jdk / "bin", home / "bin", ignore_dangling_symlinks=True)
    (home / "bin").chmod(EXECUTABLE)  # A read-only JDK must not give a home that cannot be removed.
    if (jshell := home / "bin/jshell").exists():
        jshell.rename(jshell.with_name(".jshell"))
        jshell.write_text(JSHELL_SCRIPT)
        jshell.chmod(EXECUTABLE)
    # conda's launchers look for zlib in the folder above their home.
    for zlib in jdk.parent.glob("libz.so*"):
        (home.parent / zlib.name).symlink_to(zlib)


def link_entries(source: Path, folder: Path, but: tuple[str, ...]) -> None:
    folder.mkdir(parents=True)
    for entry in source.iterdir():
        if entry.name not in but:
            (folder / entry.name).symlink_to(entry)
