"""The IR tests in this folder hold on all five targets, and the framework reports what does not."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.ir.runs import generate
from tests.support.programs import Program

SEED = int(os.environ.get("SAMOVAR_SEED", "0"))


def ir_test(*arguments):
    command = [Path(sys.executable).with_name("samovar"), "ir", "test", *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=300)


def ir_test_of(folder, body, *flags):
    source = folder / "Sample.java"
    source.write_text(f"import samovar.ir.*;\nclass Sample {{\n{body}\n}}")
    return ir_test(source, *flags)


@pytest.mark.parametrize("source", sorted(Path(__file__).parent.glob("*.java")), ids=lambda path: path.stem)
def test_rules_hold(source):
    done = ir_test(source, *Program(source).options("flags"))
    assert done.returncode == 0, done.stdout + done.stderr


def test_stress_changes_the_order_as_its_seed_says(tmp_path):
    body = """@Test @IR(failOn = "return", applyIfPlatform = "s390x")
        static int f(int a, int b) { return (a + 1) * (b + 2) ^ (a - b) * (a | 3) ^ (a & b) * (b >> 4); }"""
    graphs = [ir_test_of(tmp_path, body, "-XX:+StressGCM", f"-XX:StressSeed={seed}").stdout for seed in (1, 2, 1)]
    assert graphs[0] == graphs[2] != graphs[1]
    assert sorted(graphs[0].splitlines()) == sorted(graphs[1].splitlines())


@pytest.mark.parametrize("flag", ["-XX:-StressGCM", "-XX:+StressGCM"])
def test_generated_runs_agree_with_the_interpreter(tmp_path, flag):
    source = tmp_path / "Runs.java"
    source.write_text(generate(f"{SEED}{flag}", 20))
    done = ir_test(source, flag, f"-XX:StressSeed={SEED}")
    assert done.stdout.endswith("20 passed, 0 failed\n"), f"{source}\n{done.stdout}{done.stderr}"


def test_failures_and_conditions(tmp_path):
    done = ir_test_of(
        tmp_path,
        """
        @Test @IR(counts = {"multiply", "> 1"}, applyIfPlatform = "big-endian | riscv64")
        static int wrongCount(int a, int b) { return a * b; }
        @Test @IR(failOn = "multipli") static void misspelt() {}
        @Test @IR(failOn = "add", phase = "never") static void noSuchPhase() {}
        @Test @IR(failOn = "add", applyIfPlatform = "vax") static void noSuchPlatform() {}
        @Test static long differs() { return ProcessHandle.current().pid(); }
        @Test
        @IR(counts = {"store_element", "2"}, applyIf = {"MergeStores", "false", "CompileThreshold", "> 1"})
        @IR(failOn = "store_element", applyIf = {"MergeStores", "true"})
        @IR(failOn = "store_element", applyIfCPUFeature = "teleportation")
        static void unmerged(byte[] a) { a[0] = 1; a[1] = 2; }
        """,
        "-XX:-MergeStores",
    )
    assert done.returncode == 1
    rule = '@IR(counts = {"multiply", "> 1"}, applyIfPlatform = {"big-endian | riscv64"})'
    for expected in (
        f'{rule} fails on riscv64, s390x:\n      "multiply": found 1, expected > 1',
        ": int = multiply v",
        "the graph has no operation 'multipli'",
        "there is no phase 'never'",
        "there is no platform 'vax'",
        "FAIL Sample.differs\n    compiled code disagrees with the interpreter",
        "ok   Sample.unmerged (5 checks)",
        "1 passed, 5 failed",
    ):
        assert expected in done.stdout


@pytest.mark.parametrize(
    ("body", "complaint"),
    [("int broken", "does not compile"), ("", "has no method with"), ("@Test void f() {}", "Sample.f must be static")],
)
def test_bad_input(tmp_path, body, complaint):
    done = ir_test_of(tmp_path, body)
    assert done.returncode == 1
    assert complaint in done.stderr
    assert "Traceback" not in done.stderr
