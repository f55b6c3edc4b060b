"""The end of the VM, after the class library has run its shutdown hooks."""

from __future__ import annotations

from collections.abc import Callable
from typing import NoReturn

from samovar.lowlevel import CFunction, Inline, Struct, build_time, i32, libc, scratch_scope, static, variable
from samovar.vm.launch.statistics import write_statistics
from samovar.vm.threads.safepoints import VmLock, stop_world

EXIT_ACTIONS: list[Callable[[], None]] = []

exit_hook = variable(CFunction[[i32], None])  # An embedder's "exit" option.


class Ending(Struct):
    lock: Inline[VmLock]
    is_finished: bool


_ending = static(Ending)


@build_time
def at_exit(action: Callable[[], None]) -> Callable[[], None]:
    """Have `action` run once as the VM ends, on a running thread, before the statistics are written."""
    EXIT_ACTIONS.append(action)
    return action


def finish() -> None:
    """Do what must be done before the process ends. A second caller waits for the first."""
    with _ending.lock, scratch_scope():
        if not _ending.is_finished:
            _ending.is_finished = True
            for action in EXIT_ACTIONS:
                action()
            write_statistics()


def halt(status: int) -> NoReturn:
    """The world stays stopped, so that no Java thread runs while C's exit handlers tear libraries down."""
    finish()
    stop_world()
    if exit_hook.value:
        exit_hook.value(status)
    libc.exit(status)
