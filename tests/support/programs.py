"""Java programs as tests: samovar must print what HotSpot prints, and exit as it does.

Each tests/java/AREA/NAME.java that has a main method is one, and is compiled with the files of its area that it names.
docs/development.md lists the comments, such as `// flags: -ea`, with which it can say how it is run.
"""

import difflib
import functools
import re
import shlex
from dataclasses import dataclass
from pathlib import Path

from benchmarks.compiling import compile_java
from tests.support.vms import DEFAULT_TIMEOUT, hotspot_vm, samovar_vm

JAVA_TESTS = Path(__file__).parent.parent / "java"
USUAL_MODES = ("-Xint", "")
SHOWN_LINES = 60


def has_main(source):
    return re.search(r"\bvoid\s+main\s*\(", source.read_text()) is not None


def all_programs():
    return [Program(source) for source in sorted(JAVA_TESTS.glob("*/*.java")) if has_main(source)]


@dataclass(frozen=True)
class Program:
    source: Path

    @property
    def name(self):
        return f"{self.source.parent.name}/{self.source.stem}"

    def directives(self, name):
        return [value.strip() for value in re.findall(rf"^// {name}:(.*)$", self.source.read_text(), re.M)]

    def options(self, name):
        return shlex.split(" ".join(self.directives(name)))

    def number(self, name, default):
        return int(next(iter(self.directives(name)), default))

    @property
    def modes(self):
        return [*(self.directives("only") or USUAL_MODES), *self.directives("mode")]

    def classes(self):
        area = self.source.parent
        others = sorted(area.rglob("*.java")) if area.is_relative_to(JAVA_TESTS) else []
        used = set(re.findall(r"\w+", self.source.read_text()))
        helpers = []
        while found := [
            other for other in others if other.stem in used and other not in helpers and not has_main(other)
        ]:
            helpers += found
            used.update(word for helper in found for word in re.findall(r"\w+", helper.read_text()))
        return compile_java(hotspot_vm().home, [self.source, *helpers], self.options("javac"))

    def arguments(self, *flags):
        package = re.search(r"^package ([\w.]+);", self.source.read_text(), re.M)
        main_class = f"{package[1]}.{self.source.stem}" if package else self.source.stem
        return [*self.options("flags"), *flags, "-cp", self.classes(), main_class]

    def run(self, vm, *flags):
        return vm.run(*self.arguments(*flags), timeout=self.number("timeout", DEFAULT_TIMEOUT))

    def complaint(self, mode, vm=None):
        """What is wrong with samovar's run with the options in `mode`, or None."""
        expected = expected_outcome(self)
        if expected.status != self.number("exit", 0) or not expected.stdout:
            return f"the test is broken: HotSpot printed nothing or exited with {expected.status}\n{expected.stderr}"
        return difference(expected, self.run(vm or samovar_vm(), *self.options("samovar"), *shlex.split(mode)))


@functools.cache
def expected_outcome(program):
    return program.run(hotspot_vm(), *program.options("hotspot"))


def difference(expected, actual):
    """How samovar's outcome departs from HotSpot's, or None. A failed compilation is a departure too."""
    lines = []
    if actual.status != expected.status:
        lines.append(f"exit status {actual.status}, not {expected.status}")
    if actual.stdout != expected.stdout:
        both = (outcome.stdout.split("\n") for outcome in (expected, actual))
        lines += list(difflib.unified_diff(*both, "HotSpot", "samovar", n=1, lineterm=""))[:SHOWN_LINES]
    if failed := actual.statistics.get("compiler", {}).get("failed"):
        lines.append(f"{failed} compilations failed")
    return "\n".join([*lines, "samovar's stderr:", *actual.stderr.splitlines()[:SHOWN_LINES]]) if lines else None
