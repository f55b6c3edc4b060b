"""Every program under tests/java behaves on samovar as it does on HotSpot."""

import pytest

from tests.support.programs import all_programs

CASES = [
    pytest.param(program, mode, id=f"{program.name} {mode or 'default'}")
    for program in all_programs()
    for mode in program.modes
]


@pytest.mark.parametrize(("program", "mode"), CASES)
def test_program(program, mode):
    if complaint := program.complaint(mode):
        pytest.fail(complaint, pytrace=False)
