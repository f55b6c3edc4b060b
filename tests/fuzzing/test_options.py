from tests.fuzzing.options import verdict


def test_random_options_are_obeyed_or_refused():
    assert set(map(verdict, range(40))) == {"ran", "refused, or out of memory"}
