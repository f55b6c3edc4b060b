"""The threads that wait for monitors, in a table keyed by identity hash.

An object has a `Queue` only while some thread waits for it, so there is nothing to inflate or deflate, and a lock that
was once contended is as cheap as ever. Nothing here reaches a safepoint.

Unlocking wakes one thread and clears CONTENDED. That thread is then responsible for the rest: it sets the bit again
when it takes the lock with others still queued, or when it goes back to sleep.
"""

from __future__ import annotations

from enum import IntEnum

from samovar.lowlevel import (
    Dict,
    Inline,
    Mutex,
    Ref,
    Struct,
    detour,
    free,
    new,
    no_safepoint,
    static_array,
)
from samovar.vm.heap.roots import Root, global_roots
from samovar.vm.threads.known import ThreadStatus, set_status
from samovar.vm.threads.status import CONTENDED, identity_hash, peek_identity_hash, status_word
from samovar.vm.threads.thread import Thread
from samovar.vm.threads.virtual import mark_notified, reschedule

SHARD_COUNT = 64


class Phase(IntEnum):
    AWAKE = 0  # In no line.
    WAITING = 1  # For a notification.
    ENTERING = 2  # For the lock.


class Waiter(Struct):
    """A Java thread's place in a queue, from when it first needs one until it has the lock."""

    queue: Queue
    thread: Thread | None  # The OS thread that sleeps, or else
    virtual: Root | None  # the virtual thread that unmounts.
    phase: Phase
    was_notified: bool
    next: Waiter | None
    previous: Waiter | None

    def line(self) -> Line:
        if self.phase == Phase.WAITING:
            return self.queue.waiting
        return self.queue.sleeping if self.virtual is None else self.queue.unmounted

    def move_to(self, phase: Phase) -> None:
        """The caller holds the shard's lock."""
        if phase != self.phase:
            if self.phase != Phase.AWAKE:
                self.line().remove(self)
            self.phase = phase
            if phase != Phase.AWAKE:
                self.line().append(self)

    def is_in(self, phase: Phase) -> bool:
        with self.queue.shard.lock:
            return self.phase == phase

    def await_lock(self) -> None:
        with self.queue.shard.lock:
            self.move_to(Phase.ENTERING)
            status_word(self.queue.object.get()).fetch_or(CONTENDED)

    def await_notification(self) -> None:
        with self.queue.shard.lock:
            self.move_to(Phase.WAITING)

    def pin(self, thread: Thread) -> None:
        """The virtual thread will sleep on its carrier after all."""
        with self.queue.shard.lock:
            phase = self.phase
            self.move_to(Phase.AWAKE)
            if self.virtual is not None:
                self.virtual.release()
            self.virtual = None
            self.thread = thread
            self.move_to(phase)

    def stop_waiting(self) -> None:
        """After this, `was_notified` no longer changes."""
        with self.queue.shard.lock:
            if self.phase == Phase.WAITING:
                self.move_to(Phase.AWAKE)


class Line(Struct):
    first: Waiter | None
    last: Waiter | None

    def append(self, waiter: Waiter) -> None:
        waiter.next = None
        waiter.previous = self.last
        if self.last is None:
            self.first = waiter
        else:
            self.last.next = waiter
        self.last = waiter

    def remove(self, waiter: Waiter) -> None:
        if waiter.previous is None:
            self.first = waiter.next
        else:
            waiter.previous.next = waiter.next
        if waiter.next is None:
            self.last = waiter.previous
        else:
            waiter.next.previous = waiter.previous


class Queue(Struct):
    object: Root
    shard: Shard
    waiters: int
    waiting: Inline[Line]
    sleeping: Inline[Line]
    unmounted: Inline[Line]
    same_hash: Queue | None

    def successor(self) -> Waiter | None:
        """OS threads go first: they may be the carriers that an unmounted thread needs in order to run."""
        return self.sleeping.first if self.sleeping.first is not None else self.unmounted.first


class Shard(Struct):
    lock: Inline[Mutex]
    queues: Inline[Dict[int, Queue]]

    def find(self, obj: Ref) -> Queue | None:
        queue = self.queues.get(peek_identity_hash(obj))
        while queue is not None and queue.object.peek() != obj:
            queue = queue.same_hash
        return queue

    def add(self, obj: Ref) -> Queue:
        code = peek_identity_hash(obj)
        queue = new(Queue, object=global_roots.add(obj), shard=self, same_hash=self.queues.get(code))
        self.queues[code] = queue
        return queue

    def discard(self, queue: Queue) -> None:
        code = peek_identity_hash(queue.object.peek())
        other = self.queues.pop(code)
        while other is not None:
            following = other.same_hash
            if other is not queue:
                other.same_hash = self.queues.get(code)
                self.queues[code] = other
            other = following
        queue.object.release()
        free(queue)


shards = static_array(Inline[Shard], SHARD_COUNT)


def shard_of(obj: Ref) -> Shard:
    return shards[identity_hash(obj) % SHARD_COUNT]


def join_queue(obj: Ref, thread: Thread, will_unmount: bool) -> Waiter:
    shard = shard_of(obj)
    with shard.lock:
        queue = shard.find(obj)
        if queue is None:
            queue = shard.add(obj)
        queue.waiters += 1
    if will_unmount:
        return new(Waiter, queue=queue, virtual=global_roots.add(thread.object))
    return new(Waiter, queue=queue, thread=thread)


def leave_queue(waiter: Waiter) -> None:
    """The waiter has taken the lock."""
    queue = waiter.queue
    shard = queue.shard
    with shard.lock:
        waiter.move_to(Phase.AWAKE)
        status = status_word(queue.object.get())
        if queue.successor() is not None:
            status.fetch_or(CONTENDED)
        else:
            status.fetch_and(~CONTENDED)
        queue.waiters -= 1
        if queue.waiters == 0:
            shard.discard(queue)
    if waiter.virtual is not None:
        waiter.virtual.release()
    free(waiter)


@detour
@no_safepoint
def wake_successor(obj: Ref) -> None:
    shard = shard_of(obj)
    with shard.lock:
        status_word(obj).fetch_and(~CONTENDED)
        queue = shard.find(obj)
        waiter = queue.successor() if queue is not None else None
        if waiter is None:
            return
        waiter.move_to(Phase.AWAKE)
        sleeper = waiter.thread
        if waiter.virtual is not None:
            reschedule(waiter.virtual.get())
    if sleeper is not None:  # Outside the lock, which is the first thing that it needs.
        sleeper.wakeup.unpark()


def notify_waiters(obj: Ref, everyone: bool) -> bool:
    """Move waiters to the line for the lock, which the caller holds. Return whether any still wait."""
    shard = shard_of(obj)
    with shard.lock:
        queue = shard.find(obj)
        if queue is None:
            return False
        while (waiter := queue.waiting.first) is not None:
            waiter.was_notified = True
            waiter.move_to(Phase.ENTERING)
            status_word(obj).fetch_or(CONTENDED)
            if waiter.thread is not None:
                set_status(waiter.thread.carrier, ThreadStatus.BLOCKED)
            elif waiter.virtual is not None:
                mark_notified(waiter.virtual.get())
            if not everyone:
                break
        return queue.waiting.first is not None
