"""Running one random program every way: on HotSpot, interpreted, compiled, and from the code that was then saved."""

import random
import re
import shutil
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from benchmarks.compiling import compile_java
from samovar.spec.versions import ANNOTATIONS_JAR
from tests.fuzzing.generator import program
from tests.stress.faults import faulty_compiler
from tests.support.programs import difference
from tests.support.vms import hotspot_vm, samovar_vm

SCENE = Path(__file__).with_name("Scene.java")
COMPILED = ["-Xbatch", "-XX:CompileThreshold=40", "-XX:ToleratedFailures=24", "-XX:CompileOnly=Fuzz.method,Fuzz.leaf"]
SLOWEST_SECONDS = 900


class Trial(NamedTuple):
    complaint: str | None  # How samovar departs from HotSpot.
    counts: Counter


def write_program(seed, folder, method_count, draw):
    """Code is different once any class is a value class, so in some programs none is."""
    folder.mkdir(parents=True, exist_ok=True)
    scene = SCENE.read_text()
    (folder / SCENE.name).write_text(scene if draw.random() < 0.6 else re.sub(r"@[A-Z]\w+ ", "", scene))
    (folder / "Fuzz.java").write_text(program("Fuzz", seed, method_count, is_virtual=draw.random() < 0.5))
    sources = [folder / "Fuzz.java", folder / SCENE.name]
    return compile_java(hotspot_vm().home, sources, ["-cp", str(samovar_vm().home / ANNOTATIONS_JAR)])


def compiling_options(seed, vm, draw, faults):
    choices = {
        "-XX:+CompileThoroughly": 0.3,
        "-XX:BackEdgeThreshold=400": 0.2,
        "-XX:CompileExclude=Scene.disturb": 0.5,
        "-XX:+VerifyHeap": 0.05,
    }
    faults = [*faults, *(fault for fault in ("shuffle", "deoptimize") if draw.random() < 0.25)]
    options = [option for option, chance in choices.items() if draw.random() < chance]
    return [*COMPILED, *options, *([faulty_compiler(vm, seed, *faults)] if faults else [])]


def try_seed(seed, folder, method_count, vm=None, options=(), faults=()):
    """The program stays in a folder of its own, inside the given one, only if there is a complaint."""
    vm, draw, folder = vm or samovar_vm(), random.Random(seed), folder / str(seed)
    classes = write_program(seed, folder, method_count, draw)
    main = ["-Xmn1m", "-cp", classes, "Fuzz"]
    expected = hotspot_vm().run("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", *main[1:])
    assert expected.status == 0 and len(expected.stdout.splitlines()) == method_count, expected.stderr
    shutil.rmtree(folder / "code", ignore_errors=True)
    compiled = [*compiling_options(seed, vm, draw, faults), f"-XX:CodeCacheDirectory={folder / 'code'}", *options]
    counts = Counter(methods=method_count)
    for mode in (["-Xint"], compiled, [*compiled, "-XX:-UseCompilerProcess"]):
        actual = vm.run(*mode, *main, timeout=SLOWEST_SECONDS)
        if found := difference(expected, actual):
            return Trial(f"{' '.join(map(repr, map(str, [*mode, *main])))}\n{found}", counts)
        counts.update({name: actual.statistics["compiler"][name] for name in ("compiled", "loaded", "deoptimizations")})
    shutil.rmtree(folder)
    return Trial(None, counts)
