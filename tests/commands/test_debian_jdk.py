"""Debian's build of JDK 25, which is a later update than conda-forge's and imports more from the VM."""

import json
import os
import subprocess

import pytest

from benchmarks.foreign import UnavailableError, foreign_jdk, sysroot
from samovar.toolchain.home import java_home
from samovar.toolchain.jdk import checked_jdk
from samovar.toolchain.library import find_library
from tests.commands.test_exports import missing_exports
from tests.support.programs import all_programs
from tests.support.vms import DEFAULT_TIMEOUT, clean_environment

pytestmark = pytest.mark.external
MACHINE = os.uname().machine
PROGRAMS = (
    "launch/Beans",
    "launch/BeanEvents",
    "launch/Lifecycle",
    "heap/References",
    "reflection/Members",
    "invoke/Handles",
    "virtual/Basics",
)


@pytest.fixture(scope="module")
def jdk():
    try:
        return checked_jdk(foreign_jdk(MACHINE))
    except UnavailableError as error:
        pytest.skip(str(error))


def output(home, arguments, folder):
    """It runs on Debian's own C library, which may be newer than this machine's."""
    loader = next(sysroot(MACHINE).glob("usr/lib/*-linux-gnu/ld*.so.*"))
    command = [loader, "--library-path", f"{loader.parent}:{home}/lib", home / "bin/java", *arguments]
    folder.mkdir()
    done = subprocess.run(command, cwd=folder, env=clean_environment(), capture_output=True, timeout=DEFAULT_TIMEOUT)
    return done.returncode, done.stdout


def test_it_runs_on_samovar_and_finds_every_import(jdk, tmp_path):
    home = java_home(jdk, find_library())
    assert b"\nsamovar " in output(home, ["--version"], tmp_path / "work")[1]
    assert missing_exports(home) == set()


@pytest.mark.parametrize(
    "program", [each for each in all_programs() if each.name in PROGRAMS], ids=lambda program: program.name
)
def test_program(jdk, program, tmp_path):
    expected = output(jdk, program.arguments(), tmp_path / "hotspot")
    assert expected[1]
    assert output(java_home(jdk, find_library()), ["-Xint", *program.arguments()], tmp_path / "samovar") == expected


def test_a_cache_that_another_jdk_filled_gives_the_same_answers(jdk, samovar, tmp_path):
    (program,) = (each for each in all_programs() if each.name == "invoke/Handles")
    counters = tmp_path / "counters.json"
    arguments = [f"-XX:CodeCacheDirectory={tmp_path / 'code'}", "-Xbatch", *program.arguments()]
    assert samovar.run(*arguments).statistics["compiler"]["saved"] > 0
    flags = [f"-XX:StatsFile={counters}", "-XX:-UseCompilerProcess"]
    actual = output(java_home(jdk, find_library()), [*flags, *arguments], tmp_path / "samovar")
    assert actual == output(jdk, program.arguments(), tmp_path / "hotspot")
    assert json.loads(counters.read_text())["compiler"]["loaded"] > 0
