"""Runs every check in `programs/` natively, on every target."""

import signal

import pytest

from samovar.targets import MACHINE_NAMES, machine_named
from tests.lowlevel.harness import Executable
from tests.lowlevel.programs.main import CHECKS, main
from tests.support.foreign import emulated_or_skip


@pytest.fixture(scope="module", params=MACHINE_NAMES)
def program(request, tmp_path_factory):
    emulator = emulated_or_skip(request.param)
    return Executable(machine_named(request.param), main, tmp_path_factory.mktemp(request.param), emulator)


@pytest.mark.parametrize("name", CHECKS)
def test_check(program, name):
    outcome = program.run(name)
    assert (outcome.stdout, outcome.stderr, outcome.returncode) == ("passed", "", 0)


def test_a_failed_assert_ends_the_process(program):
    outcome = program.run("no such check")
    assert outcome.stderr.startswith("fatal error: in fail, assert count == 0: count is 2\n")
    assert outcome.returncode == -signal.SIGABRT
