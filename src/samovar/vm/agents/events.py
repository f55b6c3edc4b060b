"""An agent's environment, and the two events that it can be sent: the VM has started, and a class file is read."""

from __future__ import annotations

from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from samovar.lowlevel import (
    NULL,
    Address,
    CFunction,
    Dict,
    Inline,
    Mutex,
    Ptr,
    Ref,
    Span,
    Struct,
    c_string,
    copy_bytes,
    i32,
    libc,
    local_array,
    reinterpret,
    scratch_array,
    static,
    u8,
)
from samovar.vm.linking.classes import Class, Loader
from samovar.vm.linking.known import KnownClass
from samovar.vm.linking.loaders import loader_object
from samovar.vm.linking.mirrors import module_object
from samovar.vm.natives.handles import Handle, handle_scope, in_native, local_handle
from samovar.vm.threads.thread import Thread, current_thread

TRANSFORMED_BY_AGENT = KnownClass("jdk/internal/module/Modules").method("transformedByAgent", "(Ljava/lang/Module;)V")

StartCallback = CFunction[[Address, Thread, Handle], None]
LoadCallback = CFunction[[Address, Thread, Handle, Handle, Address, Handle, i32, Address, Ptr[i32], Ptr[Address]], None]


class Capability(IntEnum):
    REDEFINE = 9
    KEEP_METHOD_ORDER = 15
    PREFIX_NATIVE_METHODS = 36
    RETRANSFORM = 37


class Outcome(IntEnum):
    """A `jvmtiError`."""

    DONE = 0
    INVALID_CLASS_FORMAT = 60
    FAILS_VERIFICATION = 62
    METHOD_ADDED = 63
    SCHEMA_CHANGED = 64
    HIERARCHY_CHANGED = 66
    METHOD_DELETED = 67
    UNSUPPORTED_VERSION = 68
    NAMES_DO_NOT_MATCH = 69
    CLASS_MODIFIERS_CHANGED = 70
    METHOD_MODIFIERS_CHANGED = 71
    CLASS_ATTRIBUTE_CHANGED = 72
    UNMODIFIABLE_CLASS = 79
    NOT_AVAILABLE = 98
    CLASS_LOADER_UNSUPPORTED = 106
    OUT_OF_MEMORY = 110
    INTERNAL = 113


class Callbacks(Struct):
    """The start of `jvmtiEventCallbacks`."""

    started: StartCallback | None
    dying: Address
    thread_started: Address
    thread_ended: Address
    loading: LoadCallback | None


class Environment(Struct):
    """A `jvmtiEnv`. It is never freed."""

    functions: Ptr[Address]
    callbacks: Inline[Callbacks]
    wants_start: bool
    wants_loads: bool
    capabilities: int  # A bit for each, numbered as in `jvmtiCapabilities`.
    native_prefixes: Span[str]
    storage: Address
    thread_storage: Inline[Dict[Thread, Address]]
    next: Environment | None

    @property
    def can_retransform(self) -> bool:
        return self.capabilities >> Capability.RETRANSFORM & 1 != 0


class Agents(Struct):
    lock: Inline[Mutex]  # Guards each `thread_storage`, and additions to the list.
    first: Environment | None  # In the order of their creation, which is that of their events.
    is_live: bool

    def environments(self) -> Iterator[Environment]:
        environment = self.first
        while environment is not None:
            yield environment
            environment = environment.next

    @property
    def watch_loads(self) -> bool:
        return self.is_live and any(environment.wants_loads for environment in self.environments())


agents = static(Agents)


def announce_start() -> None:
    """This is where libinstrument calls each agent's `premain`."""
    agents.is_live = True
    thread = current_thread()
    for environment in agents.environments():
        if environment.wants_start and (started := environment.callbacks.started) is not None:
            with handle_scope(thread):
                java_thread = local_handle(thread, thread.carrier)
                with in_native(thread):
                    started(reinterpret(Address, environment), thread, java_thread)


class Transformation(NamedTuple):
    basis: Span[u8]  # What the agents that cannot retransform made. The others may be asked again, starting from it.
    content: Span[u8]


def transformed(name: str, loader: Loader, content: Span[u8], domain: Ref, redefined: Ref = NULL) -> Transformation:
    """The class file as the agents want it: `content` itself, or else in scratch. The name may be empty."""
    return retransformed(name, loader, _offer(False, name, loader, content, domain, redefined), domain, redefined)


def retransformed(name: str, loader: Loader, basis: Span[u8], domain: Ref, redefined: Ref) -> Transformation:
    return Transformation(basis, _offer(True, name, loader, basis, domain, redefined))


def _offer(retransforming: bool, name: str, loader: Loader, content: Span[u8], domain: Ref, redefined: Ref) -> Span[u8]:
    for environment in agents.environments():
        is_asked = agents.is_live and environment.wants_loads and environment.can_retransform == retransforming
        if is_asked and (loading := environment.callbacks.loading) is not None:
            thread = current_thread()
            size, start = local_array(i32, 1), local_array(Address, 1)
            size[0], start[0] = 0, Address.null()
            c_name = c_string(name) if len(name) > 0 else Address.null()
            with handle_scope(thread):
                owner, protection = local_handle(thread, loader_object(loader)), local_handle(thread, domain)
                old = local_handle(thread, redefined)
                with in_native(thread):
                    agent = reinterpret(Address, environment)
                    loading(agent, thread, old, owner, c_name, protection, len(content), content.start, size, start)
            if start[0]:
                content = Span[u8](scratch_array(u8, size[0]), size[0])
                copy_bytes(content.start, start[0], size[0])
                libc.free(start[0])
    return content


def admit_agent_code(klass: Class) -> None:
    """A transformed class may call the agent's own, so its module must read the unnamed ones."""
    from samovar.vm.interpreter.calls import call

    module = klass.module
    if module.name is not None and not module.is_transformed:
        module.is_transformed = True
        call(TRANSFORMED_BY_AGENT.get(), module_object(module))
