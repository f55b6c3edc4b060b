"""Tools that attach to a running VM: `jcmd`, `jstack`, and libraries that load an agent into their own process.

A tool makes a file with a known name and sends SIGQUIT. The VM then listens on a Unix socket that only its own user can
open. A request is five strings, each ended by a zero byte: the protocol's version, an operation and its arguments. The
reply is a status on a line of its own, and then text.
"""

# mypy: disable-error-code="empty-body"
from __future__ import annotations

from typing import Annotated

from samovar.lowlevel import (
    Address,
    Length,
    List,
    Ptr,
    Struct,
    bytes_of,
    copy_bytes,
    extern,
    i32,
    libc,
    local,
    scratch_array,
    scratch_scope,
    size_of,
    text_of,
    u8,
    u16,
    variable,
    write_text,
)
from samovar.vm.agents.interface import attach_agent
from samovar.vm.exceptions import Thrown, java_error, take_exception
from samovar.vm.heap.strings import string_text
from samovar.vm.interpreter.calls import call_ref, call_virtual
from samovar.vm.launch.files import Status, read_status_at
from samovar.vm.launch.flag_parser import find_flag, option_text
from samovar.vm.launch.flags import flag
from samovar.vm.launch.refusals import warn
from samovar.vm.launch.shutdown import at_exit
from samovar.vm.linking.common import OBJECT
from samovar.vm.management.commands import VM_SUPPORT, add_bytes, add_system_properties, load_module, run_command
from samovar.vm.management.histograms import add_histogram
from samovar.vm.management.thread_dumps import add_thread_dump
from samovar.vm.texts import add_text, text_in
from samovar.vm.threads.java_threads import start_service_thread
from samovar.vm.threads.safepoints import blocked
from samovar.vm.values import as_ref

DISABLED = flag("DisableAttachMechanism", False, "Let no tool attach.")

AGENT_PROPERTIES = VM_SUPPORT.method("serializeAgentPropertiesToByteArray", "()[B")
TO_STRING = OBJECT.method("toString", "()Ljava/lang/String;")

AF_UNIX, SOCK_STREAM = 1, 1
OWNER_ONLY = 0o600
BACKLOG = 5
REQUEST_STRINGS = 5
LONGEST_REQUEST = 4096
LONGEST_PATH = 108
ZERO = "\0"

listener = variable(int, -1)


class SocketAddress(Struct):
    family: u16
    path: Annotated[Ptr[u8], Length(LONGEST_PATH)]


@extern
def socket(family: i32, kind: i32, protocol: i32) -> i32: ...
@extern
def bind(descriptor: i32, address: SocketAddress, size: i32) -> i32: ...
@extern
def listen(descriptor: i32, backlog: i32) -> i32: ...
@extern
def accept4(descriptor: i32, address: Address, size: Address, flags: i32) -> i32: ...
@extern
def chmod(path: str, mode: i32) -> i32: ...


def socket_path() -> str:
    return f"/tmp/.java_pid{libc.getpid()}"


def answer_knock() -> bool:
    """Whether SIGQUIT came from a tool that wants to attach."""
    name = f".attach_pid{libc.getpid()}"
    status = local(Status)
    if DISABLED.value or not (
        read_status_at(f"/proc/self/cwd/{name}", status) or read_status_at(f"/tmp/{name}", status)
    ):
        return False
    if not status.is_ours:
        return False
    if listener.value < 0 or libc.access(socket_path(), libc.F_OK) != 0:
        open_socket()
    return True


def open_socket() -> None:
    """It gets its name only when it is private, and listening."""
    path = f"{socket_path()}.tmp"
    address = local(SocketAddress, family=AF_UNIX)
    copy_bytes(address.path, bytes_of(path), len(path))
    libc.unlink(path)
    descriptor = socket(AF_UNIX, SOCK_STREAM | libc.O_CLOEXEC, 0)
    is_private = bind(descriptor, address, size_of(SocketAddress)) == 0 and chmod(path, OWNER_ONLY) == 0
    if is_private and listen(descriptor, BACKLOG) == 0 and libc.rename(path, socket_path()) == 0:
        listener.value = descriptor
        start_service_thread("Attach Listener", serve)
    else:
        warn(f"cannot listen on {socket_path()}")
        libc.close(descriptor)
        libc.unlink(path)


@at_exit
def remove_socket() -> None:
    if listener.value >= 0:
        libc.unlink(socket_path())


def serve() -> None:
    descriptor = listener.value
    while True:
        with blocked():
            connection = accept4(descriptor, Address.null(), Address.null(), libc.O_CLOEXEC)
        if connection >= 0:
            with scratch_scope():
                converse(connection)
            libc.close(connection)
        elif libc.errno() != libc.EINTR:
            return


def converse(connection: int) -> None:
    with local(List[u8]) as report:
        status = 0
        try:
            perform(report, read_request(connection))
        except Thrown:
            status = -1
            report.clear()
            add_failure(report)
        with blocked():
            write_text(connection, f"{status}\n{text_in(report)}")


def add_failure(report: List[u8]) -> None:
    try:
        exception = take_exception()
        add_text(report, f"{string_text(as_ref(call_virtual(TO_STRING.get(), exception)))}\n")
    except Thrown:
        take_exception()


def read_request(connection: int) -> str:
    start, length = scratch_array(u8, LONGEST_REQUEST), 0
    while text_of(start, length).count(ZERO) < REQUEST_STRINGS:
        with blocked():
            count = libc.read(connection, start + length, LONGEST_REQUEST - length)
        if count <= 0:
            raise java_error("java/io/IOException", "the request is too long, or was cut short")
        length += count
    return text_of(start, length)


def perform(report: List[u8], request: str) -> None:
    operation, _, arguments = request.partition(ZERO)[2].partition(ZERO)
    first, _, others = arguments.partition(ZERO)
    match operation:
        case "load" if first == "instrument":
            load_module("java.instrument")
            add_text(report, f"return code: {attach_agent(others.partition(ZERO)[2].partition(ZERO)[0])}\n")
        case "properties":
            add_system_properties(report)
        case "agentProperties":
            add_bytes(report, call_ref(AGENT_PROPERTIES.get()))
        case "threaddump":
            add_thread_dump(report)
        case "inspectheap":
            add_histogram(report)
        case "printflag":
            declared = find_flag(first)
            add_text(report, f"no such flag '{first}'\n" if declared is None else f"{option_text(declared)}\n")
        case "jcmd":
            for line in first.split("\n"):
                run_command(report, line)
        case _:
            raise java_error("java/lang/UnsupportedOperationException", f"samovar has no operation {operation} {first}")
