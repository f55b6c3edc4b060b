"""JNI's invocation interface: the `JavaVM`, attaching and detaching threads, and the VM's orderly end."""

from __future__ import annotations

from typing import Annotated

from samovar.lowlevel import (
    Address,
    Length,
    Ptr,
    Struct,
    c_callable,
    export,
    free_thread_scratch,
    i32,
    reinterpret,
    scratch_scope,
    static,
    text_at,
    u8,
    zero,
)
from samovar.vm.exceptions import Thrown, take_exception
from samovar.vm.interpreter.calls import call
from samovar.vm.launch.options import options
from samovar.vm.launch.shutdown import finish
from samovar.vm.linking.known import KnownClass
from samovar.vm.natives.handles import Handle, resolve_global
from samovar.vm.natives.jni.registry import JNI_EDETACHED, JNI_ENOMEM, JNI_ERR, JNI_EVERSION, JNI_OK, jni_leaf
from samovar.vm.threads.fences import prepare_fences
from samovar.vm.threads.java_threads import (
    await_last_user_thread,
    census,
    create_attached_thread,
    end_java_thread,
    report_uncaught,
)
from samovar.vm.threads.known import RECORD
from samovar.vm.threads.lifecycle import attach_thread, detach_thread
from samovar.vm.threads.safepoints import resume_running, stop_running, stop_world
from samovar.vm.threads.thread import Activity, Thread, current_thread, this_thread

VERSION_1_1 = 0x0001_0001
VERSION_1_2 = 0x0001_0002
NEWEST_VERSION = 0x0018_0000
VERSIONS = (VERSION_1_1, VERSION_1_2, 0x1_0004, 0x1_0006, 0x1_0008, *(major << 16 for major in (9, 10, 19, 20, 21, 24)))
RESERVED_SLOTS = 3
SLOT_COUNT = 8

RUN_SHUTDOWN_HOOKS = KnownClass("java/lang/Shutdown").method("shutdown", "()V")


class JavaVM(Struct):
    functions: Ptr[Address]
    is_alive: bool
    table: Annotated[Ptr[Address], Length(SLOT_COUNT)]


class AttachArguments(Struct):
    version: i32
    name: Address
    group: Handle


class DefaultArguments(Struct):
    """JNI 1.1's, through which the launcher asks for the default stack size."""

    version: i32
    properties: Address
    check_source: i32
    native_stack_size: i32
    java_stack_size: i32


java_vm = static(JavaVM)


def is_supported_version(version: int) -> bool:
    return version in VERSIONS


@export("JVM_IsSupportedJNIVersion")
def is_supported_by_vm(version: i32) -> u8:
    return 1 if is_supported_version(version) else 0


@export("JNI_GetDefaultJavaVMInitArgs")
def default_arguments(arguments: DefaultArguments) -> i32:
    prepare_fences()  # The launcher has yet to start its second thread.
    if arguments.version == VERSION_1_1:
        arguments.version = VERSION_1_2
        arguments.java_stack_size = options.stack_size
        return JNI_ERR
    return JNI_OK if is_supported_version(arguments.version) else JNI_ERR


@export("JNI_GetCreatedJavaVMs")
def created_vms(vms: Ptr[JavaVM], capacity: i32, count: Ptr[i32]) -> i32:
    if count:
        count[0] = 1 if java_vm.is_alive else 0
    if java_vm.is_alive and capacity > 0:
        vms[0] = java_vm
    return JNI_OK


@jni_leaf("GetVersion")
@c_callable
def jni_version(_thread: Thread) -> i32:
    return NEWEST_VERSION


@jni_leaf("GetJavaVM")
@c_callable
def get_java_vm(_thread: Thread, vm_out: Ptr[JavaVM]) -> i32:
    vm_out[0] = java_vm
    return JNI_OK


def attached_thread() -> Thread | None:
    return reinterpret(Thread | None, current_thread())


@c_callable
def get_env(_vm: JavaVM, env_out: Ptr[Thread | None], version: i32) -> i32:
    from samovar.vm.agents.interface import is_tool_version, new_environment

    if is_tool_version(version):
        env_out[0] = reinterpret(Thread, new_environment())
        return JNI_OK
    thread = attached_thread()
    env_out[0] = thread if is_supported_version(version) else None
    if thread is None:
        return JNI_EDETACHED
    return JNI_OK if is_supported_version(version) else JNI_EVERSION


def attach_java_thread(name: str, group: Handle, is_daemon: bool) -> int:
    """Attach the calling OS thread, and leave it RUNNING. The group is a global reference, or zero."""
    thread = attach_thread()
    if thread is None:
        return JNI_ENOMEM
    try:
        with scratch_scope():
            create_attached_thread(name, resolve_global(group), is_daemon)
    except Thrown:
        take_exception()
        if thread.carrier:
            RECORD.set(thread.carrier, 0)
        detach_thread()
        return JNI_ERR
    return JNI_OK


def attach_daemon(name: str) -> bool:
    """Attach one of the VM's own OS threads as a Java thread of the system group, and leave it NATIVE."""
    if attach_java_thread(name, reinterpret(Handle, census.system_group), True) != JNI_OK:
        return False
    stop_running(current_thread(), Activity.NATIVE)
    return True


def attach(env_out: Ptr[Thread], arguments: AttachArguments | None, is_daemon: bool) -> int:
    if not java_vm.is_alive:
        return JNI_ERR
    if attached_thread() is None:
        name = ""
        group = zero(Handle)
        if arguments is not None and is_supported_version(arguments.version):
            name = text_at(arguments.name) if arguments.name else ""
            group = arguments.group
        if (status := attach_java_thread(name, group, is_daemon)) != JNI_OK:
            return status
        stop_running(current_thread(), Activity.NATIVE)
    env_out[0] = current_thread()
    return JNI_OK


@c_callable
def attach_current_thread(_vm: JavaVM, env_out: Ptr[Thread], arguments: AttachArguments | None) -> i32:
    return attach(env_out, arguments, False)


@c_callable
def attach_as_daemon(_vm: JavaVM, env_out: Ptr[Thread], arguments: AttachArguments | None) -> i32:
    return attach(env_out, arguments, True)


def is_inside_java(thread: Thread) -> bool:
    return thread.stack.top is not thread.stack.base


@c_callable
def detach_current_thread(_vm: JavaVM) -> i32:
    """The launcher relies on this to report an exception that `main` threw."""
    thread = attached_thread()
    if thread is None:
        return JNI_OK
    if is_inside_java(thread):
        return JNI_ERR
    resume_running(thread)
    with scratch_scope():
        if thread.pending_exception:
            report_uncaught(thread, thread.take_pending_exception())
        end_java_thread(thread)
    detach_thread()
    free_thread_scratch()
    return JNI_OK


@c_callable
def destroy_java_vm(_vm: JavaVM) -> i32:
    """The world stays stopped afterwards, so daemon threads never run Java again."""
    if not java_vm.is_alive:
        return JNI_ERR
    if (thread := attached_thread()) is None:
        if (status := attach_java_thread("DestroyJavaVM", zero(Handle), False)) != JNI_OK:
            return status
    elif is_inside_java(thread):
        return JNI_ERR
    else:
        resume_running(thread)
    await_last_user_thread()
    try:
        call(RUN_SHUTDOWN_HOOKS.get())
    except Thrown:
        take_exception()
    finish()
    stop_world()
    java_vm.is_alive = False
    this_thread.value = zero(Thread)
    return JNI_OK


INVOCATION_FUNCTIONS = (destroy_java_vm, attach_current_thread, detach_current_thread, get_env, attach_as_daemon)


def start_java_vm() -> None:
    java_vm.functions = java_vm.table
    for position, function in enumerate(INVOCATION_FUNCTIONS):
        java_vm.table[RESERVED_SLOTS + position] = reinterpret(Address, function)
    java_vm.is_alive = True


def hand_to_native(vm_out: Ptr[Address], env_out: Ptr[Address]) -> None:
    """End JNI_CreateJavaVM."""
    vm_out[0] = reinterpret(Address, java_vm)
    env_out[0] = reinterpret(Address, current_thread())
    stop_running(current_thread(), Activity.NATIVE)
