"""Verification of class files without stack maps, by the JDK's libverify, and the JVM_ functions that it calls back.

Every text that they return is a symbol's, which lasts for good.
"""

from __future__ import annotations

from enum import IntEnum

from samovar.lowlevel import (
    NULL,
    Address,
    CFunction,
    Ptr,
    Struct,
    bytes_of,
    copy_bytes,
    i32,
    libc,
    reinterpret,
    scratch_array,
    text_at,
    thread_local,
    u8,
    u16,
    variable,
)
from samovar.vm.classfile.attributes import EXCEPTIONS, find_attribute
from samovar.vm.classfile.constants import u2_at, u2_list
from samovar.vm.classfile.file import ClassFile
from samovar.vm.classfile.members import Method
from samovar.vm.classfile.symbols import intern
from samovar.vm.exceptions import java_error, out_of_memory, throw
from samovar.vm.launch.options import options
from samovar.vm.linking.classes import Class
from samovar.vm.linking.loading import load_class
from samovar.vm.natives.entry import jvm_entry, jvm_leaf
from samovar.vm.natives.handles import Handle, handle_scope, in_native, local_handle
from samovar.vm.threads.thread import Thread, current_thread

MESSAGE_SIZE = 1024
NO_SUCH_MEMBER = -1

entry_point = variable(Address)
_subject = thread_local(ClassFile | None)


class Verdict(IntEnum):
    UNVERIFIABLE = 0
    VERIFIED = 1
    OUT_OF_MEMORY = 2
    MALFORMED = 3


class HandlerEntry(Struct):
    start: i32
    end: i32
    target: i32
    catch_index: i32


def verify_by_inference(file: ClassFile) -> None:
    verify = reinterpret(CFunction[[Thread, Handle, Address, i32, i32], u8], _find_entry_point())
    thread = current_thread()
    message = scratch_array(u8, MESSAGE_SIZE + 1)
    earlier = thread.pending_exception
    thread.pending_exception = NULL
    outer, _subject.value = _subject.value, file
    with handle_scope(thread):
        handle = local_handle(thread, file.pool.holder.mirror)
        with in_native(thread):
            verdict = verify(thread, handle, message, MESSAGE_SIZE, file.major_version)
    _subject.value = outer
    exception = thread.pending_exception
    thread.pending_exception = earlier
    if exception:
        raise throw(exception)
    if verdict == Verdict.OUT_OF_MEMORY:
        raise out_of_memory(text_at(message))
    if verdict != Verdict.VERIFIED:
        error = "java/lang/ClassFormatError" if verdict == Verdict.MALFORMED else "java/lang/VerifyError"
        raise java_error(error, text_at(message))


def _file_of(klass: Class) -> ClassFile:
    """The library asks about a class, which stands for the file that is being verified in its name."""
    subject = _subject.value
    return subject if subject is not None and subject.pool.holder is klass else klass.file


def _find_entry_point() -> Address:
    if not entry_point.value:
        path = f"{options.library_folder}/libverify.so"
        library = libc.dlopen(path, libc.RTLD_LAZY)
        found = libc.dlsym(library, "VerifyClassForMajorVersion") if library else Address.null()
        if not found:
            raise java_error("java/lang/VerifyError", f"Could not link verifier {path}")
        entry_point.value = found
    return entry_point.value


@jvm_leaf("JVM_ReleaseUTF")
def release_text(_text: Address) -> None:
    """Symbols are never freed."""


@jvm_entry("JVM_FindClassFromClass")
def find_class_from(name: str, should_initialize: bool, referrer: Class) -> Class:
    from samovar.vm.linking.initialization import initialize  # Initialization imports the verifier.

    symbol = intern(name)
    klass = referrer if symbol is referrer.name else load_class(symbol, referrer.loader)
    if should_initialize:
        initialize(klass)
    return klass


@jvm_entry("JVM_GetClassNameUTF")
def class_name(klass: Class) -> Address:
    return bytes_of(klass.name.text)


@jvm_entry("JVM_GetClassCPEntriesCount")
def entry_count(klass: Class) -> i32:
    return _file_of(klass).pool.count if klass.has_file else 0


@jvm_entry("JVM_GetClassCPTypes")
def copy_tags(klass: Class, tags: Address) -> None:
    copy_bytes(tags, _file_of(klass).pool.tags, _file_of(klass).pool.count)


@jvm_entry("JVM_GetClassFieldsCount")
def field_count(klass: Class) -> i32:
    return len(_file_of(klass).fields) if klass.has_file else 0


@jvm_entry("JVM_GetClassMethodsCount")
def method_count(klass: Class) -> i32:
    return len(_file_of(klass).methods) if klass.has_file else 0


@jvm_entry("JVM_GetFieldIxModifiers")
def field_flags(klass: Class, position: i32) -> i32:
    return _file_of(klass).fields[position].flags


@jvm_entry("JVM_GetMethodIxModifiers")
def method_flags(klass: Class, position: i32) -> i32:
    return _file_of(klass).methods[position].flags


@jvm_entry("JVM_GetMethodIxNameUTF")
def method_name(klass: Class, position: i32) -> Address:
    return bytes_of(_file_of(klass).methods[position].name.text)


@jvm_entry("JVM_GetMethodIxSignatureUTF")
def method_descriptor(klass: Class, position: i32) -> Address:
    return bytes_of(_file_of(klass).methods[position].descriptor.text)


@jvm_entry("JVM_IsConstructorIx")
def is_constructor(klass: Class, position: i32) -> bool:
    return _file_of(klass).methods[position].is_constructor


@jvm_entry("JVM_IsVMGeneratedMethodIx")
def is_generated(klass: Class, position: i32) -> bool:
    return not _file_of(klass).methods[position].attributes


@jvm_entry("JVM_GetMethodIxArgsSize")
def argument_slots(klass: Class, position: i32) -> i32:
    return _file_of(klass).methods[position].argument_slots


@jvm_entry("JVM_GetMethodIxLocalsCount")
def max_locals(klass: Class, position: i32) -> i32:
    return _file_of(klass).methods[position].max_locals


@jvm_entry("JVM_GetMethodIxMaxStack")
def max_stack(klass: Class, position: i32) -> i32:
    return _file_of(klass).methods[position].max_stack


@jvm_entry("JVM_GetMethodIxByteCodeLength")
def code_length(klass: Class, position: i32) -> i32:
    return _file_of(klass).methods[position].code_length


@jvm_entry("JVM_GetMethodIxByteCode")
def copy_code(klass: Class, position: i32, code: Address) -> None:
    method = _file_of(klass).methods[position]
    copy_bytes(code, method.code, method.code_length)


@jvm_entry("JVM_GetMethodIxExceptionTableLength")
def handler_count(klass: Class, position: i32) -> i32:
    return _file_of(klass).methods[position].handler_count


@jvm_entry("JVM_GetMethodIxExceptionTableEntry")
def copy_handler(klass: Class, position: i32, handler_position: i32, entry: HandlerEntry) -> None:
    entry.start, entry.end, entry.target, entry.catch_index = (
        _file_of(klass).methods[position].handler(handler_position)
    )


@jvm_entry("JVM_GetMethodIxExceptionsCount")
def thrown_count(klass: Class, position: i32) -> i32:
    table = _thrown_table(_file_of(klass).methods[position])
    return u2_at(table) if table else 0


@jvm_entry("JVM_GetMethodIxExceptionIndexes")
def copy_thrown(klass: Class, position: i32, indexes: Ptr[u16]) -> None:
    for number, index in enumerate(u2_list(_thrown_table(_file_of(klass).methods[position]))):
        indexes[number] = index


def _thrown_table(method: Method) -> Address:
    return find_attribute(method.pool, method.attributes, EXCEPTIONS).start


@jvm_entry("JVM_GetCPClassNameUTF")
def named_class(klass: Class, index: i32) -> Address:
    return bytes_of(_file_of(klass).class_name_at(index).text)


@jvm_entry("JVM_GetCPFieldClassNameUTF")
@jvm_entry("JVM_GetCPMethodClassNameUTF")
def member_class_name(klass: Class, index: i32) -> Address:
    return named_class(klass, _file_of(klass).pool.member_class_index(index))


@jvm_entry("JVM_GetCPFieldNameUTF")
@jvm_entry("JVM_GetCPMethodNameUTF")
def member_name(klass: Class, index: i32) -> Address:
    return bytes_of(_file_of(klass).pool.member_name_at(index).text)


@jvm_entry("JVM_GetCPFieldSignatureUTF")
@jvm_entry("JVM_GetCPMethodSignatureUTF")
def member_descriptor(klass: Class, index: i32) -> Address:
    return bytes_of(_file_of(klass).pool.member_descriptor_at(index).text)


@jvm_entry("JVM_GetCPFieldModifiers")
def declared_field_flags(klass: Class, index: i32, owner: Class) -> i32:
    field = owner.file.declared_field(
        _file_of(klass).pool.member_name_at(index), _file_of(klass).pool.member_descriptor_at(index)
    )
    return NO_SUCH_MEMBER if field is None else field.flags


@jvm_entry("JVM_GetCPMethodModifiers")
def declared_method_flags(klass: Class, index: i32, owner: Class) -> i32:
    method = owner.file.declared_method(
        _file_of(klass).pool.member_name_at(index), _file_of(klass).pool.member_descriptor_at(index)
    )
    return NO_SUCH_MEMBER if method is None else method.flags
