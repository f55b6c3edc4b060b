"""Signals that Java code handles, such as the SIGTERM that runs the shutdown hooks.

The native handler only counts the signal and wakes a thread, which calls `Signal.dispatch`. That thread joins the VM
when its first signal comes, so a program that gets none pays for no Java thread.
"""

from __future__ import annotations

from samovar.lowlevel import (
    Address,
    List,
    c_callable,
    futex_wait,
    futex_wake,
    i32,
    libc,
    local,
    local_array,
    reinterpret,
    static_array,
    u8,
    u32,
)
from samovar.vm.exceptions import Thrown, take_exception
from samovar.vm.interpreter.calls import call
from samovar.vm.launch.crashes import CRASH_SIGNALS
from samovar.vm.launch.logs import write_notice
from samovar.vm.launch.options import KIB, options
from samovar.vm.launch.posix_signals import (
    SIGNAL_LIMIT,
    SIGXFSZ,
    current_handler,
    raise_signal,
    signal_name,
    signal_number,
)
from samovar.vm.launch.refusals import warn
from samovar.vm.linking.classes import class_of
from samovar.vm.linking.known import KnownClass
from samovar.vm.management.attaching import answer_knock
from samovar.vm.management.thread_dumps import add_thread_dump
from samovar.vm.natives.entry import c_entry, jvm_leaf
from samovar.vm.natives.jni.invocation import attach_daemon
from samovar.vm.texts import text_in
from samovar.vm.threads.parker import FOREVER

DISPATCH = KnownClass("jdk/internal/misc/Signal").method("dispatch", "(I)V")

JAVA_HANDLER = 2  # How jdk.internal.misc.Signal names "call dispatch".
REFUSED = -1
SHUTDOWN_SIGNALS = (libc.SIGHUP, libc.SIGINT, libc.SIGTERM)
DISPATCHER_STACK_SIZE = 512 * KIB

_pending = static_array(u32, SIGNAL_LIMIT)
_arrivals = static_array(u32, 1)


def start_signals() -> None:
    # A handler, unlike SIG_IGN, is not inherited by the programs that this one starts.
    libc.signal(libc.SIGPIPE, reinterpret(Address, ignore_signal))
    libc.signal(SIGXFSZ, reinterpret(Address, ignore_signal))
    if not options.reduce_signal_usage:
        libc.signal(libc.SIGQUIT, reinterpret(Address, count_signal))
    attributes = local(libc.PthreadAttributes)
    libc.pthread_attr_init(attributes)
    libc.pthread_attr_setstacksize(attributes, DISPATCHER_STACK_SIZE)
    libc.pthread_attr_setdetachstate(attributes, libc.PTHREAD_CREATE_DETACHED)
    if libc.pthread_create(local_array(int, 1), attributes, await_signals, Address.null()) != 0:
        warn("cannot start the thread that handles signals")
    libc.pthread_attr_destroy(attributes)


@c_callable
def ignore_signal(_number: i32) -> None:
    pass


@c_callable
def count_signal(number: i32) -> None:
    interrupted_error = libc.errno()
    (_pending + number).fetch_add(1)
    _arrivals.fetch_add(1)
    futex_wake(_arrivals, 1)
    libc.errno_location()[0] = interrupted_error


@c_callable
def await_signals(_unused: Address) -> Address:
    while _arrivals.load_acquire() == 0:
        futex_wait(_arrivals, 0, FOREVER)
    if not attach_daemon("Signal Dispatcher"):
        return Address.null()
    while True:
        seen = _arrivals.load_acquire()
        for number in range(SIGNAL_LIMIT):
            for _ in range((_pending + number).exchange(0)):
                dispatch_from_native(number)
        futex_wait(_arrivals, seen, FOREVER)


def dispatch(number: i32) -> None:
    try:
        if number != libc.SIGQUIT:
            call(DISPATCH.get(), number)
        elif not answer_knock():
            with local(List[u8]) as report:
                add_thread_dump(report)
                write_notice(text_in(report))
    except Thrown:
        warn(f"{class_of(take_exception())} while dispatching SIG{signal_name(number)}")


dispatch_from_native = c_entry(dispatch, env=False)


@jvm_leaf("JVM_FindSignal")
def find_signal(name: str) -> i32:
    return signal_number(name)


@jvm_leaf("JVM_RegisterSignal")
def register_signal(number: i32, handler: int) -> int:
    """Returns the handler that it replaced, or REFUSED for a signal that the VM keeps."""
    if not 0 < number < SIGNAL_LIMIT or number in CRASH_SIGNALS or number == libc.SIGQUIT:
        return REFUSED
    if number in SHUTDOWN_SIGNALS:
        if options.reduce_signal_usage:
            return REFUSED
        if is_ignored(number):  # As under nohup.
            return libc.SIG_IGN
    ours = reinterpret(Address, count_signal)
    previous = libc.signal(number, ours if handler == JAVA_HANDLER else reinterpret(Address, handler))
    return JAVA_HANDLER if previous == ours else reinterpret(int, previous)


@jvm_leaf("JVM_RaiseSignal")
def raise_for_java(number: i32) -> bool:
    if options.reduce_signal_usage and (number in SHUTDOWN_SIGNALS or number == libc.SIGQUIT):
        return False
    if number in SHUTDOWN_SIGNALS and is_ignored(number):
        return False
    return raise_signal(number) == 0


def is_ignored(number: int) -> bool:
    return current_handler(number) == libc.SIG_IGN
