from tests.fuzzing.options import SMALL, verdict


def test_random_options_are_obeyed_or_refused():
    assert set(map(verdict, range(40))) == {"ran", "refused, or out of memory"}


def test_a_period_that_overflows(samovar):
    assert SMALL.run(samovar, f"-XX:DeoptimizeEvery={1 << 62}").status == 0
