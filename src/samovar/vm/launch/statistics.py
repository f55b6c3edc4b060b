"""Counters, each declared in the module that counts, and written as JSON at exit by -XX:StatsFile.

FAILED = counter("compiler", "failed")      # {"compiler": {"failed": 0}}
"""

from __future__ import annotations

import itertools

from samovar.lowlevel import Atomic, Struct, build_time, inline, libc, static, text_at, write_text
from samovar.vm.launch.flags import flag
from samovar.vm.launch.refusals import warn

STATS_FILE = flag("StatsFile", "", "Write the VM's counters to this file, as JSON, at exit. %p is the process id.")

READ_AND_WRITE = 0o666


class Counter(Struct):
    total: Atomic[int]

    @inline
    def add(self, amount: int = 1) -> None:
        """An atomic addition: keep it off the hottest paths."""
        self.total.fetch_add(amount)

    @inline
    def set(self, amount: int) -> None:
        self.total.store_relaxed(amount)

    @property
    def value(self) -> int:
        return self.total.load_relaxed()


COUNTERS: dict[tuple[str, str], Counter] = {}


@build_time
def counter(group: str, name: str) -> Counter:
    """The counter `name` of `group`, declared at build time. Modules that name the same counter share it."""
    if (group, name) not in COUNTERS:
        COUNTERS[group, name] = static(Counter)
    return COUNTERS[group, name]


@build_time
def labelled_counters() -> list[tuple[str, Counter]]:
    """Each counter, with all the JSON that comes between the last counter's value and its own."""
    labelled = []
    before_group = "{"
    for group, keys in itertools.groupby(sorted(COUNTERS), key=lambda key: key[0]):
        before_name = f'{before_group}\n  "{group}": {{'
        for _, name in keys:
            labelled.append((f'{before_name}\n    "{name}": ', COUNTERS[group, name]))
            before_name = ","
        before_group = "\n  },"
    return labelled


def write_statistics() -> None:
    if not STATS_FILE.value:
        return
    path = STATS_FILE.value.replace("%p", f"{libc.getpid()}")
    file = libc.open(path, libc.O_WRONLY | libc.O_CREAT | libc.O_TRUNC | libc.O_CLOEXEC, READ_AND_WRITE)
    if file < 0:
        warn(f"cannot write {path}: {text_at(libc.strerror(libc.errno()))}")
        return
    for label, counted in labelled_counters():
        write_counter(file, label, counted)
    write_text(file, "\n  }\n}\n")
    libc.close(file)


def write_counter(file: int, label: str, counted: Counter) -> None:
    write_text(file, f"{label}{counted.value}")
