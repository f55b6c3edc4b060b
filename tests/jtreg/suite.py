"""Fetching jtreg and OpenJDK's tests, and running some of them on a VM."""

import os
import re
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from benchmarks.foreign import PORTS, output_of, private_apt
from samovar.toolchain.cache import cache_folder, locked
from tests.support.vms import clean_environment, hotspot_vm

AREAS = {
    "java/lang": "jdk",
    "java/lang/invoke": "jdk",
    "java/lang/Thread/virtual": "jdk",
    "java/util/concurrent": "jdk",
    "runtime/verifier": "hotspot/jtreg",
    "compiler/c2": "hotspot/jtreg",
}
ROOTS = sorted(set(AREAS.values()))
PROBE = Path(__file__).with_name("VmProperties.java")
# A test that names one of these needs HotSpot's WhiteBox, its compiler's IR, or a native library built with the JDK.
INTERNALS = re.compile(rb"WhiteBox|ir_framework|/native\b")
KEYWORDS = "!headful & !intermittent & !stress"


def fetched_suite():
    """A folder with jtreg/ and test/."""
    suite = cache_folder() / "jtreg"
    with locked(suite.with_suffix(".lock")):
        if not suite.exists():
            with tempfile.TemporaryDirectory(dir=suite.parent) as scratch:
                fetch(Path(scratch)).rename(suite)
        for root in ROOTS:
            replace_probe(suite / "test" / root)
    return suite


def fetch(state):
    apt = private_apt(PORTS[os.uname().machine], state, kinds=("deb", "deb-src"))
    output_of("env", f"--chdir={state}", *apt, "source", "--download-only", "openjdk-25")
    output_of("env", f"--chdir={state}", *apt, "download", "jtreg8")
    (source,) = state.glob("openjdk-25_*.orig.tar.*")
    (package,) = state.glob("jtreg8_*.deb")
    suite = state / "suite"
    output_of("dpkg", "--extract", package, suite)
    (suite / "usr/share/jtreg").rename(suite / "jtreg")
    wanted = [f"*/test/{folder}" for folder in (*ROOTS, "lib")] + ["*/src/java.base/share/data"]
    output_of("tar", "xf", source, "-C", suite, "--strip-components=1", "--wildcards", *wanted)
    return suite


def replace_probe(root):
    settings = (root / "TEST.ROOT").read_text().replace("\\\n", " ")
    asked = re.search(r"^requires\.properties *=(.*)", settings, re.M)[1].split()
    kept = [line for line in settings.splitlines() if not line.startswith("requires.extraPropDefns")]
    probe = [f"requires.extraPropDefns = {PROBE.name}", f"requires.extraPropDefns.vmOpts = -Dasked={','.join(asked)}"]
    replaced = "\n".join([*kept, *probe, ""])
    if replaced != settings:
        (root / "TEST.ROOT").write_text(replaced)
    shutil.copy(PROBE, root)


def root_of(suite, name):
    return next((root for root in ROOTS if (suite / "test" / root / name).exists()), None)


def tests_under(suite, name):
    """The names of the test files at or under `name` that need none of HotSpot's internals."""
    root = suite / "test" / root_of(suite, name)
    files = sorted((root / name).rglob("*.java")) if (root / name).is_dir() else [root / name]
    texts = {str(file.relative_to(root)): file.read_bytes() for file in files}
    return [test for test, text in texts.items() if re.search(rb"@test\b", text) and not INTERNALS.search(text)]


@dataclass(frozen=True)
class Result:
    passed: bool
    reason: str
    log: Path


def run_tests(suite, tests, vm, work, flags, jtreg_options):
    """Results by name, such as File.java or File.java#id0. A test that does not apply has none."""
    results = {}
    for root in ROOTS:
        if not (chosen := [test for test in tests if root_of(suite, test) == root]):
            continue
        folder = work / Path(root).name
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        (folder / "tests").write_text("\n".join(chosen))
        options = [
            *(f"-testjdk:{vm.home}", f"-compilejdk:{hotspot_vm().home}", f"-dir:{suite / 'test' / root}"),
            *(f"-workDir:{folder / 'work'}", "-noreport", "-agentvm", "-automatic", "-ignore:quiet", "-ea", "-esa"),
            *(f"-keywords:{KEYWORDS}", "-verbose:summary", *jtreg_options),
            *(f"-javaoption:{flag}" for flag in ("-XX:+IgnoreUnrecognizedVMOptions", *flags)),
        ]
        command = [hotspot_vm().java, "-XX:TieredStopAtLevel=1", "-jar", suite / "jtreg/lib/jtreg.jar", *options]
        with (folder / "jtreg.log").open("w") as log:
            subprocess.run([*command, f"@{folder / 'tests'}"], stdout=log, stderr=log, env=clean_environment())
        if not (found := read_results(folder / "work")) and "No tests selected" not in Path(log.name).read_text():
            raise RuntimeError(f"jtreg ran nothing:\n{Path(log.name).read_text()}")
        results |= found
    return results


def read_results(work):
    results = {}
    for log in sorted(work.rglob("*.jtr")):
        fields = dict(re.findall(r"^(test|execStatus)=(.*)$", log.read_text(errors="replace").replace("\\", ""), re.M))
        results[fields["test"]] = Result(fields["execStatus"].startswith("Passed"), fields["execStatus"], log)
    return results
