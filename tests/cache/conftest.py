import shutil
from pathlib import Path

import pytest

from benchmarks.compiling import compile_java

SUBJECT = Path(__file__).with_name("Subject.java")
# Each run waits for the one method, so that its counters say exactly what happened to it.
ONE_METHOD = ("-Xbatch", "-XX:CompileOnly=Subject.hot", "-XX:-CompileAfterExit")


class Cache:
    def __init__(self, samovar, hotspot, folder):
        self.samovar, self.hotspot, self.folder = samovar, hotspot, folder
        self.classes = compile_java(hotspot.home, [SUBJECT])

    @property
    def store(self):
        (store,) = self.folder.glob("*.code")
        return store

    def arguments(self, *flags, classes=None, words=()):
        return [*flags, "-cp", classes or self.classes, "Subject", *words]

    def flags(self, compiles):
        return [*ONE_METHOD, f"-XX:CodeCacheDirectory={self.folder}", f"-XX:{'-+'[compiles]}UseCompilerProcess"]

    def run(self, *flags, compiles=False, **program):
        """Check the output against HotSpot's, and give the compiler's counters."""
        actual = self.samovar.run(*self.flags(compiles), *self.arguments(*flags, **program))
        expected = self.hotspot.run(*self.arguments(*(flag for flag in flags if flag.startswith("-D")), **program))
        assert (actual.status, actual.stdout, actual.stderr) == (0, expected.stdout, "")
        return actual.statistics["compiler"]


@pytest.fixture(scope="session")
def first_run(samovar, hotspot, tmp_path_factory):
    cache = Cache(samovar, hotspot, tmp_path_factory.mktemp("cache") / "code")
    assert cache.run(compiles=True)["saved"] == 1
    return cache


@pytest.fixture
def empty(samovar, hotspot, tmp_path):
    return Cache(samovar, hotspot, tmp_path / "code")


@pytest.fixture
def warm(first_run, empty):
    shutil.copytree(first_run.folder, empty.folder)
    return empty


@pytest.fixture
def edited(javac):
    def compile_edited(old, new):
        assert old in SUBJECT.read_text()
        return javac("Subject", SUBJECT.read_text().replace(old, new))

    return compile_edited
