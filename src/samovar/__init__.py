"""A Java 25 virtual machine written in Python."""

import os


def jvm_path(jdk: str | os.PathLike[str] | None = None) -> str:
    """The path of a libjvm.so for a program that embeds Java, as in `jpype.startJVM(samovar.jvm_path())`.

    `jdk` is the folder of a JDK 25. By default it is found as for `samovar run`.
    """
    # The compiler's process imports this package too, and must start quickly.
    from pathlib import Path

    from samovar.toolchain.home import java_home
    from samovar.toolchain.jdk import find_jdk
    from samovar.toolchain.library import LIBRARY_NAME, find_library

    home = java_home(find_jdk(None if jdk is None else Path(jdk)), find_library(), lasting=True)
    return str(home / "lib/server" / LIBRARY_NAME)
