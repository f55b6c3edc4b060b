"""One native library, written in the subset, behaves the same under samovar and under HotSpot."""

from pathlib import Path

import pytest

from benchmarks.compiling import build_library, compile_java
from tests.support.programs import difference

HERE = Path(__file__).parent


@pytest.fixture(scope="module")
def probe_arguments(hotspot, tmp_path_factory):
    library = tmp_path_factory.mktemp("jni") / "libprobe.so"
    build_library("tests.jni.library", library)
    classes = compile_java(hotspot.home, [HERE / "Probe.java"])
    return "--enable-native-access=ALL-UNNAMED", "-cp", classes, "Probe", library


@pytest.mark.parametrize("flags", [["-Xint"], [], ["-Xint", "-XX:CollectEvery=200"]], ids=" ".join)
def test_jni_behaves_as_on_hotspot(hotspot, samovar, probe_arguments, flags):
    expected = hotspot.run(*probe_arguments)
    assert expected.status == 0, expected.stderr
    if complaint := difference(expected, samovar.run(*flags, *probe_arguments)):
        pytest.fail(complaint, pytrace=False)
