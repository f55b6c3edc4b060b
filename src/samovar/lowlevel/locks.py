"""A mutex and a condition variable on Linux futexes. Each takes four bytes and is ready when zeroed."""

from __future__ import annotations

from samovar.lowlevel import libc
from samovar.lowlevel.machine import target
from samovar.lowlevel.markers import cold, inline
from samovar.lowlevel.memory import local
from samovar.lowlevel.pointers import Ptr
from samovar.lowlevel.scalars import i32, u32, unlikely
from samovar.lowlevel.structs import Atomic, Struct

FUTEX_WAIT_PRIVATE, FUTEX_WAKE_PRIVATE = 128, 129
ALL_WAITERS = (1 << 31) - 1
FOREVER = -1
UNLOCKED, LOCKED, CONTENDED = 0, 1, 2
SPINS_BEFORE_SLEEP = 100


def futex_wait(word: Ptr[i32] | Ptr[u32], expected: int, nanos: int = FOREVER) -> bool:
    """Sleep while a word holds a value, or less long. Return False if the time ran out."""
    timeout = None
    if nanos != FOREVER:
        timeout = local(libc.Timespec, seconds=nanos // libc.NANOS_PER_SECOND, nanos=nanos % libc.NANOS_PER_SECOND)
    failed = libc.syscall(target().futex_syscall, word, FUTEX_WAIT_PRIVATE, expected, timeout) != 0
    return not (failed and libc.errno() == libc.ETIMEDOUT)


def futex_wake(word: Ptr[i32] | Ptr[u32], count: int = ALL_WAITERS) -> None:
    """Wake threads that sleep on a word."""
    libc.syscall(target().futex_syscall, word, FUTEX_WAKE_PRIVATE, count)


class Mutex(Struct):
    """A lock that is not reentrant."""

    state: Atomic[i32]

    @inline
    def __enter__(self) -> None:
        self.acquire()

    @inline
    def __exit__(self, *details: object) -> None:
        self.release()

    @inline
    def try_acquire(self) -> bool:
        return self.state.compare_exchange(UNLOCKED, LOCKED) == UNLOCKED

    @inline
    def acquire(self) -> None:
        if unlikely(not self.try_acquire()):
            self._acquire_contended()

    @inline
    def release(self) -> None:
        if unlikely(self.state.exchange(UNLOCKED) == CONTENDED):
            futex_wake(self.state, 1)

    @cold
    def _acquire_contended(self) -> None:
        for _ in range(SPINS_BEFORE_SLEEP):
            if self.state.load_relaxed() == UNLOCKED and self.try_acquire():
                return
        while self.state.exchange(CONTENDED) != UNLOCKED:
            futex_wait(self.state, CONTENDED)


class Condition(Struct):
    """A condition variable. A wait may end early, so callers test their condition in a loop."""

    notifications: Atomic[i32]

    def wait(self, mutex: Mutex) -> None:
        self._wait(mutex, FOREVER)

    def wait_nanos(self, mutex: Mutex, nanos: int) -> bool:
        """Wait for a limited time. Return False if it ran out."""
        return self._wait(mutex, max(nanos, 0))

    def notify(self) -> None:
        self.notifications.fetch_add(1)
        futex_wake(self.notifications, 1)

    def notify_all(self) -> None:
        self.notifications.fetch_add(1)
        futex_wake(self.notifications)

    def _wait(self, mutex: Mutex, nanos: int) -> bool:
        seen = self.notifications.load_sequential()
        mutex.release()
        in_time = futex_wait(self.notifications, seen, nanos)
        mutex.acquire()
        return in_time
