"""What becomes of compiled code when classes are unloaded. Most of this runs while the world is stopped.

Code is *mortal* if the compiler was told of a class that can be unloaded while making it. Such code keeps those
classes, and the objects that it embeds, alive only while it has a frame. When one of them dies, so does the code.

While marking is concurrent, a thread may enter code after the stacks were scanned. So a concurrent marking only closes
the entrance of code that refers to dead classes, and keeps them. The next marking can free both.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from samovar.lowlevel import (
    NULL,
    Inline,
    List,
    Mutex,
    Ptr,
    Ref,
    Span,
    Struct,
    free,
    new,
    static,
    static_array,
    thread_static,
    u64,
)
from samovar.vm.classfile.members import Method
from samovar.vm.code.cache import MAX_OBJECTS, cache, object_roots
from samovar.vm.code.compilations import CompiledCode, Mortality
from samovar.vm.heap.snapshot import log_shared, snapshot
from samovar.vm.linking.classes import Home

if TYPE_CHECKING:
    from samovar.vm.code.conversation.handles import Handles

is_weak_object = static_array(bool, MAX_OBJECTS)  # For each of `object_roots`, whether mortal code embeds it.


class Conversation(Struct):
    """A thread that asks the compiler's questions."""

    mentioned: List[Home]
    handles: Handles


class Tracker(Struct):
    lock: Inline[Mutex]
    conversations: Inline[List[Conversation]]
    mortal_code: Inline[List[Mortality]]


tracker = static(Tracker)
mentioned = thread_static(List[Home])  # The mortal homes that this thread's current compilation was told of.


def begin_conversing(handles: Handles) -> None:
    """For a thread that never ends."""
    with tracker.lock:
        tracker.conversations.append(new(Conversation, mentioned=mentioned, handles=handles))


def mention(home: Home) -> None:
    if home.is_mortal and home not in mentioned:
        mentioned.append(home)


def track(code: CompiledCode, first_object: int) -> None:
    """Called as code is installed. Its objects are the last of `object_roots`."""
    objects = Span[Ref](object_roots + first_object, cache.object_count - first_object)
    for embedded in objects:
        log_shared(embedded)  # The compiler may have found it through a class that was no longer reachable.
    mention(code.method.holder.home)
    if len(mentioned) == 0:
        return
    mortal = new(Mortality, code=code, objects=objects, may_run_unseen=True)
    for home in mentioned:
        mortal.homes.append(home)
    for index in range(first_object, cache.object_count):
        is_weak_object[index] = True
    code.mortality = mortal
    tracker.mortal_code.append(mortal)


def is_weak_code_root(slot: Ptr[Ref]) -> bool:
    return u64(slot - object_roots) < MAX_OBJECTS and is_weak_object[slot - object_roots]


def kept_by_code(code: CompiledCode) -> Iterator[Ref]:
    """What marking must reach if the code can run. This gives it once in each marking."""
    mortal = code.mortality
    if mortal is not None and mortal.marked_in != snapshot.phases:
        mortal.marked_in = snapshot.phases
        for home in mortal.homes:
            yield home.keeper
        yield from mortal.objects


def note_entrances() -> None:
    """Called as a marking begins."""
    for mortal in tracker.mortal_code:
        mortal.may_run_unseen = mortal.code.is_entrant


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
    for mortal in tracker.mortal_code:
        code = mortal.code
        if keeps_all:
            yield from kept_by_code(code)
        elif mortal.may_run_unseen and code.method.holder.home.is_reached:
            is_whole = all(home.is_reached for home in mortal.homes)
            if not is_whole and is_concurrent:
                make_not_entrant(code)
            if is_whole or is_concurrent:
                yield from kept_by_code(code)


def unload_code() -> None:
    """Drop the mortal code that the marking did not reach."""
    from samovar.vm.code.dependencies import forget_invalid_code
    from samovar.vm.code.entrance import make_not_entrant

    kept = 0
    for mortal in tracker.mortal_code:
        code = mortal.code
        if mortal.marked_in == snapshot.phases:
            tracker.mortal_code[kept] = mortal
            kept += 1
            continue
        make_not_entrant(code)
        code.is_valid = False
        for position in range(len(mortal.objects)):
            mortal.objects[position] = NULL
        code.mortality = None
        mortal.homes.release()
        free(mortal)
        free(code.names)
        free(code.constants)  # The first of its tables, which share a block.
    if kept < len(tracker.mortal_code):
        tracker.mortal_code.length = kept
        forget_invalid_code()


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
    while (call := method.compilations.direct_calls) is not None:
        method.compilations.direct_calls = call.next
        free(call)
    queueing = method.execution.queueing
    free(queueing.traps)
    while (request := queueing.requests) is not None:
        queueing.requests = request.next
        free(request)
