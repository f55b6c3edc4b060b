"""Fast paths that only compiled code needs. The compiler inlines their IR, as it does the heap's and the linker's.

It supplies a first parameter that is called `thread` or `mutator` by itself.
"""

from __future__ import annotations

from samovar.lowlevel import (
    NULL,
    Address,
    Ptr,
    Ref,
    acquire_fence,
    detour,
    noinline,
    reinterpret,
    snippet,
    stack_pointer,
    u64,
)
from samovar.vm.classfile.members import NO_INDEX, Method
from samovar.vm.code.routines import selector
from samovar.vm.heap.copying import copy_references
from samovar.vm.heap.mutator import Mutator
from samovar.vm.heap.objects import array_size
from samovar.vm.linking.classes import SECONDARY, Class, class_of, class_of_mirror
from samovar.vm.linking.dispatch import cached_selection
from samovar.vm.linking.subtypes import has_primary_super, has_secondary_super
from samovar.vm.linking.vtables import vtable_entry
from samovar.vm.threads.monitors import try_unlock, unlock_buried
from samovar.vm.threads.safepoints import world
from samovar.vm.threads.thread import Thread, current_thread


@snippet
def mutator_of(thread: Thread) -> Mutator:
    return thread.mutator


@snippet
def is_past_limit(thread: Thread) -> bool:
    """Whether the stack is full, or the thread must reach a safepoint."""
    return reinterpret(u64, stack_pointer()) < thread.poll_limit[0]


@snippet
def must_poll() -> bool:
    """A loop reads the world's flag, which is set before each thread's, and so needs no thread."""
    return world.is_stopped.load_relaxed() != 0


@snippet
def buffer_top(mutator: Mutator) -> Address:
    return mutator.top


@snippet
def size_of_array(length: int, element_shift: int) -> int:
    return array_size(length << element_shift)


@snippet
def frame_word(words: u64, position: int) -> u64:
    return reinterpret(Ptr[u64], words)[position]


@snippet
def buffered_argument(thread: Thread, position: int) -> u64:
    return thread.stack.arguments[position]


@snippet
def buffer_argument(thread: Thread, position: int, word: u64) -> None:
    thread.stack.arguments[position] = word


@snippet
def is_throwing(thread: Thread) -> bool:
    return bool(thread.exception)


@snippet
def start_throwing(thread: Thread, exception: Ref) -> None:
    thread.exception = exception


@snippet
def catch_exception(thread: Thread) -> Ref:
    exception = thread.exception
    thread.exception = NULL
    return exception


@snippet
def interface_target(thread: Thread, klass: Class, method: Method) -> Method:
    """On a miss, the call goes to a stand-in that selects the target, and so the miss needs no site of its own."""
    target = cached_selection(klass, method)
    if target is not None:
        return target
    thread.stack.arguments[0] = reinterpret(u64, method)
    return selector


@snippet
def known_selection(receiver: Ref, method_address: int) -> int:
    """The address of what a method handle's virtual call selects. Zero if that takes a search, or is an error."""
    klass, method = class_of(receiver), reinterpret(Method, method_address)
    if method.holder.is_interface:
        return reinterpret(int, cached_selection(klass, method))
    target = method if method.vtable_index == NO_INDEX else vtable_entry(klass, method.vtable_index)
    return 0 if target.is_abstract else reinterpret(int, target)


@snippet
def may_use(thread: Thread, klass: Class) -> bool:
    is_usable = klass.is_initialized or klass.initializer == reinterpret(int, thread)
    acquire_fence()
    return is_usable


@noinline
def find_interface_target(klass: Class, method: Method) -> Method:
    return interface_target(current_thread(), klass, method)


@snippet
def interface_target_by_call(klass: Class, method: Method) -> Method:
    """For a site that seldom runs, where less code is worth more than less time."""
    return find_interface_target(klass, method)


@snippet
def can_store(array: Ref, value: Ref) -> bool:
    if not value:
        return True
    component = reinterpret(Class, class_of(array).component)
    if component.depth == 0:
        return True  # It is Object.
    if component.depth != SECONDARY:
        return has_primary_super(class_of(value), component, component.depth)
    return class_of(value) is component or has_far_super(class_of(value), component)


@detour
def has_far_super(klass: Class, component: Class) -> bool:
    return has_secondary_super(klass, component)


@snippet
def mirror_of(klass: Class) -> Ref:
    return klass.mirror


@snippet
def mirrored_class(mirror: Ref) -> Class:
    return class_of_mirror(mirror)


@snippet
def release_monitor(thread: Thread, holder: Ref) -> bool:
    """False if the thread does not hold it."""
    return try_unlock(thread, holder) or unlock_buried(thread, holder)


@snippet
def copy_reference_elements(to: Ptr[Ref], source: Ptr[Ref], count: int) -> None:
    copy_references(to, source, count)
