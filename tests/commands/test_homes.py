"""Laying out homes and pruning them. The library is a stand-in, so nothing here starts a VM."""

import mmap
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from samovar.toolchain.errors import SetupError
from samovar.toolchain.home import java_home
from samovar.toolchain.jdk import checked_jdk
from samovar.toolchain.pruning import BUILDS_KEPT


@pytest.fixture
def jdk(hotspot, tmp_path, monkeypatch):
    monkeypatch.setenv("SAMOVAR_CACHE", str(tmp_path / "cache"))
    return hotspot.home


@pytest.fixture
def library(jdk, tmp_path):
    def make(number):
        folder = tmp_path / f"library{number}"
        folder.mkdir()
        (folder / "libjvm.so").write_bytes((jdk / "bin/java").read_bytes()[:64] + bytes(number))
        return folder

    return make


def build_number(home):
    return (home / "lib/server/libjvm.so").stat().st_size - 64


def aged(home, number):
    os.utime(home.parent, (number, number))
    return home


def test_a_home_copies_the_launchers_and_links_the_rest(jdk, library):
    home = java_home(jdk, library(0))
    assert {path.name for path in (home / "bin").iterdir()} >= {path.name for path in (jdk / "bin").iterdir()}
    assert not any(path.is_symlink() for path in (home / "bin").iterdir())
    assert (home / "lib/modules").resolve() == (jdk / "lib/modules").resolve()
    assert checked_jdk(home) == jdk


def test_concurrent_users_get_one_complete_home(jdk, library):
    folder = library(0)

    def use(_):
        home = java_home(jdk, folder)
        return home, build_number(home), (home / "bin/javac").exists()

    with ThreadPoolExecutor(8) as pool:
        ((_, number, complete),) = set(pool.map(use, range(16)))
    assert (number, complete) == (0, True)


def test_old_homes_go_but_a_given_one_keeps_working(jdk, library):
    given_library = library(0)
    given = aged(java_home(jdk, given_library, lasting=True), 0)
    homes = [aged(java_home(jdk, library(number)), number) for number in range(1, BUILDS_KEPT + 3)]
    assert [home.exists() for home in homes] == [False, False] + [True] * BUILDS_KEPT
    assert build_number(given) == BUILDS_KEPT + 2
    assert build_number(java_home(jdk, given_library)) == 0


def test_a_running_home_stays(jdk, library):
    running = aged(java_home(jdk, library(0)), 0)
    with (running / "lib/server/libjvm.so").open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ):
        for number in range(1, BUILDS_KEPT + 2):
            aged(java_home(jdk, library(number)), number)
    assert build_number(running) == 0


def test_a_damaged_home_is_made_again(jdk, library):
    folder = library(0)
    shutil.rmtree(java_home(jdk, folder) / "lib")
    assert build_number(java_home(jdk, folder)) == 0


def test_a_jdk_for_another_processor_is_refused(jdk, library):
    folder = library(0)
    (folder / "libjvm.so").write_bytes(bytes(64))
    with pytest.raises(SetupError, match=r"is a JDK for .*, but the target is"):
        java_home(jdk, folder)
