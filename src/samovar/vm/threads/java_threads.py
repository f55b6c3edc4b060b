"""The life of a platform java.lang.Thread: made for an existing OS thread or started on a new one, and ended."""

from __future__ import annotations

from collections.abc import Callable

from samovar.lowlevel import (
    NULL,
    Const,
    List,
    Ref,
    Struct,
    build_time,
    full_fence,
    inline,
    libc,
    local,
    reinterpret,
    scratch_scope,
    static,
    write_text,
)
from samovar.vm.exceptions import Thrown, java_error, take_exception
from samovar.vm.heap.access import store_element
from samovar.vm.heap.allocation import new_array, new_object
from samovar.vm.heap.roots import Root, global_roots
from samovar.vm.heap.strings import new_string, string_text
from samovar.vm.interpreter.calls import call, call_virtual, construct
from samovar.vm.launch.options import options
from samovar.vm.launch.refusals import warn
from samovar.vm.launch.statistics import counter
from samovar.vm.linking.arrays import array_class_of
from samovar.vm.linking.classes import class_of
from samovar.vm.linking.known import KnownClass
from samovar.vm.threads.known import DAEMON, HOLDER, NAME, RECORD, STACK_SIZE, THREAD, ThreadStatus, set_status
from samovar.vm.threads.lifecycle import prepare_thread, set_os_name, start_vm_thread
from samovar.vm.threads.monitors import lock, unlock_everything
from samovar.vm.threads.safepoints import all_threads, world
from samovar.vm.threads.thread import Thread, current_thread
from samovar.vm.threads.waiting import notify_as_owner

THREAD_GROUP = KnownClass("java/lang/ThreadGroup")
NAMED_CONSTRUCTOR = THREAD.method("<init>", "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V")
UNNAMED_CONSTRUCTOR = THREAD.method("<init>", "(Ljava/lang/ThreadGroup;Ljava/lang/Runnable;)V")
RUN = THREAD.method("run", "()V")
EXIT = THREAD.method("exit", "()V")
DISPATCH_UNCAUGHT = THREAD.method("dispatchUncaughtException", "(Ljava/lang/Throwable;)V")

STARTED = counter("threads", "started")
NO_THREAD = "unable to create native thread: possibly out of memory or process/resource limits reached"


class Census(Struct):
    """The world's lock guards the counts, and is notified when they fall."""

    live: int
    daemons: int
    peak: int
    main_group: Root
    system_group: Root


census = static(Census)


def count_in(thread: Thread, is_daemon: bool) -> None:
    STARTED.add(1)
    with world.lock:
        thread.is_daemon = is_daemon
        census.live += 1
        census.daemons += 1 if is_daemon else 0
        census.peak = max(census.peak, census.live)
    set_status(thread.carrier, ThreadStatus.RUNNABLE)


def count_out(thread: Thread) -> None:
    with world.lock:
        census.live -= 1
        census.daemons -= 1 if thread.is_daemon else 0
        world.lock.notify_all()


def await_last_user_thread() -> None:
    """Wait until every other live thread is a daemon."""
    own_share = 0 if current_thread().is_daemon else 1
    with world.lock:
        while census.live - census.daemons > own_share:
            world.lock.wait()


def create_main_thread() -> None:
    system = construct(THREAD_GROUP.initialized(), "()V")
    census.system_group = global_roots.add(system)
    main = construct(THREAD_GROUP.get(), "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V", system, new_string("main"))
    census.main_group = global_roots.add(main)
    create_attached_thread("main", main, False)


def create_attached_thread(name: str, group: Ref, is_daemon: bool) -> None:
    """Give the current thread a java.lang.Thread. By default it has a generated name, and is in the main group."""
    thread = current_thread()
    java_name = new_string(name) if name else NULL
    constructor = NAMED_CONSTRUCTOR.get() if name else UNNAMED_CONSTRUCTOR.get()
    java_thread = new_object(THREAD.initialized())
    RECORD.set(java_thread, reinterpret(int, thread))
    thread.object = java_thread
    thread.carrier = java_thread
    call(constructor, java_thread, group if group else census.main_group.get(), java_name)
    DAEMON.set(HOLDER.get(java_thread), is_daemon)
    count_in(thread, is_daemon)


@inline
def start_service_thread(name: Const[str], body: Const[Callable[[], None]]) -> None:
    """A daemon of the system group, for work of the VM's that calls Java."""
    if not start_vm_thread(name, as_service(name, body)):
        warn(f"cannot start the thread {name}")


@build_time
def as_service(name: str, body: Callable[[], None]) -> Callable[[], None]:
    def serve() -> None:
        try:
            create_attached_thread(name, census.system_group.get(), True)
        except Thrown:
            warn(f"{class_of(take_exception())} while starting the thread {name}")
            return
        body()
        end_java_thread(current_thread())

    serve.__name__ = serve.__qualname__ = f"start_{body.__name__}"
    return serve


def start_java_thread(java_thread: Ref) -> None:
    requested = STACK_SIZE.get(HOLDER.get(java_thread))
    thread = prepare_thread(run_java_thread, requested if requested > 0 else options.stack_size, java_thread)
    if thread is None:
        raise java_error("java/lang/OutOfMemoryError", NO_THREAD)
    RECORD.set(java_thread, reinterpret(int, thread))
    count_in(thread, DAEMON.get(HOLDER.get(java_thread)))
    thread.start_gate.release()


def run_java_thread() -> None:
    thread = current_thread()
    with scratch_scope():
        set_os_name(thread, string_text(NAME.get(thread.carrier)))
        try:
            call_virtual(RUN.get(), thread.carrier)
        except Thrown:
            report_uncaught(thread, take_exception())
        end_java_thread(thread)


def report_uncaught(thread: Thread, exception: Ref) -> None:
    try:
        call(DISPATCH_UNCAUGHT.get(), thread.carrier, exception)
    except Thrown:
        failure = class_of(take_exception())
        name = string_text(NAME.get(thread.carrier))
        write_text(libc.STDERR, f'\nException: {failure} thrown from the UncaughtExceptionHandler in thread "{name}"\n')


def end_java_thread(thread: Thread) -> None:
    """Run the class library's clean-up, and release whoever joins the thread."""
    try:
        call(EXIT.get(), thread.carrier)
    except Thrown:
        take_exception()
    unlock_everything(thread)
    lock(thread.carrier)
    set_status(thread.carrier, ThreadStatus.TERMINATED)
    full_fence()
    RECORD.set(thread.carrier, 0)
    notify_as_owner(thread.carrier, True)
    unlock_everything(thread)
    count_out(thread)


def is_visible(thread: Thread) -> bool:
    """Whether it has a java.lang.Thread that is alive and constructed."""
    return bool(thread.carrier) and RECORD.get(thread.carrier) != 0 and bool(NAME.get(thread.carrier))


def live_java_threads() -> Ref:
    """A Thread[] of the platform threads, oldest first."""
    array_class = array_class_of(THREAD.get())
    with local(List[Root]) as found:
        with world.lock:
            for thread in all_threads():
                if is_visible(thread):
                    found.append(global_roots.add(thread.carrier))
        try:
            array = new_array(array_class, len(found))
            for index, root in enumerate(found):
                store_element(array, len(found) - 1 - index, root.get())
            return array
        finally:
            for root in found:
                root.release()
