"""Fixtures for any test that runs Java."""

import os

import pytest

from benchmarks.compiling import compile_java
from tests.support.vms import hotspot_vm, samovar_vm

os.environ["SAMOVAR_SAVED_CODE"] = "off"  # No test reads or fills the user's own cache.


@pytest.fixture(scope="session")
def hotspot():
    return hotspot_vm()


@pytest.fixture(scope="session")
def samovar():
    return samovar_vm()


@pytest.fixture
def javac(hotspot, tmp_path):
    """`javac("Main", text, *flags)` gives a folder of classes, which is shared and must not be changed."""

    def compile_text(name, text, *flags):
        source = tmp_path / f"{name}.java"
        source.write_text(text)
        return compile_java(hotspot.home, [source], flags)

    return compile_text
