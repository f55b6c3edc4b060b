"""The JVM TI functions that libinstrument calls. No capability is offered, so loaded classes cannot be redefined."""

from __future__ import annotations

from collections.abc import Callable
from enum import IntEnum
from typing import Any, TypeVar

from samovar.lowlevel import (
    NULL,
    Address,
    CFunction,
    List,
    Ptr,
    Ref,
    Span,
    Variadic,
    build_time,
    c_callable,
    c_string,
    copy_bytes,
    fill_bytes,
    i32,
    libc,
    local,
    new,
    reinterpret,
    release_fence,
    scratch_scope,
    size_of,
    static_array,
    text_at,
    u8,
)
from samovar.vm.agents.events import Callbacks, Environment, agents
from samovar.vm.classfile.symbols import known_symbol, lookup
from samovar.vm.code.saved.meddling import permission
from samovar.vm.heap.objects import size_of_object
from samovar.vm.heap.snapshot import log_shared
from samovar.vm.heap.strings import new_string
from samovar.vm.interpreter.calls import call
from samovar.vm.launch.options import options
from samovar.vm.launch.properties import set_property
from samovar.vm.linking.classes import Class, all_loaders, class_of
from samovar.vm.linking.common import CLASS_LOADER, SYSTEM_LOADER
from samovar.vm.linking.libraries import function_in, open_library, refuse_to_start
from samovar.vm.linking.loaders import find_package, loader_of
from samovar.vm.linking.lookup import find_method
from samovar.vm.linking.mirrors import module_object
from samovar.vm.linking.paths import extend_boot_class_path
from samovar.vm.natives.entry import c_entry
from samovar.vm.natives.handles import Handle, local_handle
from samovar.vm.threads.thread import current_thread

F = TypeVar("F", bound=Callable[..., Any])

FUNCTION_COUNT = 156
CAPABILITIES_SIZE = 16
INTERFACE_MASK = 0x7000_0000
JVMTI_INTERFACE = 0x3000_0000
LOADING_PHASE, LIVE_PHASE = 1, 4
START_EVENT, LOAD_EVENT = 50, 54

APPEND_TO_CLASS_PATH = known_symbol("appendToClassPathForInstrumentation")
TAKES_STRING = known_symbol("(Ljava/lang/String;)V")


class Outcome(IntEnum):
    DONE = 0
    NOT_AVAILABLE = 98
    CLASS_LOADER_UNSUPPORTED = 106
    OUT_OF_MEMORY = 110
    INTERNAL = 113


FUNCTIONS: dict[int, Any] = {}
function_table = static_array(Address, FUNCTION_COUNT)


@build_time
def jvmti(*numbers: int, enters_vm: bool = False) -> Callable[[F], F]:
    """The numbers are the specification's. A function that does not enter the VM can be called before it starts."""

    def decorate(function: F) -> F:
        entry = c_entry(function, env=False, failure=int(Outcome.INTERNAL)) if enters_vm else c_callable(function)
        FUNCTIONS.update(dict.fromkeys(numbers, entry))
        return function

    return decorate


def is_tool_version(version: int) -> bool:
    return version & INTERFACE_MASK == JVMTI_INTERFACE


def new_environment() -> Environment:
    environment = new(Environment, functions=function_table)
    permission.has_seen_meddling = True  # An agent sees when each class is loaded.
    permission.may_load = False
    with agents.lock:
        if agents.first is None:
            for position in range(FUNCTION_COUNT):
                function_table[position] = reinterpret(Address, not_available)
            for number, function in FUNCTIONS.items():
                function_table[number - 1] = reinterpret(Address, function)
        release_fence()
        for earlier in agents.environments():
            if earlier.next is None and earlier is not environment:
                earlier.next = environment
        if agents.first is None:
            agents.first = environment
    return environment


def load_agents(vm: Address) -> None:
    """Before the VM starts, libinstrument reads each agent's manifest and asks for events."""
    for agent in options.java_agents:
        function = function_in(open_library("instrument"), "Agent_OnLoad")
        if reinterpret(CFunction[[Address, Address, Address], i32], function)(vm, c_string(agent), Address.null()) != 0:
            refuse_to_start("agent library failed Agent_OnLoad: instrument")


@c_callable
def not_available(_environment: Environment) -> i32:
    return Outcome.NOT_AVAILABLE


@jvmti(2)
def set_event_mode(environment: Environment, is_enabled: i32, event: i32, _thread: Handle, _rest: Variadic) -> i32:
    if event == START_EVENT:
        environment.wants_start = is_enabled != 0
    elif event == LOAD_EVENT:
        environment.wants_loads = is_enabled != 0
    else:
        return Outcome.NOT_AVAILABLE
    return Outcome.DONE


@jvmti(122)
def set_event_callbacks(environment: Environment, callbacks: Callbacks, size: i32) -> i32:
    copy_bytes(
        reinterpret(Address, environment.callbacks), reinterpret(Address, callbacks), min(size, size_of(Callbacks))
    )
    return Outcome.DONE


@jvmti(133)
def get_phase(_environment: Environment, phase: Ptr[i32]) -> i32:
    phase[0] = LIVE_PHASE if agents.is_live else LOADING_PHASE
    return Outcome.DONE


@jvmti(89, 140)
def get_capabilities(_environment: Environment, capabilities: Address) -> i32:
    fill_bytes(capabilities, 0, CAPABILITIES_SIZE)
    return Outcome.DONE


@jvmti(142)
def add_capabilities(_environment: Environment, wanted: Address) -> i32:
    return Outcome.NOT_AVAILABLE if any(bits != 0 for bits in Span[u8](wanted, CAPABILITIES_SIZE)) else Outcome.DONE


@jvmti(46)
def allocate(_environment: Environment, size: int, block: Ptr[Address]) -> i32:
    block[0] = libc.malloc(size)
    return Outcome.DONE if block[0] or size == 0 else Outcome.OUT_OF_MEMORY


@jvmti(47)
def deallocate(_environment: Environment, block: Address) -> i32:
    libc.free(block)
    return Outcome.DONE


@jvmti(147)
def get_storage(environment: Environment, data: Ptr[Address]) -> i32:
    data[0] = environment.storage
    return Outcome.DONE


@jvmti(148)
def set_storage(environment: Environment, data: Address) -> i32:
    environment.storage = data
    return Outcome.DONE


@jvmti(102)
def get_thread_storage(environment: Environment, _current: Handle, data: Ptr[Address]) -> i32:
    with agents.lock:
        data[0] = environment.thread_storage.get_or(current_thread(), Address.null())
    return Outcome.DONE


@jvmti(103)
def set_thread_storage(environment: Environment, _current: Handle, data: Address) -> i32:
    with agents.lock:
        environment.thread_storage[current_thread()] = data
    return Outcome.DONE


@jvmti(149)
def add_to_boot_class_path(_environment: Environment, entry: Address) -> i32:
    with scratch_scope():
        extend_boot_class_path(text_at(entry))
        if not agents.is_live:
            set_property("jdk.boot.class.path.append", options.boot_class_path)
    return Outcome.DONE


@jvmti(151, enters_vm=True)
def add_to_class_path(_environment: Environment, entry: str) -> i32:
    loader = SYSTEM_LOADER.get(CLASS_LOADER.get().mirror)
    method = find_method(class_of(loader), APPEND_TO_CLASS_PATH, TAKES_STRING)
    if method is None:
        return Outcome.CLASS_LOADER_UNSUPPORTED
    path = new_string(entry)
    call(method, loader, path)
    return Outcome.DONE


@jvmti(40, enters_vm=True)
def get_named_module(_environment: Environment, loader: Ref, package_name: str, module: Ptr[Handle]) -> i32:
    package = find_package(lookup(package_name), loader_of(loader))
    named = NULL if package is None or package.module.name is None else module_object(package.module)
    module[0] = local_handle(current_thread(), named)
    return Outcome.DONE


@jvmti(45)
def is_modifiable_class(_environment: Environment, _class: Handle, answer: Ptr[u8]) -> i32:
    answer[0] = 0
    return Outcome.DONE


@jvmti(154, enters_vm=True)
def get_object_size(_environment: Environment, subject: Ref, size: Ptr[int]) -> i32:
    size[0] = size_of_object(subject)
    return Outcome.DONE


@jvmti(78, enters_vm=True)
def get_loaded_classes(_environment: Environment, count: Ptr[i32], classes: Ptr[Ptr[Handle]]) -> i32:
    with local(List[Class]) as found:
        for loader in all_loaders():
            for klass in loader.defined_classes():
                if not klass.is_primitive:
                    found.append(klass)
        return hand_over(found, count, classes)


@jvmti(79, enters_vm=True)
def get_initiated_classes(
    _environment: Environment, java_loader: Ref, count: Ptr[i32], classes: Ptr[Ptr[Handle]]
) -> i32:
    loader = loader_of(java_loader)
    with local(List[Class]) as found, loader.lock:
        for klass in loader.classes.values():
            found.append(klass)
        return hand_over(found, count, classes)


def hand_over(found: List[Class], count: Ptr[i32], classes: Ptr[Ptr[Handle]]) -> int:
    classes[0] = reinterpret(Ptr[Handle], libc.malloc(size_of(Handle) * (len(found) + 1)))
    if not classes[0]:
        return Outcome.OUT_OF_MEMORY
    count[0] = len(found)
    for position, klass in enumerate(found):
        log_shared(klass.mirror)  # A marking that is under way may not have reached it.
        classes[0][position] = local_handle(current_thread(), klass.mirror)
    return Outcome.DONE
