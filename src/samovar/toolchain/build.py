"""Builds libjvm.so from the modules under `samovar.vm`: `python -m samovar.toolchain.build`."""

from __future__ import annotations

import argparse
import gc
import importlib
import os
import sys
import time
import traceback
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

from samovar.compiler.backend.library import prepare_snippets
from samovar.lowlevel import Target, markers, select_target, target
from samovar.lowlevel.compiler import checking, sources
from samovar.lowlevel.compiler.errors import CompileError, Diagnostic, Location
from samovar.lowlevel.compiler.program import Program
from samovar.lowlevel.compiler.units import Units
from samovar.targets import machine_named
from samovar.toolchain.cache import cache_folder
from samovar.toolchain.errors import SetupError
from samovar.toolchain.library import LIBRARY_NAME
from samovar.toolchain.link import link_library
from samovar.toolchain.objects import compile_modules, with_data_layout
from samovar.toolchain.rebuilding import checkout_library

PACKAGE = Path(__file__).resolve().parents[1]
SNIPPETS = "snippets.ll"
SYMBOL_VERSION = "SUNWprivate_1.1"


@contextmanager
def _timed(step: str) -> Iterator[None]:
    start = time.perf_counter()
    yield
    if os.environ.get("SAMOVAR_BUILD_TIMES"):
        print(f"{step}: {time.perf_counter() - start:.2f} s", file=sys.stderr)


def _source_files(*paths: Path) -> list[Path]:
    return [file for path in paths for file in (sorted(path.rglob("*.py")) if path.is_dir() else [path])]


def _module_name(path: Path) -> str:
    return ".".join(path.resolve().relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__")


def _read_sources() -> None:
    """Keep the text of the VM as it is about to be imported, in case an editor saves a file during the build."""
    sources.snapshots |= {str(path): path.read_bytes() for path in _source_files(PACKAGE / "vm")}


def _import_all(files: Iterable[Path]) -> tuple[list[ModuleType], list[Diagnostic]]:
    modules, failures = [], []
    for path in files:
        try:
            modules.append(importlib.import_module(_module_name(path)))
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)[1:]
            places = [
                Location(f.filename, f.lineno or 0)
                for f in reversed(frames)
                if Path(f.filename).is_relative_to(PACKAGE)
            ]
            failures.append(
                Diagnostic(
                    f"{type(error).__name__}: {error}",
                    places[0] if places else Location(str(path), 1),
                    tuple(places[1:2]),
                )
            )
    return modules, list(dict.fromkeys(failures))


def compile_vm(machine: Target) -> Program:
    """Compile every exported function and snippet of the VM, and what they reach, to LLVM IR."""
    select_target(machine)
    with _timed("import"):
        _, failures = _import_all(_source_files(PACKAGE / "vm"))
    if failures:
        raise CompileError(failures)
    with _timed("compile"):
        program = Program(machine)
        for function in markers.entry_points:
            program.add(function)
        if diagnostics := program.finish():
            raise CompileError(diagnostics)
    return program


def build_into(machine: Target, folder: Path, keep_ir: bool = False) -> Path:
    """Write the library, and the snippets that go with it, to a folder."""
    program = compile_vm(machine)
    folder.mkdir(parents=True, exist_ok=True)
    with _timed("render"):
        units = Units(program, PACKAGE.parent)
        modules = units.modules()
        (folder / SNIPPETS).write_text(with_data_layout(machine, units.snippets()))
    for name, text in modules.items() if keep_ir else ():
        (folder / f"{name}.ll").write_text(with_data_layout(machine, text))
    with _timed("LLVM"):
        objects = compile_modules(machine, modules, cache_folder() / "objects")
    with _timed("link"):
        exports = sorted(function.name for function in program.functions.values() if function.traits.export)
        link_library(machine, objects, exports, SYMBOL_VERSION, folder / LIBRARY_NAME)
    with _timed("snippets"):
        prepare_snippets(folder)
    return folder / LIBRARY_NAME


def check(names: Sequence[str]) -> tuple[list[Diagnostic], int]:
    """Type-check modules or folders. Return their errors, and the number of errors in the code that they call."""
    paths = [Path(name) if Path(name).exists() else PACKAGE.parent / name.replace(".", "/") for name in names]
    files = _source_files(*(path if path.exists() else path.with_suffix(".py") for path in paths))
    _import_all(_source_files(PACKAGE / "vm"))  # They fill registries that the checked code may read.
    modules, failures = _import_all(files)
    program = Program(target())
    for module in modules:
        checking.add_module(program, module)
    own, diagnostics = {str(file.resolve()) for file in files}, program.finish()
    relevant = [each for each in diagnostics if any(place.path in own for place in (each.location, *each.trail))]
    return failures + relevant, len(diagnostics) - len(relevant)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", nargs="+", metavar="MODULE_OR_PATH", help="only type-check these")
    parser.add_argument("--output", type=Path, help="the folder to build in, instead of one in the cache")
    parser.add_argument("--target", help="the machine to build for, instead of this one")
    parser.add_argument("--keep-ir", action="store_true", help="with --output, also write each module's LLVM IR")
    options = parser.parse_args()
    gc.disable()  # The compiler frees almost nothing, so collecting only wastes time.
    try:
        machine = machine_named(options.target) if options.target else target()
        select_target(machine)
        if not (options.check or options.output):
            if options.target:
                parser.error("--target needs --output")
            print(checkout_library() / LIBRARY_NAME)
            return 0
        _read_sources()
        if options.output:
            build_into(machine, options.output, options.keep_ir)
            return 0
        diagnostics, elsewhere = check(options.check)
        if elsewhere:
            print(f"{elsewhere} errors in other modules are not shown", file=sys.stderr)
        if diagnostics:
            raise CompileError(diagnostics)
    except (CompileError, SetupError, LookupError) as error:
        print(str(error).replace(f"{Path.cwd()}/", ""), file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
