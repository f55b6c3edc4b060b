"""What is done when the heap runs out, for those who would rather restart a process than have it limp on."""

from __future__ import annotations

from samovar.lowlevel import libc, static_array, u32
from samovar.vm.launch.flags import flag
from samovar.vm.launch.hooks import run_hook
from samovar.vm.launch.logs import write_notice

EXIT = flag("ExitOnOutOfMemoryError", False, "Exit with status 3, in place of throwing the heap's OutOfMemoryError.")
CRASH = flag("CrashOnOutOfMemoryError", False, "The same, but abort, with a crash report.")
HOOK = flag("OnOutOfMemoryError", "", "A shell command to run at the first such error. %p is the process id.")

EXIT_STATUS = 3

_has_happened = static_array(u32, 1)


def note_exhaustion(message: str) -> None:
    if HOOK.value and not _has_happened.exchange(1):
        write_notice(f"#\n# java.lang.OutOfMemoryError: {message}\n")
        run_hook(HOOK)
    if EXIT.value or CRASH.value:
        verb = "Aborting" if CRASH.value else "Terminating"
        write_notice(f"{verb} due to java.lang.OutOfMemoryError: {message}\n")
        if CRASH.value:
            libc.abort()
        libc.exit_immediately(EXIT_STATUS)
