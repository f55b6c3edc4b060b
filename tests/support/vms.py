"""samovar and HotSpot, on the same JDK, as objects that run Java."""

import functools
import json
import os
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from samovar.toolchain.home import java_home
from samovar.toolchain.jdk import find_jdk
from samovar.toolchain.library import find_library

DEFAULT_TIMEOUT = 120
OPTION_VARIABLES = ("JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS", "JDK_JAVA_OPTIONS", "CLASSPATH")


@dataclass(frozen=True)
class Outcome:
    status: int
    stdout: str
    stderr: str
    statistics: dict  # samovar's counters, as statistics["compiler"]["failed"].


@dataclass(frozen=True)
class Vm:
    home: Path
    counts: bool = False  # It takes -XX:StatsFile.
    emulator: tuple = ()  # The words that go before a foreign launcher.

    @property
    def java(self):
        return self.home / "bin/java"

    def run(self, *arguments, tool="java", cwd=None, env=None, stdin="", timeout=DEFAULT_TIMEOUT):
        """Run a launcher, by default in an empty folder and with no saved code yet. `env` adds to the environment."""
        with tempfile.TemporaryDirectory(prefix="samovar-test-") as folder:
            counters = Path(folder, "statistics.json")
            work = Path(folder, "work")
            work.mkdir()
            options = (f"-XX:StatsFile={counters}", "-XX:-CompileAfterExit") if self.counts else ()
            flags = [f"{'' if tool == 'java' else '-J'}{option}" for option in options]
            flags += ["-Dstdout.encoding=UTF-8"] if self.emulator else []  # A sysroot has no locales.
            empty_cache = {"SAMOVAR_SAVED_CODE": "on", "SAMOVAR_CACHE": folder}
            done = subprocess.run(
                [*self.emulator, self.home / "bin" / tool, *flags, *map(str, arguments)],
                cwd=cwd or work,
                env=clean_environment() | empty_cache | (env or {}),
                input=stdin,
                capture_output=True,
                encoding="utf-8",
                errors="backslashreplace",
                timeout=timeout,
            )
            statistics = json.loads(counters.read_text()) if counters.exists() else {}
        return Outcome(done.returncode, done.stdout, done.stderr, statistics)


def clean_environment():
    kept = {name: value for name, value in os.environ.items() if name not in OPTION_VARIABLES}
    return kept | {"LC_ALL": "C.UTF-8"}


@functools.cache
def hotspot_vm():
    return Vm(find_jdk())


@functools.cache
def samovar_vm():
    return Vm(java_home(hotspot_vm().home, find_library(), lasting=True), counts=True)
