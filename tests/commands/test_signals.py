"""Signals: shutdown hooks, thread dumps, tools that attach, and the crash report."""

import re
import resource
import signal
import subprocess

import pytest

from tests.support.vms import DEFAULT_TIMEOUT, clean_environment

SLEEPER = """
public class Sleeper {
    public static void main(String[] args) throws Exception {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
        System.out.println("ready");
        System.in.read();
    }
}
"""
CRASHER = """
public class Crasher {
    public static void main(String[] args) throws Exception {
        var field = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        ((sun.misc.Unsafe) field.get(null)).putLong(16, 0);
    }
}
"""


@pytest.fixture
def sleeper(samovar, javac):
    def take_interrupts():  # A shell ignores them in its background jobs.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        signal.signal(signal.SIGHUP, signal.SIG_DFL)

    command = [samovar.java, "-cp", javac("Sleeper", SLEEPER), "Sleeper"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, **pipes, text=True, env=clean_environment(), preexec_fn=take_interrupts) as process:
        assert process.stdout.readline() == "ready\n"
        yield process
        process.kill()


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP])
def test_a_signal_runs_the_shutdown_hooks(sleeper, number):
    sleeper.send_signal(number)
    assert sleeper.wait(DEFAULT_TIMEOUT) == 128 + number
    assert sleeper.stdout.read() == "hook\n"


def test_sigquit_prints_the_stacks_and_the_program_goes_on(sleeper):
    sleeper.send_signal(signal.SIGQUIT)
    assert sleeper.stdout.readline().startswith("Full thread dump samovar")
    sleeper.stdin.close()
    dump = sleeper.stdout.read()
    assert '"main"' in dump and "\tat Sleeper.main(Sleeper.java:" in dump and dump.endswith("hook\n")
    assert sleeper.wait() == 0


@pytest.mark.parametrize(
    ("tool", "words", "expected"),
    [
        (
            "jstack",
            "PID",
            r"\tat java.io.BufferedInputStream.read.*\n\t- locked <0x\w+> \(a java.io.BufferedInputStream\)",
        ),
        ("jcmd", "PID GC.class_histogram", r" \d+ +\d+  java.lang.String\n"),
        ("jcmd", "PID VM.system_properties", "java.vm.name=samovar"),
        ("jcmd", "PID VM.nonsense", "Unknown diagnostic command VM.nonsense"),
    ],
)
def test_a_tool_attaches(hotspot, sleeper, tool, words, expected):
    outcome = hotspot.run(*words.replace("PID", str(sleeper.pid)).split(), tool=tool)
    assert re.search(expected, outcome.stdout + outcome.stderr)
    sleeper.stdin.close()
    assert sleeper.stdout.read() == "hook\n"


def test_a_crash_names_its_native_and_java_frames(samovar, javac):
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    outcome = samovar.run("-Xint", "-XX:OnError=echo gone", "-cp", javac("Crasher", CRASHER), "Crasher")
    assert outcome.status == -signal.SIGSEGV
    assert outcome.stdout.endswith("\ngone\n")
    assert "crashed: SIGSEGV at address 0x10" in outcome.stderr
    assert re.search(r"\tlibjvm.so\+0x\w+ samovar.vm.", outcome.stderr)
    assert "\tat Crasher.main(Crasher.java:6)" in outcome.stderr
