"""The cache fills with no step at all, or with `samovar warm`, and can be carried elsewhere."""

import fcntl
import os
import subprocess
import sys

import pytest

SOME_METHODS = ("-XX:CompileOnly=Subject.", "-Dcount=20000")
HOLDER = """
import java.nio.channels.*;
import java.nio.file.*;
import static java.nio.file.StandardOpenOption.*;

public class Holder {
    static int step(int value) { return value * 31 + 7; }

    public static void main(String[] args) throws Exception {
        var file = FileChannel.open(Path.of(args[0]), CREATE, READ, WRITE);
        var mapped = file.map(FileChannel.MapMode.READ_WRITE, 0, 4096);
        var lock = file.lock();
        int value = 0;
        for (int i = 0; i < 20_000; i++) value = step(value);
        mapped.putInt(value);
    }
}
"""
SPINNER = """
public class Spinner {
    static int[] kept;

    static void hot(int length) {
        for (int i = 0; i < 300_000; i++) kept = new int[length];
    }

    public static void main(String[] args) {
        for (int round = 0; round < 60; round++) hot(round);
    }
}
"""


def leaving_workers(cache):
    return "-XX:+CompileAfterExit", f"-XX:CodeCacheDirectory={cache.folder}"


def await_workers(cache):
    with (cache.folder / "compiling.lock").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)


def plain_run(cache, *flags):
    outcome = cache.samovar.run(*leaving_workers(cache), *cache.arguments(*SOME_METHODS, *flags))
    assert outcome.stdout == cache.hotspot.run(*cache.arguments(SOME_METHODS[1])).stdout
    return outcome.statistics


def test_plain_runs_fill_the_cache_and_level_off(empty):
    first = plain_run(empty)
    assert first["saved_code"]["backlog"] + first["compiler"]["saved"] >= 3
    for _ in range(6):
        await_workers(empty)
        if (later := plain_run(empty))["saved_code"]["backlog"] == 0:
            break
    assert later["saved_code"]["backlog"] == later["compiler"]["processes"] == 0
    assert later["compiler"]["loaded"] >= 1


def test_saved_code_that_runs_long_is_compiled_again_thoroughly(empty, javac):
    program = ("-XX:CompileOnly=Spinner.hot", "-cp", javac("Spinner", SPINNER), "Spinner")

    def thorough_entries(millis):
        outcome = empty.samovar.run(*leaving_workers(empty), f"-XX:RecompileAfterMillis={millis}", *program)
        await_workers(empty)
        return outcome.statistics["saved_code"]["thorough"]

    assert [thorough_entries(0), thorough_entries(0), thorough_entries(1)] == [0, 0, 0]
    assert thorough_entries(0) > 0


def test_one_switch_leaves_nothing_behind(empty):
    assert plain_run(empty, "-XX:-CompileAfterExit")["saved_code"]["backlog"] == 0
    assert not (empty.folder / "compiling.lock").exists()


def test_a_run_that_cannot_fork_leaves_a_list_of_hot_methods(empty):
    """As in a container, where nothing outlives the program."""
    flags = ("-XX:CompileOnly=Subject.hot", "-XX:CompileAfterExitSeconds=0", "-Dcount=1500")
    assert empty.samovar.run(*leaving_workers(empty), *empty.arguments(*flags)).statistics["saved_code"]["backlog"] == 1
    second = empty.samovar.run(*empty.flags(compiles=False), *empty.arguments())
    assert second.statistics["saved_code"]["wishes_found"] == 1


def processes_naming(text):
    for name in filter(str.isdigit, os.listdir("/proc")):
        try:
            with open(f"/proc/{name}/cmdline", "rb") as file:
                if os.fsencode(text) in file.read():
                    yield int(name)
        except OSError:
            continue


def test_the_worker_holds_nothing_of_the_programs(empty, javac, tmp_path):
    data = tmp_path / "data"
    arguments = [*leaving_workers(empty), "-cp", javac("Holder", HOLDER), "Holder", data]
    empty.samovar.run(*arguments)  # It returns when the output's pipes are closed.
    worker = next(processes_naming(data))
    while os.sched_getscheduler(worker) != os.SCHED_IDLE:
        os.sched_yield()
    try:
        with data.open("r+b") as file:
            fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        with open(f"/proc/{worker}/maps") as maps:
            assert str(data) not in maps.read()
        assert str(data) not in {os.path.realpath(entry.path) for entry in os.scandir(f"/proc/{worker}/fd")}
        assert os.readlink(f"/proc/{worker}/cwd") == "/"
    finally:
        os.kill(worker, 9)


@pytest.fixture
def command(hotspot):
    def run(cache_folder, *arguments):
        environment = os.environ | {"SAMOVAR_CACHE": str(cache_folder), "JAVA_HOME": str(hotspot.home)}
        words = [sys.executable, "-c", "from samovar.cli.main import main; main()", *map(str, arguments)]
        return subprocess.run(words, env=environment, capture_output=True, text=True)

    return run


def test_warm_export_import_and_clear(empty, command, tmp_path):
    there, archive = tmp_path / "there", tmp_path / "code.tgz"
    assert "empty" in command(there, "cache", "info").stdout
    assert "no code" in command(there, "cache", "export", archive).stderr
    warmed = command(there, "warm", f"-XX:CodeCacheDirectory={there / 'code'}", *empty.arguments(SOME_METHODS[0]))
    assert (warmed.returncode, warmed.stdout) == (0, empty.hotspot.run(*empty.arguments()).stdout)
    assert "this build" in command(there, "cache", "info").stdout
    assert command(there, "cache", "export", archive).returncode == 0

    assert command(tmp_path, "cache", "import", archive).returncode == 0
    assert empty.run()["loaded"] == 1
    assert command(tmp_path, "cache", "clear").returncode == 0
    assert empty.run()["loaded"] == 0

    archive.write_bytes(archive.read_bytes()[:-100])
    assert "damaged" in command(tmp_path, "cache", "import", archive).stderr
