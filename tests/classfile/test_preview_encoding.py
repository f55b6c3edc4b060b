"""JEP 401's class-file encoding. HotSpot 25 does not read it, so the program carries its own expectations."""

from pathlib import Path

from tests.support.programs import Program

PROGRAM = Program(Path(__file__).with_name("PreviewEncoding.java"))


def test_each_generated_class_meets_its_fate(samovar):
    outcome = PROGRAM.run(samovar, "--enable-preview")
    assert outcome.stdout == "27 as expected\n", outcome.stderr


def test_it_needs_preview_features(samovar):
    outcome = PROGRAM.run(samovar)
    assert "expected same, but got java.lang.UnsupportedClassVersionError: Preview features" in outcome.stdout
