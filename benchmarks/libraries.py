"""What a JNI library that is written in the subset needs. Its module ends with `main()`: `-m MODULE OUTPUT [ISA]`."""

import sys
from pathlib import Path

from benchmarks.compiling import ROOT
from samovar.lowlevel import Address, CFunction, Ptr, Struct, inline, markers, reinterpret, select_target
from samovar.lowlevel.compiler.errors import CompileError
from samovar.lowlevel.compiler.program import Program
from samovar.lowlevel.compiler.units import Units
from samovar.targets import machine, machine_named
from samovar.toolchain.cache import cache_folder
from samovar.toolchain.link import link_library
from samovar.toolchain.objects import compile_modules


class Env(Struct):
    """A JNIEnv or a JavaVM."""

    functions: Ptr[Address]


@inline
def call(env: Env, slot: int, a: int = 0, b: int = 0, c: int = 0, d: int = 0) -> int:
    """The spare words make room on the stack for the arguments, which some targets' variadic functions count on."""
    function = reinterpret(CFunction[[Env, int, int, int, int, int, int, int, int], int], env.functions[slot])
    return function(env, a, b, c, d, 0, 0, 0, 0)


def main() -> None:
    if sys.argv[2:]:
        select_target(machine_named(sys.argv[2]))
    program = Program(machine())
    for function in markers.entry_points:
        program.add(function)
    if diagnostics := program.finish():
        raise CompileError(diagnostics)
    objects = compile_modules(machine(), Units(program, ROOT).modules(), cache_folder() / "objects")
    link_library(machine(), objects, ["Java_*", "JNI_*"], "LIBRARY", Path(sys.argv[1]))
