from tests.cache.mutants import MUTATIONS, try_mutants


def test_random_damage_changes_no_output(tmp_path):
    tally = try_mutants(range(3 * len(MUTATIONS)), tmp_path / "code")
    assert set(tally) == {*MUTATIONS, "installed"} and tally["installed"] > 0
