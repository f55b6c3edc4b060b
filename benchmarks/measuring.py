"""Running one process to its end, and measuring it together with every process that it starts.

Linux starts a process's peak memory at its parent's size, so the command is started by a small shell, which exits.
This process adopts orphans, which lets it wait for the command, and afterwards for samovar's compiler.
"""

import contextlib
import ctypes
import os
import re
import select
import signal
import subprocess
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

PR_SET_CHILD_SUBREAPER = 36
SAMPLE_SECONDS = 0.05
LINGER_SECONDS = 30
KIB = 1024

# Prints the id of a child that waits for a line, then becomes the command.
GATE = 'exec 3<&0; { read -r _ <&3; exec "$@" 3<&-; } >out/stdout 2>stderr & echo $!'


class Measurement(NamedTuple):
    status: int  # Negative for a signal.
    timed_out: bool
    seconds: float
    own_bytes: int  # Peak resident memory.
    helper_bytes: int  # The sum of the peaks of the processes that it started.


class Helpers:
    """The processes that a command starts, and the peak memory of each."""

    def __init__(self, command: int) -> None:
        self.command = command
        self.seen = running_processes()
        self.peaks: dict[int, int] = {}

    def sample(self) -> None:
        running = running_processes()
        for process in sorted(running - self.seen):
            if status_field(process, "PPid") in (self.command, os.getpid(), *self.peaks):
                self.peaks[process] = 0
        self.seen = running
        for process in running & self.peaks.keys():
            # The latest figure counts, because a child reports its parent's until it calls `exec`.
            self.peaks[process] = status_field(process, "VmHWM") * KIB or self.peaks[process]

    def outlast(self, process: int, deadline: float) -> bool:
        """Keep sampling until `process` ends. If it does not end in time, kill it and return False."""
        ended = False
        handle = os.pidfd_open(process)
        try:
            while not ended and time.monotonic() < deadline:
                ended = bool(select.select([handle], [], [], SAMPLE_SECONDS)[0])
                if not ended:
                    self.sample()
        finally:
            os.close(handle)
            if not ended:
                os.kill(process, signal.SIGKILL)
        return ended

    def reap(self, patience: float) -> None:
        """Wait for those that outlived the command."""
        self.sample()
        for process in list(self.peaks):
            if status_field(process, "PPid") == os.getpid():
                self.outlast(process, time.monotonic() + patience)
                os.waitpid(process, 0)


def measure(command: Sequence[str | Path], work: Path, timeout: float, linger: float = LINGER_SECONDS) -> Measurement:
    """Run in the folder `work`, leaving the streams in `out/stdout` and `stderr` there."""
    with (
        adopting_orphans(),
        subprocess.Popen(
            ["/bin/sh", "-c", GATE, "sh", *command], cwd=work, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
        ) as shell,
    ):
        assert shell.stdin and shell.stdout
        process = int(shell.stdout.readline())
        shell.wait()
        helpers = Helpers(process)
        start = time.monotonic()
        shell.stdin.write(b"\n")
        timed_out = not helpers.outlast(process, start + timeout)
        seconds = time.monotonic() - start
        _, status, usage = os.wait4(process, 0)
        helpers.reap(0 if timed_out else linger)
    exit_status = os.waitstatus_to_exitcode(status)
    return Measurement(exit_status, timed_out, seconds, usage.ru_maxrss * KIB, sum(helpers.peaks.values()))


@contextlib.contextmanager
def adopting_orphans() -> Iterator[None]:
    prctl = ctypes.CDLL(None).prctl
    prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    try:
        yield
    finally:
        prctl(PR_SET_CHILD_SUBREAPER, 0, 0, 0, 0)


def running_processes() -> set[int]:
    return {int(name) for name in os.listdir("/proc") if name.isdigit()}


def status_field(process: int, name: str) -> int:
    """Zero if the process is gone."""
    with contextlib.suppress(OSError):
        if found := re.search(rf"^{name}:\s*(\d+)".encode(), Path(f"/proc/{process}/status").read_bytes(), re.M):
            return int(found[1])
    return 0
