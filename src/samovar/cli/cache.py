"""`samovar cache`: looking at saved code, clearing it, and carrying it to another machine."""

from pathlib import Path
from typing import Annotated

import typer

from samovar.toolchain import saved_code
from samovar.toolchain.home import build_digest
from samovar.toolchain.library import find_library

application = typer.Typer(no_args_is_help=True, help="Manage the compiled code that runs save for later runs.")

Archive = Annotated[Path, typer.Argument(metavar="FILE")]
MEGABYTE = 1_000_000


def megabytes(size: int) -> str:
    return f"{size / MEGABYTE:.1f} MB"


def note_on(store: Path, build: str) -> str:
    if not saved_code.is_trusted(store) or not saved_code.is_trusted(store.parent):
        return "not used, because another user can change it"
    return "this build" if saved_code.build_of(store) == build else "another build of samovar"


@application.command()
def info() -> None:
    """Show where the cache is, and what it holds."""
    stores, build = saved_code.stores(), build_digest(find_library())
    print(f"{saved_code.code_folder()}: {megabytes(sum(map(saved_code.size_on_disk, stores))) if stores else 'empty'}")
    for store in stores:
        print(f"  {store.name}  {megabytes(saved_code.size_on_disk(store)):>9}  {note_on(store, build)}")
    if saved_code.is_compiling():
        print("An earlier run's methods are still being compiled.")


@application.command()
def clear() -> None:
    """Delete all saved code and profiles."""
    print(f"Freed {megabytes(saved_code.clear())}.")


@application.command()
def export(archive: Archive) -> None:
    """Write this build's saved code to a file."""
    saved_code.export_stores(archive, build_digest(find_library()))
    print(f"Wrote {megabytes(archive.stat().st_size)} to {archive}.")


@application.command("import")
def import_(
    archive: Archive,
    shared: Annotated[bool, typer.Option("--shared", help="Let every user read it, as in a container image.")] = False,
) -> None:
    """Replace the saved code by an export's. It will be run, so import only what you trust."""
    build = build_digest(find_library())
    for store in saved_code.import_stores(archive, shared):
        print(f"Imported {store.name}: {note_on(store, build)}.")
