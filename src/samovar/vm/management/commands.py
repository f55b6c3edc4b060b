"""The diagnostic commands, which `jcmd` and the DiagnosticCommand bean run. None takes options."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from samovar.lowlevel import List, Ref, local, text_of, u8
from samovar.spec.versions import VERSION
from samovar.vm.exceptions import java_error
from samovar.vm.heap import usage
from samovar.vm.heap.access import array_length, elements, load_element, store_element
from samovar.vm.heap.allocation import new_array
from samovar.vm.heap.collector import collect_everything
from samovar.vm.heap.strings import new_string, string_text
from samovar.vm.interpreter.calls import call, call_ref, construct
from samovar.vm.launch.clock import NANOS_PER_MILLI, uptime_nanos
from samovar.vm.launch.flag_parser import all_flags, option_text
from samovar.vm.launch.options import KIB, options
from samovar.vm.launch.properties import property_value
from samovar.vm.linking.arrays import array_class_of
from samovar.vm.linking.common import STRING
from samovar.vm.linking.known import KnownClass
from samovar.vm.management.histograms import add_histogram
from samovar.vm.management.thread_dumps import add_thread_dump
from samovar.vm.natives.entry import native, required
from samovar.vm.texts import add_text, text_in

BEAN = "com/sun/management/internal/DiagnosticCommandImpl"
INFO = KnownClass("com/sun/management/internal/DiagnosticCommandInfo")
INFO_CONSTRUCTOR = f"({'Ljava/lang/String;' * 3}ZLjava/util/List;)V"
EMPTY_LIST = KnownClass("java/util/Collections").method("emptyList", "()Ljava/util/List;")
VM_SUPPORT = KnownClass("jdk/internal/vm/VMSupport")
SYSTEM_PROPERTIES = VM_SUPPORT.method("serializePropertiesToByteArray", "()[B")
RUN_FINALIZATION = KnownClass("java/lang/System").method("runFinalization", "()V")
LOAD_MODULE = KnownClass("jdk/internal/module/Modules").method("loadModule", "(Ljava/lang/String;)Ljava/lang/Module;")
START_LOCAL_AGENT = KnownClass("jdk/internal/agent/Agent").method("startLocalManagementAgent", "()V")


def load_module(name: str) -> None:
    call(LOAD_MODULE.get(), new_string(name))


def add_bytes(report: List[u8], array: Ref) -> None:
    add_text(report, text_of(elements(u8, array), array_length(array)))


def add_system_properties(report: List[u8]) -> None:
    add_bytes(report, call_ref(SYSTEM_PROPERTIES.get()))


def add_version(report: List[u8]) -> None:
    add_text(report, f"samovar version {VERSION}\n")


def add_uptime(report: List[u8]) -> None:
    add_text(report, f"{usage.thousandths(uptime_nanos() // NANOS_PER_MILLI)} s\n")


def add_flags(report: List[u8]) -> None:
    for declared in all_flags:
        if declared.given:
            add_text(report, f"{option_text(declared)} ")
    add_text(report, "\n")


def add_command_line(report: List[u8]) -> None:
    add_text(report, "VM Arguments:\njvm_args: ")
    for option in options.arguments:
        add_text(report, f"{option} ")
    add_text(report, f"\njava_command: {property_value('sun.java.command')}\n")
    add_text(report, f"java_class_path (initial): {property_value('java.class.path')}\n")


def add_heap_sizes(report: List[u8]) -> None:
    add_text(report, f"heap total {usage.committed_bytes() // KIB}K, used {usage.used_bytes() // KIB}K\n")


def collect(_report: List[u8]) -> None:
    collect_everything()


def run_finalizers(_report: List[u8]) -> None:
    call(RUN_FINALIZATION.get())


def start_local_agent(_report: List[u8]) -> None:
    load_module("jdk.management.agent")
    call(START_LOCAL_AGENT.get())


def add_help(report: List[u8]) -> None:
    add_text(report, "The following commands are available:\n")
    for position in range(len(COMMANDS)):
        add_text(report, f"{COMMANDS[position].name.ljust(30)}{COMMANDS[position].meaning}\n")


class Command(NamedTuple):
    name: str
    meaning: str
    run: Callable[[List[u8]], None]


COMMANDS = (
    Command("GC.class_histogram", "Count the live objects of each class.", add_histogram),
    Command("GC.heap_info", "Print the heap's size and use.", add_heap_sizes),
    Command("GC.run", "Collect the whole heap.", collect),
    Command("GC.run_finalization", "Run the finalizers that are due.", run_finalizers),
    Command("ManagementAgent.start_local", "Start the local management agent.", start_local_agent),
    Command("Thread.print", "Print every platform thread's stack and monitors.", add_thread_dump),
    Command("VM.command_line", "Print the command line.", add_command_line),
    Command("VM.flags", "Print the -XX flags that were given.", add_flags),
    Command("VM.system_properties", "Print the system properties.", add_system_properties),
    Command("VM.uptime", "Print how long the VM has run.", add_uptime),
    Command("VM.version", "Print the VM's version.", add_version),
    Command("help", "List the commands.", add_help),
)


def command_named(name: str) -> Command:
    for position in range(len(COMMANDS)):
        if COMMANDS[position].name == name:
            return COMMANDS[position]
    raise java_error("java/lang/IllegalArgumentException", f"Unknown diagnostic command {name}")


def run_command(report: List[u8], line: str) -> None:
    command_named(line.strip().partition(" ")[0] or "help").run(report)


@native(BEAN, "getDiagnosticCommands", "()[Ljava/lang/String;")
def command_names(_bean: Ref) -> Ref:
    names = new_array(array_class_of(STRING.get()), len(COMMANDS))
    for position in range(len(COMMANDS)):
        name = new_string(COMMANDS[position].name)
        store_element(names, position, name)
    return names


@native(BEAN, "getDiagnosticCommandInfo", f"([Ljava/lang/String;)[L{INFO.name};")
def describe_commands(_bean: Ref, names: Ref) -> Ref:
    infos = new_array(array_class_of(INFO.get()), array_length(names))
    for position in range(array_length(names)):
        meaning = new_string(command_named(string_text(load_element(names, position))).meaning)
        impact, arguments = new_string("Low"), call_ref(EMPTY_LIST.get())
        info = construct(INFO.get(), INFO_CONSTRUCTOR, load_element(names, position), meaning, impact, True, arguments)
        store_element(infos, position, info)
    return infos


@native(BEAN, "executeDiagnosticCommand", "(Ljava/lang/String;)Ljava/lang/String;")
def execute_command(_bean: Ref, line: Ref) -> Ref:
    with local(List[u8]) as report:
        run_command(report, string_text(required(line)))
        return new_string(text_in(report))


@native(BEAN, "setNotificationEnabled", "(Z)V")
def watch_commands(_bean: Ref, _is_on: bool) -> None:
    """The list of commands never changes."""
