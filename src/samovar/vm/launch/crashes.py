"""The report of a crash: the signal, then the native and Java frames of the thread that got it.

The VM needs no signal to be correct, so each of these is a bug in it or in a native library. The report is written
line by line from a damaged process, and a second fault ends it early.
"""

from __future__ import annotations

from samovar.lowlevel import Address, Ptr, c_callable, extern, i32, libc, local, local_array, reinterpret, write_text
from samovar.spec.versions import VERSION
from samovar.vm.interpreter.walk import java_frames
from samovar.vm.launch import posix_signals as posix
from samovar.vm.launch.flags import flag
from samovar.vm.launch.hooks import run_hook
from samovar.vm.launch.native_symbols import describe_address
from samovar.vm.management.thread_dumps import frame_line
from samovar.vm.threads.thread import current_thread

ON_ERROR = flag("OnError", "", "A shell command to run after a crash. %p is the process id.")

CRASH_SIGNALS = (posix.SIGILL, posix.SIGTRAP, libc.SIGABRT, posix.SIGBUS, posix.SIGFPE, libc.SIGSEGV)
MOST_FRAMES = 48
HANDLER_FRAMES = 2  # The handler, and the kernel's trampoline that returns from it.


@extern
def backtrace(addresses: Ptr[Address], capacity: i32) -> i32: ...  # type: ignore[empty-body]


def catch_crashes() -> None:
    """A handler that the embedding program installed is left in place."""
    action = local(posix.SignalAction, handler=reinterpret(int, report_crash))
    action.set_flags(posix.SA_SIGINFO | posix.SA_ONSTACK | posix.SA_NODEFER | posix.SA_RESETHAND)
    for number in CRASH_SIGNALS:
        if posix.current_handler(number) == libc.SIG_DFL:
            posix.sigaction(number, action, None)


@c_callable
def report_crash(number: i32, information: posix.SignalInfo, _context: Address) -> None:
    place = f" at address 0x{information.fault_address:x}" if information.code > 0 else ""
    write_text(libc.STDERR, f"\nsamovar {VERSION} crashed: SIG{posix.signal_name(number)}{place}\nNative frames:\n")
    addresses = local_array(Address, MOST_FRAMES)
    for index in range(HANDLER_FRAMES, backtrace(addresses, MOST_FRAMES)):
        write_text(libc.STDERR, f"\t{describe_address(addresses[index])}\n")
    if reinterpret(Address, current_thread()):
        write_text(libc.STDERR, "Java frames:\n")
        for depth, frame in enumerate(java_frames(current_thread())):
            if depth == MOST_FRAMES:
                break
            write_text(libc.STDERR, frame_line(frame))
    run_hook(ON_ERROR)
    posix.raise_signal(number)
