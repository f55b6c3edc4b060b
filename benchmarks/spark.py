"""Time PySpark on samovar and on HotSpot: `python -m benchmarks.spark`.

samovar runs from an empty cache, and then with the executors on a read-only import of what that run exported.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from benchmarks import report
from benchmarks.measuring import measure
from samovar.toolchain.errors import SetupError
from samovar.toolchain.home import java_home
from samovar.toolchain.jdk import find_jdk
from samovar.toolchain.library import find_library

JOB = Path(__file__).with_name("spark_job.py")
TIMEOUT = 900
READ_ONLY = 0o444


def run_job(home: Path, work: Path, options: str = "", *settings: str) -> Any:
    """In a new folder, with the cache beside it."""
    (work / "out").mkdir(parents=True)
    environment = {
        "JAVA_HOME": home,
        "JAVA_TOOL_OPTIONS": options,
        "SAMOVAR_CACHE": work.with_name("cache"),
        "SAMOVAR_SAVED_CODE": "on",
        "PYSPARK_PYTHON": sys.executable,
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_LOCAL_DIRS": work,
        "SPARK_WORKER_DIR": work,
    }
    command = ["env", *(f"{name}={value}" for name, value in environment.items()), sys.executable, "-P", str(JOB)]
    if measure([*command, *settings], work, TIMEOUT).status != 0:
        raise SetupError(f"the Spark job failed:\n{(work / 'stderr').read_text()}")
    return json.loads((work / "out/stdout").read_text().splitlines()[-1])


def run_and_fill(home: Path, work: Path) -> Any:
    """Each VM leaves workers, which hold the pipe open until they have compiled its methods."""
    os.mkfifo(pipe := work.with_name("progress"))
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reports:
        outcome = run_job(home, work, f"-XX:CompileProgressFile={pipe}")
        os.set_blocking(reports.fileno(), True)
        reports.read()
    return outcome


def ship_cache(folder: Path) -> str:
    """Export the cache and import it elsewhere, as an image's build would. Give Spark's setting that names the copy."""
    archive, shipped = folder / "code.tgz", folder / "shipped"
    for cache, verb in ((folder / "cache", ["export"]), (shipped, ["import", "--shared"])):
        command = [sys.executable, "-m", "samovar", "cache", *verb, str(archive)]
        subprocess.run(["env", f"SAMOVAR_CACHE={cache}", *command], check=True, capture_output=True)
    for store in shipped.glob("code/*"):
        store.chmod(READ_ONLY)
    return f"spark.executorEnv.SAMOVAR_CACHE={shipped}"


def main() -> None:
    jdk = find_jdk()
    home = java_home(jdk, find_library(), lasting=True)
    with tempfile.TemporaryDirectory(prefix="samovar-benchmark-") as name:
        folder = Path(name)
        hotspot = run_job(jdk, folder / "hotspot")
        cold = run_and_fill(home, folder / "cold")
        warm = run_job(home, folder / "warm", "-XX:-CompileAfterExit", ship_cache(folder))
    if not cold["results"] == warm["results"] == hotspot["results"]:
        raise SetupError("samovar's results differ from HotSpot's")
    report.print_heading()
    for state, run in (("cold", cold), ("warm", warm)):
        for part, seconds in run["seconds"].items():
            report.print_figures([report.Figure("Spark", part, state, "s", seconds, hotspot["seconds"][part])])


if __name__ == "__main__":
    try:
        main()
    except (SetupError, OSError) as error:
        sys.exit(f"benchmarks: {error}")
