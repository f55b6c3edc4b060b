"""JNI's calls into Java. The arguments come as C's `...`, as a `va_list` (V), or as an array of `jvalue` (A).

References become words only when nothing is left that could collect before the call.
"""

from __future__ import annotations

from samovar.lowlevel import NULL, Address, Ptr, Ref, VaList, f32, i32, inline, reinterpret, u8, u64
from samovar.spec.layout import Kind
from samovar.vm.classfile.members import Method
from samovar.vm.interpreter.calls import call_buffered
from samovar.vm.linking.classes import Class, class_of
from samovar.vm.linking.dispatch import select_interface, select_virtual
from samovar.vm.linking.initialization import initialize
from samovar.vm.natives.boxing import load_primitive
from samovar.vm.natives.entry import required
from samovar.vm.natives.handles import Handle, resolve_handle
from samovar.vm.natives.jni.classes import allocate
from samovar.vm.natives.jni.registry import jni, jni_family
from samovar.vm.threads.thread import Thread, current_thread
from samovar.vm.values import float_word, narrowed, word_of


@inline
def read_word(thread: Thread, kind: Kind, position: int, source: VaList | Ptr[u64]) -> u64:
    """In a list, C has promoted the narrow types."""
    if isinstance(source, Ptr):
        word = load_primitive(kind, reinterpret(Address, source + position))
    elif kind == Kind.DOUBLE:
        word = word_of(source.next(float))
    elif kind == Kind.FLOAT:
        word = float_word(f32(source.next(float)))
    elif kind == Kind.REFERENCE or kind == Kind.LONG:
        word = source.next(u64)
    elif kind == Kind.BOOLEAN:
        word = u64(1 if u8(source.next(i32)) != 0 else 0)
    else:
        word = narrowed(u64(source.next(i32)), kind)
    return word_of(resolve_handle(thread, word)) if kind == Kind.REFERENCE else word


@inline
def invoke(method: Method, receiver: Ref, source: VaList | Ptr[u64]) -> u64:
    thread = current_thread()
    words, kinds = thread.stack.arguments, method.argument_kinds
    first = 0 if method.is_static else 1
    if method.is_static:
        initialize(method.holder)
    else:
        words[0] = word_of(required(receiver))
    for index in range(first, len(kinds)):
        words[index] = read_word(thread, kinds[index], index - first, source)
    result = call_buffered(thread, method)
    return result if method.result_kind in (Kind.LONG, Kind.DOUBLE) else u64(i32(result))


@inline
def invoke_virtual(method: Method, receiver: Ref, source: VaList | Ptr[u64]) -> u64:
    klass = class_of(required(receiver))
    selected = select_interface(klass, method) if method.holder.is_interface else select_virtual(klass, method)
    return invoke(selected, receiver, source)


def construct(klass: Class, constructor: Method, source: VaList | Ptr[u64]) -> Ref:
    instance = allocate(klass)
    invoke(constructor, instance, source)
    return instance


@jni_family("Call{}Method", variadic=True)
@jni_family("Call{}MethodV")
def call_virtual_with_list(receiver: Ref, method: Method, arguments: VaList) -> u64:
    return invoke_virtual(method, receiver, arguments)


@jni_family("Call{}MethodA")
def call_virtual_with_array(receiver: Ref, method: Method, values: Ptr[u64]) -> u64:
    return invoke_virtual(method, receiver, values)


@jni_family("CallNonvirtual{}Method", variadic=True)
@jni_family("CallNonvirtual{}MethodV")
def call_exact_with_list(receiver: Ref, _klass: Handle, method: Method, arguments: VaList) -> u64:
    return invoke(method, receiver, arguments)


@jni_family("CallNonvirtual{}MethodA")
def call_exact_with_array(receiver: Ref, _klass: Handle, method: Method, values: Ptr[u64]) -> u64:
    return invoke(method, receiver, values)


@jni_family("CallStatic{}Method", variadic=True)
@jni_family("CallStatic{}MethodV")
def call_static_with_list(_klass: Handle, method: Method, arguments: VaList) -> u64:
    return invoke(method, NULL, arguments)


@jni_family("CallStatic{}MethodA")
def call_static_with_array(_klass: Handle, method: Method, values: Ptr[u64]) -> u64:
    return invoke(method, NULL, values)


@jni("NewObject", variadic=True)
@jni("NewObjectV")
def construct_with_list(klass: Class, constructor: Method, arguments: VaList) -> Ref:
    return construct(klass, constructor, arguments)


@jni("NewObjectA")
def construct_with_array(klass: Class, constructor: Method, values: Ptr[u64]) -> Ref:
    return construct(klass, constructor, values)
