"""Handing the process over to the JDK's `java` launcher."""

import os
import signal
from pathlib import Path
from typing import NoReturn

from samovar.toolchain.errors import SetupError
from samovar.toolchain.home import java_home
from samovar.toolchain.jdk import find_jdk
from samovar.toolchain.library import find_library


def split_jdk_option(arguments: list[str]) -> tuple[Path | None, list[str]]:
    """Take a leading `--jdk DIR` or `--jdk=DIR` off the arguments."""
    match arguments:
        case ["--jdk", folder, *rest] if folder:
            return Path(folder), rest
        case ["--jdk" | "--jdk=", *_]:
            raise SetupError("--jdk needs the folder of a JDK")
        case [first, *rest] if first.startswith("--jdk="):
            return Path(first.removeprefix("--jdk=")), rest
        case _:
            return None, arguments


def run_java(arguments: list[str]) -> NoReturn:
    """Become `java`, so that signals, streams and the exit status are the program's own."""
    jdk, java_arguments = split_jdk_option(arguments)
    java = java_home(find_jdk(jdk), find_library()) / "bin/java"
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execv(java, [str(java), *java_arguments])
