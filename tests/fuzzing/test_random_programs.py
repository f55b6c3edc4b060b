import pytest

from tests.fuzzing.comparison import try_seed

METHODS = 32


@pytest.mark.parametrize("seed", [1, 2])
def test_a_random_program_prints_what_hotspot_prints(seed, tmp_path):
    complaint, counts = try_seed(seed, tmp_path, METHODS)
    assert complaint is None
    assert counts["compiled"] >= METHODS and counts["loaded"] > METHODS // 2 and counts["deoptimizations"] > METHODS


@pytest.mark.parametrize("fault", ["inclusive_range_check", "forgotten_field"])
def test_a_planted_miscompilation_is_found(fault, tmp_path):
    complaint, _ = try_seed(1, tmp_path, METHODS, faults=[fault])
    assert "-Xbatch" in complaint and "\n+method" in complaint
