"""The VM's record of one operating-system thread. It holds data alone, so that any module can import it."""

from __future__ import annotations

from collections.abc import Callable
from enum import IntEnum

from samovar.lowlevel import (
    NULL,
    Address,
    Atomic,
    Inline,
    Mutex,
    Ptr,
    Ref,
    Struct,
    i32,
    inline,
    static_array,
    thread_local,
    u32,
    u64,
)
from samovar.spec import jni
from samovar.vm.heap.mutator import Mutator
from samovar.vm.interpreter.frames import JavaStack
from samovar.vm.threads.held import HeldLocks
from samovar.vm.threads.locals import LocalHandles
from samovar.vm.threads.parker import Parker, Spinner

STOP = u64(-1)  # The poll limit of a thread that must reach a safepoint.


class Activity(IntEnum):
    """Only a RUNNING thread may touch the heap, so the world can stop while the others carry on."""

    BLOCKED = 0
    RUNNING = 1
    NATIVE = 2


class Delays(Struct):
    """They are timed only while a program asks for that."""

    count: int
    nanos: int
    since: int  # The clock at the start of one that is being timed, or zero.


class Thread(Struct):
    """Records are reused and never freed, so waking a thread that has just ended is only a spurious wake-up."""

    functions: Address  # JNI's function table. Being first, it makes a Thread its own JNIEnv.
    poll_limit: Atomic[u64]  # `stack.native_limit`, or STOP. One comparison with the stack pointer tests for both.
    exception: Ref
    object: Ref  # What Thread.currentThread() returns, which may be a virtual thread.
    carrier: Ref  # The platform java.lang.Thread.
    scoped_value_cache: Ref
    activity: Atomic[i32]
    held: Inline[HeldLocks]  # The monitors of `object`, which take this list with them when they unmount.
    mutator: Inline[Mutator]

    handles: Inline[LocalHandles]
    pending_exception: Ref  # The exception that native code sees. It is thrown when that code returns.
    root_chain: Ptr[Address]

    permit: Inline[Parker]  # For LockSupport.park.
    wakeup: Inline[Parker]  # For monitors and sleep, which must not use up the permit.
    blocker: Ref  # The object whose monitor it is entering or waiting on.
    lock_spinner: Inline[Spinner]
    park_spinner: Inline[Spinner]
    entering: Inline[Delays]  # For a monitor that another thread held.
    waiting: Inline[Delays]  # In `wait`, `sleep` or `park`.

    hash_seed: u32
    is_daemon: bool
    start_gate: Inline[Mutex]  # Held by its creator until the record is complete.
    body: Callable[[], None] | None  # What it runs, unless it attached itself.
    posix_thread: int
    next: Thread | None
    previous: Thread | None
    stack: Inline[JavaStack]

    @property
    @inline
    def must_stop(self) -> bool:
        return self.poll_limit.load_acquire() == STOP

    def take_pending_exception(self) -> Ref:
        exception = self.pending_exception
        self.pending_exception = NULL
        return exception


this_thread = thread_local(Thread)
jni_functions = static_array(Address, jni.SLOT_COUNT)  # Filled in by `start_jni`.


@inline
def current_thread() -> Thread:
    return this_thread.value
