"""Runs every check in `programs/` natively, on the host and on a big-endian machine."""

import shutil
import signal

import pytest

from samovar.lowlevel import target
from samovar.targets import machine_named
from tests.lowlevel.harness import Executable
from tests.lowlevel.programs.main import CHECKS, main


@pytest.fixture(scope="module", params=["host", "s390x"])
def program(request, tmp_path_factory):
    machine = target() if request.param == "host" else machine_named(request.param)
    if machine is not target() and not shutil.which(f"qemu-{machine.name}"):
        pytest.skip(f"qemu-{machine.name} is not installed")
    return Executable(machine, main, tmp_path_factory.mktemp(request.param))


@pytest.mark.parametrize("name", CHECKS)
def test_check(program, name):
    outcome = program.run(name)
    assert (outcome.stdout, outcome.stderr, outcome.returncode) == ("passed", "", 0)


def test_a_failed_assert_ends_the_process(program):
    outcome = program.run("no such check")
    assert outcome.stderr.startswith("fatal error: in fail, assert count == 0: count is 2\n")
    assert outcome.returncode == -signal.SIGABRT
