"""Running a file of IR tests: once interpreted, and once with its test methods compiled and recorded."""

import re
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from textwrap import indent
from typing import NamedTuple

from samovar.cli.ir.recordings import Recording, read_recordings, recording_flags, samovar_java
from samovar.cli.ir.rules import Rule, RuleError
from samovar.spec.questions import WHOLE_METHOD
from samovar.spec.versions import ANNOTATIONS_JAR
from samovar.toolchain.errors import SetupError

SUPPORT = sorted((Path(__file__).parent / "java").rglob("*.java"))
DRIVER = "samovar.ir.Driver"
# The VM itself calls each test, so that nothing can inline it.
DRIVER_FLAGS = ("-Djdk.reflect.useNativeAccessorOnly=true", "-XX:+PrintFlagsFinal", "-XX:+PrintCompilation")
QUICK_JAVAC = ("-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-proc:none")
FLAG_LINE = re.compile(r"^(\w+) += (.*?) *\{[a-z ]+\}$", re.MULTILINE)
FIELD_SEPARATOR, ITEM_SEPARATOR = "\x1e", "\x1f"  # As Driver.java writes them.


class Test(NamedTuple):
    rules: list[Rule]
    calls: list[str]


@dataclass
class Outcome:
    name: str
    checks: int = 0  # Pairs of a rule and a target.
    failures: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        if self.failures:
            return "\n".join([f"FAIL {self.name}", *(indent(failure, "    ") for failure in self.failures)])
        return f"ok   {self.name} ({self.checks} checks)"


def run_tests(jdk: Path, source: Path, flags: list[str], launcher: list[str] | None = None) -> list[Outcome]:
    """`launcher` starts another VM than the one for `jdk`, such as a foreign one under an emulator."""
    if not source.is_file() or source.suffix != ".java":
        raise SetupError(f"{source} is not a Java source file")
    with tempfile.TemporaryDirectory(prefix="samovar-ir-") as name:
        folder = Path(name)
        _compile(jdk, source, folder, flags)
        java = [*(launcher or [str(samovar_java(jdk))]), *DRIVER_FLAGS, *flags]
        interpreted, _ = _drive([*java, "-Xint"], folder)
        if not interpreted:
            raise SetupError(f"{source} has no method with @samovar.ir.Test")
        compiled, log = _drive([*java, *recording_flags(list(interpreted), folder)], folder)
        recordings = read_recordings(folder)
    return [_judge(name, test, compiled[name], recordings.get(name, []), log) for name, test in interpreted.items()]


def _compile(jdk: Path, source: Path, folder: Path, flags: list[str]) -> None:
    exports = [flag for flag in flags if flag.startswith("--add-exports=")]
    paths: list[str | Path] = ["-cp", samovar_java(jdk).parents[1] / ANNOTATIONS_JAR, "-d", folder / "classes"]
    command: list[str | Path] = [jdk / "bin/javac", *QUICK_JAVAC, *exports, *paths, source, *SUPPORT]
    javac = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if javac.returncode:
        raise SetupError(f"{source} does not compile:\n{javac.stdout}{javac.stderr}".rstrip())


def _drive(java: list[str], folder: Path) -> tuple[dict[str, Test], str]:
    """Give the tests by name, and what the VM printed."""
    classes, report = folder / "classes", folder / "report"
    names = sorted(".".join(path.relative_to(classes).with_suffix("").parts) for path in classes.rglob("*.class"))
    command = [*java, "-cp", str(classes), DRIVER, str(report), *names]
    run = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if run.returncode or not report.exists():
        raise SetupError(f"the tests ended early, with status {run.returncode}:\n{run.stderr}".rstrip())
    tests: dict[str, Test] = {}
    for line in report.read_text(encoding="utf-8").split("\n")[:-1]:
        name, kind, *fields = line.split(FIELD_SEPARATOR)
        test = tests.setdefault(name, Test([], []))
        if kind == "call":
            test.calls.append(fields[0])
        else:
            counts, fail_on, *conditions = (text.split(ITEM_SEPARATOR) if text else [] for text in fields[1:])
            test.rules.append(Rule(counts, fail_on, fields[0], *conditions))
    report.unlink()
    return tests, run.stdout


def _judge(name: str, expected: Test, actual: Test, recordings: list[Recording], log: str) -> Outcome:
    outcome = Outcome(name)
    flags = dict(FLAG_LINE.findall(log))
    printed_name = re.escape("::".join(name.rsplit(".", 1)))
    outcome.failures += re.findall(rf"{printed_name} .*FAILED: .*", log)
    for wanted, found in zip(expected.calls, actual.calls, strict=True):
        if wanted != found:
            outcome.failures.append(f"compiled code disagrees with the interpreter:\n  {found}\nand not\n  {wanted}")
            break
    recording = next((each for each in recordings if each["entry"] == WHOLE_METHOD), None)
    if recording is None:
        outcome.failures.append("it was never compiled")
        return outcome
    for rule in expected.rules:
        try:
            _check(rule, recording, flags, outcome)
        except RuleError as error:
            outcome.failures.append(f"{rule} is wrong: {error}")
    return outcome


def _check(rule: Rule, recording: Recording, flags: dict[str, str], outcome: Outcome) -> None:
    """Targets that fail in the same way share one report."""
    reports: dict[str, list[str]] = {}
    for platform in rule.targets(recording, flags):
        outcome.checks += 1
        if violations := list(rule.violations(recording, platform)):
            reports.setdefault("\n".join([*violations, *rule.stage(recording, platform)]), []).append(platform)
    for report, platforms in reports.items():
        outcome.failures.append(f"{rule} fails on {', '.join(platforms)}:\n{indent(report, '  ')}")
