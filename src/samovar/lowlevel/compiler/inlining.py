"""Expands a function where it is called, or as the body of the function being compiled.

Generators, context managers, lambdas and functions that take any of those exist only in this form.
"""

from __future__ import annotations

import ast
import typing
from collections import Counter
from collections.abc import Callable
from types import FunctionType

from samovar.lowlevel.compiler import calls, control, conventions, conversions, expressions, statements, types
from samovar.lowlevel.compiler.annotations import try_resolve
from samovar.lowlevel.compiler.builder import Builder, Exit, Frame
from samovar.lowlevel.compiler.errors import SubsetError
from samovar.lowlevel.compiler.signatures import signature_of
from samovar.lowlevel.compiler.sources import Definition, assignment_counts, definition_of, namespace_of
from samovar.lowlevel.compiler.types import Bindings, Type
from samovar.lowlevel.compiler.values import NONE, Invocable, Stream, Value, group

SELF: object = typing.Self
DEEPEST_INLINING = 40


def bindings_of_object(python: object) -> Bindings:
    """Return what the type variables of a build-time object's generic classes stand for."""
    aliases = [getattr(python, "__orig_class__", None)]
    aliases += [base for ancestor in type(python).__mro__ for base in vars(ancestor).get("__orig_bases__", ())]
    bindings: Bindings = {}
    for alias in aliases:
        variables = getattr(typing.get_origin(alias), "__parameters__", ())
        for variable, argument in zip(variables, typing.get_args(alias), strict=False):
            if kind := try_resolve(argument, bindings):
                bindings.setdefault(variable, kind)
    return bindings


def new_frame(function: FunctionType, bindings: Bindings, caller: Frame | None) -> Frame:
    if caller is not None and len(caller.trail()) > DEEPEST_INLINING:
        raise SubsetError(f"{function.__qualname__} can only be inlined, so it cannot be recursive")
    definition = definition_of(function)
    path = function.__code__.co_filename
    counts = assignment_counts(path, definition)
    return Frame(namespace_of(function), path, definition.lineno, function.__qualname__, bindings, counts, caller)


def _bind_parameters(code: Builder, function: FunctionType, arguments: list[Value]) -> None:
    signature = signature_of(function)
    for parameter, argument in zip(signature.named, arguments, strict=False):
        statements.bind_parameter(code, parameter.name, argument)
    if signature.rest is not None:
        code.frame.names[signature.rest.name] = group(arguments[len(signature.named) :])


def _run_body(code: Builder, definition: Definition) -> None:
    if isinstance(definition, ast.Lambda):
        statements.return_expression(code, definition.body)
        return
    statements.suite(code, definition.body)
    if code.is_reachable:
        assert code.frame.on_return is not None
        code.frame.on_return(NONE)


def _expand(code: Builder, definition: Definition, result: Type | None) -> Value:
    """Emit the body of the current frame, and return its result."""
    if result is None:
        merge, scope = conversions.Merge(code), code.scope

        def add_path(value: Value) -> None:
            control.unwind_to(code, scope)
            merge.add(value)

        code.frame.on_return = add_path
        _run_body(code, definition)
        return merge.finish()
    variable, end = code.new_variable(result, "the result"), Exit(code.new_block(), code.scope)

    def leave(value: Value) -> None:
        if value is NONE and variable.slots and code.is_reachable and not statements.admits_none(result):
            # mypy has checked that this path is impossible, as after a match that covers an enum.
            calls.panic(code, f"{code.frame.title} ended without a result")
        if result is not types.NEVER:
            conversions.assign(code, variable, value)
        control.jump(code, end)

    code.frame.on_return = leave
    _run_body(code, definition)
    code.enter(end.block)
    return code.read(variable) if variable.slots else NONE


def compile_body(code: Builder) -> None:
    """Emit the function that the builder is for."""
    function = code.function
    code.frame.returns_to_native_caller = True
    code.at_line(code.frame.line)
    declared = signature_of(function.python).parameters(len(function.parameters))
    arguments = [
        conventions.receive(code, parameter.name, kind) if isinstance(kind, Type) else kind
        for parameter, kind in zip(declared, function.parameters, strict=True)
    ]
    _bind_parameters(code, function.python, arguments)
    value = _expand(code, definition_of(function.python), function.result)
    if function.result is types.NEVER:
        code.terminate("unreachable")
    elif code.is_reachable:
        conventions.emit_return(code, conversions.coerce(code, value, function.result.value_type))
    control.emit_escape(code)


def inline_function(
    code: Builder, function: FunctionType, arguments: list[Value], bindings: Bindings, result: Type | None
) -> Value:
    frame = new_frame(function, bindings, code.frame)
    frame.returns_to_native_caller, code.is_tail_call = code.is_tail_call, False
    with code.within(frame, code.scope):
        _bind_parameters(code, function, arguments)
        return _expand(code, definition_of(function), result)


def _consumer(code: Builder, consume: Callable[[Value], None]) -> Callable[[Value], None]:
    """Wrap the code that takes a generator's items, so that it is emitted in the frame that is current now."""
    frame = code.frame

    def on_yield(item: Value) -> None:
        line = frame.line
        with code.within(frame, code.scope):
            consume(item)
            code.at_line(line)

    return on_yield


def inline_generator(code: Builder, function: FunctionType, arguments: list[Value], bindings: Bindings) -> Stream:
    def run(consume: Callable[[Value], None]) -> None:
        frame = new_frame(function, bindings, code.frame)
        frame.on_yield = _consumer(code, consume)
        declared = typing.get_args(signature_of(function).result)
        frame.yield_type = try_resolve(declared[0], bindings) if declared else None
        with code.within(frame, code.scope):
            _bind_parameters(code, function, arguments)
            _expand(code, definition_of(function), types.VOID)

    return Stream(run)


def nested_frame(code: Builder, enclosing: Frame, counts: Counter[str] | None = None) -> Frame:
    """Make the frame of a comprehension or a local function."""
    frame = Frame(
        enclosing.namespace, enclosing.path, enclosing.line, enclosing.title, enclosing.bindings, counts or Counter()
    )
    frame.caller, frame.enclosing = code.frame, enclosing
    return frame


def local_function(code: Builder, definition: Definition) -> Invocable:
    """Return a lambda or nested `def`, which is expanded at each call and sees the variables around it."""
    enclosing = code.frame
    names = [parameter.arg for parameter in definition.args.args]
    defaults = [expressions.evaluate(code, default) for default in definition.args.defaults]

    def invoke(positional: list[Value], keywords: dict[str, Value]) -> Value:
        given = dict(zip(reversed(names), reversed(defaults), strict=False))
        given |= dict(zip(names, positional, strict=False)) | keywords
        if given.keys() != set(names) or len(positional) > len(names):
            raise SubsetError(f"this local function takes ({', '.join(names)})")
        if len(code.frame.trail()) > DEEPEST_INLINING:
            raise SubsetError("a local function cannot be recursive")
        with code.within(nested_frame(code, enclosing, assignment_counts(enclosing.path, definition)), code.scope):
            for name, argument in given.items():
                statements.bind_parameter(code, name, argument)
            return _expand(code, definition, None)

    return Invocable(invoke)
