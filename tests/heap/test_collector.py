"""The collector's policy, its log, and its verifier."""

import re
from pathlib import Path

import pytest

HERE = Path(__file__).parent
UNSAFE = ("--add-exports", "java.base/jdk.internal.misc=ALL-UNNAMED")
MARK_ALWAYS = ("-XX:+VerifyHeap", "-XX:InitiatingHeapOccupancyPercent=0", "-Xmn1m")
PAUSE_LINE = re.compile(r"\[\d+\.\d{3}s\]\[info\]\[gc\] GC\(\d+\) Pause (.+) (\d+)M->(\d+)M\((\d+)M\) \d+\.\d{3}ms")


@pytest.fixture
def compiled(javac):
    return lambda name, *flags: javac(name, (HERE / f"{name}.java").read_text(), *flags)


@pytest.mark.parametrize(
    ("barrier", "complaint"), [("card", "is young, and the card is clean"), ("snapshot", "was missed by marking")]
)
def test_the_verifier_catches_a_missing_barrier(samovar, compiled, barrier, complaint):
    command = ("-Xint", *UNSAFE, *MARK_ALWAYS, "-cp", compiled("LostBarriers", *UNSAFE), "LostBarriers", barrier)
    assert samovar.run(*command, "kept").status == 0
    lost = samovar.run(*command, "lost")
    assert lost.status != 0
    assert complaint in lost.stderr


@pytest.mark.parametrize("option", ["-Xlog:gc*:file={}:uptime", '-Xlog:gc:file="{}"', "-Xlog:gc:{}", "-Xloggc:{}"])
def test_the_log_is_appended_to_a_file(samovar, tmp_path, option):
    log = tmp_path / "gc.log"
    log.write_text("earlier\n")
    outcome = samovar.run(option.format(log), "-XX:CollectEvery=500", "--list-modules")
    assert outcome.status == 0 and "[gc]" not in outcome.stdout
    lines = log.read_text().splitlines()
    assert lines[0] == "earlier" and any(map(PAUSE_LINE.fullmatch, lines))


def test_a_log_that_cannot_be_opened_is_refused(samovar, tmp_path):
    outcome = samovar.run(f"-Xlog:gc:file={tmp_path}/missing/gc.log", "-version")
    assert outcome.status == 1 and "gc.log': No such file or directory" in outcome.stderr


def test_the_heap_follows_the_live_set(samovar, compiled):
    """A hundred megabytes live while six times as much is promoted and dies at random."""
    outcome = samovar.run("-Xint", "-Xlog:gc", "-Xmx2g", "-cp", compiled("Phases"), "Phases")
    at_start, while_live, at_end = map(int, outcome.stderr.split())
    assert at_start < 40
    assert while_live < 500
    assert at_end <= while_live // 2

    pauses = [PAUSE_LINE.fullmatch(line) for line in outcome.stdout.splitlines() if "Pause" in line]
    assert all(pauses)
    assert [pause[1] for pause in pauses if pause[1].startswith("Full")] == ["Full (System.gc())"]
    heap = outcome.statistics["heap"]
    assert heap["concurrent_cycles"] > 0
    assert heap["mixed_collections"] > 0
    assert heap["promotions_in_place"] > 0


def test_the_young_size_can_be_fixed(samovar, compiled):
    classes = compiled("LostBarriers", *UNSAFE)
    outcome = samovar.run("-Xint", *UNSAFE, "-Xlog:gc", "-Xmn20m", "-cp", classes, "LostBarriers", "snapshot", "kept")
    freed = [int(before) - int(after) for _, before, after, _ in PAUSE_LINE.findall(outcome.stdout)]
    assert len(freed) > 5
    assert all(18 <= megabytes <= 20 for megabytes in freed)
