"""What can be benchmarked, and one run of it: the programs in programs/, the jobs, or any source file or command."""

import hashlib
import re
import shutil
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.applications import APPLICATIONS
from benchmarks.compiling import build_library, compile_java
from benchmarks.jobs import JOBS, MissingInputError
from benchmarks.measuring import LINGER_SECONDS, Measurement, measure
from samovar.toolchain.errors import SetupError

PROGRAM_FOLDER = Path(__file__).parent / "programs"
PROGRAM_GROUPS = {
    "startup": ("Hello",),
    "general": ("Orbits", "Loops", "Maps", "Streams", "Text", "Dispatch", "Numbers", "Locks"),
    "merging": ("Codec",),
    "collector": ("Trees", "Cache"),
    "values": ("ValueMatrix", "ValueHierarchy", "ValuePairs"),
    "more-values": ("ValueParticles", "ValueSpans", "ValueLedger"),
    "virtual": ("Skynet", "DeepYield", "Pipeline"),
    "assorted": (
        *("Json", "Routes", "Squeeze", "Recent", "Failures", "Machine"),
        *("Rays", "Align", "Queens", "Invoices", "Packets", "Spelling"),
    ),
    "interfaces": ("Reflect", "Jni", "Foreign", "Records", "Sockets"),
    "cliffs": ("Language", "Threads", "Library", "Codes"),
}
PROGRAMS = [name for group in PROGRAM_GROUPS.values() for name in group]
GROUPS = {**PROGRAM_GROUPS, "programs": tuple(PROGRAMS), "jobs": tuple(JOBS), "applications": tuple(APPLICATIONS)}
ALL_JOBS = JOBS | APPLICATIONS

FIXED_LOCALE = ("-Duser.language=en", "-Duser.country=US", "-Duser.timezone=UTC", "-Dstdout.encoding=UTF-8")
SHOWN_CHARACTERS = 2000


class Workload(NamedTuple):
    name: str
    prepare: Callable[[Path, Path], list[str]]  # Given a work folder and the JDK, the arguments of `java`.


class Run(NamedTuple):
    measurement: Measurement
    digest: str  # Of the standard output and the files under out/.
    stdout: str
    stderr: str

    @property
    def failure(self) -> str | None:
        if self.measurement.status == 0:
            return None
        cause = "timed out" if self.measurement.timed_out else f"exited with status {self.measurement.status}"
        return f"{cause}\n{self.stdout[-SHOWN_CHARACTERS:]}{self.stderr[-SHOWN_CHARACTERS:]}"

    def round_seconds(self, which: str) -> float | None:
        """The time of the "first", "mean" or "best" round, if the program reports its rounds as Bench.java does."""
        found = re.search(rf"\b{which}_ms=(\S+)", self.stderr)
        return float(found[1]) / 1000 if found else None

    @property
    def case_seconds(self) -> dict[str, float]:
        """The best round of each named case, if the program has several."""
        found = re.findall(r"^(.+): rounds=.* best_ms=(\S+)$", self.stderr, re.MULTILINE)
        return {name: float(millis) / 1000 for name, millis in found}


def find_workloads(name: str) -> list[Workload]:
    if name in GROUPS:
        return [workload for member in GROUPS[name] for workload in find_workloads(member)]
    if name in ALL_JOBS:
        return [Workload(name, ALL_JOBS[name].prepare)]
    if name in PROGRAMS:
        return [compiled_workload(name, sorted(PROGRAM_FOLDER.rglob("*.java")))]
    source = Path(name)
    if source.suffix == ".java" and source.is_file():
        support = [PROGRAM_FOLDER / "Bench.java", *sorted(PROGRAM_FOLDER.glob("samovar/*.java"))]
        return [compiled_workload(source.stem, [source.resolve(), *support])]
    raise SetupError(f"{name} is not a program, a job, a group or a .java file; --list shows the names")


def compiled_workload(main_class: str, sources: list[Path]) -> Workload:
    def prepare(work: Path, jdk: Path) -> list[str]:
        if main_class == "Jni":
            build_library("benchmarks.jni_library", work / "libjni.so")
        return ["-cp", str(compile_java(jdk, sources)), main_class]

    return Workload(main_class, prepare)


class Prepared:
    """A workload's inputs, made once by HotSpot. Every run gets a fresh copy of them, at the same path."""

    def __init__(self, workload: Workload, jdk: Path, emulator: Sequence[str] = ()) -> None:
        self.emulator = emulator  # The words that go before each run's launcher.
        self.folder = tempfile.TemporaryDirectory(prefix="samovar-benchmark-")
        self.inputs = Path(self.folder.name, "inputs")
        (self.inputs / "out").mkdir(parents=True)
        try:
            self.arguments = workload.prepare(self.inputs, jdk)
        except MissingInputError as error:
            self.folder.cleanup()
            packages = " ".join(ALL_JOBS[workload.name].packages)
            advice = f" (apt-get install {packages})" if packages else ""
            raise MissingInputError(f"{error}{advice}") from error

    def __enter__(self) -> "Prepared":
        return self

    def __exit__(self, *_: object) -> None:
        self.folder.cleanup()

    def path(self, name: str) -> Path:
        """For something that lasts as long as the inputs."""
        return Path(self.folder.name, name)

    def run(self, java: Path, flags: Sequence[str], timeout: float, linger: float = LINGER_SECONDS) -> Run:
        work = Path(self.folder.name, "work")
        shutil.rmtree(work, ignore_errors=True)
        shutil.copytree(self.inputs, work)
        measurement = measure([*self.emulator, java, *FIXED_LOCALE, *flags, *self.arguments], work, timeout, linger)
        digest = hashlib.sha256()
        for path in sorted((work / "out").rglob("*")):
            if path.is_file():
                content = path.read_bytes()
                digest.update(f"{path.relative_to(work)} {len(content)}\n".encode() + content)
        stdout, stderr = ((work / name).read_text(errors="replace") for name in ("out/stdout", "stderr"))
        return Run(measurement, digest.hexdigest(), stdout, stderr)
