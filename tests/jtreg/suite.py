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
# A test that names one of these needs HotSpot's WhiteBox or its compiler's IR.
INTERNALS = re.compile(rb"WhiteBox|ir_framework")
PASSED_ON = ("SAMOVAR_CACHE", "SAMOVAR_SAVED_CODE")  # jtreg gives a test little of its own environment.


def fetched_suite():
    """A folder with jtreg/ and test/."""
    suite = cache_folder() / "jtreg"
    with locked(suite.with_suffix(".lock")):
        if not suite.exists():
            with tempfile.TemporaryDirectory(dir=suite.parent) as scratch:
                fetch(Path(scratch)).rename(suite)
        for root in ROOTS:
            replace_probe(suite / "test" / root)
        if not (suite / "native").exists():
            build_natives(suite)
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


def build_natives(suite):
    """Build the tests' own libraries and programs. A test whose C does not build here fails on HotSpot too."""
    (suite / "native").mkdir()
    if not shutil.which("cc"):
        return
    jdk = hotspot_vm().home
    headers = [f"-I{folder}" for folder in (jdk / "include", jdk / "include/linux", suite / "test/lib/native")]
    folders = {suite / "test/lib", *(suite / "test" / root / area for area, root in AREAS.items())}
    for source in {source for folder in folders for source in folder.rglob("*.c")}:
        if source.stem.startswith("lib"):
            name, options = f"{source.stem}.so", ["-shared", "-fPIC"]
        else:
            name, options = source.stem.removeprefix("exe"), ["-Wl,--as-needed", f"-L{jdk / 'lib/server'}", "-ljvm"]
        command = ["cc", "-D_GNU_SOURCE", *headers, source, *options, "-o", suite / "native" / name]
        subprocess.run(command, capture_output=True)


def file_of(test):
    return test.partition("#")[0]


def root_of(suite, name):
    return next((root for root in ROOTS if (suite / "test" / root / file_of(name)).exists()), None)


def jtreg(suite, root, work, vm):
    """The command, up to the names of the tests."""
    return [
        *(hotspot_vm().java, "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-jar", suite / "jtreg/lib/jtreg.jar"),
        *(f"-testjdk:{vm.home}", f"-compilejdk:{hotspot_vm().home}", f"-dir:{suite / 'test' / root}"),
        *(f"-workDir:{work}", f"-nativepath:{suite / 'native'}", "-noreport", "-automatic", "-ignore:quiet"),
    ]


def tests_under(suite, names):
    """Those that apply to this machine and need none of HotSpot's internals, named as File.java or File.java#id0."""
    tests = set()
    for root in ROOTS:
        if chosen := [name for name in names if root_of(suite, name) == root]:
            with tempfile.TemporaryDirectory() as work:
                listing = output_of(*jtreg(suite, root, work, hotspot_vm()), "-listtests", *chosen)
            for test in re.findall(r"^[\w/$-]+\.\w+(?:#.*)?$", listing, re.M):
                if not INTERNALS.search((suite / "test" / root / file_of(test)).read_bytes()):
                    tests.add(test)
    return sorted(tests)


@dataclass(frozen=True)
class Result:
    passed: bool
    reason: str
    log: Path


def run_tests(suite, tests, vm, work, flags, jtreg_options):
    """Run these tests, replacing their results in `work`. Other results stay, and so do compiled classes."""
    for root in ROOTS:
        if not (chosen := [test for test in tests if root_of(suite, test) == root]):
            continue
        folder = work / Path(root).name
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "tests").write_text("\n".join(chosen))
        options = [
            *("-agentvm", "-ea", "-esa", "-verbose:summary", *jtreg_options),
            *(f"-e:{name}" for name in PASSED_ON if name in os.environ),
            *(f"-javaoption:{flag}" for flag in ("-XX:+IgnoreUnrecognizedVMOptions", *flags)),
        ]
        command = [*jtreg(suite, root, folder / "work", vm), *options]
        with (folder / "jtreg.log").open("w") as log:
            subprocess.run([*command, f"@{folder / 'tests'}"], stdout=log, stderr=log, env=clean_environment())
        if "Test results:" not in (said := Path(log.name).read_text()) and "No tests selected" not in said:
            raise RuntimeError(f"jtreg did not finish:\n{said[-2000:]}")


def read_results(work, tests):
    """The latest result of each that has been run. A test that skips itself has not passed."""
    results, wanted = {}, set(tests)
    for log in sorted(work.rglob("*.jtr")):
        fields = dict(re.findall(r"^(test|execStatus)=(.*)$", log.read_text(errors="replace").replace("\\", ""), re.M))
        test, status = fields["test"], fields["execStatus"]
        if test in wanted and not status.startswith("Not run"):
            results[test] = Result(status.startswith("Passed") and "SkippedException" not in status, status, log)
    return results
