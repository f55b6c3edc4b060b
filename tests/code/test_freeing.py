from tests.support.programs import JAVA_TESTS, Program, expected_outcome

CHURN = Program(JAVA_TESTS / "compiled/Churn.java")


def churn(samovar, capacity):
    outcome = CHURN.run(samovar, "-Xbatch", *CHURN.options("samovar"), f"-XX:ReservedCodeCacheSize={capacity}")
    assert (outcome.status, outcome.stdout) == (0, expected_outcome(CHURN).stdout)
    return outcome


def test_the_room_of_dead_code_is_used_again(samovar):
    outcome = churn(samovar, 16384)
    assert outcome.statistics["compiler"]["code_bytes"] > 2 * 16384 and outcome.stderr == ""


def test_a_full_cache_is_reported_once(samovar):
    assert churn(samovar, 1024).stderr.count("the code cache is full") == 1
