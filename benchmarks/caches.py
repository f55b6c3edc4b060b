"""Filling each VM's cache for a workload."""

from collections.abc import Sequence
from pathlib import Path

from benchmarks.workloads import Prepared
from samovar.toolchain.errors import SetupError

WARMING_RUNS = 2  # The second finds what the first one's code left to the interpreter.
LONGEST_WARMING_SECONDS = 3600


def fill(prepared: Prepared, home: Path, flags: Sequence[str], timeout: float) -> None:
    """As `samovar warm` does."""
    for _ in range(WARMING_RUNS):
        run = prepared.run(
            home / "bin/java", [*flags, "-XX:CompileProgressFile=/dev/null"], timeout, LONGEST_WARMING_SECONDS
        )
        if run.failure:
            raise SetupError(f"the run that fills the cache {run.failure}")


def train_aot(prepared: Prepared, jdk: Path, flags: Sequence[str], timeout: float) -> list[str]:
    """Give the flags with which HotSpot uses what a training run left."""
    cache = prepared.path("hotspot.aot")
    run = prepared.run(jdk / "bin/java", [*flags, f"-XX:AOTCacheOutput={cache}"], timeout)
    if not cache.exists():
        raise SetupError(f"HotSpot made no AOT cache:\n{run.stdout}{run.stderr}")
    return [f"-XX:AOTCache={cache}", "-Xlog:disable"]
