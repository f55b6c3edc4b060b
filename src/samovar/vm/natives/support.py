"""Small services that the JDK's native libraries expect of the VM: formatted output and raw monitors."""

# mypy: disable-error-code="empty-body"
from __future__ import annotations

from samovar.lowlevel import Address, Inline, Mutex, Struct, VaList, Variadic, export, extern, free, i32, libc, new


@extern
def vfprintf(stream: Address, template: Address, arguments: VaList) -> i32: ...


@extern
def vprintf(template: Address, arguments: VaList) -> i32: ...


def format_into(buffer: Address, size: int, template: Address, arguments: VaList) -> int:
    """Like vsnprintf, but a result that does not fit is -1."""
    if size <= 0:
        return -1
    length = libc.vsnprintf(buffer, size, template, arguments)
    return length if length < size else -1


@export
def jio_vsnprintf(buffer: Address, size: int, template: Address, arguments: VaList) -> i32:
    return format_into(buffer, size, template, arguments)


@export
def jio_snprintf(buffer: Address, size: int, template: Address, arguments: Variadic) -> i32:
    return format_into(buffer, size, template, arguments)


@export
def jio_vfprintf(stream: Address, template: Address, arguments: VaList) -> i32:
    return vfprintf(stream, template, arguments)


@export
def jio_fprintf(stream: Address, template: Address, arguments: Variadic) -> i32:
    return vfprintf(stream, template, arguments)


@export
def jio_printf(template: Address, arguments: Variadic) -> i32:
    return vprintf(template, arguments)


class RawMonitor(Struct):
    """A reentrant lock for native code."""

    mutex: Inline[Mutex]
    owner: int
    depth: int


@export("JVM_RawMonitorCreate")
def create_raw_monitor() -> RawMonitor:
    return new(RawMonitor)


@export("JVM_RawMonitorDestroy")
def destroy_raw_monitor(monitor: RawMonitor) -> None:
    free(monitor)


@export("JVM_RawMonitorEnter")
def enter_raw_monitor(monitor: RawMonitor) -> i32:
    if monitor.owner != libc.pthread_self():
        monitor.mutex.acquire()
        monitor.owner = libc.pthread_self()
    monitor.depth += 1
    return 0


@export("JVM_RawMonitorExit")
def exit_raw_monitor(monitor: RawMonitor) -> None:
    monitor.depth -= 1
    if monitor.depth == 0:
        monitor.owner = 0
        monitor.mutex.release()
