"""Calls from the runtime into Java. Arguments are Refs, integers, bools and doubles, and a result is a word."""

from __future__ import annotations

from samovar.lowlevel import Ptr, Ref, inline, local_array, panic, safepoint, target, u64, unlikely
from samovar.vm.classfile.members import Method
from samovar.vm.classfile.symbols import INIT, intern
from samovar.vm.exceptions import Thrown
from samovar.vm.linking.classes import Class, class_of
from samovar.vm.threads.thread import Thread, current_thread
from samovar.vm.values import as_ref, word_of

REGISTER_ARGUMENTS = target().bare_registers - 1  # The method itself takes one register.


def call_java(method: Method, words: Ptr[u64]) -> u64:
    """Call exactly this method. The words need no protection: they are taken before any safepoint."""
    thread = current_thread()
    for position in range(method.argument_count):
        thread.stack.arguments[position] = words[position]
    return call_buffered(thread, method)


@safepoint
def call_buffered(thread: Thread, method: Method) -> u64:
    """The same, with words that were put in the thread's buffer since the last safepoint."""
    stack = thread.stack
    stack.native_calls += 1
    result = method.execution.entry(method, *[stack.arguments[position] for position in range(REGISTER_ARGUMENTS)])
    stack.native_calls -= 1
    if unlikely(bool(thread.exception)):
        raise Thrown()
    return u64(result)


@inline
def call(method: Method, *arguments: Ref | float) -> u64:
    words = local_array(u64, len(arguments) + 1)
    for position, argument in enumerate(arguments):
        words[position] = word_of(argument)
    return call_java(method, words)


@inline
def call_ref(method: Method, *arguments: Ref | float) -> Ref:
    return as_ref(call(method, *arguments))


@inline
def call_virtual(method: Method, receiver: Ref, *arguments: Ref | float) -> u64:
    """Call the receiver's own version of a class's or an interface's method. The receiver is not null."""
    selected = _select(class_of(receiver), method)
    return call(selected, receiver, *arguments)


def _select(klass: Class, method: Method) -> Method:
    from samovar.vm.linking.dispatch import select_interface, select_virtual

    return select_interface(klass, method) if method.holder.is_interface else select_virtual(klass, method)


def find_constructor(klass: Class, descriptor: str) -> Method | None:
    return klass.file.declared_method(INIT, intern(descriptor))


def construct(klass: Class, descriptor: str, *arguments: Ref | float) -> Ref:
    """Initialize the class, and make an instance with one of its constructors."""
    from samovar.vm.heap.allocation import new_object
    from samovar.vm.linking.initialization import initialize

    initialize(klass)
    constructor = find_constructor(klass, descriptor)
    if constructor is None:
        panic(f"this JDK's {klass} has no constructor {descriptor}")
    instance = new_object(klass)
    call(constructor, instance, *arguments)
    return instance
