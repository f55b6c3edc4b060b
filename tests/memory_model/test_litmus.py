import pytest

from tests.memory_model.litmus import MODES, forbidden, outcomes


@pytest.mark.parametrize("mode", MODES)
def test_no_forbidden_outcome(mode):
    counts = outcomes(1, 4, *MODES[mode])
    assert "progress:monitor" in counts and forbidden(counts) == {}
