"""Noticing the programs for which it matters when a class is loaded, so that nothing is ever loaded ahead of them.

Such a program defines a class in one of the JDK's loaders itself, writes a file that one of them then reads, or has an
agent attached as it runs.
"""

from __future__ import annotations

from samovar.lowlevel import Struct, libc, local, static
from samovar.vm.code.saved.settings import is_saving
from samovar.vm.interpreter.walk import java_frames
from samovar.vm.launch.clock import uptime_nanos
from samovar.vm.launch.files import Status, read_status_at
from samovar.vm.threads.thread import current_thread

JDK_LOADER = "jdk/internal/loader/BuiltinClassLoader"
FRAMES_TO_LOADER = 5
FILE_SCHEME = "file:"


class Permission(Struct):
    may_load: bool  # Earlier runs of this application ended, and none of them meddled.
    has_seen_meddling: bool

    def withdraw(self) -> None:
        self.has_seen_meddling = True
        self.may_load = False


permission = static(Permission)


def is_called_by_loader() -> bool:
    for depth, frame in enumerate(java_frames(current_thread())):
        if frame.method.holder.name.text == JDK_LOADER:
            return True
        if depth == FRAMES_TO_LOADER:
            break
    return False


def is_written_in_this_run(path: str) -> bool:
    """A file that cannot be examined counts as one."""
    status, now = local(Status), local(libc.Timespec)
    libc.clock_gettime(libc.CLOCK_REALTIME, now)
    if not read_status_at(path, status):
        return True
    age = (now.seconds - status.modified) * libc.NANOS_PER_SECOND + now.nanos - status.modified_nanos
    return age <= uptime_nanos()


def note_definition(name: str, source: str) -> None:
    """One of the JDK's loaders is defining a class. A generated name, such as a proxy's, is in no file."""
    if not is_saving() or permission.has_seen_meddling:
        return
    if not is_called_by_loader():
        is_meddling = "$$" not in name and "$Proxy" not in name
    elif source.startswith(FILE_SCHEME):
        path = source.removeprefix(FILE_SCHEME).replace("%20", " ")
        is_meddling = is_written_in_this_run(f"{path}{name}.class" if path.endswith("/") else path)
    else:
        is_meddling = False
    if is_meddling:
        permission.withdraw()
