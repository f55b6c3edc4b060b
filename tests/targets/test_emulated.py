"""The whole VM on each foreign target. A short set always runs, and `make test-all` adds the rest."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.compiling import build_library, compile_java
from benchmarks.foreign import foreign_jdk
from benchmarks.workloads import PROGRAM_GROUPS, PROGRAMS, Prepared, find_workloads
from samovar.cli.ir.testing import run_tests
from samovar.spec.versions import ANNOTATIONS_JAR
from tests.support.foreign import FOREIGN_NAMES, HOST, emulated_or_skip, vm_or_skip
from tests.support.programs import JAVA_TESTS, Program, difference, expected_outcome
from tests.values.test_value_classes import STRESS

TESTS = Path(__file__).parent.parent
HOST_ONLY = ("Jni", "Foreign", *PROGRAM_GROUPS["cliffs"])  # They need the host's C, or take too long.
SLOWEST_SECONDS = 900
each_target = pytest.mark.parametrize("name", FOREIGN_NAMES)
slow = pytest.mark.long


def compiled_run(name, program, *flags):
    """Run a test program as HotSpot does on the host, and return samovar's counters."""
    program = Program(JAVA_TESTS / f"{program}.java")
    outcome = program.run(vm_or_skip(name), "-Xbatch", *flags)
    if complaint := difference(expected_outcome(program), outcome):
        pytest.fail(complaint, pytrace=False)
    assert outcome.statistics["compiler"]["compiled"] > 0
    return outcome.statistics


@each_target
def test_frames_are_found_by_their_nops_and_deoptimized(name):
    counters = compiled_run(name, "compiled/Frames", "-XX:CompileOnly=Frames", "-Xmn2m")
    nops = counters["post_call_nop"]
    assert nops["patch_success"] > 0 and nops["decode_success"] > 0 and nops["decode_failure"] == 0
    assert counters["compiler"]["invalidations"] > 0 and counters["compiler"]["deoptimizations"] > 0


@each_target
def test_a_frozen_frame_resumes_on_another_carrier(name):
    assert compiled_run(name, "virtual/Carriers", "-XX:CompileOnly=Carriers")["post_call_nop"]["decode_success"] > 0


@pytest.mark.parametrize(
    "name", [name if name == "s390x" else pytest.param(name, marks=slow) for name in FOREIGN_NAMES]
)
def test_nothing_shows_the_byte_order(name):
    compiled_run(name, "compiled/ByteOrders", "-XX:CompileOnly=ByteOrders")


@each_target
def test_jni_follows_the_c_conventions(name, hotspot, tmp_path):
    vm, classes, outcomes = vm_or_skip(name), compile_java(hotspot.home, [TESTS / "jni/Probe.java"]), []
    for each, machine, flags in ((hotspot, HOST, []), (vm, name, ["-Xint"])):
        library = tmp_path / machine / "libprobe.so"
        library.parent.mkdir()
        build_library("tests.jni.library", library, machine)
        outcomes.append(each.run(*flags, "--enable-native-access=ALL-UNNAMED", "-cp", classes, "Probe", library))
    if complaint := difference(*outcomes):
        pytest.fail(complaint, pytrace=False)


def home_command(*arguments):
    command = [Path(sys.executable).with_name("samovar"), "home", *arguments]
    return subprocess.run(command, capture_output=True, text=True)


def test_an_unknown_target_is_named_with_the_known_ones():
    done = home_command("--target", "vax")
    assert done.returncode == 1
    assert done.stderr == "samovar: there is no target vax; the targets are aarch64, ppc64le, riscv64, s390x, x86_64\n"


def test_a_jdk_for_another_machine_is_named_with_the_target():
    first, second, *_ = FOREIGN_NAMES
    emulated_or_skip(first)
    done = home_command("--target", second, "--jdk", foreign_jdk(first))
    assert done.returncode == 1
    assert done.stderr == f"samovar: {foreign_jdk(first)} is a JDK for {first}, but the target is {second}\n"


def test_without_a_compiler_the_vm_says_so_once_and_interprets(samovar):
    program = Program(JAVA_TESTS / "virtual/Carriers.java")
    outcome = program.run(samovar, "-Xbatch", "-XX:CompilerProcessCommand=")
    assert outcome.stdout == expected_outcome(program).stdout
    assert outcome.stderr.count("\n") == outcome.stderr.count("compiler") == 1


@slow
@each_target
@pytest.mark.parametrize("flags", ["-XX:+UsePostCallNops", "-XX:-UsePostCallNops"])
@pytest.mark.parametrize("program", ["compiled/Frames", "compiled/Speculation", "virtual/InvalidatedWhileParked"])
def test_deoptimization(name, program, flags):
    assert compiled_run(name, program, flags)["compiler"]["deoptimizations"] > 0


@slow
@each_target
@pytest.mark.parametrize(
    "program", ["bytecodes/Arithmetic", "compiled/Escapes", "compiled/Intrinsics", "heap/RawMemory"]
)
def test_program(name, program):
    compiled_run(name, program)


@slow
@each_target
@pytest.mark.parametrize("source", sorted(TESTS.glob("ir/*.java")), ids=lambda path: path.stem)
def test_ir_rules_hold_and_results_agree(name, hotspot, source):
    vm = vm_or_skip(name)
    outcomes = run_tests(hotspot.home, source, Program(source).options("flags"), [*vm.emulator, str(vm.java)])
    assert outcomes and not [str(outcome) for outcome in outcomes if outcome.failures]


@slow
@each_target
@pytest.mark.parametrize(("program", "output"), [("Racing", "whole\n"), ("Semantics", "87002\n")])
def test_flat_stores_under_collector_stress(name, hotspot, program, output):
    vm = vm_or_skip(name)
    sources = sorted(TESTS.glob("values/programs/*.java"))
    classes = compile_java(hotspot.home, sources, ["-cp", str(vm.home / ANNOTATIONS_JAR)])
    done = vm.run(*STRESS, "-Dsteps=100000", "-cp", classes, program, timeout=SLOWEST_SECONDS)
    assert (done.status, done.stdout, done.statistics["compiler"]["failed"]) == (0, output, 0), done.stderr


@slow
@each_target
@pytest.mark.parametrize("workload", [*(name for name in PROGRAMS if name not in HOST_ONLY), "jython"])
def test_workload_gives_hotspots_output(name, hotspot, workload, tmp_path):
    vm, counters, flags = vm_or_skip(name), tmp_path / "counters.json", ["-Dseconds=0", "-Dleaves=10000"]
    with Prepared(find_workloads(workload)[0], hotspot.home) as prepared:
        expected = prepared.run(hotspot.java, flags, SLOWEST_SECONDS)
        prepared.emulator = vm.emulator
        waiting = [] if workload == "jython" else ["-Xbatch"]
        actual = prepared.run(
            vm.java, [*flags, *waiting, "-XX:-CompileAfterExit", f"-XX:StatsFile={counters}"], SLOWEST_SECONDS
        )
    assert (actual.failure, actual.digest) == (None, expected.digest)
    compiler = json.loads(counters.read_text())["compiler"]
    assert compiler["failed"] == 0 and (compiler["compiled"] > 0 or workload == "Hello")
