"""Programs give HotSpot's output while marking never stops, code is shuffled, and every pause is verified."""

import pytest

from benchmarks.workloads import Prepared, find_workloads

TIMEOUT = 300
STRESS = ["-XX:+StressGCM", "-XX:InitiatingHeapOccupancyPercent=0", "-Xmn10m", "-XX:+VerifyHeap"]


@pytest.mark.parametrize(
    ("name", "size"),
    [("Maps", []), ("Streams", []), ("Text", []), ("Cache", ["-Dentries=20000"]), ("Skynet", ["-Dleaves=10000"])],
)
def test_program_under_stress(name, size, samovar, hotspot):
    (workload,) = find_workloads(name)
    with Prepared(workload, hotspot.home) as prepared:
        expected = prepared.run(hotspot.java, ["-Dseconds=0", *size], TIMEOUT)
        actual = prepared.run(samovar.java, ["-Dseconds=2", *size, *STRESS], TIMEOUT)
    assert not expected.failure and not actual.failure, actual.failure
    assert actual.digest == expected.digest
