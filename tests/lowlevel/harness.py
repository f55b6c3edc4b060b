"""Compiles subset functions for a test, and runs them."""

import ctypes
import subprocess

from samovar.lowlevel import select_target, target
from samovar.lowlevel.compiler.errors import CompileError
from samovar.lowlevel.compiler.program import Program
from samovar.lowlevel.compiler.units import Units
from samovar.toolchain.cache import cache_folder
from samovar.toolchain.link import link_library, run_linker
from samovar.toolchain.objects import compile_modules


def compile_program(machine, functions):
    previous = target()
    select_target(machine)
    try:
        program = Program(machine)
        for function in functions:
            program.add(function)
        if diagnostics := program.finish():
            raise CompileError(diagnostics)
        return program
    finally:
        select_target(previous)


def compile_objects(machine, functions):
    return compile_modules(machine, Units(compile_program(machine, functions)).modules(), cache_folder() / "objects")


def load_library(functions, folder):
    path = folder / "library.so"
    link_library(target(), compile_objects(target(), functions), [each.__name__ for each in functions], "TEST", path)
    return ctypes.CDLL(str(path))


class Executable:
    """A program whose `main` is a subset function."""

    def __init__(self, machine, main, folder, emulator):
        path = folder / "program"
        run_linker(machine, "build-exe", [f"-femit-bin={path}", *compile_objects(machine, [main])])
        self.command = [*emulator, path]

    def run(self, *arguments):
        return subprocess.run([*self.command, *arguments], capture_output=True, text=True, timeout=60)
