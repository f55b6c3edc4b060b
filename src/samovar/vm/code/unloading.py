"""When compiled code is freed. Most of this runs while the world is stopped.

Code that takes no new calls is *retired*. The first marking that finds no frame of it, running or frozen, frees it.

Code is *mortal* if the compiler was told of a class that can be unloaded while making it. Such code keeps those
classes, and the objects that it embeds, alive only while it has a frame. When one of them dies, so does the code.

While marking is concurrent, a thread may enter code after the stacks were scanned. So a concurrent marking only closes
the entrance of code that refers to dead classes, and keeps them. The next marking can free both.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from samovar.lowlevel import (
    Inline,
    List,
    Mutex,
    Ptr,
    Ref,
    Struct,
    free,
    local,
    new,
    static,
    static_array,
    thread_static,
    u64,
)
from samovar.spec.questions import WHOLE_METHOD
from samovar.vm.classfile.members import Method
from samovar.vm.code.cache import MAX_OBJECTS, cache, object_roots, reserved
from samovar.vm.code.compilations import CompiledCode
from samovar.vm.heap.snapshot import log_shared, snapshot
from samovar.vm.launch.statistics import counter
from samovar.vm.linking.classes import Home

if TYPE_CHECKING:
    from samovar.vm.code.conversation.handles import Handles

RETIRED_SHARE = 12  # Of the cache, before a marking is asked for.
FREED_BYTES = counter("compiler", "freed_bytes")

is_weak_object = static_array(bool, MAX_OBJECTS)  # For each of `object_roots`, whether mortal code embeds it.


class Conversation(Struct):
    """A thread that asks the compiler's questions."""

    mentioned: List[Home]
    handles: Handles


class Tracker(Struct):
    lock: Inline[Mutex]
    conversations: Inline[List[Conversation]]
    watched: Inline[List[CompiledCode]]  # All that is mortal or retired. The cache's lock guards these two.
    retired_bytes: int  # Since a marking was last asked for, or ended.


tracker = static(Tracker)
mentioned = thread_static(List[Home])  # The mortal homes that this thread's current compilation was told of.


def begin_conversing(handles: Handles) -> None:
    """For a thread that never ends."""
    with tracker.lock:
        tracker.conversations.append(new(Conversation, mentioned=mentioned, handles=handles))


def mention(home: Home) -> None:
    if home.is_mortal and home not in mentioned:
        mentioned.append(home)


def track(code: CompiledCode) -> None:
    """Called as code is installed."""
    mention(code.method.holder.home)
    for home in mentioned:
        code.tenancy.homes.append(home)
    for place in object_places(code):
        log_shared(object_roots[place])  # The compiler may have found it through a class that was no longer reachable.
        is_weak_object[place] = is_mortal(code)
    if is_mortal(code):
        tracker.watched.append(code)


def is_mortal(code: CompiledCode) -> bool:
    return len(code.tenancy.homes) > 0


def object_places(code: CompiledCode) -> Iterator[int]:
    for name in code.tenancy.objects:
        yield code.names[name]


def retire(code: CompiledCode) -> None:
    """The caller holds the cache's lock."""
    if code.is_entrant:
        code.is_entrant = False
        code.tenancy.retired_in = snapshot.phases
        tracker.retired_bytes += code.tenancy.image_size
        if not is_mortal(code):
            tracker.watched.append(code)


def free_retired_code_soon() -> None:
    """Code takes none of the heap, so it must itself ask for the markings that can free it."""
    from samovar.vm.heap.collector import request_marking

    if tracker.retired_bytes > reserved() // RETIRED_SHARE:
        tracker.retired_bytes = 0
        request_marking()


def is_weak_code_root(slot: Ptr[Ref]) -> bool:
    return u64(slot - object_roots) < MAX_OBJECTS and is_weak_object[slot - object_roots]


def kept_by_code(code: CompiledCode) -> Iterator[Ref]:
    """What marking must reach if the code can run. This gives it once in each marking."""
    tenancy = code.tenancy
    if tenancy.marked_in != snapshot.phases:
        tenancy.marked_in = snapshot.phases
        for home in tenancy.homes:
            yield home.keeper
        if is_mortal(code):
            for place in object_places(code):
                yield object_roots[place]


def may_run_unseen(code: CompiledCode) -> bool:
    """Whether it was entrant at some time since the current marking began."""
    return code.is_entrant or code.tenancy.retired_in == snapshot.phases


def is_changing_dependencies() -> bool:
    """Whether a stopped thread is in the middle of what unloading would change. If so, nothing is unloaded."""
    from samovar.vm.code.dependencies import dependencies

    if not dependencies.lock.mutex.try_acquire():
        return True
    dependencies.lock.release()
    return False


def kept_by_compiler(is_concurrent: bool) -> Iterator[Ref]:
    """What must still be marked. Call this again after marking it, until nothing new is reached."""
    from samovar.vm.code.entrance import make_not_entrant
    from samovar.vm.code.queue import queue
    from samovar.vm.code.saved.loading import sought_requests
    from samovar.vm.linking.homes import mortals

    keeps_all = is_changing_dependencies()
    if keeps_all:
        for home in mortals.homes:
            yield home.keeper
    for conversation in tracker.conversations:
        for home in conversation.mentioned:
            yield home.keeper
    for sought in sought_requests():
        yield sought.method.holder.home.keeper
    if (request := queue.taken) is not None:
        yield request.method.holder.home.keeper
    for code in tracker.watched:
        if keeps_all:
            yield from kept_by_code(code)
        elif may_run_unseen(code) and code.method.holder.home.is_reached:
            is_whole = all(home.is_reached for home in code.tenancy.homes)
            if not is_whole and is_concurrent:
                make_not_entrant(code)
            if is_whole or is_concurrent:
                yield from kept_by_code(code)


def unload_code() -> None:
    """Free the watched code that the marking did not reach."""
    from samovar.vm.code.dependencies import forget_invalid_code
    from samovar.vm.code.entrance import make_not_entrant

    with local(List[CompiledCode]) as dead:
        kept = 0
        for code in tracker.watched:
            if code.tenancy.marked_in == snapshot.phases:
                tracker.watched[kept] = code
                kept += 1
            else:
                make_not_entrant(code)
                code.is_valid = False
                dead.append(code)
        tracker.watched.length = kept
        tracker.retired_bytes = 0
        if len(dead) > 0:
            forget_invalid_code()
        for code in dead:
            free_code(code)


def free_code(code: CompiledCode) -> None:
    from samovar.vm.code.entrance import forget_calls

    forget_calls(code)
    if code.entry_bci != WHOLE_METHOD:
        code.method.compilations.remove_loop(code)
    for place in object_places(code):
        cache.free_object(place)
    cache.free_blob(code)
    FREED_BYTES.add(code.tenancy.image_size)
    code.tenancy.homes.release()
    free(code.tenancy.calls.start)
    free(code.tenancy)
    free(code.names)
    free(code.constants)  # The first of its tables, which share a block.


def forget_dead_classes() -> None:
    from samovar.vm.code.queue import queue
    from samovar.vm.code.saved.identities import census

    for conversation in tracker.conversations:
        conversation.handles.forget_dead_metadata()
    census.forget()
    with queue.lock:
        for position in reversed(range(len(queue.waiting))):
            if queue.waiting[position].method.holder.home.is_dead:
                del queue.waiting[position]


def release_compilations(method: Method) -> None:
    queueing = method.execution.queueing
    free(queueing.traps)
    while (request := queueing.requests) is not None:
        queueing.requests = request.next
        free(request)
