import pytest

from tests.fuzzing.comparison import complaint_about


@pytest.mark.parametrize("seed", [1, 2])
def test_a_random_program_prints_what_hotspot_prints(seed, tmp_path):
    assert complaint_about(seed, tmp_path) is None
