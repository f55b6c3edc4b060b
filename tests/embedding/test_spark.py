"""PySpark gives HotSpot's results with its driver and executors on samovar."""

import importlib.util
import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.vms import clean_environment

TIMEOUT = 900


def run_job(vm, folder):
    folder.mkdir()
    environment = {
        "JAVA_HOME": str(vm.home),
        "PYSPARK_PYTHON": sys.executable,
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_LOCAL_DIRS": str(folder),
        "SPARK_WORKER_DIR": str(folder),
    }
    command = [sys.executable, Path(__file__).with_name("spark_job.py")]
    done = subprocess.run(
        command, cwd=folder, env=clean_environment() | environment, capture_output=True, text=True, timeout=TIMEOUT
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


@pytest.mark.external
@pytest.mark.long
@pytest.mark.skipif(importlib.util.find_spec("pyspark") is None, reason="pyspark is not installed")
def test_shuffle_join_and_aggregate(samovar, hotspot, tmp_path):
    expected, actual = run_job(hotspot, tmp_path / "hotspot"), run_job(samovar, tmp_path / "samovar")
    assert len(expected["results"]["aggregate"]) == 97
    assert actual["results"] == expected["results"]
    assert actual["vms"] == ["samovar", "samovar"]
    for name, report in (("HotSpot", expected), ("samovar", actual)):
        print(f"{name}: start {report['start_seconds']:.1f} s, job {report['job_seconds']:.1f} s")
