"""Ending the process when the heap runs out, for those who would rather restart it than have it limp on."""

from __future__ import annotations

from samovar.lowlevel import libc, write_text
from samovar.vm.launch.flags import flag

EXIT = flag("ExitOnOutOfMemoryError", False, "Exit with status 3, in place of throwing the heap's OutOfMemoryError.")
CRASH = flag("CrashOnOutOfMemoryError", False, "The same, but abort, with a crash report.")

EXIT_STATUS = 3


def end_if_asked(message: str) -> None:
    if EXIT.value or CRASH.value:
        verb = "Aborting" if CRASH.value else "Terminating"
        write_text(libc.STDOUT, f"{verb} due to java.lang.OutOfMemoryError: {message}\n")
        if CRASH.value:
            libc.abort()
        libc.exit_immediately(EXIT_STATUS)
