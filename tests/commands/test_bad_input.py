"""A missing or damaged program gives the error and the exit status that `java` gives."""

import zipfile

import pytest

MAIN = "public class Main { public static void main(String[] a) { System.out.println(a.length + 0x1234); } }"
SIPUSH_THEN_IADD = bytes.fromhex("11123460")


@pytest.fixture
def main_class(javac):
    return (javac("Main", MAIN) / "Main.class").read_bytes()


@pytest.fixture
def fails_alike(samovar, hotspot, tmp_path):
    def check(*arguments, lines=None):
        """The first `lines` of the two messages agree."""
        expected, actual = (vm.run(*arguments, cwd=tmp_path) for vm in (hotspot, samovar))
        assert expected.status == 1
        assert (actual.status, actual.stdout) == (expected.status, expected.stdout)
        assert actual.stderr.splitlines()[:lines] == expected.stderr.splitlines()[:lines]
        return actual.stderr

    return check


def write_jar(path, main_class, manifest="Main-Class: Main\n"):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as jar:
        jar.writestr("META-INF/MANIFEST.MF", manifest)
        jar.writestr("Main.class", main_class)


@pytest.mark.parametrize(
    "arguments", ["Absent", "-jar absent.jar", "-m absent/Main", "Absent.java", "java.lang.Object"]
)
def test_nothing_to_run(fails_alike, arguments):
    fails_alike(*arguments.split())


@pytest.mark.parametrize(
    "damage",
    [
        pytest.param(lambda data: b"", id="empty"),
        pytest.param(lambda data: data[:40], id="truncated early"),
        pytest.param(lambda data: data[:-3], id="truncated late"),
        pytest.param(lambda data: data + b"\0", id="extra bytes"),
        pytest.param(lambda data: b"tea!" + data[4:], id="wrong magic"),
        pytest.param(lambda data: data[:6] + b"\0\x63" + data[8:], id="newer version"),
        pytest.param(lambda data: data.replace(b"\x00\x04Main", b"\x00\x04Mean"), id="wrong name"),
    ],
)
def test_damaged_class(fails_alike, tmp_path, main_class, damage):
    (tmp_path / "Main.class").write_bytes(damage(main_class))
    fails_alike("Main")


def test_unverifiable_class(fails_alike, tmp_path, main_class):
    floating_add = SIPUSH_THEN_IADD[:-1] + b"\x62"
    (tmp_path / "Main.class").write_bytes(main_class.replace(SIPUSH_THEN_IADD, floating_add))
    assert "java.lang.VerifyError" in fails_alike("Main", lines=1)


def test_truncated_jar(fails_alike, tmp_path, main_class):
    jar = tmp_path / "main.jar"
    write_jar(jar, main_class)
    jar.write_bytes(jar.read_bytes()[:-30])
    fails_alike("-jar", jar)


def test_jar_with_a_damaged_entry(fails_alike, tmp_path, main_class):
    jar = tmp_path / "main.jar"
    write_jar(jar, main_class)
    data = jar.read_bytes()
    start = data.index(b"Main.class") + len("Main.class")
    jar.write_bytes(data[:start] + b"\xff" * 20 + data[start + 20 :])
    fails_alike("-jar", jar)


def test_jar_without_a_main_class(fails_alike, tmp_path, main_class):
    write_jar(tmp_path / "main.jar", main_class, manifest="Manifest-Version: 1.0\n")
    fails_alike("-jar", "main.jar")


def test_source_that_does_not_compile(fails_alike, tmp_path):
    (tmp_path / "Main.java").write_text("class Main { int x = ; }")
    fails_alike("Main.java")
