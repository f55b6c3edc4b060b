import resource
import subprocess
from pathlib import Path

from tests.support.programs import Program
from tests.support.vms import clean_environment

STARVED = Program(Path(__file__).with_name("Starved.java"))
ROOM = 100 << 20


def test_a_program_outlives_a_shortage_of_native_memory(samovar):
    command = [samovar.java, *STARVED.arguments("-Xint", "-Xmx256m")]
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, env=clean_environment() | {"MALLOC_ARENA_MAX": "1"}, text=True, **streams) as vm:
        assert vm.stdout.readline() == "ready\n"
        limit = int(Path(f"/proc/{vm.pid}/statm").read_text().split()[0]) * resource.getpagesize() + ROOM
        resource.prlimit(vm.pid, resource.RLIMIT_AS, (limit, limit))
        output, errors = vm.communicate("\n", timeout=120)
    assert (vm.returncode, errors) == (0, "")
    assert output.splitlines() == ["no more threads", *["no more memory"] * 5, "5000", "5000"]
