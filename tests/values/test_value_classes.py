"""Value classes. HotSpot 25 has none, so most of these programs check themselves."""

import sys
from pathlib import Path

import pytest

from benchmarks.compiling import compile_java
from samovar.spec.versions import ANNOTATIONS_JAR

HERE = Path(__file__).parent
STRESS = ("-Xbatch", "-XX:+StressGCM", "-XX:InitiatingHeapOccupancyPercent=0", "-Xmn10m", "-XX:+VerifyHeap")
NOT_FLAT = "-Xint -XX:-UseFieldFlattening -XX:-UseArrayFlattening"
POINT = "@samovar.ValueClass record Point(int x, int y) {}"


@pytest.fixture(scope="module")
def with_annotations(samovar):
    return ["-cp", str(samovar.home / ANNOTATIONS_JAR)]


@pytest.fixture(scope="module")
def classes(hotspot, with_annotations):
    return compile_java(hotspot.home, sorted((HERE / "programs").glob("*.java")), with_annotations)


def output_of(done):
    assert done.status == 0, done.stdout + done.stderr
    assert not done.statistics["compiler"]["failed"]
    return done.stdout


@pytest.mark.parametrize(
    "flags",
    ["-Xint", "-Xbatch", NOT_FLAT, "-Xint -XX:CollectEvery=9000"],
)
def test_semantics(samovar, classes, flags):
    assert output_of(samovar.run(*flags.split(), "-cp", classes, "Semantics")) == "87002\n"


@pytest.mark.parametrize("flags", ["-Xint", "-Xbatch", "-Xbatch -XX:CompileExclude=Sameness.compare,Sameness.main"])
def test_sameness(samovar, classes, flags):
    assert output_of(samovar.run(*flags.split(), "-cp", classes, "Sameness")) == "74000\n"


@pytest.mark.parametrize("called", ["", "Bottom.<init>", "Middle.<init>", "Top.<init>", "Middle.<init>,Top.<init>"])
def test_larvals_survive_every_event_whichever_constructors_are_inlined(hotspot, samovar, classes, called):
    flags = ["-Xbatch", "-XX:CompileOnly=Larvals", *([f"-XX:CompileExclude={called}"] if called else [])]
    assert output_of(samovar.run(*flags, "-cp", classes, "Larvals")) == hotspot.run("-cp", classes, "Larvals").stdout


@pytest.mark.parametrize("flags", ["-XX:CollectEvery=5000", "-XX:CompileExclude=Calls.fold"])
def test_values_cross_calls(hotspot, samovar, classes, flags):
    done = samovar.run("-Xbatch", "-XX:CompileOnly=Calls", flags, "-cp", classes, "Calls")
    assert output_of(done) == hotspot.run("-cp", classes, "Calls").stdout


@pytest.mark.parametrize("flags", [("-Xint", "-Dsteps=100000"), STRESS], ids=["interpreted", "stressed"])
def test_no_reader_sees_a_torn_value(samovar, classes, flags):
    assert output_of(samovar.run(*flags, "-cp", classes, "Racing")) == "whole\n"


@pytest.mark.parametrize("bug", ["clobbered-payload", "narrow-address"])
def test_the_race_finds_a_planted_barrier_bug(samovar, classes, bug):
    compiler = f"-XX:CompilerProcessCommand={sys.executable} {HERE / 'planted.py'} {bug} {samovar.home / 'lib/server'}"
    done = samovar.run(*STRESS, compiler, "-XX:+PrintCompilation", "-cp", classes, "Racing")
    assert "Racing::" in done.stdout and "FAILED" not in done.stdout
    assert done.status != 0 and "whole" not in done.stdout


BROKEN = {
    "@ValueClass final class Bad { int count; }": "Value class Bad has the mutable field count",
    "@ValueClass final class Bad { synchronized void f() {} }": "Value class Bad has the synchronized method f",
    "@ValueClass final class Bad extends Exception {}": "Value class Bad extends java.lang.Exception",
    "@ValueClass class Bad {}": "Value class Bad must be final or abstract",
    "@ValueClass final class Bad { final int a; Bad() { toString(); a = 1; } }": "assign field a before it lets `this`",
    """@ValueClass abstract class Open { Open() { hashCode(); } }
       @ValueClass final class Bad extends Open { final int a; Bad() { a = 1; } }""": "assign field a before it lets",
    f"{POINT} class Bad {{ @NullRestricted Point at = new Point(1, 2); }}": "assign field at before super()",
    'class Bad { @NullRestricted String name; Bad() { name = ""; super(); } }': "Field Bad.name is null-restricted",
}


def test_a_class_that_breaks_a_rule_is_refused_by_name(samovar, javac, with_annotations):
    for declaration, complaint in BROKEN.items():
        source = f"import samovar.*; {declaration} class Main {{ void main() {{ new Bad(); }} }}"
        done = samovar.run("-Xint", "-cp", javac("Main", source, *with_annotations), "Main")
        assert done.status == 1 and complaint in done.stderr, declaration + done.stderr


def test_a_program_with_no_value_class_loads_no_class_early(samovar, javac):
    source = "class Unused {} class Holder { Unused unused; } class Main { void main() { new Holder(); } }"
    loaded = samovar.run("-Xint", "-verbose:class", "-cp", javac("Main", source), "Main").stdout
    assert " Holder " in loaded and " Unused " not in loaded


def test_the_launcher_and_javac_find_the_annotations(samovar, tmp_path):
    main = "class Main { void main() { IO.println(new Point(1, 2) == new Point(1, 2)); } }"
    (tmp_path / "Main.java").write_text(f"{main} {POINT}")
    assert samovar.run("Main.java", cwd=tmp_path).stdout == "true\n"
    assert samovar.run("Main.java", tool="javac", cwd=tmp_path).status == 0
    layout = samovar.run("-XX:+PrintFieldLayout", "Main", cwd=tmp_path).stdout
    assert "Layout of value class Point: 16 bytes\n  @8 int x: 4 bytes\n  @12 int y: 4 bytes\n" in layout
