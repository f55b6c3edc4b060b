"""The entry point of the `samovar` command.

`samovar run` stands between a user and their program, so it goes straight to the launcher: it imports no option
library, and leaves every argument but a leading --jdk as it is.
"""

import sys

from samovar.cli.launching import run_java
from samovar.toolchain.errors import SetupError

INTERRUPTED = 130


def main() -> None:
    try:
        match sys.argv[1:]:
            case ["run", *arguments] if arguments not in ([], ["--help"]):
                run_java(arguments)
            case ["warm", *arguments] if arguments not in ([], ["--help"]):
                from samovar.cli.warming import warm_java

                warm_java(arguments)
            case _:
                from samovar.cli.commands import application

                application(prog_name="samovar")
    except (SetupError, OSError) as error:
        sys.exit(f"samovar: {error}")
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
