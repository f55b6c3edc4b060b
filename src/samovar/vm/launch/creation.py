"""JNI_CreateJavaVM: the first call that a launcher makes."""

from __future__ import annotations

from samovar.lowlevel import (
    Address,
    CFunction,
    Inline,
    List,
    Ptr,
    Ref,
    Struct,
    export,
    i32,
    libc,
    local,
    reinterpret,
    scratch_scope,
    static_array,
    text_at,
    u8,
)
from samovar.vm.exceptions import Thrown, take_exception
from samovar.vm.heap.strings import string_text
from samovar.vm.interpreter.calls import call
from samovar.vm.launch.arguments import read_arguments
from samovar.vm.launch.boot import boot
from samovar.vm.launch.clock import clock_nanos, monotonic_nanos
from samovar.vm.launch.crashes import catch_crashes
from samovar.vm.launch.options import options
from samovar.vm.launch.refusals import Refusal, fail_initialization
from samovar.vm.launch.shutdown import exit_hook
from samovar.vm.launch.signals import start_signals
from samovar.vm.linking.classes import class_of
from samovar.vm.linking.common import CAUSE, DETAIL_MESSAGE
from samovar.vm.linking.known import KnownClass
from samovar.vm.management.thread_dumps import frame_line
from samovar.vm.natives.jni.invocation import VERSION_1_1, hand_to_native, is_supported_version
from samovar.vm.natives.jni.registry import JNI_EVERSION, JNI_OK
from samovar.vm.traces.backtraces import recorded_frames

JNI_EEXIST, JNI_EINVAL = -5, -6


MOST_CAUSES = 8

START_MANAGEMENT_AGENT = KnownClass("jdk/internal/agent/Agent").method("startAgent", "()V")


class JavaVMOption(Struct):
    text: Address
    extra: Address


class JavaVMInitArgs(Struct):
    version: i32
    count: i32
    given: Ptr[Inline[JavaVMOption]]
    ignore_unrecognized: u8


_was_called = static_array(i32, 1)


@export("JNI_CreateJavaVM")
def create_java_vm(vm_out: Ptr[Address], env_out: Ptr[Address], arguments: JavaVMInitArgs) -> i32:
    if arguments.version == VERSION_1_1 or not is_supported_version(arguments.version):
        return JNI_EVERSION
    if _was_called.exchange(1) != 0:
        return JNI_EEXIST
    options.start_nanos = monotonic_nanos()
    options.start_epoch_nanos = clock_nanos(libc.CLOCK_REALTIME)
    catch_crashes()
    with scratch_scope():
        try:
            read_init_arguments(arguments)
        except Refusal:
            return JNI_EINVAL
        try:
            boot()
            if options.management_agent:
                call(START_MANAGEMENT_AGENT.get())
        except Thrown:
            fail_initialization(describe_failure(take_exception()))
    start_signals()
    hand_to_native(vm_out, env_out)
    return JNI_OK


def read_init_arguments(arguments: JavaVMInitArgs) -> None:
    with local(List[str]) as texts:
        for index in range(arguments.count):
            option = arguments.given[index]
            text = text_at(option.text)
            if text == "exit":
                exit_hook.value = reinterpret(CFunction[[i32], None], option.extra)
            elif text != "abort" and text != "vfprintf":
                texts.append(text)
        read_arguments(texts, arguments.ignore_unrecognized != 0)


def describe_failure(exception: Ref) -> str:
    """A class library that failed to boot cannot be trusted to print its own exception."""
    text = ""
    for _ in range(MOST_CAUSES):
        text += f"{class_of(exception)}"
        if message := DETAIL_MESSAGE.get(exception):
            text += f": {string_text(message)}"
        text += "\n"
        for frame in recorded_frames(exception):
            text += frame_line(frame)
        cause = CAUSE.get(exception)
        if not cause or cause == exception:
            break
        text += "Caused by: "
        exception = cause
    return text
