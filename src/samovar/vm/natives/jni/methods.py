"""JNI's calls into Java. The arguments come as C's `...`, as a `va_list` (V), or as an array of `jvalue` (A).

References become words only when nothing is left that could collect before the call.
"""

from __future__ import annotations

from samovar.lowlevel import NULL, Address, Ptr, Ref, VaList, f32, i32, reinterpret, scratch_array, u8, u64
from samovar.spec.layout import Kind
from samovar.vm.classfile.members import Method
from samovar.vm.interpreter.calls import call_java
from samovar.vm.linking.classes import Class, class_of
from samovar.vm.linking.dispatch import select_interface, select_virtual
from samovar.vm.linking.initialization import initialize
from samovar.vm.natives.boxing import load_primitive
from samovar.vm.natives.entry import required
from samovar.vm.natives.handles import Handle, resolve_handle
from samovar.vm.natives.jni.classes import allocate
from samovar.vm.natives.jni.registry import jni, jni_family
from samovar.vm.threads.thread import current_thread
from samovar.vm.values import float_word, narrowed, word_of


def first_parameter(method: Method) -> int:
    return 0 if method.is_static else 1


def read_list(method: Method, arguments: VaList) -> Ptr[u64]:
    """The call's words, with handles for references and no receiver yet. C has promoted the narrow types."""
    words = scratch_array(u64, method.argument_count)
    kinds = method.argument_kinds
    for index in range(first_parameter(method), len(kinds)):
        match kinds[index]:
            case Kind.REFERENCE | Kind.LONG:
                words[index] = arguments.next(u64)
            case Kind.DOUBLE:
                words[index] = word_of(arguments.next(float))
            case Kind.FLOAT:
                words[index] = float_word(f32(arguments.next(float)))
            case Kind.BOOLEAN:
                words[index] = u64(1 if u8(arguments.next(i32)) != 0 else 0)
            case _:
                words[index] = narrowed(u64(arguments.next(i32)), kinds[index])
    return words


def read_array(method: Method, values: Ptr[u64]) -> Ptr[u64]:
    words = scratch_array(u64, method.argument_count)
    kinds = method.argument_kinds
    first = first_parameter(method)
    for index in range(first, len(kinds)):
        words[index] = load_primitive(kinds[index], reinterpret(Address, values + (index - first)))
    return words


def invoke(method: Method, receiver: Ref, words: Ptr[u64]) -> u64:
    if method.is_static:
        initialize(method.holder)
    else:
        words[0] = word_of(required(receiver))
    kinds = method.argument_kinds
    for index in range(first_parameter(method), len(kinds)):
        if kinds[index] == Kind.REFERENCE:
            words[index] = word_of(resolve_handle(current_thread(), words[index]))
    result = call_java(method, words)
    return result if method.result_kind in (Kind.LONG, Kind.DOUBLE) else u64(i32(result))


def invoke_virtual(method: Method, receiver: Ref, words: Ptr[u64]) -> u64:
    klass = class_of(required(receiver))
    selected = select_interface(klass, method) if method.holder.is_interface else select_virtual(klass, method)
    return invoke(selected, receiver, words)


def construct(klass: Class, constructor: Method, words: Ptr[u64]) -> Ref:
    instance = allocate(klass)
    invoke(constructor, instance, words)
    return instance


@jni_family("Call{}Method", variadic=True)
@jni_family("Call{}MethodV")
def call_virtual_with_list(receiver: Ref, method: Method, arguments: VaList) -> u64:
    return invoke_virtual(method, receiver, read_list(method, arguments))


@jni_family("Call{}MethodA")
def call_virtual_with_array(receiver: Ref, method: Method, values: Ptr[u64]) -> u64:
    return invoke_virtual(method, receiver, read_array(method, values))


@jni_family("CallNonvirtual{}Method", variadic=True)
@jni_family("CallNonvirtual{}MethodV")
def call_exact_with_list(receiver: Ref, _klass: Handle, method: Method, arguments: VaList) -> u64:
    return invoke(method, receiver, read_list(method, arguments))


@jni_family("CallNonvirtual{}MethodA")
def call_exact_with_array(receiver: Ref, _klass: Handle, method: Method, values: Ptr[u64]) -> u64:
    return invoke(method, receiver, read_array(method, values))


@jni_family("CallStatic{}Method", variadic=True)
@jni_family("CallStatic{}MethodV")
def call_static_with_list(_klass: Handle, method: Method, arguments: VaList) -> u64:
    return invoke(method, NULL, read_list(method, arguments))


@jni_family("CallStatic{}MethodA")
def call_static_with_array(_klass: Handle, method: Method, values: Ptr[u64]) -> u64:
    return invoke(method, NULL, read_array(method, values))


@jni("NewObject", variadic=True)
@jni("NewObjectV")
def construct_with_list(klass: Class, constructor: Method, arguments: VaList) -> Ref:
    return construct(klass, constructor, read_list(constructor, arguments))


@jni("NewObjectA")
def construct_with_array(klass: Class, constructor: Method, values: Ptr[u64]) -> Ref:
    return construct(klass, constructor, read_array(constructor, values))
