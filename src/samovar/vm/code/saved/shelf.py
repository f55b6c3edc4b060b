"""The cache's folder. It has a store for each build of the VM and kind of processor: `BUILD-PROCESSOR.code`.

A record is filed under its application, and may also be filed for all. An application finds its own first.
"""

from __future__ import annotations

from samovar.lowlevel import (
    Inline,
    Mutex,
    Span,
    Struct,
    fill_bytes,
    keep,
    libc,
    local,
    local_array,
    scratch_scope,
    size_of,
    static,
    u64,
)
from samovar.targets import machine
from samovar.vm.code.saved import files
from samovar.vm.code.saved.hashing import combine, hash_text
from samovar.vm.code.saved.settings import SIZE_LIMIT, folder
from samovar.vm.code.saved.store import RECORDS_START, Buffer, Store
from samovar.vm.launch.files import Status, names_in, read_small_file, read_status_at
from samovar.vm.launch.options import GIB
from samovar.vm.launch.paths import library_path, parent
from samovar.vm.launch.properties import property_value
from samovar.vm.threads.safepoints import blocked

SUFFIX = ".code"
SMALLEST_STORE = RECORDS_START + RECORDS_START // 8
LARGEST_STORE = 16 * GIB
EVERY_APPLICATION = 0


class Shelf(Struct):
    lock: Inline[Mutex]
    is_open: bool
    is_tidy: bool
    application: int
    own: Inline[Store]
    borrowed: Inline[Store]  # Made on a processor whose features are all among ours. It is only read.

    def open(self) -> None:
        with scratch_scope(), blocked(), self.lock:
            if not self.is_open:
                self.open_stores()
                self.is_open = True

    def reopen(self) -> None:
        """In a fork, which needs its own file, since a file's lock is shared by all who inherit it."""
        fill_bytes(self.lock, 0, size_of(Mutex))
        self.own.open(True)

    def open_stores(self) -> None:
        self.own.descriptor = self.borrowed.descriptor = -1
        self.application = hash_text(0, application_name()) | 1
        files.make_folders(folder.value)
        descriptor = files.open_trusted(folder.value, libc.O_RDONLY)
        libc.close(descriptor)
        digest = read_small_file(f"{parent(library_path())}/build.digest")  # Of the library and the compiler.
        if descriptor < 0 or not digest:
            return
        build = f"{digest}-"
        features = processor_features()
        name = f"{build}{u64(hash_text(0, features)):x}{SUFFIX}"
        self.own.path = keep(f"{folder.value}/{name}")
        self.own.features = keep(features)
        self.own.limit = max(min(SIZE_LIMIT.value, LARGEST_STORE), SMALLEST_STORE)
        if not self.own.open(True):
            self.own.open(False)
        for other in names_in(folder.value):
            if other != name and other.startswith(build) and other.endswith(SUFFIX) and self.borrow(other):
                break

    def borrow(self, name: str) -> bool:
        self.borrowed.path = f"{folder.value}/{name}"
        if self.borrowed.open(False):
            needed, offered = self.borrowed.saved_features(), f" {self.own.features} "
            if needed and all(f" {feature} " in offered for feature in needed.split(" ")):
                return True
            libc.close(self.borrowed.descriptor)
        self.borrowed.descriptor = -1
        return False

    def read(self, subject: int, application: int, buffer: Buffer) -> bool:
        key = combine(subject, application)
        if self.own.descriptor >= 0 and self.own.read(key, subject, buffer):
            return True
        return self.borrowed.descriptor >= 0 and self.borrowed.read(key, subject, buffer)

    def write(self, subject: int, is_for_all: bool, buffer: Buffer) -> bool:
        keys = local_array(int, 2)
        keys[0] = combine(subject, self.application)
        keys[1] = combine(subject, EVERY_APPLICATION)
        with scratch_scope(), blocked(), self.lock:
            if self.own.is_writable and not self.is_tidy:
                self.is_tidy = True
                self.remove_old_stores()
            return self.own.write(Span[int](keys, 2 if is_for_all else 1), subject, buffer)

    def remove_old_stores(self) -> None:
        """Other builds' stores may take up a quarter of the limit, and the longest unwritten go first."""
        while True:
            total, oldest_time, oldest = 0, 0, ""
            status = local(Status)
            for name in names_in(folder.value):
                path = f"{folder.value}/{name}"
                if SUFFIX in name and not path.startswith(self.own.path) and read_status_at(path, status):
                    total += status.size
                    if not oldest or status.modified < oldest_time:
                        oldest_time, oldest = status.modified, path
            if total <= SIZE_LIMIT.value // 4 or libc.unlink(oldest) != 0:
                self.own.limit = max(self.own.limit - total, SMALLEST_STORE)
                return


shelf = static(Shelf)


def application_name() -> str:
    """Its main class, or the last part of its jar's path."""
    return property_value("sun.java.command").partition(" ")[0].rpartition("/")[2]


def processor_features() -> str:
    for line in read_small_file("/proc/cpuinfo").split("\n"):
        label, _, features = line.partition(": ")
        if label.replace("\t", "").replace(" ", "") == machine().features_label:
            return features
    return ""
