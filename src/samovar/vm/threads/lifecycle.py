"""How an operating-system thread joins the VM and leaves it. Its java.lang.Thread is `java_threads.py`'s business."""

from __future__ import annotations

from collections.abc import Callable

import samovar.vm.exceptions as exceptions
from samovar.lowlevel import (
    NULL,
    Address,
    Inline,
    List,
    Mutex,
    Ref,
    Struct,
    address_of,
    c_callable,
    fill_bytes,
    free_thread_scratch,
    has_spare_memory,
    libc,
    local,
    local_array,
    new,
    panic,
    reinterpret,
    root_chain,
    size_of,
    static,
    u32,
    u64,
    zero,
)
from samovar.vm.heap.buffers import attach_mutator, detach_mutator
from samovar.vm.interpreter.stacks import NATIVE_RESERVE, close_java_stack, open_java_stack
from samovar.vm.launch.options import KIB, options
from samovar.vm.threads.safepoints import resume_running, world
from samovar.vm.threads.thread import Activity, Thread, current_thread, jni_functions, this_thread

RUNTIME_STACK_SIZE = NATIVE_RESERVE + 64 * KIB  # Added to every stack, so that the smallest can still run Java.
LARGEST_STACK = 1 << 46  # More than can be mapped, and safe to add to.
HASH_SEED_STEP = 0x9E37_79B9
LONGEST_OS_NAME = 15


class Records(Struct):
    lock: Inline[Mutex]
    unused: Inline[List[Thread]]
    made: int
    no_root_frames: Address  # The root chain of a thread that has yet to run.


records = static(Records)


def new_record() -> Thread:
    with records.lock:
        thread = records.unused.pop() if len(records.unused) > 0 else new(Thread)
        records.made += 1
        thread.hash_seed = u32(records.made * HASH_SEED_STEP) | 1
    thread.functions = reinterpret(Address, jni_functions)
    thread.root_chain = address_of(records.no_root_frames)
    thread.held.open()
    return thread


def recycle(thread: Thread) -> None:
    thread.held.close()
    thread.handles.close()
    fill_bytes(thread, 0, size_of(Thread))
    with records.lock:
        records.unused.append(thread)


def open_stacks(thread: Thread) -> bool:
    attributes = local(libc.PthreadAttributes)
    lowest = local_array(Address, 1)
    size = local_array(int, 1)
    if libc.pthread_getattr_np(thread.posix_thread, attributes) != 0:
        return False
    libc.pthread_attr_getstack(attributes, lowest, size)
    libc.pthread_attr_destroy(attributes)
    if not open_java_stack(thread.stack, lowest[0], lowest[0] + size[0]):
        return False
    thread.poll_limit.store_relaxed(u64(int(thread.stack.native_limit)))
    return True


def enlist(thread: Thread) -> None:
    """The caller holds the world's lock."""
    attach_mutator(thread.mutator)
    thread.next = world.first
    if world.first is not None:
        world.first.previous = thread
    world.first = thread


def attach_thread() -> Thread | None:
    """Make the calling OS thread one of the VM's, RUNNING and with no Java object. None if memory is short."""
    thread = new_record()
    thread.posix_thread = libc.pthread_self()
    if not open_stacks(thread):
        recycle(thread)
        return None
    this_thread.value = thread
    thread.root_chain = root_chain()
    with world.lock.mutex:
        enlist(thread)
        thread.activity.store_relaxed(Activity.RUNNING)
    return thread


def attach_main_thread() -> None:
    from samovar.vm.natives.jni.table import start_jni

    start_jni()
    if attach_thread() is None:
        panic("cannot map the main thread's stack")


def detach_thread() -> None:
    thread = current_thread()
    with world.lock:
        detach_mutator(thread.mutator)
        if thread.previous is None:
            world.first = thread.next
        else:
            thread.previous.next = thread.next
        if thread.next is not None:
            thread.next.previous = thread.previous
    close_java_stack(thread.stack)
    this_thread.value = zero(Thread)
    recycle(thread)


@c_callable
def run_thread(argument: Address) -> Address:
    thread = reinterpret(Thread, argument)
    with thread.start_gate:
        body = thread.body
    if body is None:
        recycle(thread)
        return Address.null()
    this_thread.value = thread
    resume_running(thread)
    thread.root_chain = root_chain()
    try:
        body()
    except exceptions.Thrown:
        panic("an exception escaped from a thread of the VM")
    detach_thread()
    free_thread_scratch()
    return Address.null()


def create_os_thread(thread: Thread, stack_size: int) -> bool:
    attributes = local(libc.PthreadAttributes)
    libc.pthread_attr_init(attributes)
    libc.pthread_attr_setdetachstate(attributes, libc.PTHREAD_CREATE_DETACHED)
    error = libc.pthread_attr_setstacksize(attributes, min(stack_size, LARGEST_STACK) + RUNTIME_STACK_SIZE)
    if error == 0:
        error = libc.pthread_create(
            address_of(thread.posix_thread), attributes, run_thread, reinterpret(Address, thread)
        )
    libc.pthread_attr_destroy(attributes)
    return error == 0


def prepare_thread(body: Callable[[], None], stack_size: int, java_thread: Ref) -> Thread | None:
    """Make a thread that runs `body` once the caller releases its `start_gate`. None if resources are short."""
    if not has_spare_memory():
        return None
    thread = new_record()
    thread.start_gate.acquire()
    if not create_os_thread(thread, stack_size):
        recycle(thread)
        return None
    if not open_stacks(thread):
        thread.start_gate.release()
        return None
    thread.body = body
    with world.lock:
        enlist(thread)
        thread.object = java_thread
        thread.carrier = java_thread
    return thread


def set_os_name(thread: Thread, name: str) -> None:
    libc.pthread_setname_np(thread.posix_thread, name[: min(len(name), LONGEST_OS_NAME)])


def start_vm_thread(name: str, body: Callable[[], None]) -> bool:
    """Run a function on a new RUNNING thread that Java cannot see. The world must not be stopped."""
    thread = prepare_thread(body, options.stack_size, NULL)
    if thread is None:
        return False
    set_os_name(thread, name)
    thread.start_gate.release()
    return True
