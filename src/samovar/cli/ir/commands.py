"""The commands under `samovar ir`."""

from pathlib import Path
from typing import Annotated

import typer

from samovar.cli.ir.page import write_page
from samovar.cli.ir.testing import run_tests
from samovar.cli.options import JdkOption
from samovar.toolchain.jdk import find_jdk

# Whatever follows the first argument is the VM's.
PASSES_ARGUMENTS_ON = {"allow_interspersed_args": False}

application = typer.Typer(no_args_is_help=True, help="Test or show what the compiler makes of a method.")


@application.command(no_args_is_help=True, context_settings=PASSES_ARGUMENTS_ON)
def test(
    source: Annotated[Path, typer.Argument(metavar="FILE.java", help="A class with samovar.ir.Test methods.")],
    flags: Annotated[list[str] | None, typer.Argument(metavar="[VM_FLAGS...]", help="For the VM under test.")] = None,
    jdk: JdkOption = None,
) -> None:
    """Check each method's @IR rules for all five targets, and its results against the interpreter's."""
    outcomes = run_tests(find_jdk(jdk), source, flags or [])
    for outcome in outcomes:
        print(outcome)
    failed = sum(bool(outcome.failures) for outcome in outcomes)
    print(f"{len(outcomes) - failed} passed, {failed} failed")
    raise typer.Exit(1 if failed else 0)


@application.command(no_args_is_help=True, context_settings=PASSES_ARGUMENTS_ON)
def show(
    method: Annotated[str, typer.Argument(metavar="Class.method", help="With its package, if it has one.")],
    java_arguments: Annotated[list[str], typer.Argument(metavar="JAVA_ARGS...", help="A run that makes it hot.")],
    output: Annotated[Path | None, typer.Option("--output", "-o", help="By default Class.method.html.")] = None,
    sources: Annotated[list[Path] | None, typer.Option("--sources", metavar="DIR", help="Where sources lie.")] = None,
    jdk: JdkOption = None,
) -> None:
    """Run a program, and write a page that shows one method at every stage, from source to machine code."""
    page = output or Path(f"{method}.html")
    write_page(find_jdk(jdk), method, java_arguments, sources or [], page)
    typer.echo(f"samovar: wrote {page}", err=True)
