"""The native half of Probe.java, in the subset. Running this module builds it: see benchmarks/libraries.py.

Most of its functions pass their arguments straight to the JNI function of the same name, so the tests are in Java.
"""

from __future__ import annotations

from benchmarks.libraries import Env, call, main
from samovar.lowlevel import (
    Address,
    CFunction,
    Ptr,
    Struct,
    c_callable,
    c_string,
    export,
    f32,
    i32,
    libc,
    local,
    local_array,
    reinterpret,
    signature,
    variable,
)
from samovar.spec.jni import SLOTS

JNI_VERSION_21 = 0x15_0000
DETACH, GET_ENV, ATTACH_AS_DAEMON = 5, 6, 7


def text(value: str) -> int:
    return int(c_string(value))


def forward(name, result):
    slot = SLOTS[name]
    function_type = CFunction[[Env, int, int, int, int, int, float, int, int], result]

    @export(f"Java_Probe_{name}")
    @signature([int, int, int, int, int, float], result)
    def forwarder(env: Env, _klass: int, *arguments):
        return reinterpret(function_type, env.functions[slot])(env, *arguments, 0, 0)


for function_name in SLOTS:
    is_floating = ("Float" in function_name or "Double" in function_name) and "Array" not in function_name
    forward(function_name, float if is_floating else int)


java_vm = variable(Env)
found_on_load = variable(int)


@export("JNI_OnLoad")
def on_load(vm: Env, _reserved: Address) -> i32:
    java_vm.value = vm
    envs = local_array(Env, 1)
    call(vm, GET_ENV, int(envs), JNI_VERSION_21)
    found_on_load.value = call(envs[0], SLOTS["NewGlobalRef"], call(envs[0], SLOTS["FindClass"], text("Probe$Base")))
    return JNI_VERSION_21


@export("Java_Probe_foundOnLoad")
def class_found_on_load(_env: Env, _klass: int) -> int:
    return found_on_load.value


def weigh(name, types):
    @export(f"Java_Probe_{name}")
    @signature(types, float)
    def weighted_sum(_env: Env, _klass: int, *values):
        total = 0.0
        for value in values:
            total = total * 2 + float(value)
        return total


weigh("weighFew", [i32, f32, int, float] * 5)
weigh("weighMany", [f32, i32, float, int] * 8)
weigh("overloaded__I", [i32])
weigh("overloaded__DF", [float, f32])
weigh("odd_1name_000e9", [i32])
weigh("weighInts", [i32, int, i32, i32])
weigh("weighFloats", [f32, float] * 3 + [f32])


def measure(name, types):
    """As `weigh`, for an instance method whose every long parameter is an array or null, and counts as its length."""

    @export(f"Java_Probe_{name}")
    @signature(types, i32)
    def weighted_lengths(env: Env, this: int, *values):
        total = call(env, SLOTS["GetObjectRefType"], this) & 0xF
        for kind, value in zip(types, values, strict=True):
            length = i32(call(env, SLOTS["GetArrayLength"], int(value))) if kind is int and value != 0 else 0
            total = total * 8 + (length if kind is int else int(value))
        return total


measure("measureArrays", [int, i32, int, int])
measure("measureMixed", [float, int, f32, i32, int])


@export("Java_Probe_truthy")
def identity(_env: Env, _klass: int, value: i32) -> i32:
    return value


@c_callable
def doubled(_env: Env, _klass: int, value: i32) -> i32:
    return 2 * value


@export("Java_Probe_addressOfDoubled")
def address_of_doubled(_env: Env, _klass: int) -> int:
    return reinterpret(int, doubled)


@export("Java_Probe_resolve")
def resolve(env: Env, _klass: int, handle: int) -> int:
    return call(env, SLOTS["NewLocalRef"], handle)


@export("Java_Probe_referenceType")
def reference_type(env: Env, _klass: int, handle: int) -> int:
    return call(env, SLOTS["GetObjectRefType"], handle)


@export("Java_Probe_deleteGlobal")
def delete_global(env: Env, _klass: int, handle: int) -> None:
    call(env, SLOTS["DeleteGlobalRef"], handle)


@export("Java_Probe_caught")
def caught(env: Env, _klass: int, runnable: int, method: int) -> int:
    call(env, SLOTS["CallVoidMethod"], runnable, method)
    if call(env, SLOTS["ExceptionCheck"]) & 1 == 0:
        return 0
    exception = call(env, SLOTS["ExceptionOccurred"])
    call(env, SLOTS["ExceptionClear"])
    return exception


@export("Java_Probe_firstOfManyLocals")
def first_of_many_locals(env: Env, _klass: int, runnable: int, method: int) -> int:
    call(env, SLOTS["PushLocalFrame"], 16)
    first = call(env, SLOTS["NewStringUTF"], text("first"))
    other = text("other")
    for index in range(5000):
        handle = call(env, SLOTS["NewStringUTF"], other)
        if index % 3 == 0:
            call(env, SLOTS["DeleteLocalRef"], handle)
    call(env, SLOTS["CallVoidMethod"], runnable, method)
    return call(env, SLOTS["PopLocalFrame"], first)


class Errand(Struct):
    """It starts as a JavaVMAttachArgs does."""

    version: i32
    name: int
    group: int
    runnable: int
    method: int
    status_before: i32


@c_callable
def run_attached(argument: Address) -> Address:
    """It ends with a monitor held and with whatever the runnable threw still pending."""
    errand = reinterpret(Errand, argument)
    envs = local_array(Env, 1)
    errand.status_before = call(java_vm.value, GET_ENV, int(envs), JNI_VERSION_21)
    call(java_vm.value, ATTACH_AS_DAEMON, int(envs), int(argument))
    call(envs[0], SLOTS["MonitorEnter"], errand.runnable)
    call(envs[0], SLOTS["CallVoidMethod"], errand.runnable, errand.method)
    call(java_vm.value, DETACH)
    return argument


@export("Java_Probe_runOnNativeThread")
def run_on_native_thread(env: Env, _klass: int, runnable: int, method: int) -> i32:
    errand = local(Errand, version=JNI_VERSION_21, name=text("visitor"), method=method)
    errand.runnable = call(env, SLOTS["NewGlobalRef"], runnable)
    threads = local_array(int, 1)
    libc.pthread_create(threads, None, run_attached, reinterpret(Address, errand))
    libc.pthread_join(threads[0], Ptr[Address].null())
    return errand.status_before


@export("Java_Probe_detachInsideJava")
def detach_inside_java(_env: Env, _klass: int) -> i32:
    return call(java_vm.value, DETACH)


if __name__ == "__main__":
    main()
