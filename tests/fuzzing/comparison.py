"""Running one random program every way."""

from benchmarks.compiling import compile_java
from tests.fuzzing.generator import program
from tests.support.programs import difference
from tests.support.vms import hotspot_vm, samovar_vm

METHODS = 24
COMPILED = ["-Xbatch", "-XX:CompileThreshold=60", "-XX:BackEdgeThreshold=900", "-XX:CompileOnly=Random"]


def complaint_about(seed, folder, options=()):
    """How samovar departs from HotSpot on the seed's program, or None. Only then does its source stay in the folder."""
    name = f"Random{seed}"
    source = folder / f"{name}.java"
    source.write_text(program(name, seed, METHODS))
    main = ["-cp", compile_java(hotspot_vm().home, [source]), name]
    expected = hotspot_vm().run("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", *main)
    assert expected.status == 0 and len(expected.stdout.splitlines()) == METHODS, expected.stderr
    for mode in (["-Xint"], [*COMPILED, *options]):
        if found := difference(expected, samovar_vm().run(*mode, *main)):
            return f"{' '.join(map(str, [*mode, *main]))}\n{found}"
    source.unlink()
    return None
