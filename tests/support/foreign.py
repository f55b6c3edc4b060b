"""samovar and HotSpot on each target: natively for the host's, and under qemu for the others."""

import functools
import os

import pytest

from benchmarks.foreign import UnavailableError, emulated, foreign_jdk
from samovar.targets import MACHINE_NAMES
from samovar.toolchain.home import java_home
from samovar.toolchain.library import find_library
from tests.support.vms import Vm, samovar_vm

HOST = os.uname().machine
FOREIGN_NAMES = [name for name in MACHINE_NAMES if name != HOST]


@functools.cache
def _attempt(name):
    try:
        return emulated(name)
    except UnavailableError as error:
        return error


def emulated_or_skip(name):
    """The words that go before a program for the machine. Where there is no sysroot, the test is skipped."""
    if name == HOST:
        return []
    if isinstance(words := _attempt(name), UnavailableError):
        pytest.skip(f"no sysroot or emulator for {name}: {words}")
    return words


@functools.cache
def foreign_vm(name):
    """samovar, built for another machine. Its compiler runs on the host."""
    home = java_home(foreign_jdk(name), find_library(name), lasting=True)
    return Vm(home, counts=True, emulator=tuple(emulated(name)))


def vm_or_skip(name):
    return foreign_vm(name) if emulated_or_skip(name) else samovar_vm()
