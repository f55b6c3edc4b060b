"""The threads that help with a pause, and the work that they share.

The thread that collects begins alone, and recruits the helpers once the pause proves long. A helper joins only while
there is still work, so the pause never waits for one that the system has not yet scheduled.
"""

from __future__ import annotations

from collections.abc import Callable

from samovar.lowlevel import (
    Address,
    Atomic,
    CFunction,
    Inline,
    List,
    Mutex,
    Struct,
    c_callable,
    cold,
    copy_bytes,
    futex_wait,
    futex_wake,
    i32,
    libc,
    local_array,
    reinterpret,
    size_of,
    spin_hint,
    static,
    u32,
)
from samovar.vm.launch.clock import clock_nanos
from samovar.vm.launch.flags import flag

WORKER_COUNT = flag("ParallelGCThreads", 0, "How many threads share a young collection. By default, one per processor.")
MAX_WORKERS = 16
SPINS_BEFORE_SLEEP = 2000  # A worker that sleeps frees its processor for one that the system has set aside.


class Gang(Struct):
    wants_work: Atomic[i32]  # Some worker is idle, and nothing is on offer.
    size: int  # With the thread that collects, which is worker 0.
    started: int  # How many helpers exist.
    task: Callable[[int], None]  # Takes a worker's number, and ends once `find_work` fails.
    calls: Atomic[i32]  # Helpers sleep on this.
    events: Atomic[i32]  # Counts what a waiting worker may be waiting for.
    sleepers: Atomic[i32]
    present: Atomic[i32]  # The helpers that have joined and not yet left.

    lock: Inline[Mutex]  # Guards what follows.
    is_open: bool
    busy: Atomic[i32]  # The workers that hold work.
    offered: Inline[List[u32]]


gang = static(Gang)


def thread_nanos() -> int:
    """The processor time that this thread has used."""
    return clock_nanos(libc.CLOCK_THREAD_CPUTIME_ID)


def start_native_thread(body: CFunction[[Address], Address], argument: int) -> bool:
    """Start a thread that never runs Java, and that safepoints do not wait for."""
    handle = local_array(int, 1)
    if libc.pthread_create(handle, None, body, reinterpret(Address, argument)) != 0:
        return False
    libc.pthread_detach(handle[0])
    return True


def recruit_helpers() -> bool:
    """Called by worker 0, while it holds work. Returns whether any helper may come."""
    while gang.started + 1 < gang.size and start_native_thread(_serve, gang.started + 1):
        gang.started += 1
    if gang.started == 0:
        return False
    with gang.lock:
        gang.busy.store_relaxed(1)
        gang.is_open = True
    gang.calls.fetch_add(1)
    futex_wake(gang.calls)
    return True


@c_callable
def _serve(argument: Address) -> Address:
    libc.pthread_setname_np(libc.pthread_self(), "GC Thread")
    while True:
        calls = gang.calls.load_sequential()
        if _join():
            gang.task(int(argument))
            gang.present.fetch_add(-1)
            _announce()
        futex_wait(gang.calls, calls)


def _join() -> bool:
    with gang.lock:
        if gang.is_open:
            gang.busy.fetch_add(1)
            gang.present.fetch_add(1)
        return gang.is_open


@cold
def share_work(stack: List[u32]) -> None:
    """Offer the older half of a stack, which tends to lead to the most work."""
    with gang.lock:
        if gang.wants_work.load_relaxed() == 0:
            return
        count = len(stack) // 2
        for index in range(count):
            gang.offered.append(stack[index])
        stack.length -= count
        copy_bytes(stack.elements, stack.elements + count, len(stack) * size_of(u32))
        gang.wants_work.store_release(0)
    _announce()


def find_work(stack: List[u32]) -> bool:
    """Wait until there is work to put on an empty stack, or until no worker has any."""
    gang.busy.fetch_add(-1)
    while True:
        events = gang.events.load_sequential()
        with gang.lock:
            if len(gang.offered) > 0:
                for _ in range((len(gang.offered) + gang.size - 2) // (gang.size - 1)):
                    stack.append(gang.offered.pop())
                gang.busy.fetch_add(1)
                return True
            if gang.busy.load_acquire() == 0:
                gang.is_open = False
                gang.wants_work.store_relaxed(0)
                _announce()
                return False
            gang.wants_work.store_relaxed(1)
        _await_event(events)


def await_helpers() -> None:
    while True:
        events = gang.events.load_sequential()
        if gang.present.load_sequential() == 0:
            return
        _await_event(events)


def _announce() -> None:
    gang.events.fetch_add(1)
    if gang.sleepers.load_sequential() > 0:
        futex_wake(gang.events)


def _await_event(seen: int) -> None:
    for _ in range(SPINS_BEFORE_SLEEP):
        if gang.events.load_acquire() != seen:
            return
        spin_hint()
    gang.sleepers.fetch_add(1)
    futex_wait(gang.events, seen)
    gang.sleepers.fetch_add(-1)
