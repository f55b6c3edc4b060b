"""Method.invoke and Constructor.newInstance, for when the JDK does not use a method handle: early, or on a native."""

from __future__ import annotations

from samovar.lowlevel import NULL, Ptr, Ref, scratch_array, u64
from samovar.spec.layout import Kind
from samovar.vm.classfile.members import Method
from samovar.vm.exceptions import Thrown, java_error, null_pointer, take_exception, throw
from samovar.vm.heap.access import array_length, load_element
from samovar.vm.heap.allocation import new_object
from samovar.vm.interpreter.calls import call_java, construct
from samovar.vm.linking.classes import class_of, class_of_mirror
from samovar.vm.linking.common import CLASS
from samovar.vm.linking.dispatch import select_virtual
from samovar.vm.linking.initialization import initialize
from samovar.vm.linking.known import KnownClass
from samovar.vm.linking.subtypes import is_instance
from samovar.vm.natives.boxing import box, unbox_widening
from samovar.vm.natives.entry import native
from samovar.vm.natives.reflection.members import (
    CONSTRUCTOR,
    CONSTRUCTOR_LAYOUT,
    METHOD,
    METHOD_LAYOUT,
    method_of_reflected,
)
from samovar.vm.natives.reflection.results import OBJECT_TYPE
from samovar.vm.values import as_ref, word_of

TARGET_EXCEPTION = KnownClass("java/lang/reflect/InvocationTargetException")
METHOD_ACCESSOR = "jdk/internal/reflect/DirectMethodHandleAccessor$NativeAccessor"
CONSTRUCTOR_ACCESSOR = "jdk/internal/reflect/DirectConstructorHandleAccessor$NativeAccessor"


@native(METHOD_ACCESSOR, "invoke0", f"(L{METHOD.name};{OBJECT_TYPE}[{OBJECT_TYPE}){OBJECT_TYPE}")
def invoke_method(reflected: Ref, receiver: Ref, arguments: Ref) -> Ref:
    method = method_of_reflected(reflected)
    initialize(method.holder)
    if not method.is_static:
        method = _select(method, receiver)
    result = _invoke(method, receiver, METHOD_LAYOUT.parameter_types.get(reflected), arguments)
    if method.result_kind == Kind.REFERENCE:
        return as_ref(result)
    return NULL if method.result_kind == Kind.VOID else box(method.result_kind, result)


@native(CONSTRUCTOR_ACCESSOR, "newInstance0", f"(L{CONSTRUCTOR.name};[{OBJECT_TYPE}){OBJECT_TYPE}")
def new_instance(reflected: Ref, arguments: Ref) -> Ref:
    constructor = method_of_reflected(reflected)
    klass = constructor.holder
    initialize(klass)
    if klass.is_abstract:
        raise java_error("java/lang/InstantiationException", f"{klass}")
    if klass is CLASS.peek():
        raise java_error("java/lang/IllegalAccessException", f"{klass}")
    instance = new_object(klass)
    _invoke(constructor, instance, CONSTRUCTOR_LAYOUT.parameter_types.get(reflected), arguments)
    return instance


def _select(method: Method, receiver: Ref) -> Method:
    if not receiver:
        raise null_pointer()
    if not is_instance(receiver, method.holder):
        raise java_error("java/lang/IllegalArgumentException", "object is not an instance of declaring class")
    try:
        return select_virtual(class_of(receiver), method)
    except Thrown:
        raise _wrapped() from None


def _invoke(method: Method, receiver: Ref, types: Ref, arguments: Ref) -> u64:
    count = array_length(arguments) if arguments else 0
    if count != array_length(types):
        raise java_error("java/lang/IllegalArgumentException", "wrong number of arguments")
    words = scratch_array(u64, count + 1)
    words[0] = word_of(receiver)
    _convert_arguments(words + 1, types, arguments)
    try:
        return call_java(method, words + 1 if method.is_static else words)
    except Thrown:
        raise _wrapped() from None


def _convert_arguments(words: Ptr[u64], types: Ref, arguments: Ref) -> None:
    """This reaches a safepoint only to throw, so the references among the words stay valid."""
    for position in range(array_length(types)):
        wanted = class_of_mirror(load_element(types, position))
        argument = load_element(arguments, position)
        if wanted.is_primitive:
            words[position] = unbox_widening(argument, wanted.element_kind)
        elif not argument or is_instance(argument, wanted):
            words[position] = word_of(argument)
        else:
            raise java_error("java/lang/IllegalArgumentException", "argument type mismatch")


def _wrapped() -> Thrown:
    cause = take_exception()
    return throw(construct(TARGET_EXCEPTION.get(), "(Ljava/lang/Throwable;)V", cause))
