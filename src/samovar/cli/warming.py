"""`samovar warm`: run a program, then wait while all that was hot is compiled into the cache.

The VM's workers report on a pipe: their number of methods and a newline, then one byte for each that is done.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import BinaryIO, NoReturn

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from samovar.cli.launching import split_jdk_option
from samovar.toolchain.errors import SetupError
from samovar.toolchain.home import java_home
from samovar.toolchain.jdk import find_jdk
from samovar.toolchain.library import find_library
from samovar.toolchain.saved_code import code_folder

SIGNALLED = 128


def warm_java(arguments: list[str]) -> NoReturn:
    """Exit with the program's status."""
    jdk, java_arguments = split_jdk_option(arguments)
    java = java_home(find_jdk(jdk), find_library()) / "bin/java"
    with tempfile.TemporaryDirectory(prefix="samovar-") as folder:
        os.mkfifo(pipe := Path(folder, "progress"))
        with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reports:
            status = subprocess.call([java, "-XX:+UseSavedCode", f"-XX:CompileProgressFile={pipe}", *java_arguments])
            os.set_blocking(reports.fileno(), True)
            if total := reports.readline():
                follow(reports, int(total))
            elif status == 0:
                raise SetupError(f"nothing was saved: a flag forbids it, or {code_folder()} is not yours alone")
    sys.exit(status if status >= 0 else SIGNALLED - status)


def follow(reports: BinaryIO, total: int) -> None:
    console, done = Console(stderr=True), 0
    with Progress(*Progress.get_default_columns(), MofNCompleteColumn(), console=console, transient=True) as progress:
        task = progress.add_task("Compiling", total=total)
        while reports.read(1):
            done += 1
            progress.advance(task)
    if done < total:
        raise SetupError(f"compiling stopped after {done} of {total} methods")
    console.print(f"samovar: compiled {total} more methods", highlight=False)
