"""An agent wraps a native method by giving it a prefix, and adding a method with code under its old name."""

from __future__ import annotations

from samovar.vm.agents.events import agents
from samovar.vm.classfile.members import Method
from samovar.vm.classfile.symbols import lookup


def wrapper_of(method: Method) -> Method | None:
    """The method whose name a library knows this native one by."""
    name = method.name.text
    while (stripped := _without_prefix(name)) != name:
        name = stripped
    symbol = lookup(name)
    wrapper = None if symbol is None else method.holder.file.declared_method(symbol, method.descriptor)
    return wrapper if wrapper is not None and not wrapper.is_native else None


def _without_prefix(name: str) -> str:
    with agents.lock:
        for environment in agents.environments():
            for prefix in environment.native_prefixes:
                name = name.removeprefix(prefix)
    return name


def wrapped_native(wrapper: Method) -> Method | None:
    for method in wrapper.holder.methods:
        if method.is_native and wrapper_of(method) is wrapper:
            return method
    return None
