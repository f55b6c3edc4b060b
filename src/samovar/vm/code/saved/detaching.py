"""Turning a fork of the VM into a bystander, which holds nothing of the program's and is in nobody's way."""

# mypy: disable-error-code="empty-body"
from __future__ import annotations

from samovar.lowlevel import (
    Address,
    List,
    Ptr,
    Span,
    extern,
    i32,
    libc,
    local,
    local_array,
    reinterpret,
    u32,
    write_text,
)
from samovar.spec.layout import HEAP_CEILING
from samovar.vm.launch.files import names_in, read_file
from samovar.vm.launch.paths import real_path

SIGNAL_COUNT = 32
SIGNAL_SET_WORDS = 16
SET_MASK = 2
CORE_LIMIT = 4
IDLE_POLICY = 5
LOWEST_PRIORITY = "19"
NEEDED_FILES = (".so", "/locale/", "/lib/modules")


@extern
def fork() -> i32: ...
@extern
def setsid() -> i32: ...
@extern
def chdir(path: str) -> i32: ...
@extern
def alarm(seconds: u32) -> u32: ...
@extern
def sigprocmask(manner: i32, signals: Ptr[int], earlier: Ptr[int]) -> i32: ...
@extern
def setrlimit(resource: i32, limits: Ptr[int]) -> i32: ...
@extern
def sched_setscheduler(process: i32, policy: i32, priority: Ptr[i32]) -> i32: ...
@extern
def strtol(text: str, end: Ptr[Address], base: i32) -> int: ...


def number_in(text: str, base: int) -> int:
    return strtol(text, Ptr[Address].null(), base)


def close_descriptors(kept: Span[int]) -> None:
    """The standard streams go too, or whoever reads the program's output would wait for this process."""
    with local(List[int]) as descriptors:
        for name in names_in("/proc/self/fd"):
            descriptors.append(number_in(name, 10))
        for descriptor in descriptors:
            if not any(descriptor == other for other in kept):
                libc.close(descriptor)
    while 0 <= (nothing := libc.open("/dev/null", libc.O_RDWR)) <= libc.STDERR:
        pass
    libc.close(nothing)


def unmap_files() -> None:
    """All but the launcher, the files that the VM needs, and what the VM mapped among its metadata and its heap."""
    launcher = real_path("/proc/self/exe")
    for line in (read_file("/proc/self/maps") or "").split("\n"):
        if (slash := line.find("/")) >= 0:
            path = line[slash:]
            start, end = number_in(line, 16), number_in(line.partition("-")[2], 16)
            if start >= HEAP_CEILING and path != launcher and not any(part in path for part in NEEDED_FILES):
                libc.munmap(reinterpret(Address, start), end - start)


def restore_signals() -> None:
    for number in range(1, SIGNAL_COUNT):
        libc.signal(number, reinterpret(Address, libc.SIG_IGN if number == libc.SIGPIPE else libc.SIG_DFL))
    sigprocmask(SET_MASK, local_array(int, SIGNAL_SET_WORDS), Ptr[int].null())
    setrlimit(CORE_LIMIT, local_array(int, 2))


def detach(kept_descriptors: Span[int]) -> None:
    close_descriptors(kept_descriptors)
    restore_signals()
    chdir("/")
    unmap_files()


def give_way() -> None:
    """Leave the terminal's session, and run only when a processor is idle. The compiler's process inherits both."""
    if setsid() >= 0:  # Linux may share the processors among sessions first.
        group = libc.open("/proc/self/autogroup", libc.O_WRONLY)
        write_text(group, LOWEST_PRIORITY)
        libc.close(group)
    sched_setscheduler(0, IDLE_POLICY, local_array(i32, 1))
