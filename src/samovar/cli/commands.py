"""The commands of `samovar`, and their help."""

from typing import Annotated

import typer

from samovar.cli import cache
from samovar.cli.ir import commands as ir
from samovar.cli.options import JdkOption
from samovar.spec.versions import VERSION
from samovar.toolchain.errors import SetupError
from samovar.toolchain.home import java_home
from samovar.toolchain.jdk import find_jdk
from samovar.toolchain.laying_out import check_machine
from samovar.toolchain.library import find_library

application = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
application.add_typer(cache.application, name="cache")
application.add_typer(ir.application, name="ir")


def show_version(wanted: bool) -> None:
    if wanted:
        print(f"samovar {VERSION}")
        raise typer.Exit


@application.callback()
def samovar(
    version: Annotated[bool, typer.Option("--version", callback=show_version, help="Print the version.")] = False,
) -> None:
    """A Java 25 virtual machine written in Python."""


@application.command(no_args_is_help=True)
def run(
    java_arguments: Annotated[list[str], typer.Argument(metavar="JAVA_ARGS...", help="What `java` would be given.")],
    jdk: JdkOption = None,
) -> None:
    """Run a program as `java` would: a class, -jar, -m or a source file."""
    # Declared for its help alone. `main` takes every real `run` to the launcher before this module is imported.


@application.command(no_args_is_help=True)
def warm(
    java_arguments: Annotated[list[str], typer.Argument(metavar="JAVA_ARGS...", help="What `java` would be given.")],
    jdk: JdkOption = None,
) -> None:
    """Run a program, then compile all that was hot into the cache, on every processor."""
    # Declared for its help alone, as `run` is.


@application.command()
def home(
    jdk: JdkOption = None,
    target: Annotated[
        str | None, typer.Option(metavar="ISA", help="Build for another machine, whose JDK --jdk names.")
    ] = None,
) -> None:
    """Print a JAVA_HOME whose java, javac and other tools run on samovar."""
    if target is not None:
        from samovar.targets import MACHINE_NAMES

        if target not in MACHINE_NAMES:
            raise SetupError(f"there is no target {target}; the targets are {', '.join(MACHINE_NAMES)}")
        check_machine(find_jdk(jdk), target)
    print(java_home(find_jdk(jdk), find_library(target), lasting=True))
