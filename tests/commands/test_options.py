"""The VM's options: those that `java` takes, and its refusals."""

import re
import socket
from pathlib import Path

import pytest

PROPERTY = """
public class Show {
    public static void main(String[] names) {
        for (String name : names) System.out.println(System.getProperty(name));
    }
}
"""
RESOURCES = """
public class Resources {
    public static void main(String[] args) {
        System.out.println(Runtime.getRuntime().availableProcessors() + " " + (Runtime.getRuntime().maxMemory() >> 20));
    }
}
"""
IDENTIFIED = """
public class Identified {
    public static void main(String[] args) {
        System.out.println(ProcessHandle.current().pid());
    }
}
"""
HOARDER = """
public class Hoarder {
    public static void main(String[] args) {
        try {
            for (var hoard = new java.util.ArrayList<long[]>(); ; ) hoard.add(new long[100_000]);
        } catch (OutOfMemoryError error) {
            System.out.println("caught");
        }
    }
}
"""
MONITOR = """
import javax.management.ObjectName;
import javax.management.remote.*;

public class Monitor {
    public static void main(String[] args) throws Exception {
        var address = new JMXServiceURL("service:jmx:rmi:///jndi/rmi://127.0.0.1:" + args[0] + "/jmxrmi");
        try (var connector = JMXConnectorFactory.connect(address)) {
            var runtime = new ObjectName("java.lang:type=Runtime");
            System.out.println(connector.getMBeanServerConnection().getAttribute(runtime, "VmName"));
        }
    }
}
"""


@pytest.fixture
def show(javac):
    return ["-cp", javac("Show", PROPERTY), "Show"]


def test_it_says_samovar(samovar, show):
    assert samovar.run(*show, "java.vm.name", "java.home").stdout.split() == ["samovar", str(samovar.home)]
    assert "\nsamovar (build " in samovar.run("-version").stderr
    assert "interpreted mode" in samovar.run("-Xint", "-version").stderr


@pytest.mark.parametrize(
    "flags",
    [
        "--no-such-option",
        "-Xnonsense",
        "-Xmx1x",
        "-Xmx",
        "-Xmx99999999999999999999",
        "-Xms-1",
        "-Xmx1k",
        "-Xms64m -Xmx32m",
        "-XX:+Zzzzzzzzzzzzzzzz",
        "-XX:PrintFlagsFinal",
        "-XX:+MaxHeapSize",
        "-XX:MaxRAM=lots",
        "--finalization=sometimes",
        "--add-modules=no.such.module",
        "--add-opens=java.base",
        "-XX:Flags=missing",
        "-XX:VMOptionsFile=missing",
    ],
)
def test_bad_options_fail_as_on_hotspot(samovar, hotspot, flags):
    expected, actual = (vm.run(*flags.split(), "-version") for vm in (hotspot, samovar))
    assert expected.status == 1
    assert (actual.status, actual.stdout, actual.stderr) == (expected.status, expected.stdout, expected.stderr)


@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("-XX:+PrintCompilaton", "Did you mean '(+/-)PrintCompilation'?"),
        ("-XX:statsfile=x", "Did you mean 'StatsFile=<value>'?"),
        ("-XX:+UseG2GC", "Did you mean 'UseG1GC'?"),
        ("-Xbootclasspath:a.jar", "no longer a supported option"),
        ("-Djava.ext.dirs=lib", "is not supported"),
        ("-Djava.security.manager", "is not supported.\n\tat java.lang.System.initPhase3("),
        ("-Xmx29g", "samovar's limit is 28 GiB"),
        ("-Xss100k", "stack size specified is too small"),
        ("-XX:MaxRAMPercentage=101", "Improperly specified VM option"),
        ("-agentpath:agent.so", "samovar has no native agents"),
        ("-XX:StartFlightRecording:filename=x", "Unsupported VM option 'StartFlightRecording"),
    ],
)
def test_a_refusal_names_its_cause(samovar, flag, message):
    outcome = samovar.run(flag, "-version")
    assert outcome.status == 1
    assert message in outcome.stdout + outcome.stderr


def test_tuning_flags_are_accepted_in_silence(samovar, show):
    flags = "-XX:+UseG1GC -XX:G1HeapRegionSize=4m -XX:-TieredCompilation -XX:-HeapDumpOnOutOfMemoryError -Xshare:off"
    outcome = samovar.run(*flags.split(), "-Xmx28g", "-Dx=1", *show, "x")
    assert (outcome.stdout, outcome.stderr) == ("1\n", "")


def test_a_report_that_is_not_written_gives_a_warning(samovar, show):
    outcome = samovar.run("-XX:+HeapDumpOnOutOfMemoryError", "-Dx=1", *show, "x")
    assert outcome.stdout == "1\n"
    assert "ignoring -XX:+HeapDumpOnOutOfMemoryError" in outcome.stderr


def test_unrecognized_options_can_be_ignored(samovar):
    assert samovar.run("-XX:+Nonsense", "-Xnonsense", "-XX:+IgnoreUnrecognizedVMOptions", "-version").status == 0


def test_properties_come_from_the_environment_too(samovar, hotspot, show):
    env = {"JAVA_TOOL_OPTIONS": """-Da=tool -Db=tool  -Dc='two words' "-Dd=it's" """, "_JAVA_OPTIONS": "-De=last"}
    arguments = ["-Db=line", "-De=line", "-Df", "-Dg=x=y", "-Dh=чай🫖", *show, *"abcdefghi"]
    expected, actual = (vm.run(*arguments, env=env) for vm in (hotspot, samovar))
    assert expected.stdout.splitlines() == ["tool", "line", "two words", "it's", "last", "", "x=y", "чай🫖", "null"]
    assert (actual.stdout, actual.stderr) == (expected.stdout, expected.stderr)


@pytest.mark.parametrize(
    ("flags", "mebibytes"),
    [
        ("-Xmx64m", 64),
        ("-XX:MaxHeapSize=0x4000000", 64),
        ("-XX:MaxRAM=2g", 512),
        ("-XX:MaxRAM=1g -XX:MaxRAMPercentage=12.5", 128),
    ],
)
def test_resources_follow_the_options(samovar, javac, flags, mebibytes):
    classes = javac("Resources", RESOURCES)
    outcome = samovar.run(*flags.split(), "-XX:ActiveProcessorCount=5", "-cp", classes, "Resources")
    assert outcome.stdout == f"5 {mebibytes}\n"


def test_options_come_from_files(samovar, javac, tmp_path):
    (tmp_path / "flags").write_text("\ufeff# Few.\rActiveProcessorCount=3 MaxHeapSize=32m # Small.\r\n")
    (tmp_path / "options").write_text("'-Dunused=a b'\n-Xmx64m\n")
    (tmp_path / "arguments").write_text(
        f"-XX:VMOptionsFile=options -XX:Flags=flags\n-cp {javac('Resources', RESOURCES)}"
    )
    assert samovar.run("@arguments", "Resources", cwd=tmp_path).stdout == "3 64\n"


def test_running_out_of_memory_can_run_a_command(samovar, javac):
    outcome = samovar.run("-Xmx16m", "-XX:OnOutOfMemoryError=kill -9 %p", "-cp", javac("Hoarder", HOARDER), "Hoarder")
    assert outcome.status == -9 and "caught" not in outcome.stdout


def test_compiled_methods_are_printed_and_named_for_perf(samovar, javac):
    flags = ["-Xcomp", "-XX:CompileOnly=Identified.main", "-XX:+PrintCompilation", "-XX:+DumpPerfMapAtExit"]
    *compilations, pid = samovar.run(*flags, "-cp", javac("Identified", IDENTIFIED), "Identified").stdout.splitlines()
    perf_map = Path(f"/tmp/perf-{pid}.map")
    names = perf_map.read_text()
    perf_map.unlink()
    assert "Identified::main" in compilations[0]
    assert re.fullmatch(r"([0-9a-f]+ [0-9a-f]+ Identified.main\n)+", names)


def test_running_out_of_memory_can_end_the_process(samovar, hotspot, javac):
    arguments = ["-Xmx16m", "-XX:+ExitOnOutOfMemoryError", "-cp", javac("Hoarder", HOARDER), "Hoarder"]
    expected, actual = (vm.run(*arguments) for vm in (hotspot, samovar))
    assert (actual.status, actual.stdout) == (3, expected.stdout)


def test_the_management_agent_serves_the_beans(samovar, javac):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    settings = (f"port={port}", "host=127.0.0.1", "authenticate=false", "ssl=false")
    flags = [f"-Dcom.sun.management.jmxremote.{setting}" for setting in settings]
    classes = javac("Monitor", MONITOR)
    outcome = samovar.run("-Xint", "-Djava.rmi.server.hostname=127.0.0.1", *flags, "-cp", classes, "Monitor", port)
    assert outcome.stdout == "samovar\n", outcome.stderr


@pytest.mark.parametrize(
    ("flags", "compiled"),
    [
        ("-XX:CompileCommand=quiet -XX:CompileCommand=compileonly,*Show::ma*", 1),
        ("-XX:CompileOnly=Show::main", 1),
        ("-XX:CompileOnly=Show.main -XX:CompileCommand=exclude,Show,main", 0),
    ],
)
def test_hotspot_patterns_choose_what_is_compiled(samovar, show, flags, compiled):
    counters = samovar.run("-Xcomp", *flags.split(), *show).statistics["compiler"]
    assert min(counters["compiled"], 2) == compiled


def test_statistics_are_written_at_exit(samovar, show):
    assert samovar.run(*show).statistics["classes"]["loaded"] > 300


def test_a_statistics_file_that_cannot_be_written_is_reported(samovar):
    outcome = samovar.run("-XX:StatsFile=missing/statistics.json", "-version")
    assert outcome.status == 0
    assert "cannot write missing/statistics.json: No such file or directory" in outcome.stderr
