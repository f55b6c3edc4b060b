"""Type-checks whole modules, including the functions that nothing calls yet."""

from __future__ import annotations

import inspect
from collections.abc import Iterator
from functools import partial
from types import FunctionType, ModuleType

from samovar.lowlevel import markers
from samovar.lowlevel.compiler import calls, conversions, inlining, types
from samovar.lowlevel.compiler.annotations import try_resolve
from samovar.lowlevel.compiler.builder import Builder
from samovar.lowlevel.compiler.errors import Location
from samovar.lowlevel.compiler.ir import Function
from samovar.lowlevel.compiler.program import Program
from samovar.lowlevel.compiler.signatures import signature_of
from samovar.lowlevel.compiler.sources import context_generator
from samovar.lowlevel.compiler.types import Type


def _definitions(module: ModuleType) -> Iterator[tuple[FunctionType, type | None]]:
    """List a module's functions, and the methods of its classes, each with the class of its `self`."""
    for value in (*vars(module).values(), *markers.entry_points):
        if getattr(value, "__module__", None) != module.__name__:
            continue
        if isinstance(value, FunctionType):
            yield value, None
        elif isinstance(value, type):
            for member in vars(value).values():
                accessors = (member.fget, member.fset) if isinstance(member, property) else (member,)
                for function in (getattr(accessor, "__func__", accessor) for accessor in accessors):
                    if isinstance(function, FunctionType) and function.__module__ == module.__name__:
                        yield function, value


def _drive_generator(code: Builder) -> None:
    kinds = [kind for kind in code.function.parameters if isinstance(kind, Type)]
    stream = inlining.inline_generator(code, code.function.python, list(map(conversions.zero_of, kinds)), {})
    stream.run(lambda _: None)


def _schedule(program: Program, function: FunctionType, owner: type | None) -> None:
    traits = markers.traits_of(function)
    receiver = try_resolve(owner) if owner else None
    if traits.build_time or traits.intrinsic or traits.extern or (owner and receiver is None):
        return
    if isinstance(receiver, types.ErrorType) or ("return" not in function.__annotations__ and not traits.signature):
        return
    signature = signature_of(function)
    kinds = [receiver if parameter.name == "self" else parameter.fixed for parameter in signature.parameters()]
    parameters = tuple(kind for kind in kinds if kind is not None)
    if len(parameters) < len(kinds) or (signature.rest and not traits.signature):
        return
    if signature.is_generator:
        program.compile(Function(function, traits, "", parameters, types.VOID, {}, ()), _drive_generator)
    elif signature.fixed_result is not None and not (traits.inline and _is_part_of_bare_function(function)):
        program.function(function, parameters, signature.fixed_result, {inlining.SELF: receiver} if receiver else {})


def _is_part_of_bare_function(function: FunctionType, depth: int = 3) -> bool:
    names = function.__code__.co_names
    callees = [callee for name in names if inspect.isfunction(callee := function.__globals__.get(name))]
    inlined = [callee for callee in callees if depth and markers.traits_of(callee).inline]
    uses_frame = not calls.NEEDS_CALLERS_FRAME.isdisjoint(names)
    return uses_frame or any(_is_part_of_bare_function(callee, depth - 1) for callee in inlined)


def add_module(program: Program, module: ModuleType) -> None:
    """Schedule every function of a module that is in the subset and is not a family."""
    for function, owner in _definitions(module):
        function = context_generator(function) or function
        location = Location(function.__code__.co_filename, function.__code__.co_firstlineno)
        program.attempt(partial(_schedule, program, function, owner), partial(tuple, [location]))
