"""Stopping the world.

A thread announces its activity with a plain store and then reads its poll limit. The thread that stops the world sets
every limit, fences all threads, and then waits until none is RUNNING. So one of the two always sees the other, and a
change of activity costs no atomic instruction.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from samovar.lowlevel import (
    Atomic,
    Condition,
    Inline,
    Mutex,
    Ptr,
    Ref,
    Struct,
    address_of,
    cold,
    compiler_fence,
    futex_wait,
    futex_wake,
    i32,
    inline,
    root_slots,
    safepoint,
    spin_hint,
    static,
    u64,
    unlikely,
)
from samovar.vm.threads.fences import fence_all_threads
from samovar.vm.threads.thread import STOP, Activity, Thread, current_thread

ARRIVAL_SPINS = 200


@inline
def poll() -> bool:
    """Whether the current thread must call `reach_safepoint`."""
    return current_thread().must_stop


@cold
@safepoint
def reach_safepoint() -> None:
    thread = current_thread()
    stop_running(thread, Activity.BLOCKED)
    resume_running(thread)


@inline
def stop_running(thread: Thread, activity: Activity) -> None:
    """Give up the heap. No Ref may be used until `resume_running`."""
    thread.activity.store_release(activity)
    compiler_fence()
    if unlikely(thread.must_stop):
        announce_arrival(thread)


@inline
def resume_running(thread: Thread) -> None:
    thread.activity.store_relaxed(Activity.RUNNING)
    compiler_fence()
    if unlikely(thread.must_stop):
        await_restart(thread)


@cold
@safepoint
def announce_arrival(thread: Thread) -> None:
    futex_wake(thread.activity, 1)


@cold
@safepoint
def await_restart(thread: Thread) -> None:
    while thread.must_stop:
        stop_running(thread, Activity.BLOCKED)
        futex_wait(world.is_stopped, 1)
        thread.activity.store_relaxed(Activity.RUNNING)
        compiler_fence()


@contextmanager
def blocked() -> Iterator[None]:
    """Let the world stop while the body waits. The body must not use a Ref, allocate, or call Java."""
    thread = current_thread()
    stop_running(thread, Activity.BLOCKED)
    try:
        yield
    finally:
        resume_running(thread)


class VmLock(Struct):
    """A mutex, with a condition, that may be held across a safepoint. It is not reentrant, and works when zeroed.

    Taking it is a safepoint. Never take it while the world is stopped: its holder may be among the stopped.
    """

    mutex: Inline[Mutex]
    changed: Inline[Condition]

    def acquire(self) -> None:
        if not self.mutex.try_acquire():
            with blocked():
                self.mutex.acquire()

    def release(self) -> None:
        self.mutex.release()

    def __enter__(self) -> None:
        self.acquire()

    def __exit__(self, *_: object) -> None:
        self.release()

    def wait(self) -> None:
        """It may wake for no reason, so call it in a loop."""
        with blocked():
            self.changed.wait(self.mutex)

    def wait_nanos(self, nanos: int) -> None:
        with blocked():
            self.changed.wait_nanos(self.mutex, nanos)

    def notify_all(self) -> None:
        self.changed.notify_all()


class World(Struct):
    lock: Inline[VmLock]  # Held to stop the world, and to change the list of threads.
    first: Thread | None
    is_stopped: Atomic[i32]
    stopper: Thread | None
    stops: int


world = static(World)


def all_threads() -> Iterator[Thread]:
    """The caller has stopped the world, or holds `world.lock`."""
    thread = world.first
    while thread is not None:
        yield thread
        thread = thread.next


@contextmanager
def stopped_world() -> Iterator[None]:
    """Run the body while no other thread is RUNNING. It nests. Another thread may stop the world first."""
    is_outermost = world.stopper is not current_thread()
    if is_outermost:
        stop_world()
    try:
        yield
    finally:
        if is_outermost:
            restart_world()


def stop_world() -> None:
    stopper = current_thread()
    world.lock.acquire()
    world.stopper = stopper
    world.stops += 1
    world.is_stopped.store_sequential(1)
    for thread in all_threads():
        if thread is not stopper:
            thread.poll_limit.store_release(STOP)
    fence_all_threads()
    for thread in all_threads():
        if thread is not stopper:
            await_arrival(thread)


def await_arrival(thread: Thread) -> None:
    spins = 0
    while thread.activity.load_acquire() == Activity.RUNNING:
        spins += 1
        if spins < ARRIVAL_SPINS:
            spin_hint()
        else:
            futex_wait(thread.activity, Activity.RUNNING)


def restart_world() -> None:
    world.stopper = None
    for thread in all_threads():
        thread.poll_limit.store_release(u64(int(thread.stack.native_limit)))
    world.is_stopped.store_sequential(0)
    futex_wake(world.is_stopped)
    world.lock.release()


def thread_roots(thread: Thread) -> Iterator[Ptr[Ref]]:
    """Every slot of a stopped thread but those of its Java frames (see `stack_roots`). Some hold NULL."""
    yield address_of(thread.exception)
    yield address_of(thread.pending_exception)
    yield address_of(thread.object)
    yield address_of(thread.carrier)
    yield address_of(thread.scoped_value_cache)
    yield address_of(thread.blocker)
    yield from thread.held.slots()
    yield from thread.handles.slots()
    yield from root_slots(thread.root_chain)
