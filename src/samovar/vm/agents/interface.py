"""The JVM TI functions that libinstrument calls."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

from samovar.lowlevel import (
    NULL,
    Address,
    CFunction,
    Inline,
    List,
    Ptr,
    Ref,
    Span,
    Struct,
    Variadic,
    build_time,
    c_callable,
    c_string,
    copy_bytes,
    fill_bytes,
    i32,
    keep,
    libc,
    local,
    new,
    new_array,
    reinterpret,
    release_fence,
    scratch_scope,
    size_of,
    static_array,
    target,
    text_at,
    u8,
    u32,
)
from samovar.lowlevel.scalars import WORD_BITS
from samovar.vm.agents.events import Callbacks, Capability, Environment, Outcome, agents
from samovar.vm.agents.redefinition import Change, is_modifiable, redefine
from samovar.vm.classfile.symbols import known_symbol, lookup
from samovar.vm.code.saved.meddling import permission
from samovar.vm.exceptions import java_error
from samovar.vm.heap.objects import size_of_object
from samovar.vm.heap.snapshot import log_shared
from samovar.vm.heap.strings import new_string
from samovar.vm.interpreter.calls import call
from samovar.vm.launch.flags import flag
from samovar.vm.launch.options import options
from samovar.vm.launch.properties import set_property
from samovar.vm.launch.refusals import fail_initialization
from samovar.vm.linking.classes import Class, all_loaders, class_of, class_of_mirror
from samovar.vm.linking.common import CLASS_LOADER, SYSTEM_LOADER
from samovar.vm.linking.libraries import function_in, open_library
from samovar.vm.linking.loaders import find_package, loader_of
from samovar.vm.linking.lookup import find_method
from samovar.vm.linking.mirrors import module_object
from samovar.vm.linking.paths import extend_boot_class_path
from samovar.vm.natives.entry import c_entry, jvm_leaf
from samovar.vm.natives.handles import Handle, handle_scope, in_native, local_handle, resolve_handle
from samovar.vm.threads.thread import current_thread

F = TypeVar("F", bound=Callable[..., Any])

AgentEntry = CFunction[[Address, Address, Address], i32]

DYNAMIC_LOADING = flag("EnableDynamicAgentLoading", True, "Let tools load agents. If it is given, with no warning.")

FUNCTION_COUNT = 156
CAPABILITY_WORDS, CAPABILITY_WORD_BITS = 4, 32
OFFERED = sum(1 << capability for capability in Capability)
INTERFACE_MASK = 0x7000_0000
JVMTI_INTERFACE = 0x3000_0000
LOADING_PHASE, LIVE_PHASE = 1, 4
START_EVENT, LOAD_EVENT = 50, 54

APPEND_TO_CLASS_PATH = known_symbol("appendToClassPathForInstrumentation")
TAKES_STRING = known_symbol("(Ljava/lang/String;)V")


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


def start_agent(entry_point: str, jar_and_options: str) -> int:
    from samovar.vm.natives.jni.invocation import java_vm

    function = reinterpret(AgentEntry, function_in(open_library("instrument"), entry_point))
    return function(reinterpret(Address, java_vm), c_string(jar_and_options), Address.null())


def load_agents() -> None:
    """Before the VM starts, libinstrument reads each agent's manifest and asks for events."""
    for agent in options.java_agents:
        if start_agent("Agent_OnLoad", agent) != 0:
            fail_initialization("agent library failed Agent_OnLoad: instrument")


def attach_agent(jar_and_options: str) -> int:
    """libinstrument calls its `agentmain`, and gives zero if all went well."""
    if not DYNAMIC_LOADING.value:
        message = "Dynamic agent loading is not enabled. Use -XX:+EnableDynamicAgentLoading to launch target VM."
        raise java_error("java/lang/UnsupportedOperationException", message)
    permission.withdraw()
    thread = current_thread()
    with handle_scope(thread), in_native(thread):
        return start_agent("Agent_OnAttach", jar_and_options)


@jvm_leaf("JVM_PrintWarningAtDynamicAgentLoad")
def warns_of_attaching() -> bool:
    return not DYNAMIC_LOADING.given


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


def capability_mask(number: int) -> int:
    """They are a C structure's bit fields, which start at the high end of a word on a big-endian machine."""
    position = number % CAPABILITY_WORD_BITS
    return 1 << (CAPABILITY_WORD_BITS - 1 - position if target().byte_order == "big" else position)


def write_capabilities(capabilities: int, words: Ptr[u32]) -> None:
    fill_bytes(words, 0, CAPABILITY_WORDS * size_of(u32))
    for number in range(WORD_BITS):
        if capabilities >> number & 1:
            words[number // CAPABILITY_WORD_BITS] |= capability_mask(number)


@jvmti(140)
def get_potential_capabilities(_environment: Environment, words: Ptr[u32]) -> i32:
    write_capabilities(OFFERED, words)
    return Outcome.DONE


@jvmti(89)
def get_capabilities(environment: Environment, words: Ptr[u32]) -> i32:
    write_capabilities(environment.capabilities, words)
    return Outcome.DONE


@jvmti(142)
def add_capabilities(environment: Environment, words: Ptr[u32]) -> i32:
    wanted = 0
    for number in range(WORD_BITS):
        if words[number // CAPABILITY_WORD_BITS] & capability_mask(number):
            wanted |= 1 << number
    if wanted & ~OFFERED:
        return Outcome.NOT_AVAILABLE
    environment.capabilities |= wanted
    return Outcome.DONE


@jvmti(74)
def set_native_prefixes(environment: Environment, count: i32, prefixes: Ptr[Address]) -> i32:
    kept = new_array(str, count)
    for position in range(count):
        kept[position] = keep(text_at(prefixes[position]))
    with agents.lock:
        environment.native_prefixes = Span[str](kept, count)
    return Outcome.DONE


class ClassDefinition(Struct):
    mirror: Handle
    size: i32
    content: Address


@jvmti(87, enters_vm=True)
def redefine_classes(_environment: Environment, count: i32, definitions: Ptr[Inline[ClassDefinition]]) -> i32:
    with local(List[Change]) as changes:
        for position in range(count):
            given = definitions[position]
            changes.append(
                Change(
                    class_of_mirror(resolve_handle(current_thread(), given.mirror)), Span[u8](given.content, given.size)
                )
            )
        return redefine(changes.span, is_retransforming=False)


@jvmti(152, enters_vm=True)
def retransform_classes(_environment: Environment, count: i32, mirrors: Ptr[Handle]) -> i32:
    with local(List[Change]) as changes:
        for position in range(count):
            changes.append(
                Change(
                    class_of_mirror(resolve_handle(current_thread(), mirrors[position])), Span[u8](Address.null(), 0)
                )
            )
        return redefine(changes.span, is_retransforming=True)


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


@jvmti(45, enters_vm=True)
def is_modifiable_class(_environment: Environment, klass: Class, answer: Ptr[u8]) -> i32:
    answer[0] = is_modifiable(klass)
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
