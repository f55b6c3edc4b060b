"""PySpark gives HotSpot's results with its driver and executors on samovar."""

import importlib.util
import json

import pytest

from benchmarks.spark import run_job, ship_cache


@pytest.mark.external
@pytest.mark.long
@pytest.mark.skipif(importlib.util.find_spec("pyspark") is None, reason="pyspark is not installed")
def test_shuffle_join_and_aggregate(samovar, hotspot, tmp_path):
    expected = run_job(hotspot.home, tmp_path / "hotspot")
    cold = run_job(samovar.home, tmp_path / "cold", "-XX:-CompileAfterExit")
    counters = tmp_path / "executor.json"
    counting = f"spark.executor.extraJavaOptions=-XX:StatsFile={counters}"
    warm = run_job(samovar.home, tmp_path / "warm", "-XX:-CompileAfterExit", ship_cache(tmp_path), counting)
    assert len(expected["results"]["aggregate"]) == 97
    assert cold["results"] == warm["results"] == expected["results"]
    assert cold["vms"] == warm["vms"] == ["samovar", "samovar"]
    assert json.loads(counters.read_text())["compiler"]["loaded"] > 0
