"""What the class library asks about the process: its properties, clocks, processors and end."""

from __future__ import annotations

from samovar.lowlevel import (
    NULL,
    Address,
    CFunction,
    Ref,
    c_string,
    copy_bytes,
    i32,
    libc,
    local,
    reinterpret,
    size_of,
    u8,
)
from samovar.vm.exceptions import java_error, throw
from samovar.vm.heap.access import array_length, elements, store_element
from samovar.vm.heap.allocation import new_array
from samovar.vm.heap.strings import new_string
from samovar.vm.interpreter.calls import call_ref, call_virtual
from samovar.vm.launch.clock import NANOS_PER_MILLI, clock_nanos, monotonic_nanos, uptime_nanos
from samovar.vm.launch.machine import USE_CONTAINER_SUPPORT, machine
from samovar.vm.launch.options import options
from samovar.vm.launch.properties import properties, property_value
from samovar.vm.launch.shutdown import halt
from samovar.vm.linking.known import KnownClass
from samovar.vm.natives.entry import jvm_entry, jvm_leaf, native
from samovar.vm.natives.handles import Handle, handle_scope, in_native, resolve_handle
from samovar.vm.threads.thread import Thread, current_thread

STRING_ARRAY = KnownClass("[Ljava/lang/String;")
PUT = KnownClass("java/util/Properties").method("put", "(Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;")
BYTE_BUFFER = KnownClass("java/nio/ByteBuffer")
ALLOCATE_BUFFER = BYTE_BUFFER.method("allocate", "(I)Ljava/nio/ByteBuffer;")
BUFFER_ARRAY = BYTE_BUFFER.field("hb", "[B")

PERF = "jdk/internal/perf/Perf"
LAST_ASCII = 0x7F
LARGEST_ADJUSTMENT_SECONDS = 1 << 32


def new_platform_string(text: str) -> Ref:
    """From bytes in the locale's encoding, as the command line and the environment are. libjava knows which it is."""
    if all(ord(character) <= LAST_ASCII for character in text):
        return new_string(text)
    libjava = libc.dlopen(f"{options.library_folder}/libjava.so", libc.RTLD_LAZY)
    decode = reinterpret(CFunction[[Thread, Address], Handle], libc.dlsym(libjava, "JNU_NewStringPlatform"))
    thread = current_thread()
    with handle_scope(thread):
        with in_native(thread):
            decoded = decode(thread, c_string(text))
        if failure := thread.pending_exception:
            thread.pending_exception = NULL
            raise throw(failure)
        return resolve_handle(thread, decoded)


def store_text(array: Ref, index: int, text: str) -> None:
    string = new_platform_string(text)
    store_element(array, index, string)


@jvm_entry("JVM_GetProperties")
def get_properties() -> Ref:
    """Names and values, in turn."""
    array = new_array(STRING_ARRAY.get(), 2 * len(properties))
    for index, entry in enumerate(properties):
        store_text(array, 2 * index, entry.name)
        store_text(array, 2 * index + 1, entry.value)
    return array


@jvm_entry("JVM_GetVmArguments")
def get_vm_arguments() -> Ref:
    array = new_array(STRING_ARRAY.get(), len(options.arguments))
    for index, argument in enumerate(options.arguments):
        store_text(array, index, argument)
    return array


@jvm_entry("JVM_InitAgentProperties")
def init_agent_properties(table: Ref) -> Ref:
    arguments = ""
    for argument in options.arguments:
        arguments = f"{arguments} {argument}"
    put_text(table, "sun.java.command", property_value("sun.java.command"))
    put_text(table, "sun.jvm.flags", "")
    put_text(table, "sun.jvm.args", arguments.removeprefix(" "))
    return table


def put_text(table: Ref, name: str, value: str) -> None:
    key = new_string(name)
    string = new_platform_string(value)
    call_virtual(PUT.get(), table, key, string)


@jvm_entry("JVM_GetTemporaryDirectory")
def get_temporary_directory() -> Ref:
    return new_string("/tmp")


@native("java/lang/System", "currentTimeMillis", "()J")
def current_time_millis() -> int:
    return clock_nanos(libc.CLOCK_REALTIME) // NANOS_PER_MILLI


@native("java/lang/System", "nanoTime", "()J")
def nano_time() -> int:
    return monotonic_nanos()


@jvm_leaf("JVM_CurrentTimeMillis")
def current_time_millis_for_c(_env: Address, _class: Address) -> int:
    return current_time_millis()


@jvm_leaf("JVM_NanoTime")
def nano_time_for_c(_env: Address, _class: Address) -> int:
    return monotonic_nanos()


@jvm_leaf("JVM_GetNanoTimeAdjustment")
def get_nano_time_adjustment(_env: Address, _class: Address, offset_seconds: int) -> int:
    """The time since the epoch, less the offset; or -1 if the offset is so far off that the caller must move it."""
    now = local(libc.Timespec)
    libc.clock_gettime(libc.CLOCK_REALTIME, now)
    seconds = now.seconds - offset_seconds
    if not -LARGEST_ADJUSTMENT_SECONDS < seconds < LARGEST_ADJUSTMENT_SECONDS:
        return -1
    return seconds * libc.NANOS_PER_SECOND + now.nanos


@jvm_leaf("JVM_ActiveProcessorCount")
def active_processor_count() -> i32:
    return options.processors


@jvm_leaf("JVM_IsUseContainerSupport")
def is_use_container_support() -> bool:
    return USE_CONTAINER_SUPPORT.value


@jvm_leaf("JVM_IsContainerized")
def is_containerized() -> bool:
    return machine.is_limited


@jvm_leaf("JVM_IsPreviewEnabled")
def is_preview_enabled() -> bool:
    return options.preview_enabled


@jvm_leaf("JVM_IsStaticallyLinked")
def is_statically_linked() -> bool:
    return False


@jvm_leaf("JVM_NativePath")
def native_path(path: Address) -> Address:
    """Paths need no conversion on Linux."""
    return path


@jvm_leaf("JVM_BeforeHalt")
def before_halt() -> None:
    """Everything that the VM does at exit needs no Java, so it waits for JVM_Halt."""


@jvm_entry("JVM_Halt", env=False)
def halt_for_c(status: i32) -> None:
    halt(status)


@native(PERF, "registerNatives", "()V")
def register_perf_natives() -> None:
    """They are found by name."""


@native(PERF, "createLong", "(Ljava/lang/String;IIJ)Ljava/nio/ByteBuffer;")
def create_perf_long(_perf: Ref, _name: Ref, _variability: i32, _units: i32, value: int) -> Ref:
    """The library's counters live in the heap, since no other process can read them."""
    buffer = call_ref(ALLOCATE_BUFFER.get(), size_of(int))
    elements(int, BUFFER_ARRAY.get(buffer))[0] = value
    return buffer


@native(PERF, "createByteArray", "(Ljava/lang/String;II[BI)Ljava/nio/ByteBuffer;")
def create_perf_bytes(_perf: Ref, _name: Ref, _variability: i32, _units: i32, value: Ref, capacity: i32) -> Ref:
    buffer = call_ref(ALLOCATE_BUFFER.get(), capacity)
    copy_bytes(elements(u8, BUFFER_ARRAY.get(buffer)), elements(u8, value), min(array_length(value), capacity))
    return buffer


@native(PERF, "attach0", "(I)Ljava/nio/ByteBuffer;")
def attach_perf(_perf: Ref, _process: i32) -> Ref:
    raise java_error("java/io/IOException", "samovar shares no performance counters between processes")


@native(PERF, "highResCounter", "()J")
def high_resolution_counter(_perf: Ref) -> int:
    return uptime_nanos()


@native(PERF, "highResFrequency", "()J")
def high_resolution_frequency(_perf: Ref) -> int:
    return libc.NANOS_PER_SECOND
