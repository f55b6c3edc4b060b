"""A short run of each long test."""

import pytest

from benchmarks.jobs import MissingInputError
from benchmarks.workloads import find_workloads
from tests.stress.chaos import endure
from tests.stress.soak import soak
from tests.stress.world import compile_the_world


def test_a_package_compiles_under_random_placement():
    compiled, failures = compile_the_world("-XX:CompileOnly=java.util.regex.Pattern", "-XX:+StressGCM")
    assert compiled > 200 and failures == []


def test_output_survives_random_deoptimization_and_a_dying_compiler():
    (_, first, deoptimized), (_, second, killed) = endure(find_workloads("Streams")[0], 1, "-Xbatch")
    assert first is None and second is None
    assert deoptimized["invalidations"] > 0 and deoptimized["deoptimizations"] > 0 and killed["processes"] > 1


@pytest.mark.external
def test_a_server_answers_every_request():
    try:
        counts, _ = soak(1, 4)
    except MissingInputError as error:
        pytest.skip(str(error))
    assert counts["requests"] > 0 and counts["redeployments"] > 0 and counts["failed"] == 0
