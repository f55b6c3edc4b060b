"""`samovar run` and `samovar home`, as a user types them."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.vms import DEFAULT_TIMEOUT, Vm, clean_environment

ECHO = """
public class Echo {
    public static void main(String[] args) throws Exception {
        System.out.println(System.getProperty("java.vm.name") + " " + java.util.List.of(args));
        System.in.transferTo(System.out);
        System.exit(7);
    }
}
"""


def command(*arguments, env=None, stdin=""):
    return subprocess.run(
        [sys.executable, "-m", "samovar", *map(str, arguments)],
        env=clean_environment() | (env or {}),
        input=stdin,
        capture_output=True,
        text=True,
        timeout=DEFAULT_TIMEOUT,
    )


def test_run_passes_arguments_streams_and_status(javac, hotspot):
    arguments = ["--help", "--jdk", "", "two words"]
    done = command("run", "--jdk", hotspot.home, "-cp", javac("Echo", ECHO), "Echo", *arguments, stdin="tea")
    assert (done.returncode, done.stdout) == (7, "samovar [--help, --jdk, , two words]\ntea")


def test_run_takes_a_source_file(tmp_path):
    (tmp_path / "Echo.java").write_text(ECHO)
    done = command("run", tmp_path / "Echo.java", "a")
    assert (done.returncode, done.stdout) == (7, "samovar [a]\n")


def test_the_tools_of_a_home_run_on_samovar(hotspot, tmp_path):
    home = Vm(Path(command("home", f"--jdk={hotspot.home}").stdout.strip()), counts=True)
    (tmp_path / "Echo.java").write_text(ECHO)
    compiled = home.run("-d", "modules/tea", "Echo.java", tool="javac", cwd=tmp_path)
    assert compiled.status == 0 and compiled.statistics["classes"]["loaded"] > 1000
    assert home.run("cfe", "echo.jar", "Echo", "-C", "modules/tea", ".", tool="jar", cwd=tmp_path).status == 0
    assert home.run("-jar", "echo.jar", cwd=tmp_path).stdout == "samovar []\n"


def test_jshell_needs_no_options(samovar, tmp_path):
    snippet = 'System.out.println(6 * 7 + " " + System.getProperty("java.vm.name"))\n'
    assert (
        samovar.run(f"-J-Djava.util.prefs.userRoot={tmp_path}", "-", tool="jshell", stdin=snippet).stdout
        == "42 samovar\n"
    )


def test_options_come_from_argument_files(samovar, javac, tmp_path):
    (tmp_path / "options").write_text(f'-Xmx32m # A comment.\n-cp "{javac("Echo", ECHO)}" Echo "two words"')
    assert samovar.run(f"@{tmp_path / 'options'}").stdout == "samovar [two words]\n"


def test_run_takes_a_module(hotspot, tmp_path):
    (tmp_path / "module-info.java").write_text("module tea {}")
    (tmp_path / "Echo.java").write_text(f"package pot; {ECHO}")
    assert hotspot.run("-d", "tea", "module-info.java", "Echo.java", tool="javac", cwd=tmp_path).status == 0
    assert command("run", "-p", tmp_path / "tea", "-m", "tea/pot.Echo").stdout == "samovar []\n"


def test_a_home_may_be_the_java_home(samovar):
    assert command("home", env={"JAVA_HOME": str(samovar.home)}).stdout == f"{samovar.home}\n"


def test_the_library_also_loads_into_the_jdk_itself(samovar, hotspot):
    assert "\nsamovar (build " in hotspot.run(f"-XXaltjvm={samovar.home}/lib/server", "-version").stderr


@pytest.mark.parametrize("name", ["run", "home"])
@pytest.mark.parametrize(
    ("release", "message"),
    [
        ('JAVA_VERSION="21.0.4"', "is JDK 21.0.4; samovar needs JDK 25"),
        ('JAVA_VERSION="25.0.1"', "is not a complete JDK for Linux: it has no bin/java"),
        ("", "is not a JDK: it has no release file that gives a JAVA_VERSION"),
    ],
)
def test_a_wrong_jdk_gives_one_line(tmp_path, name, release, message):
    (tmp_path / "release").write_text(release)
    done = command(name, "--jdk", tmp_path)
    assert (done.returncode, done.stdout, done.stderr) == (1, "", f"samovar: {tmp_path} {message}\n")


def test_a_cache_that_cannot_be_made_gives_one_line(samovar, tmp_path):
    (tmp_path / "file").touch()
    done = command("home", "--jdk", samovar.home, env={"SAMOVAR_CACHE": str(tmp_path / "file/cache")})
    assert done.returncode == 1
    assert done.stderr.startswith("samovar: ") and done.stderr.count("\n") == 1 and "file/cache" in done.stderr


@pytest.mark.parametrize("arguments", [["run", "--jdk"], ["brew"], ["home", "extra"]])
def test_a_wrong_command_line_fails_without_a_traceback(arguments):
    done = command(*arguments)
    assert done.returncode and done.stderr and "Traceback" not in done.stderr
