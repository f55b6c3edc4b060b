"""Resolving loadable constants (JVMS 5.4.3.5 and 5.4.3.6). An object's pool word is the address of its root."""

from __future__ import annotations

from samovar.lowlevel import NULL, Ref, cold, reinterpret, scratch_scope, stack_pointer, u64
from samovar.spec.layout import Kind
from samovar.vm.classfile.constants import Bootstrap, ConstantPool, Tag, bootstrap_argument
from samovar.vm.classfile.descriptors import kind_of, parameters, result_of, signature_of
from samovar.vm.classfile.symbols import Symbol
from samovar.vm.exceptions import Thrown, stack_overflow
from samovar.vm.heap.access import store_element
from samovar.vm.heap.allocation import new_array
from samovar.vm.heap.roots import Root
from samovar.vm.heap.strings import intern_text
from samovar.vm.interpreter.calls import call_ref
from samovar.vm.linking.access import check_class_access
from samovar.vm.linking.arrays import array_class_of
from samovar.vm.linking.classes import Class, class_of
from samovar.vm.linking.common import CLASS, OBJECT
from samovar.vm.linking.failures import INCOMPATIBLE_CHANGE, refusal
from samovar.vm.linking.handles import NATIVES
from samovar.vm.linking.loading import class_for_descriptor
from samovar.vm.linking.messages import signature_text
from samovar.vm.linking.resolution import (
    is_success,
    raise_if_failed,
    referenced_class,
    resolve_class,
    resolved_word,
    settle,
    settle_failure,
)
from samovar.vm.natives.boxing import box, unbox
from samovar.vm.threads.thread import current_thread
from samovar.vm.values import word_of

FIND_TYPE = NATIVES.method("findMethodHandleType", "(Ljava/lang/Class;[Ljava/lang/Class;)Ljava/lang/invoke/MethodType;")
LINK_HANDLE = NATIVES.method(
    "linkMethodHandleConstant",
    "(Ljava/lang/Class;ILjava/lang/Class;Ljava/lang/String;Ljava/lang/Object;)Ljava/lang/invoke/MethodHandle;",
)
LINK_DYNAMIC = NATIVES.method("linkDynamicConstant", f"({'Ljava/lang/Object;' * 5})Ljava/lang/Object;")


def constant_kind(pool: ConstantPool, index: int) -> Kind:
    match pool.tag_at(index):
        case Tag.INTEGER:
            return Kind.INT
        case Tag.FLOAT:
            return Kind.FLOAT
        case Tag.LONG:
            return Kind.LONG
        case Tag.DOUBLE:
            return Kind.DOUBLE
        case Tag.DYNAMIC:
            return kind_of(pool.member_descriptor_at(index).text)
        case _:
            return Kind.REFERENCE


def resolve_constant(pool: ConstantPool, index: int) -> u64:
    """The word that `ldc` pushes."""
    match pool.tag_at(index):
        case Tag.INTEGER | Tag.FLOAT:
            return u64(pool.int_at(index))
        case Tag.LONG | Tag.DOUBLE:
            return u64(pool.long_at(index))
        case _:
            value = resolve_constant_object(pool, index)
            kind = constant_kind(pool, index)
            return word_of(value) if kind == Kind.REFERENCE else unbox(value, kind)


def resolve_constant_object(pool: ConstantPool, index: int) -> Ref:
    """A primitive comes boxed."""
    match pool.tag_at(index):
        case Tag.INTEGER | Tag.FLOAT | Tag.LONG | Tag.DOUBLE:
            return box(constant_kind(pool, index), resolve_constant(pool, index))
        case Tag.CLASS:
            return resolve_class(pool, index).mirror
        case _:
            return constant_root(pool, index).get()


def constant_root(pool: ConstantPool, index: int) -> Root:
    """Resolve a string, a method type, a method handle or a dynamic constant, which is boxed if it is primitive."""
    word = resolved_word(pool, index)
    return reinterpret(Root, word if is_success(word) else resolve_object_slowly(pool, index))


def peek_constant(pool: ConstantPool, index: int) -> Root | None:
    """What `constant_root` would give, if it has been resolved. A class has no root: see `peek_class`."""
    word = resolved_word(pool, index)
    return reinterpret(Root, word) if is_success(word) and pool.tag_at(index) != Tag.CLASS else None


@cold
def resolve_object_slowly(pool: ConstantPool, index: int) -> u64:
    raise_if_failed(resolved_word(pool, index))
    with scratch_scope():
        try:
            value = make_constant(pool, index)
        except Thrown:
            return settle_failure(pool, index)
    return settle(pool, index, reinterpret(u64, pool.holder.home.roots.add(value)))


def make_constant(pool: ConstantPool, index: int) -> Ref:
    holder = pool.holder
    match pool.tag_at(index):
        case Tag.STRING:
            return intern_text(pool.string_text_at(index))
        case Tag.METHOD_TYPE:
            return method_type(holder, pool.method_type_at(index))
        case Tag.METHOD_HANDLE:
            return method_handle(pool, index)
        case _:
            return dynamic_constant(pool, index)


def accessible_type(holder: Class, descriptor: str) -> Ref:
    klass = class_for_descriptor(descriptor, holder.loader)
    check_class_access(holder, klass)
    return klass.mirror


def method_type(holder: Class, descriptor: Symbol) -> Ref:
    """The `MethodType` that a descriptor means in a class."""
    types = new_array(array_class_of(CLASS.get()), signature_of(descriptor).parameter_count)
    for position, parameter in enumerate(parameters(descriptor.text)):
        mirror = accessible_type(holder, parameter)
        store_element(types, position, mirror)
    result = accessible_type(holder, result_of(descriptor))
    return call_ref(FIND_TYPE.get(), result, types)


def method_handle(pool: ConstantPool, index: int) -> Ref:
    holder = pool.holder
    member = pool.handle_member_index(index)
    referenced = referenced_class(pool, member)
    name, descriptor, tag = pool.member_name_at(member), pool.member_descriptor_at(member), pool.tag_at(member)
    if tag != Tag.FIELD and referenced.is_interface != (tag == Tag.INTERFACE_METHOD):
        actual = "CONSTANT_MethodRef" if referenced.is_interface else "CONSTANT_InterfaceMethodRef"
        wanted = "CONSTANT_InterfaceMethodRef" if referenced.is_interface else "CONSTANT_MethodRef"
        method = f"'{signature_text('', name, descriptor)}'"
        raise refusal(
            INCOMPATIBLE_CHANGE,
            f"Inconsistent constant pool data in classfile for class {referenced.name}. "
            f"Method {method} at index {index} is {actual} and should be {wanted}",
        )
    member_type = accessible_type(holder, descriptor.text) if tag == Tag.FIELD else method_type(holder, descriptor)
    java_name = intern_text(name.text)
    kind = int(pool.handle_kind_at(index))
    return call_ref(LINK_HANDLE.get(), holder.mirror, kind, referenced.mirror, java_name, member_type)


def dynamic_constant(pool: ConstantPool, index: int) -> Ref:
    # A constant that is its own argument recurses here, without ever calling Java.
    if int(stack_pointer()) < int(current_thread().stack.native_limit):
        raise stack_overflow()
    holder = pool.holder
    bootstrap = pool.bootstrap_at(index)
    handle = resolve_constant_object(pool, bootstrap.handle_index)
    name = intern_text(pool.member_name_at(index).text)
    constant_type = accessible_type(holder, pool.member_descriptor_at(index).text)
    arguments = bootstrap_arguments(pool, bootstrap)
    return call_ref(LINK_DYNAMIC.get(), holder.mirror, handle, name, constant_type, arguments)


def bootstrap_arguments(pool: ConstantPool, bootstrap: Bootstrap) -> Ref:
    """Null for none, the argument itself if it is alone and cannot be mistaken for a list, or else an array."""
    if bootstrap.argument_count == 0:
        return NULL
    arguments = new_array(array_class_of(OBJECT.get()), bootstrap.argument_count)
    for position in range(bootstrap.argument_count):
        argument = resolve_constant_object(pool, bootstrap_argument(bootstrap, position))
        if bootstrap.argument_count == 1 and argument and not class_of(argument).is_array:
            return argument
        store_element(arguments, position, argument)
    return arguments
