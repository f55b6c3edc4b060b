"""JNI's operations on classes: finding and defining them, their members' identifiers, and registering natives.

A `jmethodID` is a `Method`, and a `jfieldID` a `Field`.
"""

from __future__ import annotations

from samovar.lowlevel import NULL, Address, Inline, Ptr, Ref, Span, Struct, i32, text_at, u8
from samovar.vm.agents.prefixes import wrapped_native
from samovar.vm.classfile.members import Field, Method
from samovar.vm.classfile.symbols import intern, lookup, sought
from samovar.vm.exceptions import java_error
from samovar.vm.heap.allocation import new_object
from samovar.vm.interpreter.calls import call_ref
from samovar.vm.interpreter.walk import java_frames
from samovar.vm.linking.classes import Class, Loader, class_of, class_of_mirror
from samovar.vm.linking.common import CLASS, CLASS_LOADER, SYSTEM_LOADER
from samovar.vm.linking.definition import define_class
from samovar.vm.linking.initialization import initialize
from samovar.vm.linking.known import KnownClass
from samovar.vm.linking.loaders import loader_of
from samovar.vm.linking.loading import load_class
from samovar.vm.linking.lookup import find_field, find_method
from samovar.vm.linking.messages import signature_text
from samovar.vm.linking.subtypes import is_subtype
from samovar.vm.natives.entry import required
from samovar.vm.natives.jni.registry import JNI_ERR, JNI_OK, jni
from samovar.vm.natives.reflection.members import field_of_reflected, method_of_reflected, reflect_field, reflect_method
from samovar.vm.threads.thread import current_thread

LONGEST_NAME = 0xFFFF

NATIVE_LIBRARIES = KnownClass("jdk/internal/loader/NativeLibraries")
LOADING_CLASS = NATIVE_LIBRARIES.method("getFromClass", "()Ljava/lang/Class;")
MODULE = CLASS.field("module", "Ljava/lang/Module;")


def calling_class() -> Class | None:
    for frame in java_frames(current_thread()):
        return frame.method.holder
    return None


def context_loader() -> Loader:
    """That of the calling native method; in JNI_OnLoad, of the class that loads the library; else the system's."""
    caller = calling_class()
    if caller is not None and caller is NATIVE_LIBRARIES.peek():
        mirror = call_ref(LOADING_CLASS.get())  # Null in JNI_OnUnload.
        caller = class_of_mirror(mirror) if mirror else None
    return loader_of(SYSTEM_LOADER.get(CLASS_LOADER.get().mirror)) if caller is None else caller.loader


@jni("FindClass")
def find_class(name: str) -> Class:
    if len(name) == 0 or len(name) > LONGEST_NAME:
        raise java_error("java/lang/NoClassDefFoundError", name if name else "No class name given")
    if name.startswith("L") and name.endswith(";"):
        name = name[1 : len(name) - 1]
    klass = load_class(sought(name), context_loader())
    initialize(klass)
    return klass


@jni("DefineClass")
def define(name: str, loader: Ref, content: Address, length: i32) -> Class:
    if len(name) > LONGEST_NAME:
        raise java_error("java/lang/NoClassDefFoundError", name)
    return define_class(intern(name) if name else None, loader_of(loader), Span[u8](content, max(length, 0)), NULL, "")


@jni("GetSuperclass")
def superclass_of(klass: Class) -> Class | None:
    return None if klass.is_interface else klass.superclass


@jni("IsAssignableFrom")
def is_assignable(source: Class, destination: Class) -> bool:
    return is_subtype(source, destination)


@jni("GetObjectClass")
def object_class(obj: Ref) -> Class:
    return class_of(required(obj))


@jni("IsInstanceOf")
def is_instance(obj: Ref, klass: Class) -> bool:
    return not obj or is_subtype(class_of(obj), klass)


@jni("GetModule")
def module_of(klass: Class) -> Ref:
    return MODULE.get(klass.mirror)


@jni("AllocObject")
def allocate(klass: Class) -> Ref:
    if not klass.has_file or klass.is_abstract or klass.is_interface:
        raise java_error("java/lang/InstantiationException", f"{klass}")
    if klass is class_of(klass.mirror):
        raise java_error("java/lang/IllegalAccessException", f"{klass}")
    initialize(klass)
    return new_object(klass)


def named_method(klass: Class, name: str, descriptor: str) -> Method | None:
    """Constructors are not inherited."""
    name_symbol = lookup(name)
    descriptor_symbol = lookup(descriptor)
    if name_symbol is None or descriptor_symbol is None or klass.is_primitive:
        return None
    method = find_method(klass, name_symbol, descriptor_symbol)
    if method is not None and name.startswith("<") and method.holder is not klass:
        return None
    return method


def method_id(klass: Class, name: str, descriptor: str, is_static: bool) -> Method:
    initialize(klass)
    method = named_method(klass, name if name else "<init>", descriptor)
    if method is None or method.is_static != is_static:
        prefix = "static " if is_static else ""
        raise java_error("java/lang/NoSuchMethodError", f"{prefix}L{klass.name};.{name}{descriptor}")
    return method


@jni("GetMethodID")
def instance_method_id(klass: Class, name: str, descriptor: str) -> Method:
    return method_id(klass, name, descriptor, False)


@jni("GetStaticMethodID")
def static_method_id(klass: Class, name: str, descriptor: str) -> Method:
    return method_id(klass, name, descriptor, True)


def named_field(klass: Class, name: str, descriptor: str, is_static: bool) -> Field | None:
    """A field of the wrong sort does not hide an inherited one."""
    initialize(klass)
    name_symbol = lookup(name)
    descriptor_symbol = lookup(descriptor)
    if name_symbol is None or descriptor_symbol is None or not klass.has_file:
        return None
    for holder in klass.lineage():
        field = find_field(holder, name_symbol, descriptor_symbol)
        if field is None or field.is_static == is_static:
            return field
    return None


@jni("GetFieldID")
def instance_field_id(klass: Class, name: str, descriptor: str) -> Field:
    field = named_field(klass, name, descriptor, False)
    if field is None:
        raise java_error("java/lang/NoSuchFieldError", f"{klass}.{name} {descriptor}")
    return field


@jni("GetStaticFieldID")
def static_field_id(klass: Class, name: str, descriptor: str) -> Field:
    field = named_field(klass, name, descriptor, True)
    if field is None:
        raise java_error("java/lang/NoSuchFieldError", name)
    return field


@jni("FromReflectedMethod")
def from_reflected_method(reflected: Ref) -> Method:
    method = method_of_reflected(required(reflected))
    initialize(method.holder)
    return method


@jni("FromReflectedField")
def from_reflected_field(reflected: Ref) -> Field:
    field = field_of_reflected(required(reflected))
    initialize(field.holder)
    return field


@jni("ToReflectedMethod")
def to_reflected_method(_klass: Ref, method: Method) -> Ref:
    return reflect_method(method)


@jni("ToReflectedField")
def to_reflected_field(_klass: Ref, field: Field) -> Ref:
    return reflect_field(field)


class NativeMethod(Struct):
    name: Address
    descriptor: Address
    function: Address


@jni("RegisterNatives", failure=JNI_ERR)
def register_natives(klass: Class, natives: Ptr[Inline[NativeMethod]], count: i32) -> i32:
    for index in range(count):
        name = text_at(natives[index].name)
        descriptor = text_at(natives[index].descriptor)
        method = named_method(klass, name, descriptor)
        if method is not None and not method.is_native:
            method = wrapped_native(method) or method
        if method is None or not method.is_native:
            wanted = signature_text(f"{klass}.", intern(name), intern(descriptor))
            problem = "name or signature does not match" if method is None else "is not declared as native"
            raise java_error("java/lang/NoSuchMethodError", f"Method '{wanted}' {problem}")
        method.native.function = natives[index].function
    return JNI_OK


@jni("UnregisterNatives")
def unregister_natives(klass: Class) -> i32:
    for method in klass.methods:
        method.native.function = Address.null()
    return JNI_OK
