"""The benchmark programs and the real applications give HotSpot's output, and the benchmark command measures them."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.jobs import MissingInputError
from benchmarks.measuring import measure
from benchmarks.workloads import ALL_JOBS, PROGRAM_GROUPS, PROGRAMS, Prepared, find_workloads

ROOT = Path(__file__).parent.parent.parent
MIB = 1 << 20
TIMEOUT = 300
SILENT = ("javac", "ant", "maven", "plantuml", "antlr")  # Their results are files.
STRESSED_JOBS = ("javac", "rhino", "h2", "sat4j")
QUICK_APPLICATIONS = ("ant", "junit", "netty", "jython")
SLOW_PROGRAMS = ("Cache", *PROGRAM_GROUPS["virtual"], *PROGRAM_GROUPS["interfaces"], *PROGRAM_GROUPS["cliffs"])


def long_if(is_long, name):
    return pytest.param(name, marks=[pytest.mark.long] if is_long else [])


def check_workload(name, modes, samovar, hotspot, statistics):
    (workload,) = find_workloads(name)
    try:
        prepared = Prepared(workload, hotspot.home)
    except MissingInputError as error:
        pytest.skip(str(error))
    with prepared:
        expected = prepared.run(hotspot.java, ["-Dseconds=0"], TIMEOUT)
        assert not expected.failure and (expected.stdout or name in SILENT)
        for mode in modes:
            actual = prepared.run(samovar.java, [*mode, f"-XX:StatsFile={statistics}"], TIMEOUT)
            assert not actual.failure, f"{mode}: {actual.failure}"
            assert actual.digest == expected.digest, mode
            counters = json.loads(statistics.read_text())["compiler"]
            assert counters["failed"] == 0, mode
            assert counters["compiled"] > 0 or name not in STRESSED_JOBS, mode


@pytest.mark.parametrize("name", [long_if(name in SLOW_PROGRAMS, name) for name in PROGRAMS])
def test_program(name, samovar, hotspot, tmp_path):
    check_workload(name, [["-Xint", "-Dseconds=0"], ["-Dseconds=1"]], samovar, hotspot, tmp_path / "statistics.json")


@pytest.mark.parametrize("name", STRESSED_JOBS)
def test_job(name, samovar, hotspot, tmp_path):
    check_workload(name, [[], ["-Xmn2m"]], samovar, hotspot, tmp_path / "statistics.json")


@pytest.mark.external
@pytest.mark.parametrize(
    "name", [long_if(name not in QUICK_APPLICATIONS, name) for name in ALL_JOBS if name not in STRESSED_JOBS]
)
def test_application(name, samovar, hotspot, tmp_path):
    check_workload(name, [[]], samovar, hotspot, tmp_path / "statistics.json")


def benchmarks(*arguments):
    command = [sys.executable, "-m", "benchmarks", "--runs=1", *map(str, arguments)]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=TIMEOUT)


def test_the_benchmark_command_labels_its_figures(tmp_path):
    done = benchmarks("Hello", "Numbers", "--seconds=0", "--json", tmp_path / "figures.json")
    assert done.returncode == 0, done.stdout + done.stderr
    figures = json.loads((tmp_path / "figures.json").read_text())
    assert [(figure["workload"], figure["name"], figure["state"]) for figure in figures] == [
        ("Hello", "whole run", "cold"),
        ("Hello", "peak memory", "cold"),
        ("Numbers", "first round", "cold"),
        ("Numbers", "mean round", "cold"),
        ("Numbers", "best round", "warm"),
        ("Numbers", "peak memory", "cold"),
    ]
    assert all(figure["ratio"] == figure["hotspot"] / figure["samovar"] for figure in figures)


def test_the_benchmark_command_notices_different_output(tmp_path):
    source = tmp_path / "Name.java"
    source.write_text('class Name { void main() { IO.println(System.getProperty("java.vm.name")); } }')
    done = benchmarks(source)
    assert done.returncode == 1 and "samovar's output differs" in done.stdout


def test_a_helper_that_outlives_the_command_is_counted_and_awaited(tmp_path):
    helper = f"import time; held = b'x' * {64 * MIB}; time.sleep(0.5); open('done', 'w')"
    (tmp_path / "out").mkdir()
    measurement = measure(["/bin/sh", "-c", '"$0" -c "$1" & exit 3', sys.executable, helper], tmp_path, TIMEOUT)
    assert measurement.status == 3 and (tmp_path / "done").exists()
    assert measurement.own_bytes < 8 * MIB and 64 * MIB < measurement.helper_bytes < 128 * MIB


def test_a_command_that_takes_too_long_is_killed(tmp_path):
    (tmp_path / "out").mkdir()
    measurement = measure(["sleep", "60"], tmp_path, timeout=0.1)
    assert measurement.timed_out and measurement.seconds < 30
