"""The runtime, class loading and compilation beans, and what makes the JDK's management libraries load.

Those libraries forward their native methods to a table of functions in the VM. samovar implements the methods
directly, so its table only answers with its version, and refuses whatever else reaches it.
"""

from __future__ import annotations

from samovar.lowlevel import Address, Ptr, Ref, i32, libc, reinterpret, static_array
from samovar.vm.exceptions import java_error
from samovar.vm.heap.strings import new_string
from samovar.vm.launch.clock import NANOS_PER_MILLI, uptime_nanos
from samovar.vm.launch.logs import is_standard, outputs
from samovar.vm.launch.options import options
from samovar.vm.launch.statistics import counter
from samovar.vm.linking.known import KnownClass
from samovar.vm.natives.entry import c_entry, jvm_leaf, native
from samovar.vm.threads.safepoints import world

MANAGEMENT = "sun/management/VMManagementImpl"
MANAGEMENT_CLASS = KnownClass(MANAGEMENT)
SUPPORTED = tuple(
    MANAGEMENT_CLASS.field(f"{feature}Support", "Z")
    for feature in (
        "compTimeMonitoring",
        "currentThreadCpuTime",
        "otherThreadCpuTime",
        "objectMonitorUsage",
        "synchronizerUsage",
        "threadAllocatedMemory",
        "threadContentionMonitoring",
        "gcNotification",
        "remoteDiagnosticCommands",
    )
)

LOADED_CLASSES = counter("classes", "loaded")
UNLOADED_CLASSES = counter("classes", "unloaded")
COMPILER_NANOS = counter("compiler", "nanos")

INTERFACE_VERSION = 0x2004_0000
INTERFACE_SIZE = 64
VERSION_SLOT = 2

_interface = static_array(Address, INTERFACE_SIZE)


def interface_version() -> i32:
    return INTERFACE_VERSION


def unsupported_operation() -> int:
    raise java_error("java/lang/UnsupportedOperationException", "samovar does not have this management operation")


version_entry = c_entry(interface_version)
unsupported_entry = c_entry(unsupported_operation)


@jvm_leaf("JVM_GetManagement")
def get_management(_version: i32) -> Ptr[Address]:
    for slot in range(INTERFACE_SIZE):
        is_version = slot == VERSION_SLOT
        _interface[slot] = (
            reinterpret(Address, version_entry) if is_version else reinterpret(Address, unsupported_entry)
        )
    return _interface


@native(MANAGEMENT, "getVersion0", "()Ljava/lang/String;")
def specification_version() -> Ref:
    return new_string("4.0")


@native(MANAGEMENT, "initOptionalSupportFields", "()V")
def announce_features() -> None:
    mirror = MANAGEMENT_CLASS.get().mirror
    for feature in SUPPORTED:
        feature.set(mirror, True)


@native(MANAGEMENT, "getProcessId", "()I")
def process_id(_bean: Ref) -> i32:
    return libc.getpid()


@native(MANAGEMENT, "getStartupTime", "()J")
def start_millis(_bean: Ref) -> int:
    return options.start_epoch_nanos // NANOS_PER_MILLI


@native(MANAGEMENT, "getUptime0", "()J")
def uptime_millis(_bean: Ref) -> int:
    return uptime_nanos() // NANOS_PER_MILLI


@native(MANAGEMENT, "getTotalCompileTime", "()J")
def compilation_millis(_bean: Ref) -> int:
    return COMPILER_NANOS.value // NANOS_PER_MILLI


@native(MANAGEMENT, "getSafepointCount", "()J")
def safepoint_count(_bean: Ref) -> int:
    return world.stops


@native(MANAGEMENT, "getTotalClassCount", "()J")
def loaded_class_count(_bean: Ref) -> int:
    return LOADED_CLASSES.value


@native(MANAGEMENT, "getUnloadedClassCount", "()J")
def unloaded_class_count(_bean: Ref) -> int:
    return UNLOADED_CLASSES.value


@native(MANAGEMENT, "getVerboseClass", "()Z")
def logs_class_loading(_bean: Ref) -> bool:
    return options.log_class_loading and is_standard(outputs.class_loading) and not outputs.is_partial


@native("sun/management/ClassLoadingImpl", "setVerboseClass", "(Z)V")
def set_class_logging(is_on: bool) -> None:
    """A log that goes to a file is left on."""
    if is_on or is_standard(outputs.class_loading):
        options.log_class_loading, outputs.class_loading, outputs.is_partial = is_on, libc.STDOUT, False
